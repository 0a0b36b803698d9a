package search

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// Filter confines a search. Zero fields admit all; an empty, non-nil list admits none.
type Filter struct {
	// Projects also confines the statistics, so that scores tell nothing of other projects.
	Projects     []string
	Sessions     []string
	NotSession   string
	Tag          string
	Since, Until time.Time // Until is excluded
	Decisions    bool
}

// BM25's saturation and length normalisation.
const (
	k1 = 1.2
	b  = 0.7
)

// corpus is a view as one search sees it.
type corpus struct {
	*view
	readers []partReader // one for each part
	volume
	since, until int64

	list     segment.PostingsList // reused
	iterator segment.PostingsIterator
}

type partReader struct {
	*part
	dictionary segment.TermDictionary
	// nil stands for every document, except in excluded.
	inProjects, admitted, excluded *roaring.Bitmap
}

// skipped reports whether the part has nothing of the projects searched.
func (r *partReader) skipped() bool { return r.inProjects != nil && r.inProjects.IsEmpty() }

func newCorpus(v *view, f *Filter) (*corpus, error) {
	c := &corpus{view: v, readers: make([]partReader, len(v.parts)), since: math.MinInt64, until: math.MaxInt64}
	if !f.Since.IsZero() {
		c.since = f.Since.UnixMicro()
	}
	if !f.Until.IsZero() {
		c.until = f.Until.UnixMicro()
	}
	for i, p := range v.parts {
		r := &c.readers[i]
		r.part = p
		if err := c.prepare(r, f); err != nil {
			return nil, err
		}
		if f.Projects == nil {
			c.add(p.total)
		}
		for _, project := range f.Projects {
			c.add(p.byProject[shortID(project)])
		}
	}
	return c, nil
}

func (c *corpus) prepare(r *partReader, f *Filter) (err error) {
	if r.dictionary, err = r.segment.Dictionary(field); err != nil {
		return err
	}
	having := func(key string, values ...string) *roaring.Bitmap {
		docs := roaring.New()
		for _, value := range values {
			if err == nil {
				if err = c.seek(r, key+value); err == nil {
					c.list.(interface{ OrInto(*roaring.Bitmap) }).OrInto(docs)
				}
			}
		}
		return docs
	}
	admit := func(docs *roaring.Bitmap) {
		if r.admitted != nil {
			docs.And(r.admitted)
		}
		r.admitted = docs
	}
	if f.Projects != nil {
		r.inProjects = having(projectKey, f.Projects...)
		r.admitted = r.inProjects
	}
	if f.Sessions != nil {
		admit(having(sessionKey, f.Sessions...))
	}
	if f.Tag != "" {
		admit(having(tagKey, strings.ToLower(f.Tag)))
	}
	if f.Decisions {
		admit(having(decisionKey, ""))
	}
	if f.NotSession != "" {
		r.excluded = having(sessionKey, f.NotSession)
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
	at := r.rows[n].time
	return c.since <= at && at < c.until &&
		(r.admitted == nil || r.admitted.Contains(n)) && (r.excluded == nil || !r.excluded.Contains(n))
}

// frequency returns how many documents of the projects searched hold term.
func (c *corpus) frequency(term string) (int64, error) {
	var n uint64
	for i := range c.readers {
		r := &c.readers[i]
		if r.skipped() {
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
		n += docs.GetCardinality()
	}
	return int64(n), nil
}

// idf is the weight of a term that this many documents hold.
func (c *corpus) idf(frequency int64) float64 {
	return math.Log(1 + (float64(max(c.docs-frequency, 0))+0.5)/(float64(frequency)+0.5))
}

// saturation is BM25's worth of a term that a document of this length holds count times.
type saturation struct{ top, base, perWord float32 }

func (c *corpus) saturation() saturation {
	mean := float64(max(c.words, 1)) / float64(max(c.docs, 1))
	return saturation{float32(k1 + 1), float32(k1 * (1 - b)), float32(k1 * b / mean)}
}

func (s saturation) of(count float32, length uint32) float32 {
	return count * s.top / (count + s.base + s.perWord*float32(length))
}

// postings calls visit for each part of the projects searched with the documents that
// hold term, and for each of those, its saturated count. The slices are reused.
func (c *corpus) postings(term string, s *scratch, visit func(p *part, docs []uint32, worths []float32)) error {
	saturation := c.saturation()
	for i := range c.readers {
		r := &c.readers[i]
		if r.skipped() {
			continue
		}
		docs, err := c.holders(r, term)
		if err != nil {
			return err
		}
		n := int(docs.GetCardinality())
		if n == 0 {
			continue
		}
		s.docs, s.worths = slices.Grow(s.docs[:0], n)[:n], slices.Grow(s.worths[:0], n)[:n]
		docs.ManyIterator().NextMany(s.docs)
		for j, doc := range s.docs {
			s.worths[j] = saturation.of(1, r.lengths[doc])
		}
		if err := c.seek(r, repeatedKey+term); err != nil {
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
			for j < n-1 && s.docs[j] < doc {
				j++
			}
			if s.docs[j] == doc {
				s.worths[j] = saturation.of(float32(posting.Frequency()), r.lengths[doc])
			}
		}
		visit(r.part, s.docs, s.worths)
	}
	return nil
}

// holders returns the documents of the projects searched that hold term. The bitmap is valid until the next seek.
func (c *corpus) holders(r *partReader, term string) (*roaring.Bitmap, error) {
	if err := c.seek(r, term); err != nil || c.list.Count() == 0 {
		return roaring.New(), err
	}
	postings := c.iterate(false).(segment.OptimizablePostingsIterator)
	docs := postings.ActualBitmap()
	if doc, single := postings.DocNum1Hit(); single {
		docs = roaring.BitmapOf(uint32(doc))
	}
	if r.inProjects != nil {
		docs = roaring.And(docs, r.inProjects)
	}
	return docs, nil
}

// iterate goes through the postings that seek found.
func (c *corpus) iterate(withCounts bool) segment.PostingsIterator {
	iterator := c.list.Iterator(withCounts, false, false, c.iterator)
	if c.list.Count() > 0 { // an empty list has a shared iterator, which must not be reused
		c.iterator = iterator
	}
	return iterator
}
