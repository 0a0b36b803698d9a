package lexical

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/vector"
)

const (
	// meaningWeight is what a standard deviation of closeness adds to a score. The words' score is
	// not normalised, because its size says how far the words can be trusted: a rare identifier
	// outweighs any closeness, and so do the words of a language that the model cannot read.
	meaningWeight = 5

	// A document that has no word of the query is a hit only if it is this close.
	leastZ, leastCosine = 1, 0.15
	// In a large journal something is fairly close to any query. So only maxGuesses hits may have neither a word nor strongCosine.
	maxGuesses, strongCosine = 3, 0.45
)

// compareWhile compares the vectors of all entries but one on another core, while scoreWords runs on this one.
// The comparison is nil if there is no model.
func (c *corpus) compareWhile(meaning vector.Comparer, except int64, scoreWords func() error) (*vector.Comparison, error) {
	if meaning == nil {
		return nil, scoreWords()
	}
	var comparison *vector.Comparison
	var comparing errgroup.Group
	comparing.Go(func() error {
		return mapped.Guard(func() error {
			sel := c.selection()
			sel.Admitted.Clear(uint(except))
			comparison = meaning(sel)
			return nil
		})
	})
	// With its own guard, a fault in scoreWords cannot skip the wait.
	err := errors.Join(mapped.Guard(scoreWords), comparing.Wait())
	return comparison, err
}

// selection returns the filter as one bit for each entry. A scan of vectors tests too many entries to call admits for each.
func (c *corpus) selection() vector.Selection {
	size := uint(c.Size() + 1)
	sel := vector.Selection{Searched: bitset.New(size), Admitted: bitset.New(size), Digest: func(seq int64) int64 { return c.Row(seq).Digest }}
	for i := range c.readers {
		r := &c.readers[i]
		r.flip(sel.Searched, r.inProjects)
		r.flip(sel.Admitted, r.admitted)
		if !c.captured {
			for _, doc := range r.Captured {
				sel.Searched.Clear(uint(r.First) + uint(doc))
				sel.Admitted.Clear(uint(r.First) + uint(doc))
			}
		}
		if c.since == math.MinInt64 && c.until == math.MaxInt64 {
			continue
		}
		for doc := range r.Rows {
			at := r.Rows[doc].Time
			if at < c.since || at >= c.until {
				sel.Admitted.Clear(uint(r.First) + uint(doc))
			}
		}
	}
	return sel
}

// flip flips the bits of some of the part's documents; nil means all.
func (r *partReader) flip(entries, docs *bitset.BitSet) {
	if docs == nil || docs.Count() == uint(len(r.Rows)) {
		entries.FlipRange(uint(r.First), uint(r.Last+1))
		return
	}
	for doc := range docs.EachSet() {
		entries.Flip(uint(r.First) + doc)
	}
}

// setCloseness compares the candidates that the words found. It returns, for each, the closeness to rank it by.
//
// A candidate without a vector must not sink for that. The one whose words rank
// first, second or third is ranked as the closest, second closest or third closest is.
func setCloseness(found []candidate, comparison *vector.Comparison) []vector.Closeness {
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.words, a.words) })
	rankBy := make([]vector.Closeness, len(found))
	for i := range found {
		var embedded bool
		found[i].closeness, embedded = comparison.Of(found[i].seq)
		if embedded {
			rankBy[i] = found[i].closeness
		} else if i < len(comparison.Nearest) {
			rankBy[i] = comparison.Nearest[i]
		}
	}
	return rankBy
}

// addMeaning scores the candidates that the words found, and adds up to n that are close in meaning.
func addMeaning(found []candidate, n int, comparison *vector.Comparison, nominate func(seq int64) candidate) []candidate {
	if comparison == nil {
		return found
	}
	score := func(closeness vector.Closeness) float64 { return meaningWeight * max(closeness.Z, 0) }
	for i, closeness := range setCloseness(found, comparison) {
		found[i].meaning = score(closeness)
	}
	guesses := 0
	for _, closeness := range comparison.Nearest[:min(n, len(comparison.Nearest))] {
		near := nominate(closeness.Seq)
		if near.words == 0 && closeness.Cosine < strongCosine {
			guesses++
		}
		if near.words > 0 || closeness.Z >= leastZ && closeness.Cosine >= leastCosine && guesses <= maxGuesses {
			near.closeness, near.meaning = closeness, score(closeness)
			found = append(found, near)
		}
	}
	return found
}
