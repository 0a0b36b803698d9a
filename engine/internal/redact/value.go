package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine/internal/lazy"
)

// value is a part of the text that may be a secret. It excludes its quotes.
type value struct {
	text   string
	start  int
	quoted bool
}

func (v value) end() int { return v.start + len(v.text) }

// readValue reads the quoted string or the bare word that starts at offset at.
func readValue(text string, at int) value {
	for _, quote := range []string{`"`, `'`, "`", `\"`, `b"`, `b'`, `N'`, `E'`} {
		if rest, ok := strings.CutPrefix(text[at:], quote); ok {
			closing := quote[len(quote)-1:]
			length := strings.IndexAny(rest, closing+"\n")
			if length < 0 || rest[length] == '\n' {
				return value{start: at}
			}
			return value{strings.TrimSuffix(rest[:length], `\`), at + len(quote), true}
		}
	}
	end := at
	for end < len(text) && !endsBareValue(text[end:]) {
		end++
	}
	return value{text: strings.TrimRight(text[at:end], `.,;:)}\`), start: at}
}

// nextField matches the next field of a query, a connection string or a call.
var nextField = lazy.Regexp(`^(?:&amp;|[&;,])(?:[\w.-]+|[A-Z][a-z]+ [A-Za-z]+)=`)

func endsBareValue(rest string) bool {
	switch rest[0] {
	case ' ', '\t', '\r', '\n', '"', '\'', '`':
		return true
	case '&', ';', ',':
		return nextField().MatchString(rest[:min(len(rest), 60)])
	case '<':
		return strings.HasPrefix(rest, "</")
	case ']':
		return strings.HasPrefix(rest, "](")
	case '\\':
		return strings.HasPrefix(rest, `\n`)
	}
	r, _ := utf8.DecodeRuneInString(rest)
	return r >= 0x2000 && unicode.In(r, unicode.P, unicode.Han, unicode.Hiragana, unicode.Hangul) // these need no space before them
}

// readElement reads the content of an XML element that starts at offset at. Without a closing tag, the value is empty.
func readElement(text string, at int) value {
	length := strings.IndexAny(text[at:], "<>")
	if length < 0 || !strings.HasPrefix(strings.TrimPrefix(text[at+length:], ">"), "</") {
		return value{start: at}
	}
	return value{strings.TrimSuffix(strings.TrimRight(text[at:at+length], " \t\r\n"), "]]"), at, true}
}

// unquote returns bytes start to end of text, without the quotes around them or the punctuation after them.
func unquote(text string, start, end int) value {
	if end-start >= 2 && (text[start] == '"' || text[start] == '\'') && text[end-1] == text[start] {
		return value{text[start+1 : end-1], start + 1, true}
	}
	return value{text: strings.TrimRight(text[start:end], `.,:)\`), start: start}
}
