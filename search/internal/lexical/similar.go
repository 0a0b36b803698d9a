package lexical

import (
	"cmp"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// Likeness is a document that shares words or meaning with a text.
type Likeness struct {
	shard.Document
	// Strong says that the two share so much of what is distinctive in them that they are likely about the same thing.
	Strong bool
	// Plausible is a lower bar, for where a miss costs more than a false match.
	Plausible bool
	score     float64 // the cosine by words plus that by meaning
}

const (
	maxCompared      = 300 // distinct terms of the text, from its start
	maxComparedBytes = 16 << 10
	probeTerms       = 10 // the heaviest of those choose the candidates

	// Long texts share words by chance and by habit of style, so a strong likeness
	// takes a cosine that rises with the number of terms, from shortText to longText.
	shortText, shortCosine = 8, 0.3
	longText, longCosine   = 20, 0.45
	strongShared           = 3
	plausibleCosine        = 0.2
	plausibleShared        = 2

	// Closeness in meaning can reach either bar without any shared word. It too comes more easily
	// to long texts, so the strong bar rises from shortText to veryLongText. The plausible one is a little lower.
	shortCloseness                  = 0.55
	veryLongText, veryLongCloseness = 60, 0.8
	plausibleMargin                 = 0.1
)

// rise returns how far the number of terms is on the way from shortText to end, from 0 to 1.
func rise(terms []*Term, end int) float64 {
	return min(max(float64(len(terms)-shortText)/float64(end-shortText), 0), 1)
}

// strongCloseness returns the closeness in meaning that makes a strong likeness to a text with these terms.
func strongCloseness(terms []*Term) float64 {
	return shortCloseness + rise(terms, veryLongText)*(veryLongCloseness-shortCloseness)
}

// Similar returns up to limit documents that are like to, which the journal holds. The most alike come first.
// With meaning, it returns up to as many more.
func (r *Ranker) Similar(v *shard.View, load Loader, to shard.Document, f store.Filter, limit int, meaning vector.Comparer) ([]Likeness, error) {
	var terms []*Term
	var found []candidate
	err := r.withWorkspace(func(s *workspace) error {
		c, err := r.newCorpus(v, &f, false)
		if err != nil {
			return err
		}
		comparison, err := c.compareWhile(meaning, to.Seq, func() (err error) {
			if terms, err = c.scoreText(&to, s); err == nil {
				found = c.best(limit, s, noFavour())
			}
			return err
		})
		if err != nil {
			return err
		}
		found = c.addClose(found, limit, comparison, strongCloseness(terms)-plausibleMargin)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var alike []Likeness
	err = loadEach(load, found, func(c *candidate, d *shard.Document) { alike = append(alike, compare(terms, d, c)) })
	slices.SortStableFunc(alike, func(a, b Likeness) int { return cmp.Compare(b.score, a.score) })
	return alike, err
}

// scoreText scores every other document by the rarest words of d. It returns the distinctive terms of d, with their weights.
func (c *corpus) scoreText(d *shard.Document, s *workspace) ([]*Term, error) {
	terms, _ := queryTerms(analyze.Truncate(d.Text, maxComparedBytes))
	terms = slices.DeleteFunc(terms, func(t *Term) bool { return !t.Distinctive() })
	terms = terms[:min(len(terms), maxCompared)]
	if err := c.weigh(terms); err != nil {
		return nil, err
	}
	for _, t := range terms {
		t.Weight = c.rarity(t.frequency) * (1 + math.Log(float64(t.count)))
	}
	// A term that only the document itself holds can find nothing.
	err := c.score(heaviest(terms, probeTerms, func(t *Term) bool { return t.frequency > 1 }), s)
	if d.Seq <= c.Size() {
		s.cells[d.Seq] = cell{}
	}
	return terms, err
}

// addClose sets the candidates' closeness, and adds up to n documents whose closeness is at least bar.
func (c *corpus) addClose(found []candidate, n int, comparison *vector.Comparison, bar float64) []candidate {
	if comparison == nil {
		return found
	}
	for i, closeness := range setCloseness(found, comparison) {
		found[i].meaning = closeness.Cosine
	}
	for _, closeness := range comparison.Nearest[:min(n, len(comparison.Nearest))] {
		if closeness.Cosine >= bar {
			found = append(found, candidate{Row: c.Row(closeness.Seq), seq: closeness.Seq, closeness: closeness, meaning: closeness.Cosine})
		}
	}
	return distinct(found, len(found))
}

// compare takes the cosine of two texts. Terms that only d holds are given the
// mean weight of the others, which saves looking them up.
func compare(terms []*Term, d *shard.Document, c *candidate) Likeness {
	counts := make(map[string]int, min(int(c.Length), maxCompared))
	analyze.Tokens(analyze.Truncate(d.Text, maxComparedBytes), func(t *analyze.Token) {
		if t.Distinctive() && (len(counts) < maxCompared || counts[t.Term] > 0) {
			counts[t.Term]++
		}
	})
	var dot, left, right, mean float64
	shared := 0
	for _, t := range terms {
		rarity := t.Weight / (1 + math.Log(float64(t.count)))
		left += t.Weight * t.Weight
		mean += rarity / float64(len(terms))
		n := counts[t.Term]
		if n > 0 {
			weight := rarity * (1 + math.Log(float64(n)))
			dot, right = dot+t.Weight*weight, right+weight*weight
			if t.Form != analyze.Compound {
				shared++
			}
			delete(counts, t.Term)
		}
	}
	for _, n := range counts {
		weight := mean * (1 + math.Log(float64(n)))
		right += weight * weight
	}
	var cosine float64
	if dot > 0 {
		cosine = dot / math.Sqrt(left*right)
	}
	l := Likeness{Document: *d, score: cosine + c.meaning}
	closeness, bar := c.closeness.Cosine, strongCloseness(terms)
	l.Strong = shared >= strongShared && cosine >= shortCosine+rise(terms, longText)*(longCosine-shortCosine) || closeness >= bar
	l.Plausible = shared >= plausibleShared && cosine >= plausibleCosine || closeness >= bar-plausibleMargin
	return l
}
