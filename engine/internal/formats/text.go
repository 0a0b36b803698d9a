package formats

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/thinklog/thinklog/store/lazy"
)

// language matches what may follow an opening fence without being shown.
var language = lazy.Regexp(`^[\w+#-]+$`)

// Looking for web addresses costs a call at every space, so a text without one gets a parser that does not look.
var (
	textParser    = sync.OnceValue(func() parser.Parser { return newParser() })
	addressParser = sync.OnceValue(func() parser.Parser {
		return newParser(
			util.Prioritized(webLinkParser{parser.NewLinkParser()}, 3),
			util.Prioritized(extension.NewLinkifyParser(extension.WithLinkifyURLRegexp(regexp.MustCompile("^"+webAddress))), 4),
		)
	})
)

// newParser reads only a part of Markdown: headings, lists, tables, code, bold text and web links. Thoughts are full of code that is
// not set as code, and the rest of Markdown would take characters out of it. What has no parser here stays text.
func newParser(more ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(narrowed{parser.NewListParser(), listStart().Match}, 1),
			util.Prioritized(numberedItems{parser.NewListItemParser()}, 2),
			util.Prioritized(parser.NewCodeBlockParser(), 3),
			util.Prioritized(narrowed{parser.NewATXHeadingParser(), keepsLastWord}, 4),
			util.Prioritized(narrowed{parser.NewFencedCodeBlockParser(), fenceStart().Match}, 5),
			util.Prioritized(parser.NewParagraphParser(), 6),
		),
		parser.WithInlineParsers(append(more,
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(boldParser{parser.NewEmphasisParser()}, 2),
		)...),
		parser.WithParagraphTransformers(util.Prioritized(evenTables{}, 1), util.Prioritized(keptIndentation{}, 2)),
	)
}

// source is cleaned text, to which the nodes of its tree refer.
type source []byte

// parseText returns the tree of a stored text. A text that would be slow to parse becomes one block of code.
func parseText(stored string) (source, ast.Node) {
	// Without a final newline, goldmark can miss the last character.
	stored = clean(strings.TrimPrefix(stored, "\ufeff")) + "\n"
	src := source(stored)
	if parseCost(stored) > costBudget {
		root, code := ast.NewDocument(), ast.NewCodeBlock()
		code.Lines().Append(text.NewSegment(0, len(src)))
		root.AppendChild(root, code)
		return src, root
	}
	p := textParser
	if strings.Contains(stored, "://") {
		p = addressParser
	}
	root := p().Parse(text.NewReader(src))
	walk(root, src.restore)
	return src, root
}

// walk visits n and all that is in it, in reading order.
func walk(n ast.Node, visit func(ast.Node)) {
	visit(n)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

// restore puts back what goldmark leaves out of a node, whichever parsers it has.
func (s source) restore(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		// A backslash at the end of a line continues a shell command.
		if n.HardLineBreak() && s[n.Segment.Stop] == '\\' {
			n.Segment.Stop++
		}
	case *ast.FencedCodeBlock:
		// Words after the opening fence become the first line of the code.
		if n.Info != nil && !language().Match(n.Info.Value(s)) {
			first := n.Info.Segment
			first.ForceNewline = true
			lines := text.NewSegments()
			lines.Append(first)
			lines.AppendAll(n.Lines().Sliced(0, n.Lines().Len()))
			n.SetLines(lines)
			n.Info = nil
		}
	}
}

// flat returns the text inside n, on one line and without markup.
func (s source) flat(n ast.Node) string {
	if isCode(n) {
		return strings.ReplaceAll(string(n.Lines().Value(s)), "\n", " ")
	}
	var b strings.Builder
	walk(n, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.AutoLink:
			b.Write(n.Label(s))
		case *ast.Text:
			b.Write(n.Value(s))
			if breaksLine(n) {
				b.WriteByte(' ')
			}
		}
	})
	return strings.ReplaceAll(b.String(), "\n", " ")
}

func breaksLine(t *ast.Text) bool { return t.SoftLineBreak() || t.HardLineBreak() }

// isCode reports whether n is a block of code.
func isCode(n ast.Node) bool {
	return n.Kind() == ast.KindCodeBlock || n.Kind() == ast.KindFencedCodeBlock
}
