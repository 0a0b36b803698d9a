package recall

import (
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/subject"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// document gives the index the text of a candidate. That comes from the journal, so no index can show erased text.
func (r *Reader) document(seq int64) (search.Document, bool, error) {
	e, err := r.Entry(seq)
	return entry.Document(e), entry.Recallable(e), err
}

// homes returns the projects whose hits come first: the one that the question names, and the caller's.
func (r *Reader) homes(q question, f store.Filter) (homes []store.Project) {
	for _, p := range []store.Project{q.project, r.Scope.Here} {
		if !p.ID.IsZero() && p.Name != project.Unfiled && !slices.Contains(homes, p) && (f.Projects == nil || slices.Contains(f.Projects, p.ID)) {
			homes = append(homes, p)
		}
	}
	return homes
}

// answer returns the hits within f for a query's text. sessions is the caller's.
func (r *Reader) answer(q Query, asked question, f store.Filter, sessions []store.ID) (found search.Result, err error) {
	homes := r.homes(asked, f)
	listed, err := r.onCode(q, f, q.Limit+1)
	if err != nil {
		return found, err
	}
	// Rules and questions are found by their own tags, and a filter has room for only one.
	if asked.general && (f.Tag == "" || asked.topic != rules && asked.topic != openWork) {
		within := f
		if len(homes) > 0 && (q.Scope != "all" || homes[0] == asked.project) {
			within.Projects = []store.ID{homes[0].ID}
		}
		if asked.period.Phrase != "" && f.Since.IsZero() && f.Until.IsZero() {
			within.Since, within.Until = asked.period.From, asked.period.To
		}
		if listed, err = r.onTopic(asked.topic, within, q.Limit+1); err != nil || asked.topic == anything && len(listed) > 0 {
			return search.Result{Hits: asHits(listed)}, err
		}
	}
	ask := search.Query{
		Text: q.Text, Filter: f, Limit: max(q.Limit, defaultLimit), Now: r.Scope.Now,
		Aside: asked.aside(), FavourSince: asked.period.From, FavourUntil: asked.period.To,
	}
	if len(sessions) > 0 {
		ask.Session = sessions[0]
	}
	for _, home := range homes {
		ask.FirstProjects = append(ask.FirstProjects, home.ID)
	}
	found, err = r.index.Search(r.document, ask)
	found.Hits = append(asHits(listed), found.Hits...)
	return found, err
}

func asHits(entries []*store.Entry) (hits []search.Hit) {
	for _, e := range entries {
		hits = append(hits, search.Hit{Document: entry.Document(e)})
	}
	return hits
}

// candidates is how many similar entries are read to find the few that are named.
const candidates = 8

// finder is search.Searcher's Similar, which goes by words, or its SimilarByMeaning, which also goes by meaning.
type finder func(*search.Searcher, search.Loader, search.Document, store.Filter, int) ([]search.Likeness, error)

// similar returns the entries that are like to and that keep accepts, the most alike first.
func (r *Reader) similar(find finder, to search.Document, f store.Filter, keep func(*store.Entry, search.Likeness) bool) (entries []*store.Entry, err error) {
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
	f := store.Filter{Projects: []store.ID{d.Project}, Decisions: true, Since: since}
	return r.similar((*search.Searcher).Similar, search.Document{Seq: d.Seq, Text: about.Text}, f, func(other *store.Entry, _ search.Likeness) bool {
		r.compared += len(other.Thought)
		return subject.Same(about, r.subjectOf(other))
	})
}

func sameThought(a, b *store.Entry) bool { return store.Digest(a.Thought) == store.Digest(b.Thought) }
