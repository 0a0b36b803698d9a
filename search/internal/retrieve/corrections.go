package retrieve

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// A wrong guess repeats the symptom, and its correction does not. An old decision has the question's
// words, and its reversal has new ones. So the best hit is often the one that no longer holds.

// MaxCorrections is how many of the later documents on the matter of a hit are worth judging.
const MaxCorrections = 3

// Correction is a document that is on the matter of an earlier one, and may correct it.
type Correction struct {
	shard.Document
	// Matter is its Alike.Odds with the earlier one.
	Matter float64

	// JudgeCorrections sets these.
	Likely    bool
	Features  rank.Correction
	ByMeaning bool
	odds      float64
}

// JudgeCorrections judges the later documents on the matter of a hit, which must be in the order of their Matter, and sorts the likeliest first.
// If the hit comes from a search, it also weighs how well each answers the query.
func JudgeCorrections(w *rank.Weights, hit *Hit, later []Correction) {
	doubt, isDecision := w.Doubt.Of(rank.Words(hit.Text)), hit.StatesDecision()
	for i := range later {
		c, sameSession := &later[i], later[i].Session == hit.Session
		c.Features = rank.Correction{
			Matter: c.Matter, Place: math.Log1p(float64(i)), Longer: rank.Longer(hit.Text, c.Text),
			Doubt: doubt, Correcting: w.Correcting.Of(rank.Words(c.Text)),
			EarlierDecision: rank.OneIf(isDecision), LaterDecision: rank.OneIf(c.StatesDecision()),
			SameSession: rank.OneIf(sameSession), Detail: rank.OneIf(sameSession && isDecision),
		}
		model := &w.Reversal
		if hit.from != nil {
			hit.from.addQuery(c, hit)
			model = w.Follower.For(c.ByMeaning)
		}
		c.odds = model.Odds(&c.Features)
		c.Likely = c.odds >= model.Strong
	}
	slices.SortStableFunc(later, func(a, b Correction) int { return cmp.Compare(b.odds, a.odds) })
}

// addQuery sets the features that need the query.
func (g *group) addQuery(c *Correction, hit *Hit) {
	c.Features.Coverage = hit.Features.Coverage
	if i := slices.IndexFunc(g.candidates, func(other candidate) bool { return other.seq == c.Seq }); i >= 0 {
		c.Features.Match = min(g.candidates[i].total()/hit.Score.Total, 1)
	}
	if g.comparison != nil {
		closeness, embedded := g.comparison.Of(c.Seq)
		c.Features.Z, c.ByMeaning = closeness.Z, embedded
	}
}
