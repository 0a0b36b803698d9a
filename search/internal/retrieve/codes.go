package retrieve

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/store/lazy"
)

// maxTermsWithCode is the length of the longest query in which a code that differs counts against a hit. A longer one is a pasted text.
const maxTermsWithCode = 24

var threeDigits = lazy.Regexp(`\d{3}`)

// codes is the error codes and versions in a query.
type codes struct {
	byShape  map[string][]*Term
	hasError bool // one of them is no version, and has three digits or more
}

func (g *group) codesInQuery() codes {
	c, before := codes{byShape: map[string][]*Term{}}, ""
	for _, o := range g.sequence {
		shape := codeShape(&o.term.Token, before)
		if shape != "" && len(g.terms) <= maxTermsWithCode {
			c.byShape[shape] = append(c.byShape[shape], o.term)
			c.hasError = c.hasError || !strings.Contains(shape, ".") && threeDigits().MatchString(o.term.Word)
		}
		before = o.term.Term
	}
	return c
}

// ruleOut is for a hit that has another code of the same shape as one of these, and reports whether that makes it weak.
// Another error code does. Another version need not, as a reason to stay at 15.4 answers a question about 16.1, if the hit has half of the query in words.
func (c codes) ruleOut(hit *Hit) bool {
	for _, terms := range c.byShape {
		if slices.ContainsFunc(terms, func(t *Term) bool { return slices.Contains(hit.held, t) }) {
			return false
		}
	}
	words := slices.DeleteFunc(slices.Clone(hit.held), func(t *Term) bool { return strings.ContainsAny(t.Word, "0123456789") })
	return c.hasError || hit.from.coverage(words) < 0.4
}

// codeShape returns what a code has in common with others of its kind, or "" for a token that is no code.
// It is "ora" for ORA-00942 and ".." for 1.2.3. A bare number is told by the term before it, as in "HTTP 502".
func codeShape(t *analyze.Token, before string) string {
	if t.Form != analyze.Compound && t.Form != analyze.Plain || !strings.ContainsAny(t.Word, "0123456789") {
		return ""
	}
	shape := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, t.Word)
	if shape == "" && len(t.Word) >= 3 {
		return before + " "
	}
	return shape
}
