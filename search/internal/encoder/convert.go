package encoder

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/search/internal/encoder/kernel"
)

// Convert returns the model in a sentence-transformers folder in the form that Open takes.
// The result is the same on every architecture. It has about a byte for each weight, and Convert
// needs little memory beyond it. The folder need not be trusted.
func Convert(folder string) ([]byte, error) {
	s, err := readShape(func(name string) ([]byte, error) {
		file, _, err := openRegular(filepath.Join(folder, filepath.FromSlash(name)))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, maxJSON))
	})
	if err != nil {
		return nil, err
	}
	file, size, err := openRegular(filepath.Join(folder, weightsFile))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", weightsFile, err)
	}
	defer file.Close()
	data, err := convert(s, io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, fmt.Errorf("convert %s: %w", weightsFile, err)
	}
	return data, nil
}

// openRegular opens a file and returns its size. It refuses a pipe or a device, which could block.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

func convert(s shape, file *io.SectionReader) ([]byte, error) {
	tensors, err := openTensors(file)
	if err != nil {
		return nil, err
	}
	w := weights{shape: s}
	size := w.lay(nil)
	// Nothing grows more than a 16-bit position table, which doubles. The constant allows for padding.
	if size > 2*file.Size()+1<<20 {
		return nil, fmt.Errorf("it is too small for the model that %s describes", configFile)
	}
	data := make([]byte, size)
	if _, err := binary.Encode(data, binary.LittleEndian, header{[8]byte([]byte(format)), s}); err != nil {
		return nil, err
	}
	w.lay(data)

	c := converter{tensors: tensors}
	c.embeddings(&w)
	hidden, inner := int(s.Hidden), int(s.Intermediate)
	for i, l := range w.layers {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		c.linear(l.query, name+"attention.self.query", hidden, hidden, float32(math.Sqrt(float64(s.headSize()))))
		c.linear(l.key, name+"attention.self.key", hidden, hidden, 1)
		c.linear(l.value, name+"attention.self.value", hidden, hidden, 1)
		c.linear(l.output, name+"attention.output.dense", hidden, hidden, 1)
		c.norm(l.attentionNorm, name+"attention.output.LayerNorm")
		c.linear(l.expand, name+"intermediate.dense", hidden, inner, 1)
		c.linear(l.contract, name+"output.dense", inner, hidden, 1)
		c.norm(l.outputNorm, name+"output.LayerNorm")
	}
	if c.err != nil {
		return nil, c.err
	}
	return data, nil
}

// converter fills weights from tensors. It does nothing after its first error.
// It never adds to a product, since some compilers would fuse the two and round differently.
type converter struct {
	tensors *tensorFile
	err     error
}

func (c *converter) eachRow(name string, shape []int, use func(i int, row []float32)) {
	if c.err == nil {
		c.err = c.tensors.eachRow(name, shape, use)
	}
}

func (c *converter) vector(dst []float32, name string) {
	c.eachRow(name, []int{len(dst)}, func(_ int, row []float32) { copy(dst, row) })
}

func (c *converter) norm(dst norm, name string) {
	c.vector(dst.gain, name+".weight")
	c.vector(dst.bias, name+".bias")
}

// linear fills dst so that it computes the named layer's output divided by divisor.
func (c *converter) linear(dst kernel.Matrix, name string, inputs, outputs int, divisor float32) {
	biases := make([]float32, outputs)
	c.vector(biases, name+".bias")
	c.eachRow(name+".weight", []int{outputs, inputs}, func(i int, row []float32) {
		for j := range row {
			row[j] /= divisor
		}
		dst.SetColumn(i, row, biases[i]/divisor)
	})
}

func (c *converter) embeddings(w *weights) {
	hidden := int(w.Hidden)
	c.eachRow(wordsTensor, []int{int(w.Vocabulary), hidden}, func(id int, row []float32) {
		peak := 1e-12
		for _, v := range row {
			if v := math.Abs(float64(v)); v > peak {
				peak = v
			}
		}
		w.wordScales[id] = float32(peak / 127)
		for j, v := range row {
			w.words[id*hidden+j] = int8(math.RoundToEven(float64(v / w.wordScales[id])))
		}
	})

	// A single text has only tokens of the first type, however many types there are.
	const typesTensor = "embeddings.token_type_embeddings.weight"
	types, firstType := 1, make([]float32, hidden)
	if shape := c.tensors.index[typesTensor].Shape; len(shape) > 0 {
		types = min(max(shape[0], 1), 1<<16)
	}
	c.eachRow(typesTensor, []int{types, hidden}, func(i int, row []float32) {
		if i == 0 {
			copy(firstType, row)
		}
	})
	c.eachRow("embeddings.position_embeddings.weight", []int{int(w.Positions), hidden}, func(i int, row []float32) {
		for j, v := range row {
			w.positions[i*hidden+j] = v + firstType[j]
		}
	})
	c.norm(w.embeddingNorm, "embeddings.LayerNorm")
}
