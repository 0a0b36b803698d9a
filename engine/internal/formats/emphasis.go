package formats

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// emphasisParser reads *, ** and ~~ as marks only where they stand around words. Thoughts are full of code
// that is not set as code, and Markdown's own rules take characters out of __init__.py, 2**n and 10~20.
// They also miss bold text in Chinese and Japanese, which have no spaces.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*~") }

func (p emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	mark, length := line[0], 1
	for length < len(line) && line[length] == mark {
		length++
	}
	after := ' '
	if length < len(line) {
		after, _ = utf8.DecodeRune(line[length:])
	}
	outside := func(r rune, punctuation string) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(punctuation, r) || r > unicode.MaxASCII && (unicode.IsPunct(r) || length > 1 && !spaced(r))
	}
	opens := outside(before, `*~([{"'|:`) && !unicode.IsSpace(after) && !strings.ContainsRune(`/\),;`, after) && (after != '.' || length > 1)
	closes := outside(after, `*~)]}"'|:;,.!?-/`) && !unicode.IsSpace(before) && !strings.ContainsRune(`\([`, before) && (before != '/' || length > 1 && after != '/')
	if mark == '~' && length != 2 {
		opens, closes = false, false
	}
	d := parser.NewDelimiter(opens, closes, length, mark, emphasisMark(mark))
	d.Segment = segment.WithStop(segment.Start + length)
	block.Advance(length)
	pc.PushDelimiter(d)
	return d
}

// spaced reports whether r is a letter or digit of a script in which a mark has a space or punctuation on its outer side.
func spaced(r rune) bool {
	return !util.IsEastAsianWideRune(r) && !unicode.In(r, unicode.Thai, unicode.Symbol, unicode.Mark)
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
