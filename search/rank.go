package search

import "fmt"

// What each of these adds, as a share of the words' weight.
const (
	adjacentWeight = 0.2 // two words follow each other, as they do in the query
	nearWeight     = 0.1 // they stand within nearWindow words of each other
	nearWindow     = 8
	spellingWeight = 0.2 // a word is there exactly as it was typed, not inflected or within an identifier
)

// weakShare is the share of a query, by words and by weight, below which a match is weak.
const weakShare = 0.4

// matcher ranks candidates by what postings cannot tell: where the words stand and how they are spelled.
type matcher struct {
	all        []*term          // the query's terms, found or not
	byTerm     map[string]*term // the scored terms and their variants
	pairs      []pair
	pairsOf    map[*term][]int
	saturation saturation
}

// pair is two words that follow each other in the query.
type pair struct{ first, second *term }

func newMatcher(all, scored []*term, sequence []occurrence, s saturation) *matcher {
	m := &matcher{all: all, byTerm: map[string]*term{}, pairsOf: map[*term][]int{}, saturation: s}
	for _, t := range scored {
		m.byTerm[t.term] = t
		for _, v := range t.variants {
			m.byTerm[v.term] = t
		}
	}
	var last *term
	seen := map[pair]bool{}
	for _, o := range sequence {
		if o.form == compound || o.form == bigram {
			continue
		}
		// Bigrams already reward neighbouring characters.
		p := pair{last, o.term}
		if last != nil && last != o.term && !seen[p] && (o.form != unigram || last.form != unigram) {
			seen[p] = true
			m.pairsOf[p.first] = append(m.pairsOf[p.first], len(m.pairs))
			m.pairsOf[p.second] = append(m.pairsOf[p.second], len(m.pairs))
			m.pairs = append(m.pairs, p)
		}
		last = o.term
	}
	return m
}

// sighting is how a document holds one term of the query.
type sighting struct {
	position int    // of the latest occurrence
	whole    bool   // as the term itself, not a variant
	alone    bool   // not only as a piece of an identifier
	exact    bool   // spelled and standing as in the query
	variant  string // the first variant seen
}

func (m *matcher) rank(c *candidate, d *Document) Hit {
	hit := Hit{Document: *d, Score: Score{Words: c.words, Context: c.context, Favour: c.favour}}
	seen := map[*term]*sighting{}
	adjacent, near := make([]float32, len(m.pairs)), make([]float32, len(m.pairs))
	analyze(d.searchable(), func(tok *token) {
		t := m.byTerm[tok.term]
		if t == nil {
			return
		}
		if tok.end <= len(d.Text) {
			hit.Marks = append(hit.Marks, Match{tok.start, tok.end, t})
		}
		s := seen[t]
		if s == nil {
			s = &sighting{position: -nearWindow - 1, variant: tok.term}
			seen[t] = s
		}
		if tok.term != t.term {
			return
		}
		for _, i := range m.pairsOf[t] {
			other := m.pairs[i].first
			if other == t {
				other = m.pairs[i].second
			}
			if o := seen[other]; o != nil && tok.position-o.position <= nearWindow && o.position >= s.position {
				near[i]++
				if tok.position-o.position == 1 && other == m.pairs[i].first {
					adjacent[i]++
				}
			}
		}
		s.position, s.whole = tok.position, true
		s.alone = s.alone || tok.form != piece
		s.exact = s.exact || tok.word == t.word && tok.form == t.form
	})
	for i, p := range m.pairs {
		worth := adjacentWeight*float64(m.saturation.of(adjacent[i], c.length)) + nearWeight*float64(m.saturation.of(near[i], c.length))
		hit.Score.Proximity += worth * (p.first.weight + p.second.weight)
	}
	m.account(&hit, seen)
	s := &hit.Score
	s.Total = (s.Words + s.Proximity + s.Spelling + s.Context) * s.Favour
	return hit
}

// account works out how much of the query a hit matches, and how well.
func (m *matcher) account(hit *Hit, seen map[*term]*sighting) {
	var weight, matchedWeight float64
	for _, t := range m.all {
		weight += t.weight
		s := seen[t]
		if s == nil {
			continue
		}
		matchedWeight += t.weight
		hit.partial = len(m.all) == 1 && !s.alone
		if s.exact {
			hit.Score.Spelling += spellingWeight * t.weight
		}
		hit.Score.Matched = append(hit.Score.Matched, t.describe(s))
	}
	hit.Weak = float64(len(seen)) < weakShare*float64(len(m.all)) && matchedWeight < weakShare*weight
}

func (t *term) describe(s *sighting) string {
	for _, v := range t.variants {
		if !s.whole && v.term == s.variant {
			return fmt.Sprintf("%s (%s: %s)", t.word, v.tier.name, v.word)
		}
	}
	return t.word
}
