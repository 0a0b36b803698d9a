package thought

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// rules are the warnings that depend only on a thought's own text.
var rules = []struct {
	applies func(Outline) bool
	warning string
}{
	{
		Outline.endsInMarkup,
		"tool-call markup in the text: the call was malformed, so the arguments after </thought> were stored as part of the thought. " +
			"Send it again with each as an argument of its own, and this number in supersedes.",
	},
	{
		Outline.hasEscapedBreaks,
		`line breaks written out as \n: the text was escaped twice, so it is one line and its headings do not count. ` +
			"Send it again with real line breaks, and this number in supersedes.",
	},
	{
		Outline.Unverified,
		"missing Verification: say how you will confirm the decision.",
	},
	{
		func(o Outline) bool { return o.has(Options) && o.IsDecision() && !o.has(Constraints) },
		"missing Constraints: say what the options were judged against.",
	},
	{
		func(o Outline) bool { return o.optionsAre(single) },
		"a single option is not a tradeoff: name a real alternative, even doing nothing.",
	},
	{
		func(o Outline) bool { return o.optionsAre(bareNames) },
		"options without tradeoffs: say what each one gains and costs.",
	},
	{
		func(o Outline) bool { return len(o.Sections) == 0 && !o.hasList && !o.IsStatement },
		"unstructured prose: fine for a quick note; for a choice, use ## Problem, ## Options and ## Decision.",
	},
}

// leakedMarkup is what is left in a thought when a model closes the argument with the wrong tag.
var leakedMarkup = lazy.Regexp(`</thought>\s*(?:$|</?(?:\w+:)?(?:parameter|invoke)\b|<(?:tags|project|session|supersedes|files|about|outcome)>)`)

func (o Outline) endsInMarkup() bool {
	at := leakedMarkup().FindStringIndex(o.text)
	return at != nil && !strings.Contains(o.text[:at[0]], "<thought>") && strings.Count(o.text[:at[0]], "`")%2 == 0
}

// escapedBreak matches \n where only a line break makes sense: doubled, or before a heading, a label or an item of a list.
var escapedBreak = lazy.Regexp(`\\n(?:#+ |\*\*|- |\d\. )|[^"'\\]\\n\\n\pL|^#+ [^\\]+\\n`)

func (o Outline) hasEscapedBreaks() bool {
	return strings.Contains(o.text, `\n`) && !strings.Contains(strings.TrimSpace(o.text), "\n") &&
		escapedBreak().MatchString(quoted().ReplaceAllString(o.text, " "))
}

var quoted = lazy.Regexp("`[^`]*`|\"[^\"]*\"")

// Warnings returns what the thought lacks. A sound thought gets none.
func (o Outline) Warnings() []string {
	var warnings []string
	for _, rule := range rules {
		if rule.applies(o) {
			warnings = append(warnings, rule.warning)
		}
	}
	return warnings
}

// Unverified reports whether the thought decides without saying how the decision will be confirmed.
func (o Outline) Unverified() bool { return o.IsDecision() && !o.has(Verification) }

// has reports whether a section is there and says something.
func (o Outline) has(name string) bool {
	body, _ := o.Body(name)
	return body != ""
}

func (o Outline) optionsAre(w weighing) bool {
	body, _ := o.Body(Options)
	return body != "" && weigh(body) == w
}

var (
	checking = lazy.Regexp(`(?i)\b(?:verif|confirm|benchmark|measur|reproduc)|` +
		`\b(?:test(?:s|ed|ing)?|check(?:s|ed)?|validated|lint(?:s|er)?|ran|pass(?:es|ed|ing)|green|pytest|unittest)\b|验证|测试|検証|テスト`)
	denial  = lazy.Regexp(`(?i)(?:\b(?:not|no|never|without)|n.t)\s+(?:\w+\s+){0,2}(?:verif|test|check)|\b(?:not|never|n.t)\s+(?:been\s+|yet\s+)*(?:run|written|added)\b`)
	clauses = lazy.Regexp(`[^.;,\n]+`)
)

// MentionsVerification reports whether text says anything of how work was checked, other than that it was not.
func MentionsVerification(text string) bool {
	return slices.ContainsFunc(clauses().FindAllString(text, -1), func(clause string) bool {
		return checking().MatchString(clause) && !denial().MatchString(clause)
	})
}
