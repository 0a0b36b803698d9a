package formats

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// markup writes the pending text, escaped, and then s as it is.
func (m *markdownText) markup(s string) {
	m.out = appendEscaped(m.out, m.pending, m.lineStart)
	m.pending, m.lineStart = m.pending[:0], false
	m.put(s)
}

func (m *markdownText) say(text string) { m.pending = append(m.pending, text...) }

func (m *markdownText) span(open string, n ast.Node, end string) {
	m.markup(open)
	m.inlines(n)
	m.markup(end)
}

// emphasize puts a space between a mark and a letter outside it if there is punctuation inside it. Other readers would not take that for a mark.
func (m *markdownText) emphasize(mark string, n ast.Node) {
	m.markup("")
	before, _ := utf8.DecodeLastRune(m.out)
	m.put(mark)
	start := len(m.out)
	m.inlines(n)
	m.markup("")
	first, _ := utf8.DecodeRune(m.out[start:])
	last, _ := utf8.DecodeLastRune(m.out[start:])
	if inWord(before) && util.IsPunctRune(first) {
		m.out = slices.Insert(m.out, start-len(mark), ' ')
	}
	m.put(mark)
	if next, ok := n.NextSibling().(*ast.Text); ok && util.IsPunctRune(last) {
		if after, _ := utf8.DecodeRune(m.src.words(next)); inWord(after) {
			m.put(" ")
		}
	}
}

// spanOnce drops marks that are already open: doubled, they would mean something else, such as a fence.
func (m *markdownText) spanOnce(open *bool, mark string, n ast.Node) {
	if *open {
		m.inlines(n)
		return
	}
	*open = true
	m.emphasize(mark, n)
	*open = false
}

func (m *markdownText) inlines(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			m.pending = append(m.pending, m.src.words(n)...)
			if breaksLine(n) {
				m.lineBreak()
			}
		case *ast.CodeSpan:
			m.codeSpan(m.src.flat(n))
		case *ast.Emphasis:
			if n.Level == 1 {
				m.emphasize("*", n)
			} else {
				m.spanOnce(&m.inBold, "**", n)
			}
		case *gfm.Strikethrough:
			m.spanOnce(&m.inStrike, "~~", n)
		case *gfm.TaskCheckBox:
			m.say(checkBox(n.IsChecked))
		case *ast.Link, *ast.Image, *ast.AutoLink:
			m.link(n)
		default:
			m.inlines(n)
		}
	}
}

func (m *markdownText) lineBreak() {
	if m.lineStart && len(bytes.TrimSpace(m.pending)) == 0 {
		return // an empty line would end the paragraph
	}
	m.markup("")
	m.newline()
	m.lineStart = true
}

// codeSpan falls back to escaped text wherever readers disagree on where the span would end.
func (m *markdownText) codeSpan(code string) {
	ticks := longestBackticks(code) + 1
	if ticks > 2 || strings.TrimSpace(code) == "" || m.inLink && strings.ContainsAny(code, "[]") || m.inCell && strings.Contains(code, `\|`) {
		m.say(code)
		return
	}
	if m.inCell {
		code = strings.ReplaceAll(code, "|", `\|`)
	}
	if ticks > 1 {
		code = " " + code + " "
	}
	if m.markup(""); bytes.HasSuffix(m.out, []byte("`")) {
		m.put(" ")
	}
	fence := strings.Repeat("`", ticks)
	m.put(fence + code + fence)
}

func (m *markdownText) link(n ast.Node) {
	l := m.src.link(n, m.inLink)
	switch {
	case l.href == "":
		m.say(l.before)
		m.inlines(n)
		m.say(l.after)
	case l.href == l.before && !n.HasChildren():
		m.markup("<" + l.href + ">")
	default:
		m.markup("[")
		m.say(l.before)
		m.inLink = true
		m.inlines(n)
		m.say(l.after)
		m.inLink = false
		m.markup("](" + l.href + ")")
	}
}

// lineMarkdown returns a stored field as Markdown that shows it literally, on one line.
func lineMarkdown(text string) string {
	return string(appendEscaped(nil, []byte(oneLine(text)), true))
}

// appendEscaped appends text so that Markdown finds no markup in it. It escapes no more
// than it must, because exports are also read unrendered.
func appendEscaped(out, text []byte, lineStart bool) []byte {
	ordinalEnd := -1
	if lineStart {
		text = bytes.TrimLeft(text, " \t")
		ordinalEnd = len(text) - len(bytes.TrimLeft(text, "0123456789"))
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
		case '!':
			escape = i == len(text)-1 // a link may follow
		case '#':
			escape = !alphanumeric(at(i + 1))
		case '>', '-', '+', '=':
			escape = lineStart && i == 0
		case ':': // an address that the reader links by itself would swallow the escapes after it
			escape = lineStart && i == 0 || at(i+1) == '/' && at(i+2) == '/'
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
