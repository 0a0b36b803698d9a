package thought

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"github.com/thinklog/thinklog/store/lazy"
)

// Option is one of the alternatives that a thought weighs.
type Option struct {
	Name   string // its first words, up to a colon, a dash or the like
	Detail string // the rest
}

var (
	bullet = lazy.Regexp(`^\s*(?:[-+*•]|\d+[.)]|#+)\s+`)
	// enumerator starts an option that is not a Markdown list item: "A)", "(2)", "Option 1:".
	enumerator = lazy.Regexp(`(?i)^[*_]*(?:(?:option|approach|alternative)\s+(?:\d+|[a-z])\b[*_]*\s*[-:.)—–]?|\(?(?:\d+|[a-z])[.):]\s|•)(?:\*\*|\s)*`)
	nameEnd    = lazy.Regexp(`[:;,.](?:[*_]*\s|[*_]*$)|[：；，。（|\n—]|\s[-–(]\s?|\s(?:->|=>|→)`)
	// aroundDetail matches the punctuation that sets a detail apart, but not that of "--force" or "*.go".
	aroundDetail = lazy.Regexp(`^(?:[：；，。—|\s]|[-–:;,.][*_]*(?:\s|$))+|\b\.?[；，。|\s]*$|[；，。|\s]+$`)
	inlineOr     = lazy.Regexp(`(?i)[,;、，；]\s*(?:or\s+)?|\s(?:or|vs\.?|versus)\s|或者?`)
	// contrast shows that a piece of prose speaks of more than one option.
	contrast = lazy.Regexp(`(?i)\b(?:or|vs|versus|either|alternativel?y?s?|instead|another|other|second|whereas|while|than|rather|options|approaches)\b|\(?\b[b2]\)|[;；或]`)
	// another shows that what looks like one item goes on to a second, or introduces a list.
	another = lazy.Regexp(`(?i)\s\(?[b2][.)]\s|\b(?:option|approach|alternative)\s+[b2]\b|^[^\n]*:\s*\n\s+[-*+\d]`)
	// optionsLead starts a sentence that lists options without setting them on lines of their own.
	optionsLead = lazy.Regexp(`(?i)^[\w\s*]{0,30}\b(?:options|alternatives|approaches|candidates|hypotheses|possibilities|suspects)\b[^.:\n]{0,60}:`)
	// boldLabel matches bold text at the start. Its end may lie beyond the name, as in "**Redis:** fast".
	boldLabel = lazy.Regexp(`^\*\*[^*\n]*[^*\s]\*\*`)
	proOrCon  = lazy.Regexp(`(?i)^[*_]*(?:pros?|cons?|upsides?|downsides?|trade-?offs?)[*_]*\s*[:：]`)
	// verb is a word such as "survives" within a phrase, which then says something.
	verb     = lazy.Regexp(` [a-z]{2,}[a-rt-z]s `)
	judgment = lazy.Regexp(`(?i)\b(?:but|because|is|are|needs?|adds?|costs?|requires?|lacks?|fast|slow|cheap|simple|risky)(?:er|r|est|st)?\b`)
)

// ListOptions returns the alternatives that text lists: under subheadings, as items,
// as rows of a table, or on labelled lines. It returns none for running prose.
func ListOptions(text string) []Option {
	options, _ := listOptions(text)
	return options
}

// listOptions also reports whether prose stands beside the list, where the tradeoffs may be.
func listOptions(text string) (options []Option, discussed bool) {
	var headings, labelled, items, rows []int // where the options of each style start
	var prose []int
	topLevel := labelLevel
	for n := parseBlocks(text).FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			if m, ok := headingMark(text, n); ok && n.Level <= topLevel {
				headings, topLevel = append(headings, m.start), n.Level
			}
		case *ast.List:
			for item := n.FirstChild(); item != nil; item = item.NextSibling() {
				if first := item.FirstChild(); first != nil && first.Lines().Len() > 0 {
					if at := first.Lines().At(0); !proOrCon().MatchString(text[at.Start:at.Stop]) {
						items = append(items, lineStart(text, at.Start))
					}
				}
			}
		case *ast.Paragraph:
			for i := range n.Lines().Len() {
				at := n.Lines().At(i)
				line := text[at.Start:at.Stop]
				switch {
				case line[0] == '|':
					rows = append(rows, at.Start)
				case proOrCon().MatchString(line):
				case enumerator().MatchString(line) || label().MatchString(line):
					labelled = append(labelled, at.Start)
				default:
					prose = append(prose, at.Start)
				}
			}
		}
	}
	styles := [][]int{headings, labelled, items, rows[min(2, len(rows)):]}
	var starts []int
	for _, style := range styles {
		if len(starts) < 2 && len(style) > len(starts) {
			starts = style
		}
	}
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		options = append(options, newOption(text[start:end]))
	}
	return options, len(prose) > 1 || len(prose) == 1 && len(starts) > 0 && prose[0] > starts[0]
}

func newOption(text string) Option {
	text = strings.TrimLeft(bullet().ReplaceAllString(text, ""), "| ")
	text = strings.TrimSpace(text[len(enumerator().FindString(text)):])
	o := Option{Name: text}
	if at := nameEnd().FindStringIndex(text); at != nil && at[0] > 0 {
		o.Name, o.Detail = text[:at[0]], aroundDetail().ReplaceAllString(text[at[0]:], "")
	}
	o.Name = strings.TrimSpace(o.Name)
	if name, opens := strings.CutPrefix(o.Name, "**"); opens && boldLabel().MatchString(text) {
		o.Name = strings.TrimSuffix(name, "**")
	}
	return o
}

// bare reports whether an option is only a name.
func (o Option) bare() bool {
	words := strings.Fields(o.Name)
	unspaced := len(words) == 1 && utf8.RuneCountInString(o.Name) > 10 && len(o.Name) > 2*utf8.RuneCountInString(o.Name)
	return o.Detail == "" && len(words) <= 4 && !unspaced && !judgment().MatchString(o.Name) && !verb().MatchString(o.Name)
}

// weighing is how well a text compares alternatives.
type weighing int

const (
	weighed weighing = iota
	single
	bareNames
)

// weigh gives text the benefit of the doubt, because a false warning teaches the reader to ignore them all.
func weigh(text string) weighing {
	options, discussed := listOptions(text)
	if len(options) < 2 && another().MatchString(text) && !strings.Contains(strings.ToLower(text), "pros") {
		return weighed
	}
	if len(options) == 0 {
		for _, name := range inlineOr().Split(strings.TrimRight(text, ".。"), -1) {
			for line := range strings.Lines(name) {
				options = append(options, Option{Name: strings.TrimSpace(line)})
			}
		}
		if len(options) < 2 || !allBare(options) {
			if contrast().MatchString(text) || discussed || strings.Contains(text, ". ") || strings.Count(text, "。") > 1 {
				return weighed
			}
			return single
		}
		return bareNames
	}
	switch {
	case len(options) == 1 && (!discussed || !contrast().MatchString(text)):
		return single
	case allBare(options) && !discussed:
		return bareNames
	}
	return weighed
}

func allBare(options []Option) bool {
	for _, o := range options {
		if !o.bare() {
			return false
		}
	}
	return true
}

// SingleOption reports whether text, or its Options section if it has one, offers only one alternative.
func SingleOption(text string) bool {
	if options, found := Parse(text).Body(Options); found {
		text = options
	}
	return weigh(text) == single
}

// OnlyWeighs reports whether a text lays out a problem or some options, and settles nothing.
func OnlyWeighs(text string) bool {
	sections := Parse(text).Sections
	leadsUp := func(s Section) bool { return s.Name == Problem || s.Name == Constraints || s.Name == Options }
	if slices.ContainsFunc(sections, leadsUp) {
		return !slices.ContainsFunc(sections, func(s Section) bool { return !leadsUp(s) && s.Body != "" })
	}
	options, discussed := listOptions(text)
	return len(options) > 1 && !discussed || optionsLead().MatchString(text)
}
