package tokenizer

import (
	"encoding/json"
	"unicode/utf8"
)

// addWordPiece encodes word by taking the longest piece that fits, again and again.
// If at some point none fits, the whole word is unknown.
func (e *encoding) addWordPiece(word string) {
	s := &e.settings
	if len(word) > s.MaxWordChars && utf8.RuneCountInString(word) > s.MaxWordChars {
		e.add(s.Unknown)
		return
	}
	before := len(e.ids)
	for node := root; ; node = e.pieces.walk(root, s.Continuation) {
		id, length := e.pieces.longest(node, word)
		if length == 0 {
			e.ids = e.ids[:before]
			e.add(s.Unknown)
			return
		}
		e.add(id)
		word = word[length:]
		if word == "" {
			return
		}
	}
}

// wordPieceModel is the "model" of a tokenizer.json for WordPiece.
type wordPieceModel struct {
	typed
	Vocabulary   map[string]int32 `json:"vocab"`
	Unknown      string           `json:"unk_token"`
	Continuation string           `json:"continuing_subword_prefix"`
	MaxWordChars int              `json:"max_input_chars_per_word"`
}

func defaultWordPiece() wordPieceModel {
	return wordPieceModel{Unknown: "[UNK]", Continuation: "##", MaxWordChars: 100}
}

func (b *builder) readWordPiece(raw json.RawMessage) error {
	model := defaultWordPiece()
	if err := decodeStrictly(raw, &model); err != nil {
		return err
	}
	return b.setWordPiece(model)
}

func (b *builder) setWordPiece(model wordPieceModel) (err error) {
	s := &b.settings
	s.Algorithm, s.Continuation, s.MaxWordChars = wordPiece, model.Continuation, model.MaxWordChars
	if err = b.setVocabulary(model.Vocabulary); err != nil {
		return err
	}
	if s.Unknown, err = b.idOf(model.Unknown); err != nil {
		return err
	}
	b.sections[piecesSection], err = buildTrie(model.Vocabulary)
	return err
}
