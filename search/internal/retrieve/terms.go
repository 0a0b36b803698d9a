package retrieve

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/search/internal/analyze"
)

// maxTerms bounds the terms that a search scores; it keeps the rarest.
const maxTerms = 64

// Term is a distinct term of a query.
type Term struct {
	analyze.Token         // its first occurrence
	frequency     int64   // in the group
	Weight        float64 // higher for rarer terms
	variants      []variant
	aside         bool // it says little of what the query is about
}

// queryTerms returns the terms of text in order, and every occurrence of them.
// It leaves stop words out, unless there is nothing else.
func queryTerms(text string) (terms []*Term, sequence []occurrence) {
	for _, withStops := range []bool{false, true} {
		byTerm := map[string]*Term{}
		analyze.Tokens(text, func(t *analyze.Token) {
			if t.Stop && !withStops {
				return
			}
			q := byTerm[t.Term]
			if q == nil {
				q = &Term{Token: *t}
				byTerm[t.Term], terms = q, append(terms, q)
			}
			sequence = append(sequence, occurrence{q, t.Position, t.Form})
		})
		if len(terms) > 0 {
			break
		}
	}
	return terms, sequence
}

// occurrence is a query term at one place in a text.
type occurrence struct {
	term     *Term
	position int
	form     analyze.Form
}

// asideWeight is the share of its weight that a term keeps which says little of what a query is about.
const asideWeight = 0.2

// setAside marks the terms that only frame a question, and those of the text aside, unless the query has no others.
func setAside(terms []*Term, aside string) {
	named := map[string]bool{}
	analyze.Tokens(aside, func(t *analyze.Token) { named[t.Term] = true })
	isAside := func(t *Term) bool { return t.Framing() || named[t.Term] }
	if slices.ContainsFunc(terms, func(t *Term) bool { return !isAside(t) }) {
		for _, t := range terms {
			t.aside = isAside(t)
		}
	}
}

// weigh sets each term's frequency and weight.
func (g *group) weigh() (err error) {
	for _, t := range g.terms {
		if t.frequency, err = g.frequency(t.Term); err != nil {
			return err
		}
		t.Weight = g.idf(t.frequency)
		if t.aside {
			t.Weight *= asideWeight
		}
	}
	return nil
}

// heaviest returns up to n of the terms that keep accepts, the highest weight first.
func heaviest(terms []*Term, n int, keep func(*Term) bool) []*Term {
	kept := slices.DeleteFunc(slices.Clone(terms), func(t *Term) bool { return !keep(t) })
	slices.SortStableFunc(kept, func(a, b *Term) int { return cmp.Compare(b.Weight, a.Weight) })
	return kept[:min(n, len(kept))]
}
