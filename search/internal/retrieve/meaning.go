package retrieve

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/shard"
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

// compareWhile runs compare on another core, while scoreWords runs on this one.
func compareWhile(compare func(), scoreWords func() error) error {
	var comparing errgroup.Group
	comparing.Go(func() error {
		return mapped.Guard(func() error {
			compare()
			return nil
		})
	})
	// With its own guard, a fault in scoreWords cannot skip the wait.
	return errors.Join(mapped.Guard(scoreWords), comparing.Wait())
}

func selection(v *shard.View, searched, admitted *bitset.BitSet) vector.Selection {
	return vector.Selection{Searched: searched, Admitted: admitted, Digest: func(seq int64) int64 { return v.Row(seq).Digest }}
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
func (g *group) addMeaning(found []candidate, n int, favour favour) []candidate {
	comparison := g.comparison
	if comparison == nil {
		return found
	}
	score := func(closeness vector.Closeness) float64 { return meaningWeight * max(closeness.Z, 0) }
	for i, closeness := range setCloseness(found, comparison) {
		found[i].meaning = score(closeness)
	}
	guesses := 0
	for _, closeness := range comparison.Nearest[:min(n, len(comparison.Nearest))] {
		near := g.nominate(closeness.Seq, favour)
		near.hasCopies = near.words == 0 // the scan gives one of them, and does not say so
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
