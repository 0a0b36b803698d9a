package formats

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// textMarkdown rewrites stored Markdown with margin before each line, and no final newline.
// The result is written from the tree in one unambiguous spelling, so it does not matter
// whether its reader would have parsed the original as goldmark does. Every fence is closed,
// headings become bold lines, and the rules of TextHTML hold for HTML, links and images.
func textMarkdown(stored, margin string) string {
	src, root := parseText(stored)
	m := markdownText{src: src, margin: margin, out: make([]byte, 0, len(src)+len(src)/4)}
	m.put(margin)
	if root == nil {
		m.code(string(src), "")
	} else {
		m.blocks(root)
	}
	return string(m.out)
}

// markdownText writes a tree as Markdown. This file has the blocks, and inline.go what is in them.
type markdownText struct {
	src    source
	out    []byte
	margin string // the quote marks and indentation of the open blocks

	pending   []byte // text not yet escaped: what a character needs depends on its neighbours
	lineStart bool   // pending would be the first thing on its line

	inLink, inCell, inBold, inStrike bool
}

// filler keeps an empty block from vanishing, which would change what the blocks after it belong to.
const filler = "&nbsp;"

func (m *markdownText) put(s string) { m.out = append(m.out, s...) }

func (m *markdownText) newline() {
	m.out = append(append(m.out, '\n'), m.margin...)
}

func (m *markdownText) blankLine() {
	m.out = append(append(m.out, '\n'), strings.TrimRight(m.margin, " ")...)
}

func (m *markdownText) blocks(parent ast.Node) {
	if !parent.HasChildren() {
		m.put(filler)
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if previous := n.PreviousSibling(); previous != nil {
			if list, ok := n.(*ast.List); !ok || previous.Kind() != ast.KindTextBlock || list.IsOrdered() && list.Start != 1 {
				m.blankLine()
			}
			m.newline()
		}
		m.block(n)
	}
}

func (m *markdownText) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Heading:
		if !n.HasChildren() {
			m.put(filler)
			return
		}
		m.inBold = true
		m.span("**", n, "**")
		m.inBold = false
	case *ast.Blockquote:
		m.nest("> ", "> ", n)
	case *ast.List:
		m.list(n)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		code, language, caption := m.src.code(n)
		if caption != "" {
			m.put(lineMarkdown(caption))
			m.newline()
		}
		m.code(code, language)
	case *ast.ThematicBreak:
		m.put("***")
	case *gfm.Table:
		m.table(n)
	default:
		size := len(m.out)
		m.lineStart = true
		m.inlines(n)
		if m.markup(""); len(m.out) == size {
			m.put(filler)
		}
	}
}

func (m *markdownText) nest(marker, indent string, n ast.Node) {
	outer := m.margin
	m.put(marker)
	m.margin += indent
	m.blocks(n)
	m.margin = outer
}

func (m *markdownText) list(n *ast.List) {
	const maxOrdinal = 999_999_999 // a longer number is no list marker
	ordinal := 0
	for item := n.FirstChild(); item != nil; item = item.NextSibling() {
		if item != n.FirstChild() {
			if !n.IsTight {
				m.blankLine()
			}
			m.newline()
		}
		marker := "- "
		if n.IsOrdered() {
			ordinal = m.src.ordinal(item, ordinal)
			marker = strconv.Itoa(min(ordinal, maxOrdinal)) + ". "
		}
		m.nest(marker, strings.Repeat(" ", len(marker)), item)
	}
}

func (m *markdownText) code(code, language string) {
	switch language {
	case "mermaid", "math", "geojson", "topojson", "stl", "plantuml", "suggestion":
		language = "text" // code hosts would draw or apply these
	}
	fence := strings.Repeat("`", max(3, longestBackticks(code)+1))
	m.put(fence + language)
	for line := range strings.SplitSeq(code, "\n") {
		if line == "" {
			m.blankLine()
			continue
		}
		m.newline()
		m.put(line)
	}
	m.newline()
	m.put(fence)
}

func longestBackticks(text string) (longest int) {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func (m *markdownText) table(n *gfm.Table) {
	m.inCell = true
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		if row != n.FirstChild() {
			m.newline()
		}
		m.put("|")
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			m.span(" ", cell, " |")
		}
		if row == n.FirstChild() {
			m.newline()
			m.put("|")
			for _, a := range n.Alignments {
				m.put(columnRules[a])
			}
		}
	}
	m.inCell = false
}

var columnRules = [...]string{gfm.AlignLeft: " :-- |", gfm.AlignRight: " --: |", gfm.AlignCenter: " :-: |", gfm.AlignNone: " --- |"}
