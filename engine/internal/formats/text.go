package formats

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/thinklog/thinklog/engine/internal/thought"
)

// Looking for bare addresses costs a call at every space, so text without one gets a parser that does not look.
var (
	textParser    = sync.OnceValue(func() parser.Parser { return newParser() })
	addressParser = sync.OnceValue(func() parser.Parser { return newParser(util.Prioritized(extension.NewLinkifyParser(), 9)) })
)

// newParser reads GitHub's Markdown without raw HTML and link definitions, which so remain visible text.
func newParser(more ...util.PrioritizedValue) parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(thought.BlockParsers()...),
		parser.WithInlineParsers(append(more,
			util.Prioritized(extension.NewTaskCheckBoxParser(), 1),
			util.Prioritized(parser.NewCodeSpanParser(), 2),
			util.Prioritized(parser.NewLinkParser(), 3),
			util.Prioritized(parser.NewAutoLinkParser(), 4),
			util.Prioritized(parser.NewEmphasisParser(), 5),
			util.Prioritized(extension.NewStrikethroughParser(), 6),
		)...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 1)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 1)),
	)
}

// source is cleaned text, to which the nodes of its tree refer.
type source []byte

// parseText returns no tree for text that would be slow to parse.
func parseText(stored string) (source, ast.Node) {
	stored = clean(strings.TrimPrefix(stored, "\ufeff"))
	src := source(stored)
	if parseCost(stored) > costBudget {
		return src, nil
	}
	p := textParser
	if strings.Contains(stored, "://") {
		p = addressParser
	}
	return src, p().Parse(text.NewReader(src))
}

// words returns what a text node says. Entities stay as typed: resolving them would bring control characters back.
func (s source) words(n *ast.Text) []byte {
	if n.IsRaw() {
		return n.Segment.Value(s)
	}
	return util.UnescapePunctuations(n.Segment.Value(s))
}

// flat returns the text inside n, on one line and without markup.
func (s source) flat(n ast.Node) string {
	var b strings.Builder
	_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := n.(*ast.AutoLink); ok && entering {
			b.Write(link.Label(s))
		}
		if t, ok := n.(*ast.Text); ok && entering {
			b.Write(s.words(t))
			if breaksLine(t) {
				b.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return strings.ReplaceAll(b.String(), "\n", " ")
}

func breaksLine(t *ast.Text) bool { return t.SoftLineBreak() || t.HardLineBreak() }

// code returns the lines of a code block, and its language if that is a plain word.
func (s source) code(n ast.Node) (code, language string) {
	if fenced, ok := n.(*ast.FencedCodeBlock); ok {
		name := bytes.ToLower(fenced.Language(s))
		if len(bytes.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+-")) == 0 {
			language = string(name)
		}
	}
	return strings.TrimSuffix(string(n.Lines().Value(s)), "\n"), language
}

// link is a link, an image or a bare address. Images are only ever linked to.
type link struct {
	before, after string // text around the node's children
	href          string // "" if the link must not be followed
}

// link describes n. One that cannot be followed, or lies inside another, is spelled out with its target.
func (s source) link(n ast.Node, nested bool) link {
	var l link
	var target, opening string
	switch n := n.(type) {
	case *ast.AutoLink:
		if l.before = string(n.Label(s)); !nested {
			l.href = safeAddress(string(n.URL(s)))
		}
		return l
	case *ast.Image:
		l.before, opening, target = "image: ", "![", string(util.UnescapePunctuations(n.Destination))
	case *ast.Link:
		opening, target = "[", string(util.UnescapePunctuations(n.Destination))
	}
	if l.href = safeAddress(target); l.href == "" || nested {
		return link{before: opening, after: "](" + target + ")"}
	}
	if !n.HasChildren() {
		l.before += target
	}
	return l
}

// safeAddress returns a web or mail address with all that means something to HTML or
// Markdown percent-encoded, except for "&". For any other address it returns "".
func safeAddress(address string) string {
	scheme, rest, _ := strings.Cut(address, ":")
	web := (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")) && strings.HasPrefix(rest, "//")
	if rest == "" || !web && !strings.EqualFold(scheme, "mailto") {
		return ""
	}
	var b strings.Builder
	for i := range len(address) {
		if c := address[i]; alphanumeric(c) || strings.IndexByte("-._~:/?#@!&+,;=%", c) >= 0 {
			b.WriteByte(c)
		} else {
			b.Write([]byte{'%', hexDigits[c>>4], hexDigits[c&15]})
		}
	}
	return b.String()
}

const hexDigits = "0123456789ABCDEF"

func alphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

func checkBox(checked bool) string {
	if checked {
		return "☑ "
	}
	return "☐ "
}
