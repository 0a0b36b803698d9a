package encoder

import (
	"slices"

	"github.com/thinklog/thinklog/search/internal/encoder/kernel"
)

// batch is the most tokens that go through a step together. It keeps their activations in the processor's cache.
const batch = 48

// pass is the working memory for encoding one text at a time.
//
// The kernels work on whole tiles, so a few rows beyond the last token are computed as well.
// They never affect a token's row.
type pass struct {
	*weights
	tokens    int
	state     []float32 // a row for each token
	attention attention

	// These hold one batch.
	quantized                 kernel.Quantized
	projected, context, inner []float32
}

func newPass(w *weights) *pass {
	return &pass{
		weights:   w,
		attention: attention{heads: int(w.Heads), headSize: w.headSize(), width: w.width()},
		projected: make([]float32, batch*w.width()),
		context:   make([]float32, batch*w.width()),
		inner:     make([]float32, batch*w.innerWidth()),
	}
}

// zeros returns n zeros, in the memory of s if it is large enough.
func zeros(s []float32, n int) []float32 {
	if n > cap(s) {
		return make([]float32, n)
	}
	clear(s[:n])
	return s[:n]
}

// row returns a row of activations without its padding.
func (p *pass) row(rows []float32, i int) []float32 { return rows[i*p.width():][:p.Hidden] }

// embed starts a text: it sets the state to the embeddings of ids.
func (p *pass) embed(ids []int32) {
	p.tokens = len(ids)
	p.state = zeros(p.state, kernel.RoundUp(p.tokens, kernel.Tile)*p.width())
	p.attention.reset(p.tokens)
	hidden, last := int(p.Hidden), p.PaddingID
	for i, id := range ids {
		row, scale := p.row(p.state, i), p.wordScales[id]
		for j, v := range p.words[int(id)*hidden:][:len(row)] {
			row[j] = float32(v) * scale
		}
		position := p.PaddingID
		if id != p.PaddingID {
			last++
			position = last
		}
		kernel.AddNorm(row, p.positions[int(position)*hidden:][:hidden], p.embeddingNorm.gain, p.embeddingNorm.bias, p.Epsilon)
	}
}

// applyLayer advances the state of the first wanted tokens through one layer.
func (p *pass) applyLayer(l *layer, wanted int) {
	width := p.width()
	for first := 0; first < p.tokens; first += batch {
		n := min(batch, p.tokens-first)
		size := kernel.RoundUp(n, kernel.Tile) * width
		projected := p.projected[:size]
		p.quantized.Set(p.state[first*width:][:size], width)
		l.key.Multiply(projected, &p.quantized)
		p.attention.setKeys(first, n, projected)
		l.value.Multiply(projected, &p.quantized)
		p.attention.setValues(first, n, projected)
	}
	for first := 0; first < wanted; first += batch {
		rows := kernel.RoundUp(min(batch, wanted-first), kernel.Tile)
		state, projected, context := p.state[first*width:][:rows*width], p.projected[:rows*width], p.context[:rows*width]
		inner := p.inner[:rows*p.innerWidth()]

		p.project(projected, l.query, state, width)
		p.attention.attend(context, projected)
		p.project(projected, l.output, context, width)
		p.addNorm(state, projected, l.attentionNorm)

		p.project(inner, l.expand, state, width)
		kernel.GELU(inner)
		p.project(projected, l.contract, inner, p.innerWidth())
		p.addNorm(state, projected, l.outputNorm)
	}
}

func (p *pass) project(dst []float32, m kernel.Matrix, x []float32, width int) {
	p.quantized.Set(x, width)
	m.Multiply(dst, &p.quantized)
}

func (p *pass) addNorm(x, y []float32, n norm) {
	for i := range len(x) / p.width() {
		kernel.AddNorm(p.row(x, i), p.row(y, i), n.gain, n.bias, p.Epsilon)
	}
}

// pool returns the maximum or the sum of the first n tokens' rows.
func (p *pass) pool(n int) []float32 {
	vector := slices.Clone(p.row(p.state, 0))
	for i := 1; i < n; i++ {
		for j, v := range p.row(p.state, i) {
			if p.Pooling == poolMax {
				vector[j] = max(vector[j], v)
			} else {
				vector[j] += v
			}
		}
	}
	return vector
}
