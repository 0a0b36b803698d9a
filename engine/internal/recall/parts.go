package recall

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// partEnd matches what stands between two sentences, two items of a list, or two clauses.
var partEnd = lazy.Regexp(`[.!?;,]\s+(?:and\s+)?|\n\s*(?:[-*+]|\d+[.)])\s+|\n\s*\n|[。；]`)

// partLeftOut returns the part of a superseded thought that a prompt asks about, if the replacements speak only of its other parts. Otherwise it returns "".
func (p Prompt) partLeftOut(old *store.Entry, replacements []*store.Entry) string {
	if len(replacements) == 0 || !old.Standing.Role.Lasts() || old.Standing.RetractedIn != 0 || old.Standing.DeadEnd() || old.Standing.Expired || old.Document() != "" {
		return ""
	}
	var said []string
	for _, e := range replacements {
		if e.Edited || e.Distilled { // these say all that still holds
			return ""
		}
		said = append(said, search.SubjectTerms(e.Thought)...)
	}
	decision, _ := thought.Parse(old.Thought).Body(thought.Decision)
	if decision == "" {
		decision = old.Thought
	}
	parts, asked := partEnd().Split("\n"+decision, -1), search.SubjectTerms(p.text)
	termsOf, inParts := make([][]string, len(parts)), map[string]int{}
	for i, part := range parts {
		termsOf[i] = search.SubjectTerms(part)
		for _, term := range termsOf[i] {
			inParts[term]++
		}
	}
	best, most, mostInReplaced := -1, 0, -1
	for i, terms := range termsOf {
		own := slices.DeleteFunc(terms, func(term string) bool { return inParts[term] > 1 })
		matches := countShared(own, asked)
		if countShared(own, said) > 0 {
			mostInReplaced = max(mostInReplaced, matches)
		} else if matches > most {
			best, most = i, matches
		}
	}
	if best < 0 || most <= mostInReplaced || mostInReplaced < 0 {
		return ""
	}
	// The clauses that follow it may give its values or its reason.
	start := strings.Index(decision, strings.TrimSpace(parts[best]))
	end := start + len(strings.TrimSpace(parts[best]))
	for i := best + 1; i < len(parts) && strings.HasPrefix(decision[end:], ", "+parts[i]) && countShared(search.SubjectTerms(parts[i]), said) == 0; i++ {
		end += len(", " + parts[i])
	}
	return decision[start:end]
}

func countShared(terms, others []string) (n int) {
	for _, term := range terms {
		if slices.Contains(others, term) {
			n++
		}
	}
	return n
}
