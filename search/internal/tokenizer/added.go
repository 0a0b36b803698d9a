package tokenizer

import (
	"fmt"
	"strings"
	"unicode"
)

// addedToken is a string that becomes one id wherever it stands in a text, such as "[SEP]".
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"` // must be unset
	LeftStrip  bool   `json:"lstrip"`
	RightStrip bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	Special    bool   `json:"special"` // matters only for turning ids back into text
}

// addedEntry is an added token's value in a trie: its id, with flags in the high bits.
type addedEntry int32

const (
	leftStrip  addedEntry = 1 << (28 + iota) // it takes the white space before it
	rightStrip                               // it takes the white space after it
)

func (a addedEntry) id() int32 { return int32(a & (leftStrip - 1)) }

func (a addedToken) entry() addedEntry {
	entry := addedEntry(a.ID)
	if a.LeftStrip {
		entry |= leftStrip
	}
	if a.RightStrip {
		entry |= rightStrip
	}
	return entry
}

// cutAdded cuts text around its first added token. If it has none, before is all of text and id is none.
func cutAdded(tokens trie, text string) (before string, id int32, after string) {
	for i := 0; i < len(text) && len(tokens.labels) > 0; {
		value, length := tokens.longest(root, text[i:])
		if length == 0 {
			i++
			continue
		}
		entry := addedEntry(value)
		before, after = text[:i], text[i+length:]
		if entry&leftStrip != 0 {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if entry&rightStrip != 0 {
			after = strings.TrimLeftFunc(after, unicode.IsSpace)
		}
		return before, entry.id(), after
	}
	return text, none, ""
}

// setAdded stores the added tokens. It needs the vocabulary and the normalizers.
//
// As in the reference, the id that a file states for an added token does not count: the token
// has its id in the vocabulary, or else the next one after the vocabulary and the tokens before it.
func (b *builder) setAdded(tokens []addedToken) error {
	raw, normalized := map[string]int32{}, map[string]int32{}
	total, seen := 0, map[string]bool{"": true}
	for _, token := range tokens {
		if seen[token.Content] {
			continue
		}
		seen[token.Content] = true
		if len(token.Content) > maxPieceBytes {
			return fmt.Errorf("the added token that starts with %.20q is longer than %d bytes", token.Content, maxPieceBytes)
		}
		if token.SingleWord {
			return unsupported("the added token %.40q with single_word", token.Content)
		}
		var known bool
		token.ID, known = b.vocabulary[token.Content]
		if !known {
			token.ID = b.settings.Size
			b.vocabulary[token.Content] = token.ID
			b.settings.Size++
		}
		key, entries := token.Content, raw
		if token.Normalized {
			key, entries = normalize(b.settings.Normalizers, b.sections[charsmapSection], key), normalized
		}
		total += len(key)
		if total > maxVocabularyBytes {
			return fmt.Errorf("the added tokens together are longer than %d MB", maxVocabularyBytes>>20)
		}
		if _, taken := entries[key]; !taken {
			entries[key] = int32(token.entry())
		}
		if strings.ContainsFunc(token.Content+key, unicode.IsSpace) {
			b.settings.WordsEndAtSpaces = false
		}
	}
	var err error
	if b.sections[addedRawSection], err = buildTrie(raw); err != nil {
		return err
	}
	b.sections[addedNormalizedSection], err = buildTrie(normalized)
	return err
}
