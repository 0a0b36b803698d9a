package formats

import (
	"bytes"
	"strconv"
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
			util.Prioritized(emphasisParser{}, 5),
		)...),
		parser.WithParagraphTransformers(util.Prioritized(tableFinder{}, 1)),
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
	src = append(src, '\n') // without it, goldmark can miss a last character
	p := textParser
	if strings.Contains(stored, "://") {
		p = addressParser
	}
	return src, p().Parse(text.NewReader(src))
}

// words returns what a text node says. Entities stay as typed: resolving them would bring control characters back.
func (s source) words(n *ast.Text) []byte {
	written := n.Segment.Value(s)
	if n.IsRaw() {
		return written
	}
	if stop := n.Segment.Stop; n.HardLineBreak() && stop < len(s) && s[stop] == '\\' { // as after a line of a shell command
		written = s[n.Segment.Start : stop+1]
	}
	if bytes.IndexByte(written, '\\') < 0 {
		return written
	}
	var shown []byte
	for i, c := range written {
		if c != '\\' || !s.escapes(n.Segment.Start+i) {
			shown = append(shown, c)
		}
	}
	return shown
}

// escapes reports whether the backslash at an offset only keeps the next character from being markup.
// That is so if every backslash in its word could. Otherwise the word is a regular expression or a Windows path.
func (s source) escapes(at int) bool {
	const farthest = 200
	start := max(at-farthest, 0)
	start += bytes.LastIndexAny(s[start:at], " \t\n") + 1
	for i := start; i < min(at+farthest, len(s)) && s[i] > ' '; i++ {
		if s[i] == '\\' && (i+1 == len(s) || strings.IndexByte("*_~|#<>[]`", s[i+1]) < 0) {
			return false
		}
	}
	return true
}

// ordinal returns the number that an item of a numbered list was given. If that is the list's first again, it counts on.
func (s source) ordinal(item ast.Node, previous int) int {
	marker := bytes.TrimLeft(s[min(max(item.Pos(), 0), len(s)):], " \t")
	n, err := strconv.Atoi(string(marker[:len(marker)-len(bytes.TrimLeft(marker, "0123456789"))]))
	switch start := item.Parent().(*ast.List).Start; {
	case item.PreviousSibling() == nil:
		return start
	case err != nil || n == start:
		return previous + 1
	}
	return n
}

// flat returns the text inside n, on one line and without markup.
func (s source) flat(n ast.Node) string {
	var b strings.Builder
	_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := n.(*ast.AutoLink); ok && entering {
			b.Write(link.Label(s))
		}
		if link, ok := n.(*ast.Link); ok && s.looksLikeCall(link) {
			if l := s.link(n, true); entering {
				b.WriteString(l.before)
			} else {
				b.WriteString(l.after)
			}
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

// looksLikeCall reports whether a link is more likely code, such as handlers[name](request): it follows a name, or its target is no address or path.
func (s source) looksLikeCall(n *ast.Link) bool {
	if at := n.Pos(); at > 0 && at < len(s) && (alphanumeric(s[at-1]) || s[at-1] == ')' || s[at-1] == ']') {
		return true
	}
	return !bytes.ContainsAny(n.Destination, "/#") && !bytes.HasSuffix(n.Destination, []byte(".md"))
}

func breaksLine(t *ast.Text) bool { return t.SoftLineBreak() || t.HardLineBreak() }

// code returns the lines of a code block, and its language. caption is all that follows the opening fence, if that is more than the language.
func (s source) code(n ast.Node) (code, language, caption string) {
	if fenced, ok := n.(*ast.FencedCodeBlock); ok && fenced.Info != nil {
		caption = string(fenced.Info.Segment.Value(s))
		lower := strings.ToLower(caption)
		if language = strings.TrimSuffix(lower, strings.TrimLeft(lower, "abcdefghijklmnopqrstuvwxyz0123456789+-#_")); language == lower {
			caption = ""
		}
	}
	return strings.TrimSuffix(string(n.Lines().Value(s)), "\n"), language, caption
}

// link is a link, an image or a bare address. Images are only ever linked to.
type link struct {
	before, after string // text around the node's children
	href          string // "" if the link must not be followed
}

// link describes n. One that cannot be followed, or lies inside another, is spelled out with its target.
func (s source) link(n ast.Node, nested bool) link {
	var l link
	var target, opening, title string
	switch n := n.(type) {
	case *ast.AutoLink:
		if l.before = string(n.Label(s)); !nested {
			l.href = safeAddress(string(n.URL(s)))
		}
		return l
	case *ast.Image:
		l.before, opening, target, title = "image: ", "![", string(n.Destination), string(n.Title)
	case *ast.Link:
		opening, target, title = "[", string(n.Destination), string(n.Title)
	}
	if title != "" {
		l.after = ` "` + title + `"`
	}
	if l.href = safeAddress(string(util.UnescapePunctuations([]byte(target)))); l.href == "" || nested {
		return link{before: opening, after: "](" + target + l.after + ")"}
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
