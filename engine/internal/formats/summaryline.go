package formats

import (
	"math"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/thinklog/thinklog/engine/internal/plain"
)

// summaryLine is one item of a summary. Its text and result are as stored, and its label and source are Markdown.
type summaryLine struct {
	id          int64 // orders the lines
	label, text string
	result      string // what became of the attempt that text describes
	source      string
}

func (l summaryLine) length() int { return plain.Len(l.text) + plain.Len(l.result) }

// markdown returns the item with at most limit characters of stored text. It is one line, unless
// it has a table or several lines of code. Then its label and source come first, and the text below them.
func (l summaryLine) markdown(limit int) string {
	texts := []string{l.text}
	if l.result != "" {
		texts = append(texts, l.result)
	}
	limit = plain.FairShare([]int{plain.Len(l.text), plain.Len(l.result)}, limit)
	var lines, blocks []string
	needsBlocks := false
	for _, text := range texts {
		src, root := parseText(clipRows(text, limit))
		m := markdownText{src: src, referencesAsCode: true}
		lines, blocks = append(lines, m.line(root)), append(blocks, m.blocks(root))
		walk(root, func(n ast.Node) {
			needsBlocks = needsBlocks || n.Kind() == gfm.KindTable || isCode(n) && n.Lines().Len() > 1
		})
	}
	item := "(" + l.source + ")\n\n" + strings.Join(blocks, "\n\n→\n\n")
	if !needsBlocks {
		item = strings.Join(lines, " → ") + " (" + l.source + ")"
	}
	if l.label != "" {
		item = "**" + l.label + ":** " + item
	}
	return indent(item, "- ", "  ")
}

// clipRows is like plain.Clip, but leaves no part of a table's row, since that would make the whole table text.
func clipRows(text string, limit int) string {
	clipped := plain.Clip(text, limit)
	last := strings.LastIndexByte(clipped, '\n') + 1
	if clipped != text && last > 0 && strings.IndexAny(strings.TrimSpace(clipped[last:]), "|…") == 0 {
		return clipped[:last] + "\n…"
	}
	return clipped
}

// line returns a tree as one line of Markdown.
func (m markdownText) line(root ast.Node) string {
	return joinBlocks(root, math.MaxInt, func(n ast.Node) string {
		if isCode(n) {
			return string(appendCode(nil, strings.TrimSpace(m.src.flat(n))))
		}
		return m.inlines(n, "**")
	})
}
