package search

import "github.com/thinklog/thinklog/search/internal/analyze"

// Terms returns the distinct terms that text is indexed by, without stop words,
// whole identifiers and single characters of scripts that have no spaces.
func Terms(text string) []string {
	var terms []string
	seen := map[string]bool{}
	analyze.Tokens(text, func(t *analyze.Token) {
		if !t.Stop && t.Form != analyze.Compound && t.Form != analyze.Unigram && t.Form != analyze.Operator && !seen[t.Term] {
			seen[t.Term] = true
			terms = append(terms, t.Term)
		}
	})
	return terms
}
