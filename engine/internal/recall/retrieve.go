package recall

import (
	"cmp"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// maxCopiesPassed bounds how far back a recall without a query looks for distinct thoughts.
const maxCopiesPassed = 5000

// document gives the index the text of a candidate. That comes from the journal, so no index can show erased text.
func (r *Reader) document(seq int64) (search.Document, bool, error) {
	e, err := r.Entry(seq)
	return entry.Document(e), entry.Recallable(e), err
}

// matches returns the entries within f that best match the query's text. sessions is the caller's.
func (r *Reader) matches(q Query, f store.Filter, sessions []store.ID) (search.Result, error) {
	ask := search.Query{
		Text: q.Text, Filter: scope.ForIndex(f), Limit: max(q.Limit, defaultLimit), Project: r.Scope.Here.ID.String(), Now: r.Scope.Now,
	}
	if len(sessions) > 0 {
		ask.Session = sessions[0].String()
	}
	return r.index.Search(r.document, ask)
}

// latest returns the newest entries within f, and one more than limit if there is one. Copies count once.
func (r *Reader) latest(f store.Filter, limit int) (found search.Result, err error) {
	seen := map[int64]bool{}
	f.Newest, f.Limit = true, 2*limit
	for ; len(found.Hits) <= limit && f.Offset < maxCopiesPassed; f.Offset, f.Limit = f.Offset+f.Limit, entry.PageSize {
		page, err := r.Journal.Entries(f)
		for i := range page {
			d := entry.Document(&page[i])
			if digest := store.Digest(d.Text); !seen[digest] && len(found.Hits) <= limit {
				seen[digest], found.Hits = true, append(found.Hits, search.Hit{Document: d})
				r.Remember(&page[i])
			}
		}
		if len(page) < f.Limit {
			return found, err
		}
	}
	return found, nil
}

// candidates is how many similar entries are read to find the few that are named.
const candidates = 8

// finder is search.Searcher's Similar, which goes by words, or its Related, which also goes by meaning.
type finder func(*search.Searcher, search.Loader, search.Document, search.Filter, int) ([]search.Likeness, error)

// similar returns the entries that are like to and that keep accepts, the most alike first.
func (r *Reader) similar(find finder, to search.Document, f search.Filter, keep func(*store.Entry, search.Likeness) bool) (entries []*store.Entry, err error) {
	if r.index == nil {
		return nil, ErrNeedsIndex
	}
	alike, err := find(r.index, r.document, to, f, candidates)
	for _, l := range alike {
		e, err := r.Entry(l.Seq)
		if err != nil {
			return nil, err
		}
		if keep(e, l) {
			entries = append(entries, e)
		}
	}
	return entries, err
}

func (r *Reader) subjectOf(decision *store.Entry) subject.Subject {
	s, known := r.subjects[decision.Seq]
	if !known {
		s = subject.Of(decision.Thought)
		r.subjects[decision.Seq] = s
	}
	return s
}

// sameSubject returns the other decisions of d's project that are about what d is about, from a time on.
func (r *Reader) sameSubject(d *store.Entry, since time.Time) ([]*store.Entry, error) {
	about := r.subjectOf(d)
	f := scope.ForIndex(store.Filter{Projects: []store.ID{d.Project}, Decisions: true, Since: since})
	return r.similar((*search.Searcher).Similar, search.Document{Seq: d.Seq, Text: about.Text}, f, func(other *store.Entry, _ search.Likeness) bool {
		r.compared += len(other.Thought)
		return subject.Same(about, r.subjectOf(other))
	})
}

func sameThought(a, b *store.Entry) bool { return store.Digest(a.Thought) == store.Digest(b.Thought) }

func byTime(a, b *store.Entry) int {
	return cmp.Or(a.Time().Compare(b.Time()), cmp.Compare(a.Seq, b.Seq))
}
