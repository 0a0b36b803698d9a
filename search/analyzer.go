package search

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// form says how a token stands in its text.
type form uint8

const (
	plain    form = iota // a word by itself
	compound             // an identifier of several words, joined: maxRetries and max_retries give the same
	piece                // one word of an identifier
	unigram              // one character of a script that is written without spaces
	bigram               // two of them
)

// token is one occurrence of a term.
type token struct {
	lexeme
	form       form
	start, end int // bytes
	// position counts the words before this one, stop words aside. Compounds and
	// bigrams have that of their first part.
	position int
	heading  bool
}

// analyzer splits text into tokens. It remembers the words that it has stemmed.
type analyzer struct {
	lexemes map[string]lexeme // by spelling
	cuts    []int
	emit    func(*token)
	token   token
}

var analyzers = sync.Pool{New: func() any { return &analyzer{lexemes: map[string]lexeme{}} }}

// analyze calls emit for each token of text, in order. The token is valid only during the call.
func analyze(text string, emit func(*token)) {
	a := analyzers.Get().(*analyzer)
	defer analyzers.Put(a)
	a.emit, a.token = emit, token{}
	fence, offset := "", 0
	for line := range strings.Lines(text) {
		a.token.heading, fence = classifyLine(line, fence)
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
	switch b := text[i]; {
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
		c, size := classAt(text, i)
		switch c {
		case separator, underscore:
			previous = -1
		case unspaced:
			if previous >= 0 {
				a.token.position--
				a.put(text, previous, i+size, bigram)
				a.token.position++
			}
			a.put(text, i, i+size, unigram)
			previous = i
		default:
			previous, size = -1, a.scanWord(text, i)-i
		}
		i += size
	}
}

// scanWord emits the word or identifier at start and returns where it ends.
func (a *analyzer) scanWord(text string, start int) int {
	a.cuts = append(a.cuts[:0], start) // the start and the end of each piece
	last, lastStart, end := separator, start, start
	for i := start; i < len(text); {
		c, size := classAt(text, i)
		if c == separator && (last == lower || last == upper) {
			if size = contraction(text[i:]); size > 0 {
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
		if i += size; c != underscore {
			end = i
		}
	}
	if len(a.cuts) == 1 {
		a.put(text, start, end, plain)
		return end
	}
	a.put(text, start, end, compound)
	a.cuts = append(a.cuts, end)
	for i := 0; i < len(a.cuts); i += 2 {
		a.put(text, a.cuts[i], a.cuts[i+1], piece)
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
		if rest, ok = strings.CutPrefix(text, "’"); !ok {
			return 0
		}
	}
	for _, ending := range [...]string{"s", "t", "d", "m", "ll", "re", "ve"} {
		if n := len(ending); len(rest) >= n && strings.EqualFold(rest[:n], ending) && !startsWord(rest, n) {
			return len(text) - len(rest) + n
		}
	}
	return 0
}

func (a *analyzer) put(text string, start, end int, f form) {
	t, spelling := &a.token, text[start:end]
	if f == unigram || f == bigram {
		t.lexeme = lexeme{word: spelling, term: spelling}
	} else {
		t.lexeme = a.lexeme(spelling)
	}
	t.form, t.start, t.end = f, start, end
	a.emit(t)
	if f != compound && f != bigram && !t.stop {
		t.position++
	}
}

// Terms returns the distinct terms that text is indexed by, without stop words,
// whole identifiers and single characters of scripts that have no spaces.
func Terms(text string) []string {
	var terms []string
	seen := map[string]bool{}
	analyze(text, func(t *token) {
		if !t.stop && t.form != compound && t.form != unigram && !seen[t.term] {
			seen[t.term] = true
			terms = append(terms, t.term)
		}
	})
	return terms
}
