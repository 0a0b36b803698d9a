package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// bpeModel is the "model" of a tokenizer.json for BPE.
type bpeModel struct {
	typed
	Vocabulary map[string]int32 `json:"vocab"`
	Merges     []piecePair      `json:"merges"`
	Unknown    string           `json:"unk_token"`

	// These must be unset.
	Dropout      float64 `json:"dropout"`
	Continuation string  `json:"continuing_subword_prefix"`
	WordSuffix   string  `json:"end_of_word_suffix"`
	FuseUnknown  bool    `json:"fuse_unk"`
	ByteFallback bool    `json:"byte_fallback"`
	IgnoreMerges bool    `json:"ignore_merges"`
}

// piecePair is the two pieces of a merge.
type piecePair struct{ left, right string }

// UnmarshalJSON reads a list of two strings, or one string with a space between the pieces.
func (p *piecePair) UnmarshalJSON(data []byte) (err error) {
	var line string
	if data[0] == '"' && json.Unmarshal(data, &line) == nil {
		*p, err = parsePiecePair(line)
		return err
	}
	var pieces []string
	if json.Unmarshal(data, &pieces) != nil || len(pieces) != 2 {
		return fmt.Errorf("the merge %.40q is not a pair of tokens", data)
	}
	*p = piecePair{pieces[0], pieces[1]}
	return nil
}

func parsePiecePair(line string) (piecePair, error) {
	left, right, ok := strings.Cut(line, " ")
	if !ok {
		return piecePair{}, fmt.Errorf("the merge %.40q is not a pair of tokens", line)
	}
	return piecePair{left, right}, nil
}

func (b *builder) readBPE(raw json.RawMessage) error {
	var model bpeModel
	if err := decodeStrictly(raw, &model); err != nil {
		return err
	}
	switch {
	case model.Dropout != 0:
		return unsupported("BPE with dropout")
	case model.Continuation != "":
		return unsupported("BPE with continuing_subword_prefix")
	case model.WordSuffix != "":
		return unsupported("BPE with end_of_word_suffix")
	case model.FuseUnknown && model.Unknown != "":
		return unsupported("BPE with fuse_unk")
	case model.ByteFallback:
		return unsupported("BPE with byte_fallback")
	case model.IgnoreMerges:
		return unsupported("BPE with ignore_merges")
	}
	return b.setBPE(model)
}

func (b *builder) setBPE(model bpeModel) (err error) {
	b.settings.Algorithm, b.settings.Unknown = bpe, none
	if err = b.setVocabulary(model.Vocabulary); err != nil {
		return err
	}
	if model.Unknown != "" {
		if b.settings.Unknown, err = b.idOf(model.Unknown); err != nil {
			return err
		}
	}
	b.setByteIDs()
	return b.setMerges(model.Merges)
}

// setByteIDs stores the id of each byte. In a vocabulary, a byte that is a visible character
// of Latin-1 is written as that character, and the others as U+0100 and onward, in order.
func (b *builder) setByteIDs() {
	substitute := rune(0x100)
	for char := range rune(256) {
		if char <= ' ' || 0x7F <= char && char <= 0xA0 || char == 0xAD {
			char = substitute
			substitute++
		}
		id, ok := b.vocabulary[string(char)]
		if !ok {
			id = b.settings.Unknown
		}
		b.sections[byteIDsSection] = appendInts(b.sections[byteIDsSection], id)
	}
}

func (b *builder) setMerges(pairs []piecePair) error {
	merges := make([]merge, len(pairs))
	for rank, pair := range pairs {
		var ids [3]int32
		for i, piece := range [...]string{pair.left, pair.right, pair.left + pair.right} {
			var err error
			if ids[i], err = b.idOf(piece); err != nil {
				return fmt.Errorf("merge %d: %w", rank+1, err)
			}
		}
		merges[rank] = merge{left: ids[0], right: ids[1], rank: int32(rank), result: ids[2]}
	}
	// Of two merges of the same pair, the later one counts.
	slices.SortFunc(merges, func(x, y merge) int {
		return cmp.Or(cmp.Compare(x.left, y.left), cmp.Compare(x.right, y.right), cmp.Compare(y.rank, x.rank))
	})
	merges = slices.CompactFunc(merges, func(x, y merge) bool { return x.left == y.left && x.right == y.right })

	var starts, entries []byte
	next := 0
	for id := range b.settings.Size + 1 {
		starts = appendInts(starts, int32(next))
		for ; next < len(merges) && merges[next].left == id; next++ {
			entries = appendInts(entries, merges[next].right, merges[next].rank, merges[next].result)
		}
	}
	b.sections[mergeStartsSection], b.sections[mergesSection] = starts, entries
	return nil
}
