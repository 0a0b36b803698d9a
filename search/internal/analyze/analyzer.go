// Package analyze splits text into the terms that the index holds and that queries look up.
// A change to its output needs a new format in package shard.
package analyze

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Form says whether a token is a whole word, or how it was cut from a longer run of text.
type Form uint8

// The forms of a token.
const (
	Plain    Form = iota // a word by itself
	Compound             // a whole identifier of several words: maxRetries and max_retries give the same term
	Piece                // one word of an identifier
	Unigram              // one character of a script that is written without spaces
	Bigram               // two adjacent characters of such a script
	Operator             // symbols that have a meaning in code, such as &&
)

// Token is one occurrence of a term.
type Token struct {
	Lexeme
	Form       Form
	Start, End int // byte offsets in the text
	// Position counts the words before this one, leaving out stop words.
	// A compound or bigram has the position of its first part.
	Position int
	Heading  bool // it is in a Markdown heading
}

// Approximable reports whether the token takes part in matching by prefix, substring or typo.
func (t *Token) Approximable() bool {
	return !t.Stop && t.Form <= Piece && len(t.Word) >= 3 &&
		slices.ContainsFunc([]byte(t.Word), func(c byte) bool { return c > '9' })
}

// Distinctive reports whether two texts are more alike for sharing the token.
func (t *Token) Distinctive() bool {
	return !t.Stop && t.Form != Unigram && t.Form != Operator && len(t.Word) > 1 && !t.common
}

// analyzer splits text into tokens.
type analyzer struct {
	spellings map[string]struct{} // if not nil, words are only collected here, and tokens have no Lexeme
	cuts      []int
	nameEnd   int // where the latest name ends whose words are pieces of it
	emit      func(*Token)
	token     Token
}

// Tokens calls emit for each token of text, in order. The token is valid only during the call.
func Tokens(text string, emit func(*Token)) { new(analyzer).run(text, emit) }

func (a *analyzer) run(text string, emit func(*Token)) {
	a.emit, a.token, a.nameEnd = emit, Token{}, 0
	fence, offset := "", 0
	for line := range strings.Lines(text) {
		a.token.Heading, fence = classifyLine(line, fence)
		a.scan(text[:offset+len(line)], offset)
		offset += len(line)
	}
	a.emit = nil
}

// classifyLine reports whether line is a Markdown heading, and which code fence is open after it.
func classifyLine(line, fence string) (heading bool, open string) {
	rest := strings.TrimLeft(line, " ")
	if len(line)-len(rest) > 3 {
		return false, fence
	}
	switch {
	case fence != "" && strings.HasPrefix(rest, fence):
		return false, ""
	case fence != "":
		return false, fence
	case strings.HasPrefix(rest, "```"), strings.HasPrefix(rest, "~~~"):
		return false, rest[:len(rest)-len(strings.TrimLeft(rest, rest[:1]))]
	}
	title := strings.TrimLeft(rest, "#")
	level := len(rest) - len(title)
	return level >= 1 && level <= 6 && strings.HasPrefix(title, " "), ""
}

type class uint8

const (
	separator class = iota
	lower           // and letters without case
	upper
	digit
	underscore
	unspaced
)

func classAt(text string, i int) (c class, size int) {
	b := text[i]
	switch {
	case 'a' <= b && b <= 'z':
		return lower, 1
	case 'A' <= b && b <= 'Z':
		return upper, 1
	case '0' <= b && b <= '9':
		return digit, 1
	case b == '_':
		return underscore, 1
	case b < utf8.RuneSelf:
		return separator, 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	switch {
	case r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return unspaced, size
	case unicode.IsUpper(r):
		return upper, size
	case unicode.IsLetter(r), unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return lower, size
	case unicode.IsDigit(r):
		return digit, size
	}
	return separator, size
}

// scan emits the tokens of text[i:].
func (a *analyzer) scan(text string, i int) {
	previous := -1 // where the unspaced character just before i starts
	for i < len(text) {
		if text[i] == ' ' {
			i, previous = i+1, -1
			continue
		}
		end := plainWordEnd(text, i)
		if end > i {
			a.put(text, i, end, Plain)
			i, previous = end, -1
			continue
		}
		c, size := classAt(text, i)
		switch c {
		case separator, underscore:
			previous, size = -1, max(size, a.scanOperator(text, i))
		case unspaced:
			if previous >= 0 {
				a.token.Position--
				a.put(text, previous, i+size, Bigram)
				a.token.Position++
			}
			a.put(text, i, i+size, Unigram)
			previous = i
		default:
			previous, size = -1, a.scanName(text, i)-i
		}
		i += size
	}
}

// plainWordEnd is a short cut for most words: lower-case letters between two spaces. For anything else it returns start.
func plainWordEnd(text string, start int) int {
	end := start
	for startsWord(text, end) {
		end++
	}
	if start == 0 || text[start-1] != ' ' || end == len(text) || text[end] != ' ' {
		return start
	}
	return end
}

// scanWord emits the word or identifier at start and returns where it ends.
func (a *analyzer) scanWord(text string, start int) int {
	a.cuts = append(a.cuts[:0], start) // the start and the end of each piece
	last, lastStart, end := separator, start, start
	for i := start; i < len(text); {
		c, size := classAt(text, i)
		if c == separator && (last == lower || last == upper) {
			size = contraction(text[i:])
			if size > 0 {
				i += size
				last, end = lower, i
				continue
			}
		}
		if c == separator || c == unspaced {
			break
		}
		switch {
		case c == underscore:
		case last == underscore, c == upper && (last == lower || last == digit && startsWord(text, i+size)):
			a.cuts = append(a.cuts, end, i)
		case last == upper && c == lower && lastStart > a.cuts[len(a.cuts)-1] && !isPluralS(text, i):
			a.cuts = append(a.cuts, lastStart, lastStart) // HTTPServer
		}
		last, lastStart = c, i
		i += size
		if c != underscore {
			end = i
		}
	}
	if len(a.cuts) == 1 {
		a.put(text, start, end, Plain)
		return end
	}
	a.put(text, start, end, Compound)
	a.cuts = append(a.cuts, end)
	for i := 0; i < len(a.cuts); i += 2 {
		a.put(text, a.cuts[i], a.cuts[i+1], Piece)
	}
	return end
}

func startsWord(text string, i int) bool { return i < len(text) && 'a' <= text[i] && text[i] <= 'z' }

// isPluralS recognises the end of "URLs".
func isPluralS(text string, i int) bool { return text[i] == 's' && !startsWord(text, i+1) }

// contraction returns the length of the English ending, such as that of "don't", that text starts with.
func contraction(text string) int {
	rest, ok := strings.CutPrefix(text, "'")
	if !ok {
		rest, ok = strings.CutPrefix(text, "’")
		if !ok {
			return 0
		}
	}
	for _, ending := range [...]string{"s", "t", "d", "m", "ll", "re", "ve"} {
		n := len(ending)
		if len(rest) >= n && strings.EqualFold(rest[:n], ending) && !startsWord(rest, n) {
			return len(text) - len(rest) + n
		}
	}
	return 0
}

func (a *analyzer) put(text string, start, end int, f Form) {
	t, spelling := &a.token, text[start:end]
	if f == Plain && start < a.nameEnd {
		f = Piece
	}
	if f > Piece {
		t.Lexeme = Lexeme{Word: spelling, Term: spelling}
	} else {
		t.Lexeme = a.lexeme(spelling)
	}
	t.Form, t.Start, t.End = f, start, end
	a.emit(t)
	if f != Compound && f != Bigram && f != Operator && !t.Stop {
		t.Position++
	}
}
