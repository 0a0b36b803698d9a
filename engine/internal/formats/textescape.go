package formats

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/thinklog/thinklog/store/lazy"
)

// inlines returns the Markdown for what is in a paragraph, a heading or a cell. bold is the mark for bold text, or "" if all is bold already.
func (m markdownText) inlines(parent ast.Node, bold string) string {
	var out []byte
	var pending []byte // This text is escaped in one piece, because what a character needs depends on its neighbours.
	flush := func() {
		out, pending = m.appendText(out, pending), pending[:0]
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			pending = append(pending, n.Value(m.src)...)
			if breaksLine(n) && n.NextSibling() != nil {
				flush()
				out = append(out, '\n')
			}
		case *ast.CodeSpan:
			flush()
			out = appendCode(out, m.src.flat(n))
		case *ast.Emphasis:
			flush()
			out = append(out, bold+m.inlines(n, "")+bold...)
		case *ast.Link:
			flush()
			out = append(out, "["+m.inlines(n, bold)+"]("+string(n.Destination)+")"...)
		case *ast.AutoLink:
			if !bytes.HasPrefix(n.Label(m.src), []byte("http")) || n.AutoLinkType != ast.AutoLinkURL {
				pending = append(pending, n.Label(m.src)...)
				continue
			}
			flush()
			out = append(out, "<"+string(n.Label(m.src))+">"...)
		}
	}
	flush()
	return string(out)
}

var reference = lazy.Regexp(`\B[#@][\w-]+`)

func (m markdownText) appendText(out, text []byte) []byte {
	done := 0
	if m.referencesAsCode {
		for _, at := range reference().FindAllIndex(text, -1) {
			out = appendCode(appendEscaped(out, text[done:at[0]]), string(text[at[0]:at[1]]))
			done = at[1]
		}
	}
	return appendEscaped(out, text[done:])
}

func appendCode(out []byte, code string) []byte {
	if code == "" {
		return out
	}
	if bytes.HasSuffix(out, []byte("`")) {
		out = append(out, ' ') // Two runs of backticks would be read as one.
	}
	fence := strings.Repeat("`", longestBackticks(code)+1)
	if len(fence) > 1 {
		code = " " + code + " "
	}
	return append(out, fence+code+fence...)
}

// lineMarkdown returns a stored field as Markdown that shows it literally, on one line.
func lineMarkdown(text string) string { return string(appendEscaped(nil, []byte(oneLine(text)))) }

// appendEscaped appends text so that Markdown finds no markup in it. It escapes little more
// than it must, because exports are also read unrendered.
func appendEscaped(out, text []byte) []byte {
	out = slices.Grow(out, len(text)+len(text)/8)
	start, ordinalEnd := -1, -1 // Some characters are marks only at these places, at the start of a line.
	if len(out) == 0 || out[len(out)-1] == '\n' {
		text = bytes.TrimLeft(text, " \t")
		start, ordinalEnd = 0, len(text)-len(bytes.TrimLeft(text, "0123456789"))
	}
	at := func(i int) byte {
		if i < 0 || i >= len(text) {
			return 0
		}
		return text[i]
	}
	for i, c := range text {
		escape := false
		switch c {
		case '<':
			out = append(out, "&lt;"...)
			continue
		case '\\', '`', '*', '[', ']', '|', '~', '$':
			escape = true
		case '_':
			escape = !alphanumeric(at(i-1)) || !alphanumeric(at(i+1))
		case '&':
			escape = at(i+1) != ' '
		case '#':
			escape = !alphanumeric(at(i + 1))
		case '>', '-', '+', '=':
			escape = i == start
		case ':': // An address that the reader links by itself would swallow the escapes after it.
			escape = i == start || at(i+1) == '/' && at(i+2) == '/'
		case '.', ')':
			escape = i == ordinalEnd && i > 0 && at(i+1) <= ' ' || i >= 3 && bytes.EqualFold(text[i-3:i], []byte("www"))
		}
		if escape {
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return out
}

func alphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
