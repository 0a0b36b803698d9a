package lexical

import (
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	segment "github.com/blevesearch/scorch_segment_api/v2"

	"github.com/thinklog/thinklog/search/internal/shard"
)

// listing is what one part holds of one term. A part never changes, so a listing is never out of date.
type listing struct {
	part     uint64 // its ID
	holders  int
	detail   detail
	postings []shard.Posting // in order

	// inProjects is how many of the holders are of the projects that were last searched. A process mostly searches the same ones.
	inProjects int64
	projects   string
}

// detail is how much of a listing a search needs. Each step costs several times as much to read as the one before.
type detail int

const (
	howMany detail = iota
	whichDocs
	howOften
)

// maxRemembered is the size in bytes at which a termCache forgets everything.
const maxRemembered = 32 << 20

// termCache remembers listings. Most words of a text were looked up for an earlier one, in most of the same parts.
type termCache struct {
	mu    sync.Mutex
	terms map[string]*listings
	bytes atomic.Int64 // roughly
}

// listings has one term's listing for each part of the latest view that asked for it.
type listings struct {
	mu     sync.Mutex
	byPart []listing
}

// of returns the listings of a term, which are empty if the term is new.
func (tc *termCache) of(term string) *listings {
	tc.mu.Lock()
	defer tc.mu.Unlock()
	if tc.terms == nil || tc.bytes.Load() > maxRemembered {
		tc.terms = map[string]*listings{}
		tc.bytes.Store(0)
	}
	known := tc.terms[term]
	if known == nil {
		known = new(listings)
		tc.terms[strings.Clone(term)] = known
	}
	return known
}

// eachListing calls visit for each part of the projects searched that holds term, until that returns false.
func (c *corpus) eachListing(term string, need detail, visit func(*partReader, *listing) bool) error {
	const postingBytes, listingBytes = 4, 104 // the second with its share of the map and of spare capacity
	term = shard.Term(term, c.captured)
	known := c.cache.of(term)
	known.mu.Lock()
	defer known.mu.Unlock()
	more := len(c.readers) - len(known.byPart)
	if more > 0 {
		known.byPart = append(known.byPart, make([]listing, more)...)
		c.cache.bytes.Add(int64(more) * listingBytes)
	}
	for i := range c.readers {
		r, l := &c.readers[i], &known.byPart[i]
		if r.skipped {
			continue
		}
		if l.part != r.ID || l.holders > 0 && l.detail < need {
			read, err := c.read(r, term, need)
			if err != nil {
				return err
			}
			c.cache.bytes.Add(postingBytes * int64(len(read.postings)-len(l.postings)))
			*l = read
		}
		if l.holders > 0 && !visit(r, l) {
			break
		}
	}
	return nil
}

// read gets a listing from the part itself.
func (c *corpus) read(r *partReader, term string, need detail) (listing, error) {
	if r.Segment == nil {
		return listing{part: r.ID, holders: len(r.Light[term]), detail: howOften, postings: r.Light[term]}, nil
	}
	if err := c.seek(r, term); err != nil {
		return listing{}, err
	}
	l := listing{part: r.ID, holders: int(c.list.Count()), detail: need}
	if l.holders == 0 || need == howMany {
		return l, nil
	}
	c.docs = slices.Grow(c.docs[:0], l.holders)[:l.holders]
	postings := c.iterate(false).(segment.OptimizablePostingsIterator)
	if doc, single := postings.DocNum1Hit(); single {
		c.docs[0] = uint32(doc)
	} else {
		postings.ActualBitmap().ManyIterator().NextMany(c.docs)
	}
	l.postings = make([]shard.Posting, l.holders)
	for j, doc := range c.docs {
		l.postings[j] = shard.Posting{Doc: uint16(doc), Count: 1}
	}
	if need == howOften {
		return l, c.setCounts(r, term, l.postings)
	}
	return l, nil
}

// setCounts corrects the counts that are not 1.
func (c *corpus) setCounts(r *partReader, term string, postings []shard.Posting) error {
	if err := c.seek(r, shard.RepeatedKey+term); err != nil {
		return err
	}
	for j, repeats := 0, c.iterate(true); ; {
		repeat, err := repeats.Next()
		if err != nil || repeat == nil {
			return err
		}
		doc := uint16(repeat.Number())
		for j < len(postings)-1 && postings[j].Doc < doc {
			j++
		}
		if postings[j].Doc == doc {
			postings[j].Count = uint16(min(repeat.Frequency(), math.MaxUint16))
		}
	}
}

// seek sets c.list to the postings of term in one part.
func (c *corpus) seek(r *partReader, term string) (err error) {
	if r.dictionary == nil {
		if r.dictionary, err = r.Segment.Dictionary(shard.Field); err != nil {
			return err
		}
	}
	c.key = append(c.key[:0], term...)
	c.list, err = r.dictionary.PostingsList(c.key, nil, c.list)
	return err
}

// iterate goes through the postings that seek found.
func (c *corpus) iterate(withCounts bool) segment.PostingsIterator {
	iterator := c.list.Iterator(withCounts, false, false, c.iterator)
	if c.list.Count() > 0 { // an empty list has a shared iterator, which must not be reused
		c.iterator = iterator
	}
	return iterator
}
