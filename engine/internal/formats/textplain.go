package formats

import (
	"math"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// TextLine returns what a stored text says, on one line and without markup. A link is its label.
func TextLine(markdown string) string {
	src, root := parseText(markdown)
	return joinBlocks(root, math.MaxInt, src.flat)
}

// joinBlocks puts the blocks of a tree on one line. inline gives the text of a paragraph, a heading, a cell or a block of code.
// It starts no further block once it has enough bytes, unless what it has leads up to that block.
func joinBlocks(root ast.Node, enough int, inline func(ast.Node) string) string {
	var b strings.Builder
	separator := ""
	leadsOn := func() bool { return separator == ": " || strings.HasSuffix(b.String(), ":") }
	say := func(text, next string) {
		if strings.HasSuffix(b.String(), ":") && separator != " | " {
			separator = " "
		}
		for word := range strings.FieldsSeq(text) {
			b.WriteString(separator + word)
			separator = " "
		}
		if b.Len() > 0 {
			separator = next
		}
	}
	for block := root.FirstChild(); block != nil && (b.Len() < enough || leadsOn()); block = block.NextSibling() {
		walk(block, func(n ast.Node) {
			switch n.Kind() {
			case ast.KindListItem, gfm.KindTableRow, gfm.KindTableHeader:
				if !leadsOn() {
					say("", " · ")
				}
				if ordinal(n) != "" {
					say(ordinal(n)+".", " ")
				}
			case ast.KindHeading:
				say(inline(n), ": ")
			case gfm.KindTableCell:
				say(inline(n), " | ")
			case ast.KindParagraph, ast.KindTextBlock, ast.KindCodeBlock, ast.KindFencedCodeBlock:
				say(inline(n), " ")
			}
		})
		if block.Kind() == ast.KindList || block.Kind() == gfm.KindTable {
			say("", " · ")
		}
	}
	return b.String()
}
