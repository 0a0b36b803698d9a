package tokenizer

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A table is tableMagic followed by the sections, each after its length. Numbers are little-endian.
const tableMagic = "thinklog tokenizer 1\n"

// The sections of a table, in order. One that the model does not need is empty.
const (
	settingsSection        = iota // settings, as JSON
	addedRawSection               // a trie of addedEntry values
	addedNormalizedSection        // another
	charsmapSection               // a charsmap
	piecesSection                 // a trie of ids
	scoresSection                 // a float64 for each Unigram id
	byteIDsSection                // the BPE id of each byte, or none
	mergeStartsSection            // for each BPE id, the index of the first merge that has it on the left
	mergesSection                 // the merges, sorted by left and right id: right id, rank and resulting id
	sectionCount
)

type sections [sectionCount][]byte

// none stands for an id, a node or a position that does not exist.
const none = -1

// algorithm is how a word becomes pieces. Its values are the model types of tokenizer.json.
type algorithm string

const (
	wordPiece algorithm = "WordPiece"
	bpe       algorithm = "BPE"
	unigram   algorithm = "Unigram"
)

// settings is the part of a tokenizer that does not grow with the vocabulary.
type settings struct {
	Algorithm     algorithm
	Size          int32
	Before, After []int32 // the special tokens around a text
	Normalizers   []normalizer
	Splitters     []splitter
	// WordsEndAtSpaces says that the text after a space cannot change the ids of the text before it.
	WordsEndAtSpaces bool

	Unknown      int32   // the id for what the vocabulary lacks
	UnknownScore float64 // Unigram's score for such a character
	Continuation string  // what WordPiece puts before a piece that is not a word's first
	MaxWordChars int     // WordPiece takes a longer word as unknown
}

// check refuses settings that Tokens cannot follow, or that could enlarge a text without bound.
func (s *settings) check() error {
	if s.Size <= 0 || s.Size > maxIDs {
		return fmt.Errorf("the vocabulary must have 1 to %d ids, and has %d", maxIDs, s.Size)
	}
	for _, id := range slices.Concat(s.Before, s.After) {
		if id < 0 || id >= s.Size {
			return fmt.Errorf("the special token %d is not in the vocabulary", id)
		}
	}
	if s.Algorithm != wordPiece && s.Algorithm != bpe && s.Algorithm != unigram {
		return unsupported("the model type %.40q", s.Algorithm)
	}
	if err := checkNormalizers(s.Normalizers); err != nil {
		return err
	}
	return checkSplitters(s.Splitters, s.Algorithm)
}

func encodeTable(s settings, parts sections) ([]byte, error) {
	var err error
	if parts[settingsSection], err = json.Marshal(s); err != nil {
		return nil, err
	}
	table := []byte(tableMagic)
	for _, part := range parts {
		table = append(appendInts(table, int32(len(part))), part...)
	}
	return table, nil
}

func decodeTable(table []byte) (s settings, parts sections, err error) {
	rest, ok := bytes.CutPrefix(table, []byte(tableMagic))
	if !ok {
		return s, parts, errors.New("the tokenizer table is damaged or from another version of thinklog")
	}
	for i := range parts {
		size := int(intAt(rest, 0))
		if size < 0 || size > len(rest)-4 {
			return s, parts, errors.New("the tokenizer table is cut short")
		}
		parts[i], rest = rest[4:4+size], rest[4+size:]
	}
	if err = json.Unmarshal(parts[settingsSection], &s); err == nil {
		err = s.check()
	}
	if err != nil {
		return s, parts, fmt.Errorf("the tokenizer table is damaged: %w", err)
	}
	return s, parts, nil
}

func appendInts(b []byte, values ...int32) []byte {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint32(b, uint32(v))
	}
	return b
}

// intAt returns the i-th int32 of b, or none if b has no such element.
func intAt(b []byte, i int) int32 {
	if uint(i) >= uint(len(b)/4) {
		return none
	}
	return int32(binary.LittleEndian.Uint32(b[4*i:]))
}
