// Package tokenizer turns text into the ids that a sentence encoder reads, as Hugging Face's
// tokenizers library does for WordPiece, byte-level BPE and Unigram models.
//
// [Compile] converts a model's tokenizer files into one table, and [Open] uses that table in place.
// A text passes four stages: added tokens are cut out, the rest is normalized, it is split into
// words, and each word is encoded as pieces of the vocabulary.
//
// That library is called the reference here. Characters are classed by Go's Unicode tables, and the
// reference uses older or newer ones, so the ids can differ around a rare mark, punctuation sign or
// letter that only one of them knows. They can also differ after more than 30 combining marks in a row.
package tokenizer

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Tokenizer is an open table. It is safe for concurrent use.
type Tokenizer struct {
	settings settings
	sections sections

	pieces          trie // the vocabulary of a WordPiece or Unigram model
	addedRaw        trie // added tokens that are looked for before normalizing
	addedNormalized trie // and those that are looked for after it
}

// Open returns the tokenizer of a table that [Compile] made. It keeps table and never writes to it.
// Its cost does not depend on the size of the vocabulary, so it checks only the table's outline:
// damage elsewhere gives wrong ids, though never one outside [Tokenizer.Size].
func Open(table []byte) (*Tokenizer, error) {
	settings, sections, err := decodeTable(table)
	if err != nil {
		return nil, err
	}
	return &Tokenizer{
		settings:        settings,
		sections:        sections,
		pieces:          openTrie(sections[piecesSection]),
		addedRaw:        openTrie(sections[addedRawSection]),
		addedNormalized: openTrie(sections[addedNormalizedSection]),
	}, nil
}

// Size returns one more than the largest id that t can return.
func (t *Tokenizer) Size() int { return int(t.settings.Size) }

// Wrap returns a new slice with the model's special tokens around ids.
func (t *Tokenizer) Wrap(ids []int32) []int32 {
	return slices.Concat(t.settings.Before, ids, t.settings.After)
}

// Tokens returns the first limit ids of text, without the special tokens that [Tokenizer.Wrap] adds.
// Each run of invalid UTF-8 counts as one U+FFFD.
//
// It reads only as much of a text with spaces as the limit needs. A text without spaces
// is normalized whole, in linear time.
func (t *Tokenizer) Tokens(text string, limit int) []int32 {
	if limit <= 0 {
		return nil
	}
	const bytesPerToken = 8 // more than most text has, so that the first attempt is usually the only one
	end := len(text)
	if t.settings.WordsEndAtSpaces && limit < len(text)/bytesPerToken {
		end = nextWordEnd(text, limit*bytesPerToken)
	}
	e := encoding{Tokenizer: t, limit: limit, ids: make([]int32, 0, min(limit, end/3)+4)}
	for {
		e.addText(strings.ToValidUTF8(text[:end], "\uFFFD"))
		if e.full() || end == len(text) {
			return e.ids[:min(limit, len(e.ids))]
		}
		e.ids = e.ids[:0]
		end = nextWordEnd(text, end+min(end, (len(text)-end)/3+1)*3)
	}
}

// nextWordEnd returns the first offset, at or after from, of a space that follows an ASCII letter or digit,
// or else len(text). No stage carries anything back across such a space.
func nextWordEnd(text string, from int) int {
	for i := max(from, 1); i < len(text); i++ {
		if before := text[i-1]; text[i] == ' ' && before < utf8.RuneSelf && classOf(rune(before)) <= number {
			return i
		}
	}
	return len(text)
}

// encoding is the state of one call of Tokens.
type encoding struct {
	*Tokenizer
	limit int
	ids   []int32

	// These buffers are reused from word to word.
	symbols    []symbol
	candidates mergeQueue
	paths      []path
}

func (e *encoding) full() bool { return len(e.ids) >= e.limit }

// add appends id, unless it is no id of the vocabulary.
func (e *encoding) add(id int32) {
	if 0 <= id && id < e.settings.Size {
		e.ids = append(e.ids, id)
	}
}

func (e *encoding) addText(text string) {
	for text != "" && !e.full() {
		before, id, after := cutAdded(e.addedRaw, text)
		e.addNormalized(normalize(e.settings.Normalizers, e.sections[charsmapSection], before))
		e.add(id)
		text = after
	}
}

func (e *encoding) addNormalized(text string) {
	for text != "" && !e.full() {
		before, id, after := cutAdded(e.addedNormalized, text)
		e.addWords(e.settings.Splitters, before)
		e.add(id)
		text = after
	}
}

// addWords splits text by each splitter in turn, and encodes the words that result.
func (e *encoding) addWords(splitters []splitter, text string) {
	if text == "" {
		return
	}
	if len(splitters) > 0 {
		s := &splitters[0]
		for text = s.prepare(text); text != "" && !e.full(); {
			var word string
			word, text = s.cut(text)
			e.addWords(splitters[1:], word)
		}
		return
	}
	switch e.settings.Algorithm {
	case wordPiece:
		e.addWordPiece(text)
	case bpe:
		e.addBPE(text)
	case unigram:
		e.addUnigram(text)
	}
}
