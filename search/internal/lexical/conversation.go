package lexical

import (
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/store"
)

// A request tells a story, of which an earlier conversation has only a part, and spreads that over several turns.
// So a captured hit is judged by other measures than a thought, and together with the best hits of its conversation.
const turnsTogether = 3

// odds holds the weights of a logistic regression, which says whether a captured hit is on the matter of a query.
// docs/architecture.md says what it was fitted on. The cosine is taken as it is, and the other measures as logarithms.
type odds struct {
	shared float64 // how many of the query's words the conversation has
	held   float64 // the rarity of those that the hit has, summed
	asked  float64 // the rarity of all of the query's words, summed
	length float64 // of the hit
	size   float64 // of the project
	cosine float64 // of the conversation
	base   float64
}

var (
	oddsByWords   = odds{shared: 2, held: 6.15, asked: -2.67, length: -1.83, size: -0.38, base: 5.72}
	oddsByMeaning = odds{shared: 2.64, held: 1.94, asked: -1.57, length: -0.72, size: -0.76, cosine: 9.28, base: 0.86}
)

const (
	sureOdds = 0.5 // as a logarithm
	// A hit that is not sure is still strong if it holds this share of the query, as one does for a single rare word.
	wholeQuery = 0.9
)

// conversation is what the hits of one session have between them.
type conversation struct {
	turns  int
	words  map[*Term]bool // those of the query that its best turns have
	cosine float64        // the highest
}

// judgeCaptured says anew which of the hits are weak and sure. They must be in order.
func (p *ranking) judgeCaptured(query []*Term) {
	conversations := map[store.ID]*conversation{}
	for _, hit := range p.hits {
		if conversations[hit.Session] == nil {
			conversations[hit.Session] = &conversation{words: map[*Term]bool{}}
		}
		c := conversations[hit.Session]
		c.turns, c.cosine = c.turns+1, max(c.cosine, hit.closeness.Cosine)
		for _, t := range hit.terms() {
			if c.turns <= turnsTogether && !t.aside && t.Form != analyze.Unigram {
				c.words[t] = true
			}
		}
	}
	for i := range p.hits {
		hit := &p.hits[i]
		c := conversations[hit.Session]
		// The bar for a thought is enough too, with a shared word. But among many turns, some pass that by chance, so it then takes a model and two words.
		sureAsThought := hit.Sure && (p.total.Docs < priorDocs && len(c.words) > 0 || hit.closeness.Seq != 0 && len(c.words) > 1)
		hit.Sure = sureAsThought || !hit.otherCode && p.logOdds(hit, c, query) >= sureOdds
		hit.Weak = !hit.Sure && (hit.Weak || hit.coverage < wholeQuery)
	}
}

func (p *ranking) logOdds(hit *Hit, c *conversation, query []*Term) float64 {
	// This is counted in words that no entry has. The constant keeps the logarithm finite.
	logRarity := func(terms []*Term) float64 {
		sum := 0.3
		for _, t := range terms {
			sum += p.worth(t) / p.rarity(0)
		}
		return math.Log(sum)
	}
	w := oddsByWords
	if hit.closeness.Seq != 0 {
		w = oddsByMeaning
	}
	const longest = 1000 // words; the regression saw few longer turns
	length := min(max(p.Row(hit.Seq).Length, usualLength), longest)
	return w.base + w.cosine*c.cosine +
		w.shared*math.Log(float64(len(c.words)+1)) +
		w.held*logRarity(hit.terms()) +
		w.asked*logRarity(query) +
		w.length*math.Log(float64(length)) +
		w.size*math.Log(float64(min(p.total.Docs+priorDocs, largestSize)))
}

// terms returns those of the query that the hit has.
func (h *Hit) terms() (terms []*Term) {
	for _, m := range h.marks {
		if !slices.Contains(terms, m.term) {
			terms = append(terms, m.term)
		}
	}
	return terms
}

// Sharer is a captured document that has rare words of a text.
type Sharer struct {
	Seq   int64
	Words int     // how many
	Share float64 // of the text's words, with rare ones counted most. It is less for a longer document
}

// CapturedLike returns the captured documents of d's project that share most with its text, the most alike first.
// The terms in except do not count. It reads only the index.
func (r *Ranker) CapturedLike(v *shard.View, d shard.Document, except []string) (found []Sharer, err error) {
	err = r.withWorkspace(func(s *workspace) error {
		c, err := r.newCorpus(v, &store.Filter{Projects: []store.ID{d.Project}}, true)
		if err != nil || c.total.Docs == 0 {
			return err
		}
		set, err := c.newAlikeSet(&d, s, func(int64, shard.Row) bool { return true }, except...)
		if err != nil {
			return err
		}
		for _, a := range set.ranked(nil) {
			found = append(found, Sharer{a.seq, a.terms, a.words})
		}
		return nil
	})
	return found, err
}
