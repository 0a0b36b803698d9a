package formats

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// TextHTML renders stored Markdown as HTML that loads and runs nothing. Raw HTML is shown
// as text, an image becomes a link, only web and mail addresses are linked, and headings
// start at h4. Text that would be slow to parse comes back escaped in a pre element.
func TextHTML(markdown string) template.HTML {
	src, root := parseText(markdown)
	h := htmlText{src: src}
	h.Grow(len(src) + len(src)/2)
	if root == nil {
		h.code(string(src), "")
	} else {
		h.children(root)
	}
	return template.HTML(h.String())
}

// htmlText writes a tree as HTML. Every tag and attribute name in its output is a literal of this file.
type htmlText struct {
	strings.Builder
	src    source
	inLink bool
}

func (h *htmlText) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		h.node(n)
	}
}

func (h *htmlText) element(open string, n ast.Node, end string) {
	h.WriteString(open)
	h.children(n)
	h.WriteString(end)
}

func (h *htmlText) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		template.HTMLEscape(h, h.src.words(n))
		if breaksLine(n) {
			h.WriteString("<br>\n")
		}
	case *ast.Paragraph:
		h.element("<p>", n, "</p>\n")
	case *ast.Heading:
		level := strconv.Itoa(min(max(n.Level+2, 4), 6)) // thoughts head their sections with # or ## alike
		h.element("<h"+level+">", n, "</h"+level+">\n")
	case *ast.Blockquote:
		h.element("<blockquote>\n", n, "</blockquote>\n")
	case *ast.List:
		if n.IsOrdered() {
			h.numbered(n)
		} else {
			h.element("<ul>\n", n, "</ul>\n")
		}
	case *ast.ListItem:
		h.element("<li>", n, "</li>\n")
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		code, language, caption := h.src.code(n)
		if caption != "" {
			h.WriteString("<p><code>" + template.HTMLEscapeString(caption) + "</code></p>\n")
		}
		h.code(code, language)
	case *ast.ThematicBreak:
		h.WriteString("<hr>\n")
	case *ast.CodeSpan:
		h.WriteString("<code>" + template.HTMLEscapeString(h.src.flat(n)) + "</code>")
	case *ast.Emphasis:
		if n.Level == 1 {
			h.element("<em>", n, "</em>")
		} else {
			h.element("<strong>", n, "</strong>")
		}
	case *ast.Link, *ast.Image, *ast.AutoLink:
		h.link(n)
	case *gfm.Strikethrough:
		h.element("<del>", n, "</del>")
	case *gfm.TaskCheckBox:
		h.WriteString(checkBox(n.IsChecked))
	case *gfm.Table:
		h.element("<table>\n", n, "</tbody>\n</table>\n")
	case *gfm.TableHeader:
		h.element("<thead><tr>", n, "</tr></thead>\n<tbody>\n")
	case *gfm.TableRow:
		h.element("<tr>", n, "</tr>\n")
	case *gfm.TableCell:
		h.cell(n)
	default:
		h.children(n)
	}
}

func (h *htmlText) numbered(list *ast.List) {
	h.WriteString(`<ol start="` + strconv.Itoa(list.Start) + "\">\n")
	for item, n := list.FirstChild(), list.Start-1; item != nil; item = item.NextSibling() {
		open, next := "<li>", n+1
		if n = h.src.ordinal(item, n); n != next {
			open = `<li value="` + strconv.Itoa(n) + `">`
		}
		h.element(open, item, "</li>\n")
	}
	h.WriteString("</ol>\n")
}

func (h *htmlText) code(code, language string) {
	h.WriteString("<pre><code")
	if language != "" {
		h.WriteString(` class="language-` + language + `"`)
	}
	h.WriteString(">" + template.HTMLEscapeString(code) + "</code></pre>\n")
}

func (h *htmlText) link(n ast.Node) {
	l := h.src.link(n, h.inLink)
	before, after := template.HTMLEscapeString(l.before), template.HTMLEscapeString(l.after)
	if l.href == "" {
		h.element(before, n, after)
		return
	}
	h.inLink = true
	h.element(`<a href="`+template.HTMLEscapeString(l.href)+`" rel="noopener noreferrer nofollow">`+before, n, after+"</a>")
	h.inLink = false
}

func (h *htmlText) cell(n *gfm.TableCell) {
	tag, align := "td", ""
	if n.Parent().Kind() == gfm.KindTableHeader {
		tag = "th"
	}
	if n.Alignment != gfm.AlignNone {
		align = ` align="` + n.Alignment.String() + `"` // a style attribute would break a strict content security policy
	}
	h.element("<"+tag+align+">", n, "</"+tag+">")
}
