package retrieve

import (
	"fmt"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// A hit gains these shares of the weight of the words concerned.
const (
	adjacentWeight = 0.2 // two words follow each other, as they do in the query
	nearWeight     = 0.1 // they stand within nearWindow words of each other
	nearWindow     = 8
	spellingWeight = 0.2 // a word is there exactly as it was typed, not inflected or within an identifier
)

// matcher scores candidates by what postings cannot tell: where the words stand and how they are spelled.
type matcher struct {
	*group
	byTerm  map[string]*Term // the scored terms and their variants
	pairs   []pair
	pairsOf map[*Term][]int
	codes   codes
}

// pair is two words that follow each other in the query.
type pair struct{ first, second *Term }

func (g *group) newMatcher() *matcher {
	m := &matcher{group: g, byTerm: map[string]*Term{}, pairsOf: map[*Term][]int{}, codes: g.codesInQuery()}
	for _, t := range g.heaviest {
		m.byTerm[t.Term] = t
		for _, v := range t.variants {
			m.byTerm[v.Term] = t
		}
	}
	var last *Term
	seen := map[pair]bool{}
	for _, o := range g.sequence {
		if o.form == analyze.Compound || o.form == analyze.Bigram || o.form == analyze.Operator {
			continue
		}
		// Bigrams already reward neighbouring characters.
		p := pair{last, o.term}
		if last != nil && last != o.term && !seen[p] && (o.form != analyze.Unigram || last.Form != analyze.Unigram) {
			seen[p] = true
			m.pairsOf[p.first] = append(m.pairsOf[p.first], len(m.pairs))
			m.pairsOf[p.second] = append(m.pairsOf[p.second], len(m.pairs))
			m.pairs = append(m.pairs, p)
		}
		last = o.term
	}
	return m
}

// termMatch records how a document holds one term of the query.
type termMatch struct {
	position int    // of the latest occurrence
	whole    bool   // as the term itself, not a variant
	alone    bool   // not only as a piece of an identifier
	exact    bool   // with the spelling and form that it has in the query
	variant  string // the first variant seen
}

// hit reads the text of a candidate, and returns it with its full score. It is not judged yet.
func (m *matcher) hit(c *candidate, d *shard.Document) Hit {
	hit := Hit{Document: *d, HasCopies: c.hasCopies, ByMeaning: c.closeness.Seq != 0, from: m.group}
	hit.Score = Score{Words: c.words, Context: c.context, Meaning: c.meaning, Favour: c.favour}
	seen := map[*Term]*termMatch{}
	adjacent, near := make([]float32, len(m.pairs)), make([]float32, len(m.pairs))
	otherCode, before := false, ""
	analyze.Tokens(d.Searchable(), func(tok *analyze.Token) {
		t := m.byTerm[tok.Term]
		if len(m.codes.byShape) > 0 {
			inQuery := t != nil && t.Term == tok.Term
			otherCode = otherCode || !inQuery && m.codes.byShape[codeShape(tok, before)] != nil
			before = tok.Term
		}
		if t == nil {
			return
		}
		if tok.End <= len(d.Text) {
			hit.marks = append(hit.marks, mark{tok.Start, tok.End, t})
		}
		s := seen[t]
		if s == nil {
			s = &termMatch{position: -nearWindow - 1, variant: tok.Term}
			seen[t] = s
		}
		if tok.Term != t.Term {
			return
		}
		for _, i := range m.pairsOf[t] {
			other := m.pairs[i].first
			if other == t {
				other = m.pairs[i].second
			}
			o := seen[other]
			if o != nil && tok.Position-o.position <= nearWindow && o.position >= s.position {
				near[i]++
				if tok.Position-o.position == 1 && other == m.pairs[i].first {
					adjacent[i]++
				}
			}
		}
		s.position, s.whole = tok.Position, true
		s.alone = s.alone || tok.Form != analyze.Piece
		s.exact = s.exact || tok.Word == t.Word && tok.Form == t.Form
	})
	saturation := m.saturation()
	for i, p := range m.pairs {
		share := adjacentWeight*float64(saturation.of(adjacent[i], c.Length)) + nearWeight*float64(saturation.of(near[i], c.Length))
		hit.Score.Proximity += share * (p.first.Weight + p.second.Weight)
	}
	m.scoreTerms(&hit, seen)
	hit.Features = m.measure(c, &hit)
	if hit.ByMeaning && hit.Features.Coverage < 0.5 {
		hit.byFocus, hit.focus = true, int(c.closeness.Offset*float64(len(d.Text)))
	}
	hit.otherCode = otherCode && m.codes.ruleOut(&hit)
	s := &hit.Score
	s.Total = (s.Words + s.Proximity + s.Spelling + s.Context + s.Meaning) * s.Favour
	return hit
}

// scoreTerms sets the hit's spelling score and the words that it has, and whether it is partial.
func (m *matcher) scoreTerms(hit *Hit, seen map[*Term]*termMatch) {
	hit.partial = len(m.terms) == 1
	for _, t := range m.terms {
		s := seen[t]
		if s == nil {
			continue
		}
		hit.partial, hit.held = hit.partial && !s.alone, append(hit.held, t)
		if s.exact {
			hit.Score.Spelling += spellingWeight * t.Weight
		}
		hit.Score.Matched = append(hit.Score.Matched, t.describe(s))
	}
}

// describe returns the query's word, and says how it matched if that was not exactly.
func (t *Term) describe(s *termMatch) string {
	for _, v := range t.variants {
		if !s.whole && v.Term == s.variant {
			return fmt.Sprintf("%s (%s: %s)", t.Word, v.method.name, v.Word)
		}
	}
	return t.Word
}
