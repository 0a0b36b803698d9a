package tokenizer

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// path is the best way found so far to encode a word up to some offset.
type path struct {
	score      float64
	id, length int32 // of its last piece; the length is zero while no way is known
}

// addUnigram encodes word as the pieces whose scores have the highest sum.
// Neighbouring characters that the vocabulary lacks become one unknown id.
//
// Every way of encoding passes through an offset that no piece spans. The pieces up to
// such an offset are added at once, so a long word needs little memory and can be left early.
func (e *encoding) addUnigram(word string) {
	firstID := len(e.ids)
	e.paths = append(e.paths[:0], path{})
	for at := 0; at < len(word) && !e.full(); {
		_, charSize := utf8.DecodeRuneInString(word[at:])
		known := false
		for node, end := root, at; end < len(word); {
			node = e.pieces.child(node, word[end])
			if node == none {
				break
			}
			end++
			if id := e.pieces.value(node); id != none {
				e.extendPath(at, end, id, e.score(id))
				known = known || end-at == charSize
			}
		}
		if !known {
			e.extendPath(at, at+charSize, e.settings.Unknown, e.settings.UnknownScore)
		}
		at += charSize
		if at == len(e.paths)-1 {
			e.addBestPath(firstID)
			// The score is carried on, because starting from zero would round differently and break ties differently.
			e.paths = append(e.paths[:0], path{score: e.paths[at].score})
			word, at = word[at:], 0
		}
	}
}

func (e *encoding) score(id int32) float64 {
	scores := e.sections[scoresSection]
	if id < 0 || int(id) >= len(scores)/8 {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(scores[8*int(id):]))
}

// extendPath offers the best path to start, followed by one piece, as the path to end.
func (e *encoding) extendPath(start, end int, id int32, score float64) {
	for len(e.paths) <= end {
		e.paths = append(e.paths, path{})
	}
	score += e.paths[start].score
	if best := &e.paths[end]; best.length == 0 || score > best.score {
		*best = path{score, id, int32(end - start)}
	}
}

// addBestPath adds the pieces of the last path. The word's ids start at index firstID.
func (e *encoding) addBestPath(firstID int) {
	start := len(e.ids)
	for end := len(e.paths) - 1; e.paths[end].length > 0; end -= int(e.paths[end].length) {
		e.add(e.paths[end].id)
	}
	slices.Reverse(e.ids[start:])
	start = max(firstID, start-1)
	fused := slices.CompactFunc(e.ids[start:], func(a, b int32) bool { return a == e.settings.Unknown && b == e.settings.Unknown })
	e.ids = e.ids[:start+len(fused)]
}

// unigramModel is the "model" of a tokenizer.json for Unigram.
type unigramModel struct {
	typed
	Pieces       []scoredPiece `json:"vocab"`
	Unknown      *int32        `json:"unk_id"`
	ByteFallback bool          `json:"byte_fallback"`
}

type scoredPiece struct {
	text  string
	score float64
}

// UnmarshalJSON reads a list of a string and a number.
func (p *scoredPiece) UnmarshalJSON(data []byte) error {
	fields := []any{&p.text, &p.score}
	if json.Unmarshal(data, &fields) != nil || len(fields) != 2 {
		return fmt.Errorf("the vocabulary's entry %.40q is not a token and a score", data)
	}
	return nil
}

func (b *builder) readUnigram(raw json.RawMessage) (err error) {
	const unknownPenalty = 10 // how far an unknown character scores below the worst piece
	var model unigramModel
	if err = decodeStrictly(raw, &model); err != nil {
		return err
	}
	switch {
	case model.ByteFallback:
		return unsupported("Unigram with byte_fallback")
	case model.Unknown == nil:
		return unsupported("Unigram without an unk_id")
	case *model.Unknown < 0 || int(*model.Unknown) >= len(model.Pieces):
		return fmt.Errorf("the unk_id %d is not in the vocabulary", *model.Unknown)
	}
	vocabulary, worst := make(map[string]int32, len(model.Pieces)), math.Inf(1)
	var scores []byte
	for id, piece := range model.Pieces {
		vocabulary[piece.text], worst = int32(id), min(worst, piece.score)
		scores = binary.LittleEndian.AppendUint64(scores, math.Float64bits(piece.score))
	}
	if err = b.setVocabulary(vocabulary); err != nil {
		return err
	}
	b.settings.Algorithm, b.settings.Unknown, b.settings.UnknownScore = unigram, *model.Unknown, worst-unknownPenalty
	b.sections[scoresSection] = scores
	b.sections[piecesSection], err = buildTrie(vocabulary)
	return err
}
