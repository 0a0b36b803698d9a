package vector

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/thinklog/thinklog/search/internal/encoder/kernel"
	"github.com/thinklog/thinklog/search/internal/mapped"
)

const (
	// The mean and the spread of what is searched are taken from this many entries, and this many pieces of each.
	sampleSize   = 256
	samplePieces = 4
	// shortlist is how many entries the sign bits choose, to be compared in eight bits.
	shortlist = 256
)

// Selection is the entries that a search is about, by number.
type Selection struct {
	// Searched is the entries of the projects searched. Nothing else has any effect on the result.
	Searched *bitset.BitSet
	// Admitted is those among them that may be found.
	Admitted *bitset.BitSet
	// Digest returns the digest of an entry's text, or 0 if it has none.
	Digest func(seq int64) int64
}

// Closeness is how near an entry's best piece is to the query.
type Closeness struct {
	Seq int64
	// Cosine is taken after the mean of what is searched has been subtracted, so it is about 0 for unrelated texts.
	Cosine float64
	// Z is how many standard deviations Cosine lies above that of the typical entry.
	Z float64
	// Offset is where in the text the piece starts, from 0 to 1.
	Offset float64
}

// Comparison is a query held against a Selection.
type Comparison struct {
	// Nearest has the admitted entries that are closest, in order. Copies of one text count once.
	Nearest []Closeness

	store  *Store
	digest func(seq int64) int64

	query, mean                             quantized // the mean is already subtracted from the query
	querySquared, meanSquared, queryDotMean float64
	typical, spread                         float64 // the mean and the standard deviation of the sample's cosines
}

// Comparer compares one text with the vectors of a Selection. It returns nil if those cannot be read.
type Comparer func(Selection) *Comparison

// Compare scans the sign bits of every vector, so its cost grows with the journal.
func (s *Store) Compare(query []float32, sel Selection) (*Comparison, error) {
	return s.compare(minus(query, s.center), sel)
}

// compare takes the query as vectors are stored: less the center.
func (s *Store) compare(query []float32, sel Selection) (*Comparison, error) {
	c := &Comparison{store: s, digest: sel.Digest}
	return c, s.reading(func() {
		sample := s.sample(sel)
		center := mean(slices.Concat(sample...))
		query = minus(query, center)
		c.query, c.mean = quantize(query), quantize(center)
		c.querySquared, c.meanSquared, c.queryDotMean = c.query.dot(c.query), c.mean.dot(c.mean), c.query.dot(c.mean)

		var squares float64
		for _, pieces := range sample {
			cosine, _ := c.best(pieces)
			c.typical, squares = c.typical+cosine/float64(len(sample)), squares+cosine*cosine/float64(len(sample))
		}
		// Random directions spread this much. Less is only seen where the sample is copies of a few texts.
		c.spread = math.Sqrt(max(squares-c.typical*c.typical, 1/float64(len(query))))

		for _, near := range s.scan(signs(query), sel.Admitted) {
			if closeness, ok := c.of(near.seq); ok {
				c.Nearest = append(c.Nearest, closeness)
			}
		}
		slices.SortStableFunc(c.Nearest, func(a, b Closeness) int { return cmp.Compare(b.Cosine, a.Cosine) })
	})
}

// CompareEntry is like Compare, with the start of an entry as the query. It returns nil if that has no vector.
func (s *Store) CompareEntry(seq int64, sel Selection) (*Comparison, error) {
	var query []float32
	err := s.reading(func() {
		if pieces := s.vectors(seq, sel.Digest(seq), 1); pieces != nil {
			query = mean(pieces)
		}
	})
	if query == nil {
		return nil, err
	}
	return s.compare(query, sel)
}

// Of returns how close any entry is, or false if it has no vector.
func (c *Comparison) Of(seq int64) (closeness Closeness, ok bool) {
	c.unlessFault(func() { closeness, ok = c.of(seq) })
	return closeness, ok
}

// unlessFault runs read, which is cut short if a file has changed under it. Any other panic goes on, with its cause.
func (c *Comparison) unlessFault(read func()) {
	if err := c.store.reading(read); errors.Is(err, mapped.ErrPanic) {
		panic(err)
	}
}

func (c *Comparison) of(seq int64) (Closeness, bool) {
	pieces := c.store.vectors(seq, c.digest(seq), capacity)
	if pieces == nil {
		return Closeness{}, false
	}
	cosine, piece := c.best(pieces)
	return Closeness{seq, cosine, (cosine - c.typical) / c.spread, float64(piece) / float64(len(pieces))}, true
}

// best returns the highest cosine among the pieces, and which has it.
func (c *Comparison) best(pieces []quantized) (cosine float64, piece int) {
	cosine = math.Inf(-1)
	for i, v := range pieces {
		squared := v.dot(v) - 2*v.dot(c.mean) + c.meanSquared
		x := (v.dot(c.query) - c.queryDotMean) / math.Sqrt(max(squared*c.querySquared, 1e-12))
		if x > cosine {
			cosine, piece = x, i
		}
	}
	return cosine, piece
}

// sample returns the vectors of evenly spaced entries among those searched. The background fills a small sample up.
func (s *Store) sample(sel Selection) (sample [][]quantized) {
	population := sel.Searched.Intersection(&s.embedded)
	total := int(population.Count())
	size := min(total, sampleSize)
	taken, before := 0, 0
	for i, word := range population.Words() {
		for ; taken < size && taken*total/size < before+bits.OnesCount64(word); taken++ {
			rest := word
			for range taken*total/size - before {
				rest &= rest - 1
			}
			seq := int64(64*i + bits.TrailingZeros64(rest))
			pieces := s.vectors(seq, sel.Digest(seq), samplePieces)
			if pieces != nil {
				sample = append(sample, pieces)
			}
		}
		before += bits.OnesCount64(word)
	}
	for i := len(sample); i < len(s.background); i++ {
		sample = append(sample, s.background[i:i+1])
	}
	return sample
}

// nearby is a piece whose sign bits differ from the query's in this many places.
type nearby struct {
	distance    uint16
	seq, digest int64
}

// scan returns the shortlist.
func (s *Store) scan(query []byte, admitted *bitset.BitSet) []nearby {
	found := make([]nearby, 0, 4*shortlist)
	limit := uint16(math.MaxUint16) // a piece that is further away cannot reach the shortlist
	var distances [2048]uint16
	for i := range s.files {
		f := &s.files[i]
		for first := 0; first < f.read; first += len(distances) {
			batch := distances[:min(len(distances), f.read-first)]
			kernel.Hamming(batch, f.bytes[f.headAt(first):], f.headSize(), query)
			for j, distance := range batch {
				if distance > limit {
					continue
				}
				l := f.label(first + j)
				if admitted.Test(uint(l.seq)) {
					found = append(found, nearby{distance, l.seq, l.digest})
					if len(found) < cap(found) {
						continue
					}
					found = closest(found)
					if len(found) == shortlist {
						limit = found[shortlist-1].distance
					}
				}
			}
		}
	}
	return closest(found)
}

// closest keeps the shortlist's worth of texts that are nearest, and the latest entry of each.
func closest(found []nearby) []nearby {
	slices.SortFunc(found, func(a, b nearby) int { return cmp.Or(int(a.distance)-int(b.distance), cmp.Compare(b.seq, a.seq)) })
	kept, seen := found[:0], make(map[int64]bool, shortlist)
	for _, n := range found {
		if !seen[n.digest] && len(kept) < shortlist {
			kept, seen[n.digest] = append(kept, n), true
		}
	}
	return kept
}
