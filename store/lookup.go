package store

import (
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lookup is a table that finds entries by something in their bodies. Its rows are a key and an entry's number.
type lookup struct {
	table, column string
	keys          func(*Body) []driver.Value
}

// lookups drives appending, erasing and verifying, so a table that is listed here needs no code in those.
// It does need a migration, with its rows for old entries, and the same in package postgres.
var lookups = []lookup{
	{"tags", "tag", func(b *Body) []driver.Value { return distinctKeys(b.Tags, fold) }},
	{"digests", "digest", (*Body).digests},
	{"files", "path", (*Body).fileKeys},
	{"heads", "head", (*Body).headKeys},
	{"expiries", "expiry", (*Body).expiryKeys},
}

func distinctKeys[K comparable](values []string, key func(string) K) (keys []driver.Value) {
	for _, value := range values {
		if k := driver.Value(key(value)); value != "" && !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}

// fold is the form in which tags and project names are compared.
func fold(name string) string { return strings.ToLower(name) }

// Digest identifies a thought's text, white space aside. It is 0 for no text, and otherwise odd.
func Digest(thought string) int64 {
	if thought == "" {
		return 0
	}
	packed := make([]byte, 0, 2048) // a constant size keeps the usual thought off the heap
	for i := 0; i < len(thought); {
		start := i
		for i < len(thought) && thought[i] > ' ' && thought[i] < utf8.RuneSelf {
			i++
		}
		packed = append(packed, thought[start:i]...)
		r, size := utf8.DecodeRuneInString(thought[i:])
		i += size
		if size > 0 && r != ' ' && !unicode.IsSpace(r) {
			packed = utf8.AppendRune(packed, r)
		}
	}
	sum := sha256.Sum256(packed)
	return int64(binary.BigEndian.Uint64(sum[:]) | 1)
}

// Wording returns a thought without the white space that cannot change its meaning. Indentation can, as in YAML, so that stays.
func Wording(thought string) string {
	var b strings.Builder
	for line := range strings.Lines(thought) {
		if text := strings.TrimLeftFunc(line, unicode.IsSpace); text != "" {
			b.WriteString(strings.TrimSuffix(line, text) + strings.Join(strings.Fields(text), " ") + "\n")
		}
	}
	return b.String()
}

// inOtherField turns a Digest into the key of the same text in a field other than the thought.
func inOtherField(digest int64) int64 { return digest &^ 1 }

// Prose returns the thought, and then the other fields that hold a caller's prose. Some may be empty.
func (b *Body) Prose() []string {
	return append([]string{b.Thought, b.Request, b.Answer, b.Issue}, b.Questions...)
}

func (b *Body) digests() []driver.Value {
	return append(distinctKeys([]string{b.Thought}, Digest), b.otherDigests()...)
}

func (b *Body) otherDigests() []driver.Value {
	return distinctKeys(b.Prose()[1:], func(text string) int64 { return inOtherField(Digest(text)) })
}
