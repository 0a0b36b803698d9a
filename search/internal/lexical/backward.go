package lexical

import (
	"math"

	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/store"
)

// maxForerunners is how many of an entry's closest kin may be what it reverses.
const maxForerunners = 2

// Forerunners returns the entries of other sessions in d's project that d may be reversing, the likeliest first.
func (r *Ranker) Forerunners(v *shard.View, d shard.Document, meaning Meaning) (seqs []int64, err error) {
	err = r.withWorkspace(func(s *workspace) error {
		own := v.Row(d.Seq)
		c, err := r.newCorpus(v, &store.Filter{Projects: []store.ID{d.Project}})
		if err != nil || own.Length == 0 {
			return err
		}
		comparison := c.compareMeanwhile(meaning, d.Seq)
		defer comparison()
		f, err := c.newFamily(&d, s, func(seq int64, r shard.Row) bool { return follows(own, d.Seq, r, seq) && r.Session != own.Session })
		if err != nil {
			return err
		}
		if closest := comparison(); closest != nil {
			for _, near := range closest.Nearest[:min(len(closest.Nearest), maxSharers)] {
				c.add(f, near.Seq)
			}
		}
		ranked := f.ranked(comparison())
		for _, k := range ranked[:min(len(ranked), maxForerunners)] {
			if c.mayReverse(f, k) {
				seqs = append(seqs, k.seq)
			}
		}
		return nil
	})
	return seqs, err
}

// mayReverse weighs the signs that the entry whose family this is reverses k. The weights come from a logistic regression.
func (c *corpus) mayReverse(f *family, k *kin) bool {
	// Two short texts share a word or two by chance.
	const leastTerms, leastCosine = 3, 0.35
	if k.terms < leastTerms && k.cosine < leastCosine {
		return false
	}
	size := math.Log(float64(max(c.total.Docs, usualSize)) / usualSize) // a larger project has more that is alike by chance
	x := 1.6*oneIf(f.Decision) + 0.9*oneIf(k.Decision) - 1.6*math.Log1p(float64(k.rank)) - size
	if k.cosine != 0 {
		return x+5.3*k.words+4.7*k.cosine > 3.3
	}
	return x+9.4*k.words > 2.5
}
