package search

import (
	"cmp"
	"slices"
)

// maxTerms bounds the terms that a search scores; it keeps the rarest.
const maxTerms = 64

// term is a distinct term of a query.
type term struct {
	token           // its first occurrence
	count     int   // in the query
	frequency int64 // in the corpus
	weight    float64
	variants  []variant
}

// queryTerms returns the terms of text in order, and each token's index among them.
// It leaves stop words out, unless there is nothing else.
func queryTerms(text string) (terms []*term, sequence []occurrence) {
	for _, withStops := range []bool{false, true} {
		byTerm := map[string]*term{}
		analyze(text, func(t *token) {
			if t.stop && !withStops {
				return
			}
			q := byTerm[t.term]
			if q == nil {
				q = &term{token: *t}
				byTerm[t.term], terms = q, append(terms, q)
			}
			q.count++
			sequence = append(sequence, occurrence{q, t.position, t.form})
		})
		if len(terms) > 0 {
			break
		}
	}
	return terms, sequence
}

// occurrence is a query term at one place in a text.
type occurrence struct {
	*term
	position int
	form     form
}

// weigh looks the terms up.
func (c *corpus) weigh(terms []*term) (err error) {
	for _, t := range terms {
		if t.frequency, err = c.frequency(t.term); err != nil {
			return err
		}
		t.weight = c.idf(t.frequency)
	}
	return nil
}

// heaviest returns up to n of the terms that keep allows, by falling weight.
func heaviest(terms []*term, n int, keep func(*term) bool) []*term {
	kept := slices.DeleteFunc(slices.Clone(terms), func(t *term) bool { return !keep(t) })
	slices.SortStableFunc(kept, func(a, b *term) int { return cmp.Compare(b.weight, a.weight) })
	return kept[:min(n, len(kept))]
}
