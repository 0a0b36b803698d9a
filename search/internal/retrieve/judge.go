package retrieve

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/store"
)

const (
	// A query with more than this many rare words is a pasted text, of which an answer holds only a part.
	questionWords = 6
	// turnsTogether is how many of a conversation's best turns count for each of them.
	turnsTogether = 3
)

// worth sums the rarity of some terms, counted in words that no entry has. A term that says little counts less.
func (g *group) worth(terms []*Term) (sum float64) {
	for _, t := range terms {
		worth := rarity(g.total, t.frequency) / rarity(g.total, 0)
		switch {
		case t.aside:
			worth *= asideWeight
		case !t.Distinctive() && t.Form != analyze.Operator:
			worth /= 2
		}
		sum += worth
	}
	return sum
}

// known returns the query's terms that some document has.
func (g *group) known() []*Term {
	return slices.DeleteFunc(slices.Clone(g.terms), func(t *Term) bool { return t.frequency == 0 })
}

// coverage returns the share of the query that some of its terms make up.
func (g *group) coverage(terms []*Term) float64 {
	whole := g.worth(g.terms)
	if whole > questionWords {
		whole = max(questionWords, math.Sqrt(questionWords*g.worth(g.known())))
	}
	return min(g.worth(terms)/whole, 1)
}

// measure returns the features that a hit has by itself.
func (g *group) measure(c *candidate, hit *Hit) rank.Hit {
	const least = 0.3 // keeps a logarithm finite
	return rank.Hit{
		Coverage: g.coverage(hit.held),
		Held:     math.Log(least + g.worth(hit.held)),
		Asked:    math.Log(least + g.worth(g.terms)),
		Unknown:  1 - g.worth(g.known())/g.worth(g.terms),
		Length:   rank.Length(c.Length),
		Size:     rank.Size(g.total.Docs),
		Cosine:   c.closeness.Cosine,
		Z:        c.closeness.Z,
		Near:     hit.Score.Proximity / (1 + hit.Score.Words),
	}
}

// judge says which of the hits are weak and sure, and puts the strong ones first. They must be in the order of their scores.
func (g *group) judge(hits []Hit, w *rank.Weights) {
	models := &w.Thought
	if g.captured {
		models = &w.Captured
	}
	// A request tells a story, of which an earlier conversation has only a part, and spreads that over several turns.
	conversations := map[store.ID][]*Hit{}
	for i := 0; i < len(hits) && g.captured; i++ {
		conversations[hits[i].Session] = append(conversations[hits[i].Session], &hits[i])
	}
	for i := range hits {
		hit, together := &hits[i], conversations[hits[i].Session]
		f, words := &hit.Features, slices.Clone(hit.held)
		for j, other := range together {
			f.Cosine = max(f.Cosine, other.Features.Cosine)
			if j < turnsTogether {
				words = append(words, other.held...)
			}
		}
		f.Words = math.Log1p(float64(countWords(g.terms, words)))
		f.Behind = 1 - hit.Score.Total/hits[0].Score.Total
		model := models.For(hit.ByMeaning)
		hit.odds = model.Odds(f)
		// Whoever asks for some words wants every text that has them all, however many there are.
		hasAll := !slices.ContainsFunc(g.terms, func(t *Term) bool { return !t.aside && !slices.Contains(hit.held, t) })
		hit.Weak = hit.otherCode || hit.odds < model.Strong && !hasAll
		hit.Sure = !hit.otherCode && hit.odds >= model.Sure
		if g.captured && g.total.Docs < priorDocs { // so few turns bury nothing, and the bar for a thought will do
			asThought := w.Thought.For(hit.ByMeaning)
			hit.Sure = hit.Sure || !hit.otherCode && asThought.Odds(f) >= asThought.Sure
			hit.Weak = hit.Weak && !hit.Sure
		}
	}
	order(hits)
}

// countWords returns how many of a query's terms are held and say something by themselves.
func countWords(query, held []*Term) (n int) {
	for _, t := range query {
		if !t.aside && t.Form != analyze.Unigram && slices.Contains(held, t) {
			n++
		}
	}
	return n
}

const (
	// nearTie is by what share a score may be below the best, for the odds to decide the order.
	nearTie = 0.2
	// The odds know nothing of a hit's neighbours, and little of long texts. So they decide only while this share of a score at most is context, and up to this Length.
	mostContext, mostWords = 0.1, 100
	// maxWeakBetween is how many hits in a row may fall short of the bar, and count as strong because a strong one scores less.
	maxWeakBetween = 2
)

// order settles near ties at the top, and makes the strong hits an unbroken run from the first.
func order(hits []Hit) {
	tied := 0
	for tied < len(hits) && hits[tied].isNearTie() {
		tied++
	}
	slices.SortStableFunc(hits[:tied], func(a, b Hit) int { return cmp.Compare(b.odds, a.odds) })
	anyStrong := slices.ContainsFunc(hits, func(h Hit) bool { return !h.Weak })
	class := func(h *Hit) float64 { return 2*rank.OneIf(h.otherCode && anyStrong) + rank.OneIf(h.partial) }
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(class(&a), class(&b)) })
	strong := 0
	for i := 0; i < len(hits) && i <= strong+maxWeakBetween; i++ {
		if !hits[i].Weak {
			strong = i + 1
		}
	}
	for i := range hits {
		hits[i].Weak = i >= strong
	}
}

// isNearTie is false without a model, where the odds order no better than the score.
func (h *Hit) isNearTie() bool {
	return h.ByMeaning && !h.Captured && h.Features.Behind < nearTie &&
		h.Score.Context < mostContext*h.Score.Total && h.Features.Length < rank.Length(mostWords)
}
