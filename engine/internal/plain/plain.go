// Package plain sets stored text into replies and documents so that it stays text.
package plain

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/store/lazy"
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Clean makes every line break a newline, and spells out the other control
// characters and those that reverse the direction of text. Tabs stay.
func Clean(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return hidden(r) || r == '\u2028' || r == '\u2029' }) {
		return text
	}
	var b strings.Builder
	for _, r := range lineBreaks.Replace(text) {
		switch {
		case !hidden(r):
			b.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || 0x202A <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

var colour = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)

// Uncoloured returns a program's output without the codes that it sends to a terminal.
func Uncoloured(output string) string { return colour().ReplaceAllString(output, "") }

// Quote returns text with "> " before each line, and no final newline.
func Quote(text string) string {
	return "> " + strings.ReplaceAll(strings.Trim(Clean(text), "\n"), "\n", "\n> ")
}

// Line returns text on one line of at most limit characters, ending in "…" if it was cut.
func Line(text string, limit int) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		if b.Len() > limit*utf8.UTFMax {
			break
		}
		b.WriteString(" " + word)
	}
	return Clip(Clean(strings.TrimPrefix(b.String(), " ")), limit)
}

// Clip returns at most limit characters of text, the last being "…" if it was cut.
func Clip(text string, limit int) string {
	if Len(text) <= limit {
		return text
	}
	kept, _ := Split(text, limit-1)
	if i := strings.LastIndexByte(kept, ' '); i > 0 && i > len(kept)-15 && i > len(kept)*2/3 {
		kept = kept[:i]
	}
	return kept + "…"
}

// Split returns the first n characters of text, and the rest.
func Split(text string, n int) (head, rest string) {
	for i := range text {
		n--
		if n < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// Len counts characters, which is what every limit is stated in.
func Len(text string) int { return utf8.RuneCountInString(text) }

// FairShare returns the most characters that each of some texts may have, so that together they fit in room.
func FairShare(lengths []int, room int) int {
	left := room
	for i, length := range slices.Sorted(slices.Values(lengths)) {
		if share := left / (len(lengths) - i); length > share {
			return share
		}
		left -= length
	}
	return room
}

// Minute formats a time for readers.
func Minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Count returns "1 thought" or "2 thoughts".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Numbers returns "#3, #7".
func Numbers(ids []int64) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = fmt.Sprint("#", id)
	}
	return strings.Join(names, ", ")
}

// EscapeJSON spells out, in encoded JSON, the characters that Clean would and that
// encoding/json leaves raw. The value stays the same.
func EscapeJSON(encoded string) string {
	if !strings.ContainsFunc(encoded, hidden) {
		return encoded
	}
	var b strings.Builder
	for _, r := range encoded {
		if hidden(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
