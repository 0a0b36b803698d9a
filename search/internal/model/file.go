package model

import (
	"context"
	"crypto/sha256"
	_ "embed" // for backgroundTexts
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/search/internal/encoder"
	"github.com/thinklog/thinklog/search/internal/tokenizer"
)

// A model's file is a header and then the sections, in order. The header has 64 bytes, which aligns the weights.
type header struct {
	Format   [20]byte
	Checksum uint32 // CRC-32C of everything after it
	ID       [8]byte
	Sizes    [sectionCount]uint64
}

const (
	// format must change with anything that changes a text's vector, such as how texts are cut into pieces.
	format      = "thinklog model 0001\n"
	headerSize  = 64
	checkedFrom = len(format) + crc32.Size
)

const (
	weightsSection    = iota // see encoder.Convert
	tokenizerSection         // see tokenizer.Compile
	settingsSection          // JSON
	backgroundSection        // float32 vectors
	sectionCount
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// backgroundTexts has an ordinary thought on each line, each on another subject.
//
//go:embed background.txt
var backgroundTexts string

// converted is the content of a model's file.
type converted struct {
	header   header
	sections [sectionCount][]byte
}

// convert reads a folder in the layout of sentence-transformers, and tries the model out.
func convert(ctx context.Context, folder string) (*converted, error) {
	s, err := readSettings(func(name string) ([]byte, error) { return tokenizer.ReadFile(filepath.Join(folder, name)) })
	if err != nil {
		return nil, err
	}
	c := &converted{header: header{Format: [20]byte([]byte(format))}}
	c.sections[weightsSection], err = encoder.Convert(folder)
	if err != nil {
		return nil, err
	}
	c.sections[tokenizerSection], err = tokenizer.Compile(folder)
	if err != nil {
		return nil, err
	}
	c.sections[settingsSection], err = json.Marshal(s)
	if err != nil {
		return nil, err
	}
	m, err := newModel(s, c.sections[tokenizerSection], c.sections[weightsSection])
	if err != nil {
		return nil, err
	}
	c.sections[backgroundSection], err = encodeBackground(ctx, m)
	if err != nil {
		return nil, err
	}
	// The id covers the background's texts and not their vectors, whose last bits depend on the processor.
	id := sha256.New()
	for _, part := range append([][]byte{[]byte(format + backgroundTexts)}, c.sections[:backgroundSection]...) {
		id.Write(part)
	}
	c.header.ID = [8]byte(id.Sum(nil))
	return c, nil
}

func encodeBackground(ctx context.Context, m *Model) (section []byte, err error) {
	for line := range strings.Lines(backgroundTexts) {
		pieces, err := m.Pieces(strings.TrimSpace(line))
		if err != nil {
			return nil, err
		}
		vector, err := m.Encode(ctx, pieces[0])
		if err != nil {
			return nil, err
		}
		if section, err = binary.Append(section, binary.LittleEndian, vector); err != nil {
			return nil, err
		}
	}
	return section, nil
}

func (c *converted) write(w io.Writer) error {
	for i, section := range c.sections {
		c.header.Sizes[i] = uint64(len(section))
	}
	head, err := binary.Append(nil, binary.LittleEndian, c.header)
	if err != nil {
		return err
	}
	sum := crc32.Checksum(head[checkedFrom:], castagnoli)
	for _, section := range c.sections {
		sum = crc32.Update(sum, castagnoli, section)
	}
	binary.LittleEndian.PutUint32(head[len(format):], sum)
	for _, part := range append([][]byte{head}, c.sections[:]...) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// decode checks a model's file, and returns the model that uses it in place.
func decode(file []byte) (*Model, error) {
	var h header
	if _, err := binary.Decode(file, binary.LittleEndian, &h); err != nil || string(h.Format[:]) != format {
		return nil, errors.New("its file is damaged, or from another release of thinklog")
	}
	damaged := errors.New("its file is damaged")
	if crc32.Checksum(file[checkedFrom:], castagnoli) != h.Checksum {
		return nil, damaged
	}
	var sections [sectionCount][]byte
	rest := file[headerSize:]
	for i, size := range h.Sizes {
		if size > uint64(len(rest)) {
			return nil, damaged
		}
		sections[i], rest = rest[:size], rest[size:]
	}
	var s settings
	if err := json.Unmarshal(sections[settingsSection], &s); err != nil {
		return nil, damaged
	}
	m, err := newModel(s, sections[tokenizerSection], sections[weightsSection])
	if err != nil {
		return nil, err
	}
	background, width := make([]float32, len(sections[backgroundSection])/4), m.encoder.Dimensions()
	if _, err := binary.Decode(sections[backgroundSection], binary.LittleEndian, background); err != nil || len(background) == 0 || len(background)%width != 0 {
		return nil, damaged
	}
	m.ID, m.Background = hex.EncodeToString(h.ID[:]), slices.Collect(slices.Chunk(background, width))
	return m, nil
}
