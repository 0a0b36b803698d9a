package formats

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// emphasisParser reads *, **, _ and ~~ as marks only where they are unlikely to be code. Thoughts are full of code
// that is not set as code, and Markdown's own rules take characters out of __init__.py, 2**n and 10~20.
// They also miss bold text in Chinese and Japanese, which have no spaces.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	mark, length := line[0], 1
	for length < len(line) && line[length] == mark {
		length++
	}
	before, after := block.PrecendingCharacter(), ' '
	if length < len(line) {
		after, _ = utf8.DecodeRune(line[length:])
	}
	var opens, closes bool
	switch {
	case before == after && among(before, "\"'`"): // as in '*'
	case mark == '_' && after == '*' && !bytes.HasPrefix(line[length:], []byte("**")): // as in test_*
	case length == 1 && mark != '~':
		opens, closes = italicAt(before, after)
	case mark == '*' || mark == '~' && length == 2:
		opens, closes = boldAt(before, after)
	}
	d := parser.NewDelimiter(opens, closes, length, mark, emphasisMark(mark))
	d.Segment = segment.WithStop(segment.Start + length)
	block.Advance(length)
	pc.PushDelimiter(d)
	return d
}

func among(r rune, characters string) bool { return strings.ContainsRune(characters, r) }

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// italicAt says what a single mark can do between two characters. It is so common in code that it must stand around whole words.
func italicAt(before, after rune) (opens, closes bool) {
	apart := func(r rune, punctuation string) bool {
		return unicode.IsSpace(r) || among(r, punctuation) || r > unicode.MaxASCII && unicode.IsPunct(r)
	}
	opens = apart(before, `*~|"[`) && (inWord(after) || among(after, "*~`[(\"“"))
	closes = apart(after, `*~|"]):;,.!?-`) && (inWord(before) || among(before, "*~`])\"”.!?:。"))
	return opens, closes
}

// boldAt is italicAt for a double mark. That may touch other text, except as a power or a pattern of paths does.
func boldAt(before, after rune) (opens, closes bool) {
	inSpacedWord := func(r rune) bool { return inWord(r) && !util.IsEastAsianWideRune(r) && !unicode.Is(unicode.Thai, r) }
	power := inSpacedWord(before) && inSpacedWord(after) && (unicode.IsDigit(before) || unicode.IsDigit(after))
	opens = !inSpacedWord(before) && !unicode.IsSpace(after) && !among(after, `\),;`) && (unicode.IsSpace(before) || !among(after, "/.:"))
	closes = !unicode.IsSpace(before) && !among(before, `\/([{`) && !power && (!among(before, `"'-`) || !inWord(after))
	return opens, closes
}

// emphasisMark makes the node for a pair of marks.
type emphasisMark byte

func (m emphasisMark) IsDelimiter(b byte) bool { return b == byte(m) }

func (emphasisMark) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (m emphasisMark) OnMatch(length int) ast.Node {
	if m == '~' {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}
