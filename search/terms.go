package search

import (
	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/rank"
)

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

// Words returns those that the wording of a text is judged by.
func Words(text string) []string { return rank.Words(text) }

// SoundsLikeGuess reports whether a text is worded like those that later prove wrong. One word such as "probably" is enough.
func SoundsLikeGuess(text string) bool { return rank.Trained().Doubt.Of(Words(text)) > 0.8 }
