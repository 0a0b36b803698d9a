package encoder

import (
	"fmt"
	"unsafe"

	"github.com/thinklog/thinklog/search/internal/encoder/kernel"
)

// Converted weights are a header and then the arrays in the order of weights.lay, each aligned
// to 64 bytes. Numbers are little-endian, as every supported processor is.
type header struct {
	Format [8]byte
	Shape  shape
}

// format must change whenever the layout or the meaning of the bytes does, those of kernel.Matrix included.
const format = "tlbert01"

const alignment = 64

// pooling says how the vectors of a text's tokens become one.
type pooling int32

const (
	poolMean pooling = iota
	poolFirst
	poolMax
)

// shape is everything about a model but its weights.
type shape struct {
	Hidden, Intermediate, Heads, Layers, Vocabulary, Positions int32
	// PaddingID is noPadding for BERT. RoBERTa gives the token with this id the position with the
	// same number, and counts the other tokens from the next position.
	PaddingID int32
	Pooling   pooling
	Epsilon   float32 // of the layer norms
}

const noPadding = -1

// check limits the sizes, so that no product of them overflows.
func (s shape) check() error {
	for _, limit := range []struct {
		name               string
		value, least, most int32
	}{
		{"hidden size", s.Hidden, 8, 4096},
		{"intermediate size", s.Intermediate, 1, 16384},
		{"number of attention heads", s.Heads, 1, 64},
		{"number of layers", s.Layers, 1, 64},
		{"vocabulary size", s.Vocabulary, 1, 1 << 21},
		{"number of positions", s.Positions, 2, 1 << 16},
		{"padding token", s.PaddingID, noPadding, s.Positions - 2},
		{"pooling", int32(s.Pooling), int32(poolMean), int32(poolMax)},
	} {
		if limit.value < limit.least || limit.value > limit.most {
			return fmt.Errorf("its %s is %d, and must be from %d to %d", limit.name, limit.value, limit.least, limit.most)
		}
	}
	if s.Hidden%8 != 0 || s.Hidden%s.Heads != 0 {
		return fmt.Errorf("its hidden size is %d, and must be a multiple of 8 and of its %d attention heads", s.Hidden, s.Heads)
	}
	if s.Epsilon >= 0 && s.Epsilon <= 1 {
		return nil
	}
	return fmt.Errorf("its layer norm epsilon is %g, and must be from 0 to 1", s.Epsilon)
}

// width returns the length of a token's row of activations, which is filled up with zeros to whole blocks.
func (s shape) width() int { return kernel.RoundUp(int(s.Hidden), kernel.Block) }

// innerWidth is the same as width, for the rows inside the feed-forward step.
func (s shape) innerWidth() int { return kernel.RoundUp(int(s.Intermediate), kernel.Block) }

func (s shape) headSize() int { return int(s.Hidden / s.Heads) }

// weights points into the converted bytes.
type weights struct {
	shape
	words         []int8    // a row for each token id
	wordScales    []float32 // the scale of each row of words
	positions     []float32 // a row for each position, to which the embedding of token type 0 has been added
	embeddingNorm norm
	layers        []layer
}

type layer struct {
	query                     kernel.Matrix // already divided by the root of the head size
	key, value, output        kernel.Matrix
	expand, contract          kernel.Matrix
	attentionNorm, outputNorm norm
}

type norm struct{ gain, bias []float32 }

// lay points the arrays of w into data, and returns the size that data must have.
// If data has another size, that result is all that may be used.
func (w *weights) lay(data []byte) int64 {
	c := cursor{data: data, offset: alignment}
	hidden, width, inner := int64(w.Hidden), w.width(), w.innerWidth()
	w.words = take[int8](&c, int64(w.Vocabulary)*hidden)
	w.wordScales = take[float32](&c, int64(w.Vocabulary))
	w.positions = take[float32](&c, int64(w.Positions)*hidden)
	w.embeddingNorm = c.norm(hidden)
	w.layers = make([]layer, w.Layers)
	for i := range w.layers {
		l := &w.layers[i]
		l.key, l.value = c.matrix(width, width), c.matrix(width, width)
		l.query, l.output = c.matrix(width, width), c.matrix(width, width)
		l.attentionNorm = c.norm(hidden)
		l.expand, l.contract = c.matrix(width, inner), c.matrix(inner, width)
		l.outputNorm = c.norm(hidden)
	}
	return c.offset
}

// cursor hands out consecutive arrays from data. Past the end it only counts.
type cursor struct {
	data   []byte
	offset int64
}

func take[T byte | int8 | float32](c *cursor, n int64) []T {
	start, size := c.offset, n*int64(unsafe.Sizeof(T(0)))
	c.offset += (size + alignment - 1) / alignment * alignment
	if c.offset > int64(len(c.data)) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&c.data[start])), n)
}

func (c *cursor) norm(n int64) norm { return norm{take[float32](c, n), take[float32](c, n)} }

func (c *cursor) matrix(inputs, outputs int) kernel.Matrix {
	data := take[byte](c, int64(kernel.MatrixSize(inputs, outputs)))
	if data == nil {
		return kernel.Matrix{}
	}
	return kernel.NewMatrix(data, inputs, outputs)
}
