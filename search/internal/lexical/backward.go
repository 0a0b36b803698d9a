package lexical

import (
	"math"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// maxReversed is how many of the entries that are most like a new one may be what it reverses.
const maxReversed = 2

// PossiblyReversed returns the entries of other sessions in d's project that d may be reversing, the likeliest first.
func (r *Ranker) PossiblyReversed(v *shard.View, d shard.Document, meaning vector.Comparer) (seqs []int64, err error) {
	err = r.withWorkspace(func(s *workspace) error {
		own := v.Row(d.Seq)
		c, err := r.newCorpus(v, &store.Filter{Projects: []store.ID{d.Project}}, false)
		if err != nil || own.Length == 0 {
			return err
		}
		isEarlier := func(seq int64, r shard.Row) bool { return follows(own, d.Seq, r, seq) && r.Session != own.Session }
		var set *alikeSet
		comparison, err := c.compareWhile(meaning, d.Seq, func() (err error) {
			set, err = c.newAlikeSet(&d, s, isEarlier)
			return err
		})
		if err != nil {
			return err
		}
		if comparison != nil {
			for _, near := range comparison.Nearest[:min(len(comparison.Nearest), maxSharers)] {
				c.add(set, near.Seq)
			}
		}
		ranked := set.ranked(comparison)
		for _, alike := range ranked[:min(len(ranked), maxReversed)] {
			if c.mayReverse(set, alike) {
				seqs = append(seqs, alike.seq)
			}
		}
		return nil
	})
	return seqs, err
}

// mayReverse reports whether the entry of a set is likely to reverse the earlier entry. The weights come from a logistic regression.
func (c *corpus) mayReverse(set *alikeSet, alike *alikeEntry) bool {
	// Two short texts share a word or two by chance.
	const leastTerms, leastCosine = 3, 0.35
	if alike.terms < leastTerms && alike.cosine < leastCosine {
		return false
	}
	size := math.Log(float64(max(c.total.Docs, usualSize)) / usualSize) // a larger project has more that is alike by chance
	x := 1.6*oneIf(set.Decision) + 0.9*oneIf(alike.Decision) - 1.6*math.Log1p(float64(alike.rank)) - size
	if alike.cosine != 0 {
		return x+5.3*alike.words+4.7*alike.cosine > 3.3
	}
	return x+9.4*alike.words > 2.5
}
