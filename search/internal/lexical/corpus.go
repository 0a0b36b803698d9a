package lexical

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/store"
)

// BM25's saturation and length normalisation.
const (
	k1 = 1.2
	b  = 0.7
)

// corpus reads a view for one search, through that search's filter.
type corpus struct {
	*shard.View
	readers      []partReader // one for each part
	total        shard.Volume // of the projects searched
	projects     string       // their ids, end to end
	excepted     int64        // how many documents of those are in projects that are not admitted
	confined     bool         // a part has documents both of those projects and of others
	captured     bool         // it searches the captured documents, and not the others
	since, until int64

	cache *termCache
	// These are reused from one term to the next.
	key      []byte
	list     segment.PostingsList
	iterator segment.PostingsIterator
	docs     []uint32
}

// partReader reads one part of the index, and knows which of its documents pass the filter.
type partReader struct {
	*shard.Part
	dictionary segment.TermDictionary // nil until it is needed
	skipped    bool                   // it has nothing of the projects searched
	inProjects *bitset.BitSet         // the documents of those projects; nil means all
	admitted   *bitset.BitSet         // those that also pass the rest of the filter, apart from its times; nil means all
	marked     *bitset.BitSet         // by the condition that is being applied
}

// newCorpus admits nothing of the projects in except, but counts them in the statistics. f must admit those projects.
// For captured documents, f must name its projects.
func (r *Ranker) newCorpus(v *shard.View, f *store.Filter, captured bool, except ...store.ID) (*corpus, error) {
	c := &corpus{View: v, captured: captured, cache: &r.cache, readers: make([]partReader, len(v.Parts)), since: math.MinInt64, until: math.MaxInt64}
	if !f.Since.IsZero() {
		c.since = f.Since.UnixMicro()
	}
	if !f.Until.IsZero() {
		c.until = f.Until.UnixMicro()
	}
	for i, p := range v.Parts {
		c.readers[i].Part = p
		if f.Projects == nil {
			c.total.Add(p.Total)
		}
		for _, project := range f.Projects {
			c.total.Add(p.ByProject[shard.ProjectID(project, captured)])
		}
		for _, project := range except {
			c.excepted += p.ByProject[shard.ProjectID(project, captured)].Docs
		}
	}
	return c, c.applyFilter(f, except)
}

func idStrings(ids []store.ID) []string {
	values := make([]string, len(ids))
	for i, id := range ids {
		values[i] = id.String()
	}
	return values
}

// applyFilter works out which documents of each part pass f, and are of no project in except.
func (c *corpus) applyFilter(f *store.Filter, except []store.ID) (err error) {
	// admit narrows each part to the documents that have one of the values, or that have none.
	admit := func(having bool, key string, values ...string) {
		for i := range c.readers {
			c.readers[i].marked = bitset.New(uint(len(c.readers[i].Rows)))
		}
		for _, value := range values {
			err = cmp.Or(err, c.eachListing(key+value, whichDocs, func(r *partReader, l *listing) bool {
				for _, p := range l.postings {
					r.marked.Set(uint(p.Doc))
				}
				return true
			}))
		}
		for i := range c.readers {
			r := &c.readers[i]
			if !having {
				r.marked.FlipRange(0, uint(len(r.Rows)))
			}
			r.narrow(r.marked)
		}
	}
	if f.Projects != nil {
		ids := idStrings(f.Projects)
		c.projects = strings.Join(ids, "")
		admit(true, shard.ProjectKey, ids...)
		for i := range c.readers {
			r := &c.readers[i]
			r.skipped = r.admitted.None()
			if !c.captured && r.admitted.Count() == uint(r.Total.Docs) {
				r.admitted = nil // which saves a test of each posting
			}
			r.inProjects = r.admitted
			c.confined = c.confined || r.admitted != nil && !r.skipped
		}
	}
	if f.Sessions != nil {
		admit(true, shard.SessionKey, idStrings(f.Sessions)...)
	}
	if f.Tag != "" {
		admit(true, shard.TagKey, strings.ToLower(f.Tag))
	}
	if f.Decisions {
		admit(true, shard.DecisionKey, "")
	}
	if !f.NotSession.IsZero() {
		admit(false, shard.SessionKey, f.NotSession.String())
	}
	if len(except) > 0 {
		admit(false, shard.ProjectKey, idStrings(except)...)
	}
	for i := 0; i < len(c.readers) && f.Seqs != nil; i++ {
		r := &c.readers[i]
		docs := bitset.New(uint(len(r.Rows)))
		for j, _ := slices.BinarySearch(f.Seqs, r.First); j < len(f.Seqs) && f.Seqs[j] <= r.Last; j++ {
			docs.Set(uint(f.Seqs[j] - r.First))
		}
		r.narrow(docs)
	}
	return err
}

// narrow admits no more than docs, which it keeps.
func (r *partReader) narrow(docs *bitset.BitSet) {
	if r.admitted != nil {
		docs.InPlaceIntersection(r.admitted)
	}
	r.admitted = docs
}

// searches reports whether document n of the part is of the projects searched.
func (r *partReader) searches(n uint16) bool {
	return r.inProjects == nil || r.inProjects.Test(uint(n))
}

// admits reports whether document n of a part passes the filter.
func (c *corpus) admits(r *partReader, n uint32) bool {
	return (r.admitted == nil || r.admitted.Test(uint(n))) && c.since <= r.Rows[n].Time && r.Rows[n].Time < c.until
}

// frequency returns how many documents of the projects searched hold term.
func (c *corpus) frequency(term string) (int64, error) { return c.countUpTo(term, math.MaxInt64) }

// countUpTo is like frequency, but may stop counting once it has reached enough.
func (c *corpus) countUpTo(term string, enough int64) (n int64, err error) {
	need := howMany
	if c.confined {
		need = whichDocs
	}
	err = c.eachListing(term, need, func(r *partReader, l *listing) bool {
		if r.inProjects == nil {
			n += int64(l.holders)
			return n < enough
		}
		if l.projects != c.projects {
			l.projects, l.inProjects = c.projects, 0
			for _, p := range l.postings {
				if r.inProjects.Test(uint(p.Doc)) {
					l.inProjects++
				}
			}
		}
		n += l.inProjects
		return n < enough
	})
	return n, err
}

// entriesWith appends up to limit entries of the projects searched that hold term and that keep accepts, in order.
func (c *corpus) entriesWith(entries []int64, term string, limit int, keep func(*partReader, uint32) bool) ([]int64, error) {
	err := c.eachListing(term, whichDocs, func(r *partReader, l *listing) bool {
		for _, p := range l.postings {
			if r.searches(p.Doc) && (keep == nil || keep(r, uint32(p.Doc))) {
				entries = append(entries, r.First+int64(p.Doc))
				if len(entries) == limit {
					return false
				}
			}
		}
		return true
	})
	return entries, err
}

// admitsEntry is admits for an entry's number.
func (c *corpus) admitsEntry(seq int64) bool {
	i := c.PartOf(seq)
	return i >= 0 && c.admits(&c.readers[i], uint32(seq-c.readers[i].First))
}

// priorDocs is added to the number of documents where words are judged by their rarity.
// A small journal cannot tell rare words from common ones, and this treats them all as rare at first.
const priorDocs = 50

// rarity is like idf, but means much the same in a journal of any size.
func (c *corpus) rarity(frequency int64) float64 {
	return math.Log(float64(c.total.Docs+priorDocs) / float64(frequency+1))
}

// idf is the weight of a term that this many documents hold.
func (c *corpus) idf(frequency int64) float64 {
	return math.Log(1 + (float64(max(c.total.Docs-frequency, 0))+0.5)/(float64(frequency)+0.5))
}

// saturation holds the constants of BM25's term frequency factor, which grows ever more
// slowly with a term's count and falls with the document's length.
type saturation struct{ top, base, perWord float32 }

func (c *corpus) saturation() saturation {
	mean := float64(max(c.total.Words, 1)) / float64(max(c.total.Docs, 1))
	return saturation{float32(k1 + 1), float32(k1 * (1 - b)), float32(k1 * b / mean)}
}

func (s saturation) of(count float32, length uint32) float32 {
	return count * s.top / (count + s.base + s.perWord*float32(length))
}
