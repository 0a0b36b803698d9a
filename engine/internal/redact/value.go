package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/store/lazy"
)

// value is a part of the text that may be a secret. It excludes its quotes.
type value struct {
	text   string
	start  int
	quoted bool
}

func (v value) end() int { return v.start + len(v.text) }

// quotes are the opening quotes, each with what ends it. Ending at another opening quote keeps the search linear.
var quotes = [][2]string{{`"`, `"`}, {`'`, `'`}, {"`", "`"}, {`\"`, `"`}, {`b"`, `"`}, {`b'`, `'`}, {`N'`, `'`}, {`E'`, `'`},
	{"“", "”“"}, {"„", "“”„"}, {"‘", "’‘"}, {"「", "」「"}, {"«", "»«"}}

// readValue reads the quoted string or the bare word that starts at offset at.
func readValue(text string, at int) value {
	for _, q := range quotes {
		quote, closing := q[0], q[1]
		if rest, ok := strings.CutPrefix(text[at:], quote); ok {
			length := strings.IndexAny(rest, closing+"\n")
			if length < 0 || rest[length] == '\n' {
				return value{start: at}
			}
			inner := strings.TrimSuffix(rest[:length], `\`)
			if quote == "«" { // French puts spaces inside these
				return value{strings.TrimSpace(inner), at + len(quote) + strings.Index(inner, strings.TrimSpace(inner)), true}
			}
			return value{inner, at + len(quote), true}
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
	return r >= 0x2000 && unicode.In(r, unicode.P, unicode.Zs, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) // these need no space before them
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
