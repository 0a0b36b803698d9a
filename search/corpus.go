package search

import (
	"math"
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
		if err := c.seek(r, term); err != nil {
			return 0, err
		}
		if r.inProjects == nil || c.list.Count() == 0 {
			n += c.list.Count()
			continue
		}
		c.iterator = c.list.Iterator(false, false, false, c.iterator)
		postings := c.iterator.(segment.OptimizablePostingsIterator)
		if doc, single := postings.DocNum1Hit(); !single {
			n += postings.ActualBitmap().AndCardinality(r.inProjects)
		} else if r.inProjects.Contains(uint32(doc)) {
			n++
		}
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
	mean := float64(max(c.volume.words, 1)) / float64(max(c.docs, 1))
	return saturation{float32(k1 + 1), float32(k1 * (1 - b)), float32(k1 * b / mean)}
}

func (s saturation) of(count float32, length uint32) float32 {
	return count * s.top / (count + s.base + s.perWord*float32(length))
}

// postings calls visit with the saturated count of term in each document of the projects searched.
func (c *corpus) postings(term string, visit func(seq int64, worth float32)) error {
	s := c.saturation()
	for i := range c.readers {
		r := &c.readers[i]
		if r.skipped() {
			continue
		}
		if err := c.seek(r, term); err != nil {
			return err
		}
		if c.list.Count() == 0 {
			continue
		}
		c.iterator = c.list.Iterator(true, false, false, c.iterator)
		for {
			posting, err := c.iterator.Next()
			if err != nil {
				return err
			}
			if posting == nil {
				break
			}
			n := posting.Number()
			if r.inProjects == nil || r.inProjects.Contains(uint32(n)) {
				visit(r.first+int64(n), s.of(float32(posting.Frequency()), r.rows[n].length))
			}
		}
	}
	return nil
}
