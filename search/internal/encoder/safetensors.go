package encoder

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
)

// tensorFile reads the safetensors format: the length of a JSON index, the index, and the tensors' data.
type tensorFile struct {
	data  *io.SectionReader
	index map[string]tensor
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// maxJSON limits the size of a settings file and of the index of tensors.
const maxJSON = 4 << 20

// maxWeight is far above any trained weight, and low enough that conversion cannot overflow.
const maxWeight = 1e9

const wordsTensor = "embeddings.word_embeddings.weight"

func openTensors(file *io.SectionReader) (*tensorFile, error) {
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, fmt.Errorf("read the length of its index: %w", err)
	}
	if length < 0 || length > min(maxJSON, file.Size()-8) {
		return nil, errors.New("it is truncated, or is not a safetensors file")
	}
	var entries map[string]json.RawMessage
	if err := json.NewDecoder(io.LimitReader(file, length)).Decode(&entries); err != nil {
		return nil, fmt.Errorf("read its index: %w", err)
	}
	delete(entries, "__metadata__")
	names := slices.Sorted(maps.Keys(entries))

	// A model that was saved with a head for some task has a prefix such as "bert." on its own tensors.
	first := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, wordsTensor) })
	if first < 0 {
		return nil, fmt.Errorf("it has no tensor %s", wordsTensor)
	}
	prefix := strings.TrimSuffix(names[first], wordsTensor)
	newNames := strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

	f := &tensorFile{io.NewSectionReader(file, 8+length, file.Size()-8-length), map[string]tensor{}}
	for _, name := range names {
		var t tensor
		if err := json.Unmarshal(entries[name], &t); err != nil {
			return nil, fmt.Errorf("read the entry of tensor %.80q: %w", name, err)
		}
		if t.Offsets[0] < 0 || t.Offsets[0] > t.Offsets[1] || t.Offsets[1] > f.data.Size() {
			return nil, fmt.Errorf("it is truncated or damaged: tensor %.80q lies outside it", name)
		}
		if name, ok := strings.CutPrefix(name, prefix); ok {
			f.index[newNames.Replace(name)] = t
		}
	}
	return f, nil
}

// numberTypes has the size of each supported type, and a function that decodes one number.
var numberTypes = map[string]struct {
	size   int
	decode func([]byte) float32
}{
	"F32":  {4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	"BF16": {2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }},
	"F16":  {2, func(b []byte) float32 { return fromFloat16(binary.LittleEndian.Uint16(b)) }},
}

// fromFloat16 decodes a half-precision number. Infinities come out as NaN.
func fromFloat16(bits uint16) float32 {
	if bits&0x7c00 == 0x7c00 {
		return float32(math.NaN())
	}
	// Scaling by 2^112 turns the exponent's bias of 15 into 127, for subnormal numbers too.
	return math.Float32frombits(uint32(bits&0x8000)<<16|uint32(bits&0x7fff)<<13) * 0x1p112
}

// eachRow checks that a tensor has the given shape, of one or two checked sizes, and calls use with
// each of its rows. The function may change the row, but must not keep it.
func (f *tensorFile) eachRow(name string, shape []int, use func(i int, row []float32)) error {
	t, ok := f.index[name]
	if !ok {
		return fmt.Errorf("it has no tensor %s", name)
	}
	number, ok := numberTypes[t.Type]
	if !ok {
		return fmt.Errorf("the type %.20q of tensor %s is not supported: choose a model with F32, F16 or BF16 weights", t.Type, name)
	}
	if !slices.Equal(t.Shape, shape) {
		return fmt.Errorf("tensor %s does not have the shape %v that %s implies", name, shape, configFile)
	}
	rows, row := 1, make([]float32, shape[len(shape)-1])
	if len(shape) == 2 {
		rows = shape[0]
	}
	raw, size := make([]byte, len(row)*number.size), t.Offsets[1]-t.Offsets[0]
	if size != int64(rows)*int64(len(raw)) {
		return fmt.Errorf("tensor %s has %d bytes, which does not fit its shape", name, size)
	}
	r := bufio.NewReaderSize(io.NewSectionReader(f.data, t.Offsets[0], size), 64<<10)
	for i := range rows {
		if _, err := io.ReadFull(r, raw); err != nil {
			return fmt.Errorf("read tensor %s: %w", name, err)
		}
		for j := range row {
			row[j] = number.decode(raw[j*number.size:])
			if v := float64(row[j]); math.IsNaN(v) || math.Abs(v) > maxWeight {
				return fmt.Errorf("tensor %s holds %g, which is not a usable weight", name, v)
			}
		}
		use(i, row)
	}
	return nil
}
