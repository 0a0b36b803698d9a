package formats

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// textMarkdown rewrites a stored text so that any reader of Markdown shows what TextHTML shows. It has no final newline.
// goldmark writes only HTML, and the text cannot be copied as it is, because other readers know more of Markdown than
// parseText does. So all that is not markup here is escaped, every fence is closed, and headings become bold lines.
func textMarkdown(stored string) string {
	src, root := parseText(stored)
	return markdownText{src: src}.blocks(root)
}

// markdownText writes a tree as Markdown.
type markdownText struct {
	src source
	// referencesAsCode sets #12 and @name as code. In a pull request, they would close an issue or call a person.
	referencesAsCode bool
}

// indent puts first before the first line of text, and rest before the others.
func indent(text, first, rest string) string {
	var b strings.Builder
	b.Grow(len(text) + len(first) + len(rest)*strings.Count(text, "\n"))
	margin := first
	for line := range strings.Lines(text) {
		if line == "\n" {
			margin = strings.TrimRight(margin, " ")
		}
		b.WriteString(margin)
		b.WriteString(line)
		margin = rest
	}
	return b.String()
}

func (m markdownText) blocks(parent ast.Node) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		previous := n.PreviousSibling()
		list, isList := n.(*ast.List)
		switch {
		case previous == nil:
		case isList && previous.Kind() == ast.KindTextBlock && (!list.IsOrdered() || list.Start == 1):
			b.WriteString("\n") // Only such a list can start directly below a line of text.
		default:
			b.WriteString("\n\n")
		}
		b.WriteString(m.block(n))
	}
	// An empty item of a list could change what the blocks after it belong to.
	return cmp.Or(b.String(), "&nbsp;")
}

func (m markdownText) block(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Heading:
		return "**" + m.inlines(n, "") + "**"
	case *ast.List:
		return m.list(n)
	case *ast.CodeBlock:
		return fenced(string(n.Lines().Value(m.src)), "")
	case *ast.FencedCodeBlock:
		return fenced(string(n.Lines().Value(m.src)), string(n.Language(m.src)))
	case *gfm.Table:
		return m.table(n)
	}
	return m.inlines(n, "**")
}

func (m markdownText) list(n *ast.List) string {
	var items []string
	next, delimiter := n.Start, string(n.Marker)
	for item := n.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if n.IsOrdered() {
			written, _ := strconv.Atoi(ordinal(item)) // The parser admits at most nine digits.
			// A reader counts on from the first number. The other delimiter makes it start a new list instead.
			if written != next {
				delimiter = strings.Trim(".)", delimiter)
			}
			marker, next = ordinal(item)+delimiter+" ", written+1
		}
		items = append(items, indent(m.blocks(item), marker, strings.Repeat(" ", len(marker))))
	}
	if n.IsTight {
		return strings.Join(items, "\n")
	}
	return strings.Join(items, "\n\n")
}

// fenced expects code to be empty or to end in a newline.
func fenced(code, language string) string {
	switch strings.ToLower(language) {
	case "mermaid", "math", "geojson", "topojson", "stl", "plantuml", "suggestion":
		language = "text " + language // Code hosts would draw or apply these.
	}
	fence := strings.Repeat("`", max(3, longestBackticks(code)+1))
	return fence + language + "\n" + code + fence
}

func longestBackticks(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

var columnRules = [...]string{gfm.AlignLeft: " :-- |", gfm.AlignRight: " --: |", gfm.AlignCenter: " :-: |", gfm.AlignNone: " --- |"}

func (m markdownText) table(n *gfm.Table) string {
	var b strings.Builder
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		b.WriteString("\n|")
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			b.WriteString(" " + m.inlines(cell, "**") + " |")
		}
		if row == n.FirstChild() {
			b.WriteString("\n|")
			for _, a := range n.Alignments {
				b.WriteString(columnRules[a])
			}
		}
	}
	return strings.TrimPrefix(b.String(), "\n")
}
