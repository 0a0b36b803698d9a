package formats

import (
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// TextAsWritten returns stored text in a pre element, with only its control characters spelled out.
func TextAsWritten(stored string) template.HTML {
	var h htmlText
	h.code(clean(stored), "")
	return template.HTML(h.String())
}

// TextLine returns what stored Markdown says, on one line and without markup. A link is its label.
func TextLine(markdown string) string { return textLine(markdown, math.MaxInt) }

// textLine starts no further block once it has enough bytes, unless what it has ends in a colon.
func textLine(markdown string, enough int) string {
	src, root := parseText(markdown)
	if root == nil {
		return strings.Join(strings.Fields(string(src)), " ")
	}
	var b strings.Builder
	separator, ordinals := "", map[ast.Node]int{} // the latest of each list
	say := func(text, next string) {
		if text = strings.Join(strings.Fields(text), " "); text != "" {
			b.WriteString(separator + text)
			separator = next
		}
	}
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := n.Kind(); {
		case entering && n.Parent() == root && b.Len() >= enough && separator != ": " && !strings.HasSuffix(b.String(), ":"):
			return ast.WalkStop, nil
		case kind == ast.KindListItem, kind == gfm.KindTableRow, kind == gfm.KindTableHeader:
			if separator == " " && !strings.HasSuffix(b.String(), ":") || separator == " | " {
				separator = " · "
			}
			if list, ok := n.Parent().(*ast.List); ok && entering && list.IsOrdered() {
				ordinals[list] = src.ordinal(n, ordinals[list])
				say(strconv.Itoa(ordinals[list])+".", " ")
			}
		case !entering:
		case kind == ast.KindHeading:
			say(strings.TrimRight(src.flat(n), ":"), ": ")
		case kind == gfm.KindTableCell:
			say(src.flat(n), " | ")
		case kind == ast.KindParagraph, kind == ast.KindTextBlock:
			say(src.flat(n), " ")
		case kind == ast.KindCodeBlock, kind == ast.KindFencedCodeBlock:
			code, _, caption := src.code(n)
			say(caption+" "+code, " ")
		}
		return ast.WalkContinue, nil
	})
	return b.String()
}
