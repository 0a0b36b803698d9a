// Package thought reads the structure of a thought and says what it lacks.
package thought

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"github.com/thinklog/thinklog/store/lazy"
)

// The sections of the template.
const (
	Problem      = "Problem"
	Constraints  = "Constraints"
	Options      = "Options"
	Decision     = "Decision"
	Verification = "Verification"
)

// templateNames maps what people call a section to its name in the template.
var templateNames = map[string]string{
	"problem": Problem, "context and problem statement": Problem,
	"constraints": Constraints, "constraint": Constraints, "decision drivers": Constraints,
	"options": Options, "option": Options,
	"decision": Decision, "decisions": Decision,
	"verification": Verification, "confirmation": Verification,
}

// templateTitle takes the plain name out of titles such as "key constraints" and "decision and rationale".
var templateTitle = lazy.Regexp(`^(?:(?:the|my|our|key|main|hard|known|possible|available|considered|design|proposed|final) )?` +
	`(problem|constraints?|options|decisions?|verification)` +
	`(?: (?:(?:and|&|/) \S+(?: \S+)?|statement|summary|considered|made|plan|steps|strategy|approach|outcome))?$`)

// Section is a heading or a bold label, and the text under it.
type Section struct {
	Name string // one of the template's names, or the heading as written
	Body string
}

// Outline is the structure of a thought.
type Outline struct {
	Sections []Section
	// IsStatement says that the thought is a rule, a finding, a question or a report, for which one sentence is the right form.
	IsStatement bool
	hasList     bool
	text        string
}

// Body returns the text of the sections with this name, and whether there is one.
func (o Outline) Body(name string) (body string, found bool) {
	var bodies []string
	for _, s := range o.Sections {
		if s.Name == name {
			bodies = append(bodies, s.Body)
		}
	}
	return strings.TrimSpace(strings.Join(bodies, "\n\n")), bodies != nil
}

// Title returns the heading that names the whole thought, or "". It is the first, and has at most a line such as a date under it.
func (o Outline) Title() string {
	const shortLine = 40
	if len(o.Sections) < 2 || len(o.Sections[0].Body) > shortLine || templateNames[strings.ToLower(o.Sections[0].Name)] != "" {
		return ""
	}
	return o.Sections[0].Name
}

// IsDecision reports whether the thought has a Decision section.
func (o Outline) IsDecision() bool {
	_, found := o.Body(Decision)
	return found
}

// mark is a heading or a label.
type mark struct {
	title       string
	level       int
	start, body int // where its line starts, and where the text after it does
	inList      bool
}

const labelLevel = 7 // below every heading

// Parse finds the sections of text as Markdown means them, in time linear in its length.
func Parse(text string) Outline {
	text = strings.TrimPrefix(text, "\ufeff")
	marks, hasList := findMarks(text)
	o := Outline{hasList: hasList, text: text}
	var open *mark // starts the last section
	lead, inTemplate := "", false
	finish := func(end int) {
		if open != nil {
			o.Sections[len(o.Sections)-1].Body = Trim(lead + "\n" + text[min(open.body, end):end])
		}
	}
	for i := range marks {
		m := &marks[i]
		name, rest, known := sectionName(m.title)
		inOptions := open != nil && o.Sections[len(o.Sections)-1].Name == Options
		isOption := optionLabel().MatchString(m.title)
		switch {
		case known:
		case isOption && !inOptions && !m.inList && (!inTemplate || m.level <= open.level):
			name, known, m.body = Options, true, m.start // options without a heading over them
		case m.inList, inTemplate && m.level > open.level, inOptions && (isOption || m.level == labelLevel), name == "":
			continue // part of the open section
		}
		finish(m.start)
		o.Sections = append(o.Sections, Section{Name: name})
		open, lead, inTemplate = m, rest, known
	}
	finish(len(text))
	return o
}

var (
	label       = lazy.Regexp(`^(?:\*\*|__)([^*\n]{1,80}?)(?:[:：](?:\*\*|__)|(?:\*\*|__)(?:[:：]|\s*$))`)
	laterLabel  = lazy.Regexp(`\s\*\*([A-Za-z ]{1,30})(?::\*\*|\*\*:)`)
	optionLabel = lazy.Regexp(`(?i)^[*_]*(?:option|approach|alternative)\s+(?:\d+|[a-z])\b`)
)

func findMarks(text string) (marks []mark, hasList bool) {
	labels := func(n ast.Node, inList bool) {
		for i := range n.Lines().Len() {
			line := n.Lines().At(i)
			if c := text[line.Start]; c != '*' && c != '_' {
				continue
			}
			if m := label().FindStringSubmatch(text[line.Start:line.Stop]); m != nil {
				marks = append(marks, mark{m[1], labelLevel, lineStart(text, line.Start), line.Start + len(m[0]), inList})
				// Further sections may follow on the same line. Like those in a list, only the template's count.
				from := line.Start + len(m[0])
				for _, at := range laterLabel().FindAllStringSubmatchIndex(text[from:line.Stop], -1) {
					marks = append(marks, mark{text[from+at[2] : from+at[3]], labelLevel, from + at[0], from + at[1], true})
				}
			}
		}
	}
	for n := parseBlocks(text).FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			if m, ok := headingMark(text, n); ok {
				marks = append(marks, m)
			}
		case *ast.Paragraph:
			labels(n, false)
		case *ast.List:
			hasList = true
			for item := n.FirstChild(); item != nil; item = item.NextSibling() {
				if first := item.FirstChild(); first != nil && (first.Kind() == ast.KindParagraph || first.Kind() == ast.KindTextBlock) {
					labels(first, true)
				}
			}
		}
	}
	return marks, hasList
}

func headingMark(text string, h *ast.Heading) (mark, bool) {
	if h.Lines().Len() == 0 {
		return mark{}, false
	}
	first, last := h.Lines().At(0), h.Lines().At(h.Lines().Len()-1)
	m := mark{title: strings.TrimSpace(text[first.Start:last.Stop]), level: h.Level, start: lineStart(text, first.Start)}
	m.body = lineEnd(text, max(last.Stop-1, last.Start))
	if !strings.Contains(text[m.start:first.Start], "#") {
		m.body = lineEnd(text, m.body) // past the underline
	}
	return m, true
}

// sectionName reads titles such as "2. Options:" and "Decision: use Redis". rest is what follows the name.
func sectionName(title string) (name, rest string, inTemplate bool) {
	head := title
	if i := strings.IndexAny(title, ":：(—–"); i >= 0 {
		head, rest = title[:i], strings.TrimSpace(strings.TrimPrefix(strings.TrimLeft(title[i:], ":：—–"), "**"))
	} else if before, after, ok := strings.Cut(title, " - "); ok {
		head, rest = before, after
	}
	head = strings.TrimFunc(head, func(r rune) bool { return !unicode.IsLetter(r) })
	if name, ok := templateNames[templateTitle().ReplaceAllString(strings.ToLower(head), "$1")]; ok {
		return name, rest, true
	}
	return strings.TrimRight(withoutBold(title), ":： "), "", false
}

// Gist returns the main point of a thought, without its headings: its decision, or else all of it.
func Gist(text string) string {
	o := Parse(text)
	if decision, _ := o.Body(Decision); decision != "" {
		return decision
	}
	if len(o.Sections) == 0 {
		return Trim(text)
	}
	var b strings.Builder
	done := 0
	for _, h := range Headings(text) {
		title := h.Title
		if h.InTemplate {
			_, title, _ = sectionName(title)
		}
		b.WriteString(text[done:h.Start] + title + "\n")
		done = h.Body
	}
	return strings.TrimSpace(b.String() + text[done:])
}

// withoutBold takes the marks of bold text off the ends of a name. Other asterisks and underscores may be code.
func withoutBold(name string) string {
	inner, opens := strings.CutPrefix(name, "**")
	if inner, closes := strings.CutSuffix(inner, "**"); opens && closes {
		return inner
	}
	return name
}

// Trim takes the white space off the ends of a text, but leaves the indentation that makes its first line code.
func Trim(text string) string {
	trimmed := strings.TrimSpace(text)
	before, _, _ := strings.Cut(text, trimmed)
	indentation := before[strings.LastIndexByte(before, '\n')+1:]
	if len(indentation) < 4 && indentation != "\t" {
		return trimmed
	}
	return indentation + trimmed
}
