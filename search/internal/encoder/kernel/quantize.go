package kernel

import (
	"math"
	"slices"
)

// Quantized holds rows of activations as bytes, with a scale for each row. The zero value is ready for Set.
//
// A transformer's activations have a few values that are far larger than the rest, and a scale
// that fits those would leave few bits for the others. So each block is first multiplied by a
// Hadamard matrix, which spreads every value over the whole block. A Matrix treats its columns in
// the same way, and the two rotations cancel in the product.
type Quantized struct {
	width   int
	values  []int8 // in the form that this processor's product needs: see activationOffset
	scales  []float32
	rotated []float32 // the row that is being quantised
}

// Set replaces the content of q with the rows of x. The width is a multiple of Block, and the
// number of rows is a multiple of Tile.
func (q *Quantized) Set(x []float32, width int) {
	require(isMultiple(width, Block) && isMultiple(len(x), Tile*width), "Set needs whole blocks and whole tiles")
	q.width = width
	q.values, q.scales, q.rotated = resize(q.values, len(x)), resize(q.scales, len(x)/width), resize(q.rotated, width)
	for i := range q.scales {
		row, values := x[i*width:][:width], q.values[i*width:][:width]
		if hasVectors {
			q.scales[i] = scaleFor(rotateVector(q.rotated, row))
			roundVector(values, q.rotated, 1/q.scales[i])
		} else {
			q.scales[i] = scaleFor(rotatePortable(q.rotated, row))
			roundPortable(values, q.rotated, 1/q.scales[i])
		}
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// scaleFor returns the step that makes peak 127. It is never so small that its inverse overflows.
func scaleFor(peak float32) float32 { return max(peak, 1e-12) / 127 }

// rotatePortable sets each block of dst to the Hadamard transform of that block of x, which makes
// it eight times as long. It returns the largest magnitude in dst.
func rotatePortable(dst, x []float32) (peak float32) {
	copy(dst, x)
	for ; len(dst) > 0; dst = dst[Block:] {
		block := (*[Block]float32)(dst)
		for step := 1; step < Block; step *= 2 {
			for start := 0; start < Block; start += 2 * step {
				for i := start; i < start+step; i++ {
					block[i], block[i+step] = block[i]+block[i+step], block[i]-block[i+step]
				}
			}
		}
		for _, v := range block {
			v = abs(v)
			if v > peak {
				peak = v
			}
		}
	}
	return peak
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// roundPortable sets dst to the integers nearest to x times factor.
func roundPortable(dst []int8, x []float32, factor float32) {
	for i, v := range x {
		dst[i] = nearest(v * factor)
	}
}

// nearest rounds v, which is within the range of the result, with ties to even.
func nearest(v float32) int8 {
	// The sum has no bits left for a fraction, and its low bits are the integer.
	// The conversion keeps a compiler from fusing the addition with the caller's product.
	return int8(math.Float32bits(float32(v) + 3<<22))
}
