package encoder

import (
	"fmt"
	"math"
	"slices"

	"github.com/thinklog/thinklog/search/internal/tinymodel"
)

// reference is a plain forward pass in float64, which shares no code with the encoder.
type reference struct {
	tinymodel.Options // with no field left to its default
	tensors           map[string]tinymodel.Tensor
}

func (r reference) row(name string, i int) []float64 {
	t := r.tensors[name]
	row := make([]float64, t.Shape[len(t.Shape)-1])
	for j := range row {
		row[j] = float64(t.Values[i*len(row)+j])
	}
	return row
}

func dot[A, B float32 | float64](a []A, b []B) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func cosine[A, B float32 | float64](a []A, b []B) float64 {
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b))
}

func (r reference) linear(name string, x []float64) []float64 {
	y, weights := r.row(name+".bias", 0), r.tensors[name+".weight"].Values
	for i := range y {
		y[i] += dot(x, weights[i*len(x):])
	}
	return y
}

// norm returns the layer norm of the sum of terms.
func (r reference) norm(name string, terms ...[]float64) []float64 {
	x, mean := make([]float64, r.Hidden), 0.0
	for _, term := range terms {
		for i, v := range term {
			x[i] += v
			mean += v / float64(r.Hidden)
		}
	}
	for i := range x {
		x[i] -= mean
	}
	deviation := math.Sqrt(dot(x, x)/float64(r.Hidden) + 1e-12)
	gain, bias := r.row(name+"LayerNorm.weight", 0), r.row(name+"LayerNorm.bias", 0)
	for i := range x {
		x[i] = x[i]/deviation*gain[i] + bias[i]
	}
	return x
}

func (r reference) attend(query []float64, keys, values [][]float64) []float64 {
	mixed, size := make([]float64, r.Hidden), r.Hidden/r.Heads
	for start := 0; start < r.Hidden; start += size {
		var total float64
		for i, key := range keys {
			share := math.Exp(dot(query[start:start+size], key[start:]) / math.Sqrt(float64(size)))
			total += share
			for d := start; d < start+size; d++ {
				mixed[d] += share * values[i][d]
			}
		}
		for d := start; d < start+size; d++ {
			mixed[d] /= total
		}
	}
	return mixed
}

func (r reference) applyLayer(name string, state [][]float64) {
	var keys, values [][]float64
	for _, x := range state {
		keys = append(keys, r.linear(name+"attention.self.key", x))
		values = append(values, r.linear(name+"attention.self.value", x))
	}
	for i, x := range state {
		mixed := r.attend(r.linear(name+"attention.self.query", x), keys, values)
		x = r.norm(name+"attention.output.", x, r.linear(name+"attention.output.dense", mixed))
		inner := r.linear(name+"intermediate.dense", x)
		for j, v := range inner {
			inner[j] = v * (1 + math.Erf(v/math.Sqrt2)) / 2
		}
		state[i] = r.norm(name+"output.", x, r.linear(name+"output.dense", inner))
	}
}

func (r reference) encode(ids []int32) []float64 {
	var state [][]float64
	counted := 0
	for i, id := range ids {
		position := i
		if r.ModelType != "bert" {
			if position = 1; id != 1 {
				counted++
				position += counted
			}
		}
		state = append(state, r.norm("embeddings.",
			r.row("embeddings.word_embeddings.weight", int(id)),
			r.row("embeddings.position_embeddings.weight", position),
			r.row("embeddings.token_type_embeddings.weight", 0)))
	}
	for i := range tinymodel.Layers {
		r.applyLayer(fmt.Sprintf("encoder.layer.%d.", i), state)
	}
	vector := slices.Clone(state[0])
	for _, x := range state[1:] {
		for i, v := range x {
			switch r.Pooling {
			case "mean":
				vector[i] += v
			case "max":
				vector[i] = max(vector[i], v)
			}
		}
	}
	return vector
}
