package tokenizer

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// charsmap is SentencePiece's table of character replacements, as tokenizer.json holds it:
// the length of a double-array trie, the trie, and the replacements, each ended by a zero byte.
type charsmap []byte

// maxReplacementBytes is twice the longest replacement in NFKC.
const maxReplacementBytes = 66

// parts returns the trie and the replacements. Both are empty if the length is wrong.
func (c charsmap) parts() (units, replacements []byte) {
	size := int(intAt(c, 0))
	if size < 0 || size > len(c)-4 {
		return nil, nil
	}
	return c[4 : 4+size], c[4+size:]
}

func (c charsmap) check() error {
	units, replacements := c.parts()
	if len(units) == 0 || len(units)%4 != 0 || !utf8.Valid(replacements) {
		return errors.New("the precompiled_charsmap is damaged")
	}
	for replacement := range bytes.SplitSeq(replacements, []byte{0}) {
		if len(replacement) > maxReplacementBytes {
			return unsupported("a precompiled_charsmap with a replacement of more than %d bytes", maxReplacementBytes)
		}
	}
	return nil
}

// apply replaces the characters of text as the reference does, which is not quite as SentencePiece does.
// A grapheme of under six bytes is replaced whole by what the table has for its shortest start.
// Any other is replaced character by character.
func (c charsmap) apply(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		grapheme := firstGrapheme(text)
		text = text[len(grapheme):]
		if len(grapheme) < 6 {
			if replacement, ok := c.lookUp(grapheme); ok {
				out.Write(replacement)
				continue
			}
		}
		for grapheme != "" {
			_, size := utf8.DecodeRuneInString(grapheme)
			if replacement, ok := c.lookUp(grapheme[:size]); ok {
				out.Write(replacement)
			} else {
				out.WriteString(grapheme[:size])
			}
			grapheme = grapheme[size:]
		}
	}
	return out.String()
}

func firstGrapheme(text string) string {
	if len(text) == 1 || text[0] != '\r' && text[0]|text[1] < utf8.RuneSelf {
		return text[:1]
	}
	grapheme, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return grapheme
}

// lookUp returns the replacement for the shortest start of text that has one.
func (c charsmap) lookUp(text string) (replacement []byte, ok bool) {
	units, replacements := c.parts()
	at := unit(intAt(units, 0)).offset()
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= int(text[i])
		u := unit(intAt(units, at))
		if !u.hasLabel(text[i]) {
			break
		}
		at ^= u.offset()
		if u.endsKey() {
			start := min(unit(intAt(units, at)).value(), len(replacements))
			replacement = replacements[start:]
			replacement, _, _ = bytes.Cut(replacement[:min(len(replacement), maxReplacementBytes)], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}

// unit is a cell of the double array. With its top bit set it is a value; otherwise it is a node.
type unit uint32

func (u unit) hasLabel(b byte) bool { return u&(1<<31|0xFF) == unit(b) }
func (u unit) endsKey() bool        { return u&(1<<8) != 0 }
func (u unit) value() int           { return int(u &^ (1 << 31)) }

// offset, in an exclusive or with a node's position and a byte, gives the position of that child.
func (u unit) offset() int {
	if u&(1<<9) != 0 {
		return int(u>>10) << 8
	}
	return int(u >> 10)
}
