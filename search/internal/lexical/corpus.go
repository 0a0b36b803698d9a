package lexical

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/bits-and-blooms/bitset"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"github.com/thinklog/thinklog/search/internal/shard"
)

// Filter has the fields of search.Filter, which documents them.
type Filter struct {
	Projects, Sessions []string
	NotSession, Tag    string
	Since, Until       time.Time
	Decisions          bool
	Seqs               []int64
}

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
	excepted     int64        // how many documents of those are in projects that are not admitted
	since, until int64

	holdersOf map[string][]int64 // see rareHolders

	list     segment.PostingsList // reused
	iterator segment.PostingsIterator
	docs     []uint32
}

type partReader struct {
	*shard.Part
	dictionary segment.TermDictionary
	skipped    bool           // it has nothing of the projects searched
	inProjects *bitset.BitSet // the documents of those projects; nil means all
	admitted   *bitset.BitSet // those that also pass the rest of the filter, apart from its times; nil means all
}

// newCorpus admits nothing of the projects in except, but counts them in the statistics. f must admit those projects.
func newCorpus(v *shard.View, f *Filter, except ...string) (*corpus, error) {
	c := &corpus{View: v, readers: make([]partReader, len(v.Parts)), since: math.MinInt64, until: math.MaxInt64, holdersOf: map[string][]int64{}}
	if !f.Since.IsZero() {
		c.since = f.Since.UnixMicro()
	}
	if !f.Until.IsZero() {
		c.until = f.Until.UnixMicro()
	}
	for i, p := range v.Parts {
		r := &c.readers[i]
		r.Part = p
		if err := c.prepare(r, f, except); err != nil {
			return nil, err
		}
		if f.Projects == nil {
			c.total.Add(p.Total)
		}
		for _, project := range f.Projects {
			c.total.Add(p.ByProject[shard.ShortID(project)])
		}
		for _, project := range except {
			c.excepted += p.ByProject[shard.ShortID(project)].Docs
		}
	}
	return c, nil
}

func (c *corpus) prepare(r *partReader, f *Filter, except []string) (err error) {
	if r.dictionary, err = r.Segment.Dictionary(shard.Field); err != nil {
		return err
	}
	having := func(key string, values ...string) *bitset.BitSet {
		docs := roaring.New()
		for _, value := range values {
			if err == nil {
				if err = c.seek(r, key+value); err == nil {
					c.list.(interface{ OrInto(*roaring.Bitmap) }).OrInto(docs)
				}
			}
		}
		return docs.ToBitSet()
	}
	lacking := func(key string, values ...string) *bitset.BitSet {
		return having(key, values...).FlipRange(0, uint(len(r.Rows)))
	}
	admit := func(docs *bitset.BitSet) {
		if r.admitted != nil {
			docs.InPlaceIntersection(r.admitted)
		}
		r.admitted = docs
	}
	if f.Projects != nil {
		r.inProjects = having(shard.ProjectKey, f.Projects...)
		if r.skipped = r.inProjects.None(); !r.skipped && r.inProjects.Count() == uint(r.Total.Docs) {
			r.inProjects = nil // which saves a test of each posting
		}
		r.admitted = r.inProjects
	}
	if f.Sessions != nil {
		admit(having(shard.SessionKey, f.Sessions...))
	}
	if f.Tag != "" {
		admit(having(shard.TagKey, strings.ToLower(f.Tag)))
	}
	if f.Decisions {
		admit(having(shard.DecisionKey, ""))
	}
	if f.Seqs != nil {
		docs := bitset.New(uint(len(r.Rows)))
		for i, _ := slices.BinarySearch(f.Seqs, r.First); i < len(f.Seqs) && f.Seqs[i] <= r.Last; i++ {
			docs.Set(uint(f.Seqs[i] - r.First))
		}
		admit(docs)
	}
	if f.NotSession != "" {
		admit(lacking(shard.SessionKey, f.NotSession))
	}
	if len(except) > 0 {
		admit(lacking(shard.ProjectKey, except...))
	}
	return err
}

// seek sets c.list to the postings of term in one part.
func (c *corpus) seek(r *partReader, term string) (err error) {
	c.list, err = r.dictionary.PostingsList([]byte(term), nil, c.list)
	return err
}

// admits reports whether document n of a part passes the filter.
func (c *corpus) admits(r *partReader, n uint32) bool {
	at := r.Rows[n].Time
	return c.since <= at && at < c.until && (r.admitted == nil || r.admitted.Test(uint(n)))
}

// frequency returns how many documents of the projects searched hold term.
func (c *corpus) frequency(term string) (int64, error) {
	var n uint64
	for i := range c.readers {
		r := &c.readers[i]
		if r.skipped {
			continue
		}
		if r.inProjects == nil {
			if err := c.seek(r, term); err != nil {
				return 0, err
			}
			n += c.list.Count()
			continue
		}
		docs, err := c.holders(r, term)
		if err != nil {
			return 0, err
		}
		n += uint64(len(docs))
	}
	return int64(n), nil
}

// entriesWith appends the entries of the projects searched that hold term and that keep accepts, in order. It stops once it has limit.
func (c *corpus) entriesWith(entries []int64, term string, limit int, keep func(*partReader, uint32) bool) ([]int64, error) {
	for i := 0; i < len(c.readers) && len(entries) < limit; i++ {
		r := &c.readers[i]
		if r.skipped {
			continue
		}
		docs, err := c.holders(r, term)
		if err != nil {
			return nil, err
		}
		for j := 0; j < len(docs) && len(entries) < limit; j++ {
			if keep == nil || keep(r, docs[j]) {
				entries = append(entries, r.First+int64(docs[j]))
			}
		}
	}
	return entries, nil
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

// postings calls visit for each part of the projects searched with the documents that
// hold term and the term frequency factor of each. The slices are reused.
func (c *corpus) postings(term string, s *workspace, visit func(p *shard.Part, docs []uint32, factors []float32)) error {
	saturation := c.saturation()
	for i := range c.readers {
		r := &c.readers[i]
		if r.skipped {
			continue
		}
		docs, err := c.holders(r, term)
		if err != nil {
			return err
		}
		n := len(docs)
		if n == 0 {
			continue
		}
		s.factors = slices.Grow(s.factors[:0], n)[:n]
		for j, doc := range docs {
			s.factors[j] = saturation.of(1, r.Lengths[doc])
		}
		if err := c.seek(r, shard.RepeatedKey+term); err != nil {
			return err
		}
		for j, repeats := 0, c.iterate(true); ; {
			posting, err := repeats.Next()
			if err != nil {
				return err
			}
			if posting == nil {
				break
			}
			doc := uint32(posting.Number())
			for j < n-1 && docs[j] < doc {
				j++
			}
			if docs[j] == doc {
				s.factors[j] = saturation.of(float32(posting.Frequency()), r.Lengths[doc])
			}
		}
		visit(r.Part, docs, s.factors)
	}
	return nil
}

// holders returns the documents of the projects searched that hold term, in order. The next call reuses the slice.
func (c *corpus) holders(r *partReader, term string) ([]uint32, error) {
	if err := c.seek(r, term); err != nil || c.list.Count() == 0 {
		return nil, err
	}
	n := int(c.list.Count())
	c.docs = slices.Grow(c.docs[:0], n)[:n]
	postings := c.iterate(false).(segment.OptimizablePostingsIterator)
	if doc, single := postings.DocNum1Hit(); single {
		c.docs[0] = uint32(doc)
	} else {
		postings.ActualBitmap().ManyIterator().NextMany(c.docs)
	}
	if r.inProjects == nil {
		return c.docs, nil
	}
	kept := 0
	for _, doc := range c.docs {
		if c.docs[kept] = doc; r.inProjects.Test(uint(doc)) {
			kept++
		}
	}
	return c.docs[:kept], nil
}

// iterate goes through the postings that seek found.
func (c *corpus) iterate(withCounts bool) segment.PostingsIterator {
	iterator := c.list.Iterator(withCounts, false, false, c.iterator)
	if c.list.Count() > 0 { // an empty list has a shared iterator, which must not be reused
		c.iterator = iterator
	}
	return iterator
}
