package formats

import (
	"bufio"
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

var htmlRenderer = sync.OnceValue(func() renderer.Renderer {
	// A style attribute would break the content security policy.
	align := extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)
	return renderer.NewRenderer(renderer.WithNodeRenderers(
		util.Prioritized(html.NewRenderer(html.WithHardWraps(), html.WithWriter(literalWriter{html.DefaultWriter})), 1),
		util.Prioritized(extension.NewTableHTMLRenderer(align), 2),
	))
})

// literalWriter escapes text for HTML, and leaves its backslashes and entities as they were typed.
type literalWriter struct{ html.Writer }

func (l literalWriter) Write(w util.BufWriter, text []byte) { l.RawWrite(w, text) }

// TextHTML renders a stored text as HTML that loads and runs nothing. Its headings start at h4.
func TextHTML(markdown string) template.HTML {
	src, root := parseText(markdown)
	walk(root, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Heading:
			n.Level = min(max(n.Level+2, 4), 6) // Thoughts head their sections with # or ## alike.
		case *ast.Link, *ast.AutoLink:
			n.SetAttributeString("rel", "noopener noreferrer nofollow")
		}
	})
	var b strings.Builder
	b.Grow(2 * len(src))
	out := bufio.NewWriterSize(&b, 256)       // goldmark would make a far larger buffer for each text.
	_ = htmlRenderer().Render(out, src, root) // It fails only if the writer does.
	return template.HTML(b.String())
}

// TextAsWritten returns stored text in a pre element, with only its control characters spelled out.
func TextAsWritten(stored string) template.HTML {
	return template.HTML("<pre><code>" + template.HTMLEscapeString(clean(stored)) + "</code></pre>\n")
}
