package lexical

import (
	"maps"
	"math"
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/search/internal/analyze"
)

// A hit answers a query if its words or its meaning reach a bar. For the words, the measure is
// coverage: the share of the query that the hit holds, with each word counted by its rarity.
const (
	baseBar = 0.47
	// For meaning, the measure is a sum of the cosine, which differs between models, and its z-score, which says little in a small journal.
	cosineShare, zShare = 0.6, 0.07
	// With a model, words alone need this much more: a near miss has some of the words, and is not close in meaning.
	modelMargin = 0.1
	// The first two are for a sure hit with a model, and the last for one without.
	sureWordsShare, sureBar, sureMargin = 0.5, -0.04, 0.05

	// In a larger project and in a longer text, more matches come by chance.
	// The bars rise by these amounts each time that one of the two grows by a factor of e.
	wordsRise, meaningRise, usualSize, largestSize = 0.08, 0.13, 150, 5000
	lengthRise, usualLength, longestLength         = 0.11, 45, 400

	// A query with more than this many rare words is a pasted text, of which an answer holds only a part.
	questionWords = 6
	// A code that differs makes a hit weak only in a query of up to this many terms.
	maxTermsWithCode = 24
)

var threeDigits = regexp.MustCompile(`\d{3}`)

// judge tells a hit that answers a query from a weak one.
type judge struct {
	worth map[*Term]float64  // each term's share of the coverage
	size  float64            // the logarithm of how much larger than usual the projects searched are
	codes map[string][]*Term // the query's codes, by codeShape

	errorCode bool // one of those is no version, and has three digits or more
}

// newJudge returns the judge of a query, whose terms must have been weighed.
func (c *corpus) newJudge(terms []*Term, sequence []occurrence) judge {
	j := judge{worth: map[*Term]float64{}, codes: map[string][]*Term{}}
	j.size = math.Log(float64(min(c.total.Docs+priorDocs, largestSize)) / usualSize)
	var total, known float64
	for _, t := range terms {
		worth := c.worth(t)
		j.worth[t] = worth
		total += worth
		if t.frequency > 0 {
			known += worth
		}
	}
	question := questionWords * c.rarity(0)
	if total > question {
		total = max(question, math.Sqrt(question*known))
	}
	for t := range j.worth {
		j.worth[t] /= total
	}
	before := ""
	for _, o := range sequence {
		shape := codeShape(&o.term.Token, before)
		if shape != "" && len(terms) <= maxTermsWithCode {
			j.codes[shape] = append(j.codes[shape], o.term)
			j.errorCode = j.errorCode || !strings.Contains(shape, ".") && threeDigits.MatchString(o.term.Word)
		}
		before = o.term.Term
	}
	return j
}

// worth returns the rarity of a term that was weighed, or less if the term says little.
func (c *corpus) worth(t *Term) float64 {
	switch {
	case t.aside:
		return c.rarity(t.frequency) * asideWeight
	case !t.Distinctive() && t.Form != analyze.Operator:
		return c.rarity(t.frequency) / 2
	}
	return c.rarity(t.frequency)
}

// coverage returns the share of the query that a text with these terms holds.
func (j *judge) coverage(seen map[*Term]*termMatch) (share float64) {
	for t := range seen {
		share += j.worth[t]
	}
	return math.Round(share*1e6) / 1e6 // the same in whichever order it was summed
}

// barForLength is the bar for a text of the candidate's length, in a project of the usual size.
func barForLength(c *candidate) float64 {
	return baseBar + lengthRise*math.Log(float64(min(max(c.Length, usualLength), longestLength))/usualLength)
}

// wordsBar is the coverage that a candidate needs without a model.
func (j *judge) wordsBar(c *candidate) float64 { return barForLength(c) + wordsRise*j.size }

// answers reports whether a candidate is a strong hit, by its words or by its meaning.
func (j *judge) answers(c *candidate, coverage float64) bool {
	if c.closeness.Seq == 0 {
		return coverage >= j.wordsBar(c)
	}
	return coverage >= min(j.wordsBar(c)+modelMargin, 1) || j.byMeaning(c) >= 0
}

// byMeaning returns how far a candidate's meaning is above the bar.
func (j *judge) byMeaning(c *candidate) float64 {
	return cosineShare*c.closeness.Cosine + zShare*c.closeness.Z - (barForLength(c) + meaningRise*j.size)
}

// isSure is stricter than answers. With a model, words and meaning must together make up for whichever
// of them falls short. Without one, a single word is never enough, however rare it is.
func (j *judge) isSure(c *candidate, coverage float64, seen map[*Term]*termMatch) bool {
	byWords := coverage - j.wordsBar(c)
	if c.closeness.Seq != 0 {
		return j.byMeaning(c)+sureWordsShare*byWords >= sureBar
	}
	words := 0
	for t := range seen {
		if !t.aside {
			words++
		}
	}
	return words > 1 && (byWords >= sureMargin || coverage == 1)
}

// answersDespiteCode reports whether a text with another version than the query's answers it by its other words,
// as a reason to stay at 15.4 answers a question about 16.1. One with another error code never does.
func (j *judge) answersDespiteCode(c *candidate, seen map[*Term]*termMatch) bool {
	words := maps.Clone(seen)
	maps.DeleteFunc(words, func(t *Term, _ *termMatch) bool { return strings.ContainsAny(t.Word, "0123456789") })
	return !j.errorCode && j.coverage(words) >= j.wordsBar(c)
}

// hasCode reports whether a text holds any of the query's codes.
func (j *judge) hasCode(seen map[*Term]*termMatch) bool {
	for _, codes := range j.codes {
		for _, t := range codes {
			if seen[t] != nil {
				return true
			}
		}
	}
	return false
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
