package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// eachProduct runs test with each product that this processor has, and the offset that its activations need.
func eachProduct(t *testing.T, test func(t *testing.T, multiply func(Matrix, []float32, *Quantized), offset byte)) {
	t.Run("portable", func(t *testing.T) { test(t, Matrix.multiplyPortable, 0) })
	for name, useByteProducts := range map[string]bool{"vectors": false, "byte products": true} {
		t.Run(name, func(t *testing.T) {
			if !hasVectors || useByteProducts && !hasByteProducts {
				t.Skip("this processor or this build does not have them")
			}
			test(t, func(m Matrix, dst []float32, x *Quantized) { m.multiplyVector(dst, x, useByteProducts) }, activationOffset)
		})
	}
}

func withOffset(values []int8, offset byte) []int8 {
	return fill(len(values), func(i int) int8 { return int8(byte(values[i]) + offset) })
}

func TestRotationFindsThePeakAnywhere(t *testing.T) {
	for i := range Tile * 2 * Block {
		// Rotating twice gives the row back, Block times as large.
		x := make([]float32, Tile*2*Block)
		x[i] = -127
		rotatePortable(x, x)
		var q Quantized
		if q.Set(x, 2*Block); q.scales[i/(2*Block)] != Block {
			t.Fatalf("a peak at %d gives the scales %v", i, q.scales)
		}
	}
}

// extremeColumn returns weights that, once rotated, are the given values over and over.
func extremeColumn(inputs int, values ...float32) []float32 {
	weights := slices.Repeat(values, inputs/len(values))
	rotatePortable(weights, weights)
	return weights
}

func TestProductsAreExact(t *testing.T) {
	eachProduct(t, func(t *testing.T, multiply func(Matrix, []float32, *Quantized), offset byte) {
		s := newSource()
		for _, c := range []struct{ rows, inputs, outputs int }{{4, 64, 16}, {8, 192, 64}, {12, 64, 176}, {4, 1536, 80}} {
			m := NewMatrix(make([]byte, MatrixSize(c.inputs, c.outputs)), c.inputs, c.outputs)
			columns := s.rows(c.inputs)[3:]
			columns = append(columns, extremeColumn(c.inputs, 1), extremeColumn(c.inputs, -1),
				extremeColumn(c.inputs, 1, -1), extremeColumn(c.inputs, 1, 0, 0, 0), extremeColumn(c.inputs, 1, 1, 0, 0, -1, -1, 0, 0))
			for len(columns) < c.outputs {
				columns = append(columns, s.floats(c.inputs, 1))
			}
			for i, weights := range columns {
				m.SetColumn(i, weights, 0)
			}
			values := slices.Concat(slices.Repeat([]int8{127}, c.inputs), slices.Repeat([]int8{-127}, c.inputs),
				slices.Repeat([]int8{127, -127}, c.inputs/2), s.signed((c.rows-3)*c.inputs))
			scales := s.floats(c.rows, 1)

			want := fill(c.rows*c.outputs, func(at int) float32 {
				row, column := at/c.outputs, at%c.outputs
				header, weights := m.panel(column)
				var sum int32
				for i, v := range values[row*c.inputs:][:c.inputs] {
					sum += int32(v) * int32(weights[i/4*4*Panel+column%Panel*4+i%4])
				}
				return float32(sum) * scales[row] * header.scales[column%Panel]
			})
			got := s.floats(len(want), 1)
			multiply(m, got, &Quantized{width: c.inputs, values: withOffset(values, offset), scales: scales})
			wantEqual(t, fmt.Sprintf("%+v", c), got, want)
		}
	})
}

func TestMultiplyApproximatesTheLayer(t *testing.T) {
	const rows, inputs, outputs = 8, 128, 80
	s := newSource()
	x, weights, biases := s.floats(rows*inputs, 1), s.floats(outputs*inputs, 1/math.Sqrt(inputs)), s.floats(outputs, 1)
	m := NewMatrix(make([]byte, MatrixSize(inputs, outputs)), inputs, outputs)
	for i, bias := range biases {
		m.SetColumn(i, weights[i*inputs:][:inputs], bias)
	}
	want := fill(rows*outputs, func(at int) float32 {
		sum := biases[at%outputs]
		for i, v := range x[at/outputs*inputs:][:inputs] {
			sum += v * weights[at%outputs*inputs+i]
		}
		return sum
	})
	eachProduct(t, func(t *testing.T, multiply func(Matrix, []float32, *Quantized), offset byte) {
		var q Quantized
		if q.Set(x, inputs); hasVectors {
			q.values = withOffset(q.values, offset-activationOffset)
		}
		got := make([]float32, len(want))
		multiply(m, got, &q)
		wantClose(t, "the output", got, want, 0.06)
	})
}
