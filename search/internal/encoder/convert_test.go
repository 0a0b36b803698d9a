package encoder

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/thinklog/thinklog/search/internal/tinymodel"
)

// If a hash changes and the tiny model has not, format must change too.
func TestConvertGivesTheSameBytesEverywhere(t *testing.T) {
	for _, c := range []struct {
		options tinymodel.Options
		want    string
	}{
		{tinymodel.Options{Scrambled: true}, "5c35844c150b179c33d685d0da94b25b"},
		{tinymodel.Options{Scrambled: true, ModelType: "roberta", DType: "F16", Hidden: 104}, "18b078cb683bf492f398a34af0b1d675"},
		{tinymodel.Options{DType: "BF16", Pooling: "cls", Synonyms: [][]string{{"charge", "bill"}}}, "7ff8e394c0d76c4d1b9344599057eb9e"},
	} {
		hash := sha256.Sum256(convertFolder(t, writeModel(t, c.options)))
		if got := fmt.Sprintf("%x", hash[:16]); got != c.want {
			t.Errorf("%+v: the hash starts with %s, want %s", c.options, got, c.want)
		}
	}
}

func joinTensors(index, data []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(index))), index, data)
}

func TestConvertRefusesDamagedTensors(t *testing.T) {
	const name = "encoder.layer.1.output.dense.weight"
	folder := writeModel(t, small)
	file, err := os.ReadFile(filepath.Join(folder, weightsFile))
	check(t, err)
	start := 8 + int(binary.LittleEndian.Uint64(file))
	edited := func(edit func(index map[string]object, data []byte)) []byte {
		var index map[string]object
		check(t, json.Unmarshal(file[8:start], &index))
		data := slices.Clone(file[start:])
		edit(index, data)
		text, err := json.Marshal(index)
		check(t, err)
		return joinTensors(text, data)
	}
	without := func(name string) []byte {
		return edited(func(index map[string]object, _ []byte) { delete(index, name) })
	}
	with := func(key string, value any) []byte {
		return edited(func(index map[string]object, _ []byte) { index[name][key] = value })
	}
	withLastWeight := func(v float64) []byte {
		return edited(func(_ map[string]object, data []byte) {
			binary.LittleEndian.PutUint32(data[len(data)-4:], math.Float32bits(float32(v)))
		})
	}
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "length of its index"},
		{file[:5], "length of its index"},
		{file[:start-1], "truncated"},
		{file[:start], "truncated"},
		{file[:len(file)-1], "truncated"},
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), "not a safetensors file"},
		{bytes.Repeat([]byte{0xff}, 64), "not a safetensors file"},
		{joinTensors(file[8:start-1], file[start:]), "read its index"},
		{without(wordsTensor), "no tensor " + wordsTensor},
		{without(name), "no tensor " + name},
		{with("dtype", "I8"), `type "I8"`},
		{with("dtype", "F16"), "does not fit its shape"},
		{with("shape", "wide"), "read the entry"},
		{with("shape", []int{48, 24}), "shape [24 48]"},
		{with("data_offsets", []int64{-4, 4}), "outside"},
		{with("data_offsets", []int64{8, 4}), "outside"},
		{with("data_offsets", []int64{0, math.MaxInt64}), "outside"},
		{withLastWeight(math.NaN()), "not a usable weight"},
		{withLastWeight(math.Inf(-1)), "not a usable weight"},
		{withLastWeight(1e30), "not a usable weight"},
	} {
		change(t, folder, weightsFile, string(c.file))
		_, err := Convert(folder)
		wantError(t, err, c.want)
	}
}

func TestConvertRefusesWeightsThatAreNotTheModels(t *testing.T) {
	folder := writeModel(t, small)
	refuses := func(want string) {
		t.Helper()
		_, err := Convert(folder)
		wantError(t, err, want)
	}
	change(t, folder, configFile, object{"num_hidden_layers": 3})
	refuses("no tensor encoder.layer.2.")
	change(t, folder, configFile, object{"hidden_size": 4096, "vocab_size": 1 << 21})
	refuses("too small")
	change(t, folder, weightsFile, nil)
	refuses("read model.safetensors")
	check(t, os.Mkdir(filepath.Join(folder, weightsFile), 0o700))
	refuses("not a regular file")
}

func TestFromFloat16(t *testing.T) {
	for bits, want := range map[uint16]float32{0: 0, 1: 0x1p-24, 0x0400: 0x1p-14, 0x3c00: 1, 0xc100: -2.5, 0x7bff: 65504} {
		if got := fromFloat16(bits); got != want {
			t.Errorf("%#04x is %g, want %g", bits, got, want)
		}
	}
	if got := fromFloat16(0xfc00); !math.IsNaN(float64(got)) {
		t.Errorf("an infinity is %g", got)
	}
}

// leastModel returns a model that is small enough to fuzz, and the two parts of its safetensors file.
func leastModel(t testing.TB, numberType string) (s shape, index, data []byte) {
	s = shape{Hidden: 8, Intermediate: 8, Heads: 2, Layers: 1, Vocabulary: 8, Positions: 8, PaddingID: noPadding, Epsilon: 1e-12}
	tensors, err := tinymodel.Tensors(small)
	check(t, err)
	// Every tensor starts at the same place, so that all share one short run of data.
	entries := map[string]tensor{}
	for name, values := range tensors {
		dimensions := len(values.Shape)
		entries[name] = tensor{numberType, slices.Repeat([]int{8}, dimensions), [2]int64{0, int64(numberTypes[numberType].size) << (3 * dimensions)}}
	}
	index, err = json.Marshal(entries)
	check(t, err)
	for i := range 4 * 8 * 8 {
		data = append(data, byte(0x30+i%13))
	}
	return s, index, data
}

// FuzzConvert checks that any safetensors file is either refused or gives weights that can be run.
func FuzzConvert(f *testing.F) {
	s, _, _ := leastModel(f, "F32")
	convertBytes := func(file []byte) ([]byte, error) {
		return convert(s, io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	}
	for numberType := range numberTypes {
		_, index, data := leastModel(f, numberType)
		_, err := convertBytes(joinTensors(index, data))
		check(f, err)
		f.Add(index, data)
	}
	f.Add([]byte{}, joinTensors([]byte(`{"embeddings.word_embeddings.weight": {}}`), nil))
	f.Fuzz(func(t *testing.T, index, data []byte) {
		// Without an index, the data is the whole file, so that the index's length is fuzzed too.
		if len(index) > 0 {
			data = joinTensors(index, data)
		}
		weights, err := convertBytes(data)
		if err != nil {
			return
		}
		e, err := Open(weights)
		check(t, err)
		if vector, err := e.Encode(t.Context(), []int32{0, 7, 3}); err == nil && !(math.Abs(dot(vector, vector)-1) < 1e-5) {
			t.Errorf("got the vector %v", vector)
		}
	})
}
