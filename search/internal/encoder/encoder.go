// Package encoder turns the token ids of a text into a vector, with a BERT, RoBERTa or XLM-RoBERTa
// sentence model.
//
// Convert quantises a model once. Open then uses the result in place, so processes that map it from
// a file share one copy. The linear layers run in eight bits and everything else in float32.
package encoder

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"
	"unsafe"
)

// Encoder runs one model. It is safe for concurrent use.
type Encoder struct {
	weights weights
	passes  sync.Pool // of *pass
}

// Open returns the encoder for weights that Convert made. It reads only their header, and uses the
// rest in place without writing to it. They must be aligned to four bytes, and are fastest at 64.
// Damage beyond the header gives wrong vectors or errors from Encode, but no panic.
func Open(weights []byte) (*Encoder, error) {
	var h header
	if _, err := binary.Decode(weights, binary.LittleEndian, &h); err != nil || string(h.Format[:]) != format {
		return nil, errors.New("the weights are not in the format of this version")
	}
	if err := h.Shape.check(); err != nil {
		return nil, fmt.Errorf("the weights' header is damaged: %w", err)
	}
	if uintptr(unsafe.Pointer(&weights[0]))%4 != 0 {
		return nil, errors.New("the weights are not aligned to four bytes")
	}
	e := new(Encoder)
	e.weights.shape = h.Shape
	if size := e.weights.lay(weights); size != int64(len(weights)) {
		return nil, fmt.Errorf("the weights have %d bytes, but their header implies %d", len(weights), size)
	}
	e.passes.New = func() any { return newPass(&e.weights) }
	return e, nil
}

// Dimensions returns the length of a vector.
func (e *Encoder) Dimensions() int { return int(e.weights.Hidden) }

// MaxTokens returns the most ids that Encode takes, special tokens included.
func (e *Encoder) MaxTokens() int { return int(e.weights.Positions - e.weights.PaddingID - 1) }

// Vocabulary returns the number of token ids.
func (e *Encoder) Vocabulary() int { return int(e.weights.Vocabulary) }

// Encode returns the unit vector of a text, whose ids include the special tokens.
//
// It runs on the calling goroutine and checks ctx before each layer. Its working memory is reused
// between calls: for a model of 384 dimensions, about 0.5 MB and 5 kB for each token.
func (e *Encoder) Encode(ctx context.Context, ids []int32) ([]float32, error) {
	w := &e.weights
	if len(ids) == 0 || len(ids) > e.MaxTokens() {
		return nil, fmt.Errorf("encode %d tokens: the model takes from 1 to %d", len(ids), e.MaxTokens())
	}
	for _, id := range ids {
		if id < 0 || id >= w.Vocabulary {
			return nil, fmt.Errorf("encode: a token is not among the model's %d", w.Vocabulary)
		}
	}
	p := e.passes.Get().(*pass)
	defer e.passes.Put(p)

	p.embed(ids)
	wanted := len(ids)
	for i := range w.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if i == len(w.layers)-1 && w.Pooling == poolFirst {
			wanted = 1
		}
		p.applyLayer(&w.layers[i], wanted)
	}
	return normalize(p.pool(wanted))
}

func normalize(vector []float32) ([]float32, error) {
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, errors.New("encode: the model gave a vector that is zero or not finite")
	}
	length := math.Sqrt(squares)
	for i, v := range vector {
		vector[i] = float32(float64(v) / length)
	}
	return vector, nil
}
