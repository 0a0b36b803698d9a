package tinymodel

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Tensor is an array of weights, with the last dimension varying fastest.
type Tensor struct {
	Shape  []int
	Values []float32
}

// Tensors returns the weights that Write stores, before they are rounded to 16 bits.
// Their names ignore o.Prefix and o.GammaBeta.
func Tensors(o Options) (map[string]Tensor, error) {
	tokens, err := vocabulary(o.Synonyms)
	if err != nil {
		return nil, err
	}
	return tensors(o.withDefaults(), tokens), nil
}

// generator draws tensors. Its products are converted explicitly, so that no compiler fuses them with a sum.
type generator struct {
	source  *rand.PCG
	tensors map[string]Tensor
}

// draw returns n uniform numbers with the given mean and standard deviation.
func (g *generator) draw(n int, mean, deviation float32) []float32 {
	const sqrt3 = 1.7320508
	values := make([]float32, n)
	for i := range values {
		unit := float32(int32(g.source.Uint64()>>32)) * (sqrt3 / (1 << 31))
		values[i] = mean + float32(unit*deviation)
	}
	return values
}

func (g *generator) add(name string, mean, deviation float32, shape ...int) {
	n := 1
	for _, size := range shape {
		n *= size
	}
	g.tensors[name] = Tensor{shape, g.draw(n, mean, deviation)}
}

func tensors(o Options, tokens []token) map[string]Tensor {
	g := generator{rand.NewPCG(o.Seed, 0), map[string]Tensor{}}
	// Unless the model is scrambled, the layers pass the embeddings on almost unchanged.
	var gain, noise float32 = 0.01, 0
	if o.Scrambled {
		gain, noise = 1.2, 0.2
	}
	linear := func(name string, out, in int) {
		g.add(name+".weight", 0, gain/float32(math.Sqrt(float64(in))), out, in)
		g.add(name+".bias", 0, noise, out)
	}
	norm := func(name string) {
		g.add(name+"LayerNorm.weight", 1, noise, o.Hidden)
		g.add(name+"LayerNorm.bias", 0, noise, o.Hidden)
	}

	const words = "embeddings.word_embeddings.weight"
	positions, _ := o.positions()
	g.add(words, 0, 1, len(tokens), o.Hidden)
	g.add("embeddings.position_embeddings.weight", 0, gain, positions, o.Hidden)
	g.add("embeddings.token_type_embeddings.weight", 0, noise, 2, o.Hidden)
	norm("embeddings.")
	var layer string
	for i := range Layers {
		layer = fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			linear(layer+"attention."+name, o.Hidden, o.Hidden)
		}
		norm(layer + "attention.output.")
		linear(layer+"intermediate.dense", o.intermediate(), o.Hidden)
		linear(layer+"output.dense", o.Hidden, o.intermediate())
		norm(layer + "output.")
	}
	if !o.Scrambled {
		g.giveMeaning(g.tensors[words].Values, tokens, o.Hidden)
		clear(g.tensors[layer+"output.LayerNorm.weight"].Values[:2])
	}
	return g.tensors
}

// giveMeaning moves the embeddings of synonyms together, and scales each by its token's weight.
// Layer norm would undo the scaling, so a light token is filled up to the common length in the
// first two dimensions, which the last layer norm discards.
func (g *generator) giveMeaning(embeddings []float32, tokens []token, hidden int) {
	centres := map[int][]float32{}
	for id, t := range tokens {
		row := embeddings[id*hidden:][:hidden]
		if t.group != 0 {
			if centres[t.group] == nil {
				centres[t.group] = g.draw(hidden, 0, 1)
			}
			for i, centre := range centres[t.group] {
				row[i] = centre + float32(0.15*row[i])
			}
		}
		for i := range row {
			row[i] *= t.weight
		}
		missing := 1 - float32(t.weight*t.weight)
		row[0] = float32(math.Sqrt(float64(missing * float32(hidden) / 2)))
		row[1] = -row[0]
	}
}
