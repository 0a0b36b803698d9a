package vector

import (
	"math"

	"github.com/thinklog/thinklog/search/internal/encoder/kernel"
)

// quantized is a vector in eight bits: each value times the scale.
type quantized struct {
	values []int8
	scale  float32
}

func quantize(v []float32) quantized {
	peak := float32(1e-12)
	for _, x := range v {
		peak = max(peak, x, -x)
	}
	q := quantized{make([]int8, len(v)), peak / 127}
	for i, x := range v {
		q.values[i] = int8(math.RoundToEven(float64(x / q.scale)))
	}
	return q
}

func (q quantized) dot(o quantized) float64 {
	return float64(kernel.Dot(q.values, o.values)) * float64(q.scale) * float64(o.scale)
}

// signs returns a bit for each dimension, which is set where v is positive.
func signs(v []float32) []byte {
	bits := make([]byte, len(v)/8)
	for i, x := range v {
		if x > 0 {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}

// minus returns v, filled up with zeros to the length of origin, less origin.
func minus(v, origin []float32) []float32 {
	difference := make([]float32, len(origin))
	copy(difference, v)
	for i, x := range origin {
		difference[i] -= x
	}
	return difference
}

func mean(vectors []quantized) []float32 {
	sum := make([]float32, len(vectors[0].values))
	for _, v := range vectors {
		share := v.scale / float32(len(vectors))
		for i, x := range v.values[:len(sum)] {
			sum[i] += float32(x) * share
		}
	}
	return sum
}
