package tokenizer

import (
	"unicode"
	"unicode/utf8"
)

// class is the kind of character by which byte-level BPE divides a text into words.
type class int

const (
	letter class = iota
	number
	space
	other
)

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsSpace(r):
		return space
	case unicode.IsNumber(r):
		return number
	}
	return other
}

// isPunctuation reports whether BERT makes r a word of its own. That includes ASCII's symbols, such as $ and +.
func isPunctuation(r rune) bool {
	if r < utf8.RuneSelf {
		return '!' <= r && r <= '~' && classOf(r) == other
	}
	return unicode.IsPunct(r)
}

// isInvisible reports whether BERT removes r when it cleans a text.
func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isAccent reports whether BERT removes r when it strips accents.
func isAccent(r rune) bool { return r >= 0x300 && unicode.Is(unicode.Mn, r) }

// isIdeograph reports whether BERT takes r for a Chinese character.
// The reference leaves out U+2B820 to U+2B91F, the start of extension E.
func isIdeograph(r rune) bool {
	return r >= 0x3400 && (r <= 0x4DBF ||
		0x4E00 <= r && r <= 0x9FFF ||
		0xF900 <= r && r <= 0xFAFF ||
		0x20000 <= r && r <= 0x2A6DF ||
		0x2A700 <= r && r <= 0x2B81F ||
		0x2B920 <= r && r <= 0x2CEAF ||
		0x2F800 <= r && r <= 0x2FA1F)
}
