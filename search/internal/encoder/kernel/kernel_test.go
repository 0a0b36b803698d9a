package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// source draws the same test data in every run.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func fill[T any](n int, value func(i int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = value(i)
	}
	return s
}

func (s source) floats(n int, deviation float64) []float32 {
	return fill(n, func(int) float32 { return float32(s.NormFloat64() * deviation) })
}

func (s source) bytes(n int) []byte { return fill(n, func(int) byte { return byte(s.Uint32()) }) }

// signed returns values from -127 to 127.
func (s source) signed(n int) []int8 {
	return fill(n, func(int) int8 { return int8(s.IntN(255) - 127) })
}

// rows returns ordinary and extreme rows of n activations.
func (s source) rows(n int) [][]float32 {
	first, last := s.floats(n, 1), s.floats(n, 1)
	first[0], last[n-1] = 3000, -3000
	return [][]float32{
		s.floats(n, 1), s.floats(n, 8), s.floats(n, 1e15), s.floats(n, 1e-39),
		first, last, make([]float32, n), slices.Repeat([]float32{-2}, n),
	}
}

// wantClose allows an error of tolerance times the larger of the wanted magnitude and 1.
func wantClose(t *testing.T, what string, got, want []float32, tolerance float32) {
	t.Helper()
	for i, w := range want {
		if ok := abs(got[i]-w) <= tolerance*max(abs(w), 1); !ok {
			t.Fatalf("%s: value %d of %d is %g, want %g", what, i, len(want), got[i], w)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	for i, w := range want {
		if got[i] != w {
			t.Fatalf("%s: value %d of %d is %v, want %v", what, i, len(want), got[i], w)
		}
	}
}

func TestDot(t *testing.T) {
	s := newSource()
	for _, n := range []int{0, 64, 128, 384, 448, 4096} {
		rows := [][]int8{s.signed(n), s.signed(n), make([]int8, n), slices.Repeat([]int8{127}, n), slices.Repeat([]int8{-127}, n)}
		for i, a := range rows {
			for j, b := range rows {
				if got, want := Dot(a, b), dotPortable(a, b); got != want {
					t.Errorf("rows %d and %d of length %d: got %d, want %d", i, j, n, got, want)
				}
			}
		}
	}
}

func TestHamming(t *testing.T) {
	s := newSource()
	for _, size := range []int{16, 32, 48, 64, 80, 4096} {
		for _, stride := range []int{1, size, size + 3, size + 16} {
			for _, n := range []int{1, 2, 7, 33} {
				query, records := s.bytes(size), s.bytes((n-1)*stride+size)
				for i, b := range query {
					records[i] = ^b
				}
				got, want := make([]uint16, n), make([]uint16, n)
				Hamming(got, records, stride, query)
				hammingPortable(want, records, stride, query)
				wantEqual(t, fmt.Sprintf("%d bytes, stride %d", size, stride), got, want)
				if int(got[0]) != 8*size {
					t.Errorf("the complement of %d bytes has the distance %d", size, got[0])
				}
			}
		}
	}
	Hamming(nil, nil, 0, make([]byte, 16))
}

func TestProduct(t *testing.T) {
	s := newSource()
	for _, columns := range []int{Panel, 2 * Panel, 5 * Panel} {
		for _, depth := range []int{1, 2, 13, 32, 129} {
			for _, stride := range []int{0, depth, depth + 5} {
				a, b := s.floats((Tile-1)*stride+depth, 1), s.floats(columns*depth, 1)
				got, want := s.floats(Tile*columns, 1), make([]float32, Tile*columns)
				Product(got, a, stride, b, depth)
				productPortable(want, a, stride, b, depth)
				wantClose(t, fmt.Sprintf("depth %d, stride %d", depth, stride), got, want, 2e-5)
			}
		}
	}
}

func TestSoftmax(t *testing.T) {
	s := newSource()
	for _, n := range []int{1, 2, 15, 16, 17, 100, 512} {
		for i, want := range append(s.rows(n), slices.Repeat([]float32{-1e30}, n)) {
			got := append(slices.Clone(want), s.floats(RoundUp(n, Panel)-n, 1e20)...)
			Softmax(got, n)
			softmaxPortable(want)
			for j := range want {
				got[j], want[j] = got[j]/want[j], 1
			}
			wantClose(t, fmt.Sprintf("row %d, as a ratio", i), got, want, 2e-5)
		}
	}
}

func TestGELU(t *testing.T) {
	sweep := fill(301*Panel, func(i int) float32 { return float32(i)/200 - 12 })
	for i, x := range append(newSource().rows(Panel), sweep) {
		want := fill(len(x), func(j int) float32 { return x[j] * float32(math.Erfc(float64(-x[j])/math.Sqrt2)/2) })
		portable := slices.Clone(x)
		GELU(x)
		geluPortable(portable)
		wantClose(t, fmt.Sprintf("row %d against the portable version", i), x, portable, 2e-6)
		wantClose(t, fmt.Sprintf("row %d against the definition", i), x, want, 2e-6)
	}
}

func TestAddNorm(t *testing.T) {
	s := newSource()
	for _, n := range []int{8, 24, 104, 384} {
		for i, want := range s.rows(n) {
			for _, epsilon := range []float32{1e-12, 0.5} {
				got, want := slices.Clone(want), slices.Clone(want)
				y, gain, bias := s.rows(n)[i], s.floats(n, 1), s.floats(n, 1)
				AddNorm(got, y, gain, bias, epsilon)
				addNormPortable(want, y, gain, bias, epsilon)
				wantClose(t, fmt.Sprintf("row %d, epsilon %g", i, epsilon), got, want, 2e-5)
			}
		}
	}
}

// The encoder notices damaged weights by a result that is not finite.
func TestNaNIsKept(t *testing.T) {
	for name, kernel := range map[string]func(x []float32){
		"Softmax": func(x []float32) { Softmax(x, len(x)) },
		"GELU":    GELU,
		"AddNorm": func(x []float32) { AddNorm(x, slices.Clone(x), slices.Clone(x), slices.Clone(x), 0) },
	} {
		x := newSource().floats(2*Panel, 1)
		x[5] = float32(math.NaN())
		if kernel(x); !math.IsNaN(float64(x[5])) {
			t.Errorf("%s turned NaN into %g", name, x[5])
		}
	}
}

func TestBrokenContractsPanic(t *testing.T) {
	f, b := func(n int) []float32 { return make([]float32, n) }, func(n int) []byte { return make([]byte, n) }
	m := NewMatrix(b(MatrixSize(Block, Panel)), Block, Panel)
	var fitting, wide Quantized
	fitting.Set(f(Tile*Block), Block)
	wide.Set(f(2*Tile*Block), 2*Block)
	for name, call := range map[string]func(){
		"Dot of unequal lengths":       func() { Dot(make([]int8, 128), make([]int8, 64)) },
		"Dot of a partial block":       func() { Dot(make([]int8, 32), make([]int8, 32)) },
		"Hamming with a short query":   func() { Hamming(make([]uint16, 1), b(64), 64, b(8)) },
		"Hamming with a short record":  func() { Hamming(make([]uint16, 2), b(111), 64, b(48)) },
		"Hamming with a huge stride":   func() { Hamming(make([]uint16, 3), b(64), math.MaxInt, b(16)) },
		"Product with a short a":       func() { Product(f(Tile*Panel), f(7), 2, f(2*Panel), 2) },
		"Product with a short b":       func() { Product(f(Tile*Panel), f(8), 2, f(Panel), 2) },
		"Product with a huge stride":   func() { Product(f(Tile*Panel), f(8), math.MaxInt/2, f(2*Panel), 2) },
		"Softmax of a partial panel":   func() { Softmax(f(8), 8) },
		"GELU of nothing":              func() { GELU(nil) },
		"AddNorm with a short bias":    func() { AddNorm(f(16), f(16), f(16), f(8), 0) },
		"NewMatrix with too few bytes": func() { NewMatrix(b(64), Block, Panel) },
		"SetColumn beyond the last":    func() { m.SetColumn(Panel, nil, 0) },
		"Set of a partial tile":        func() { new(Quantized).Set(f(Block), Block) },
		"Multiply with a short dst":    func() { m.Multiply(f(Panel), &fitting) },
		"Multiply of wider rows":       func() { m.Multiply(f(Tile*Panel), &wide) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause, _ := recover().(string); !strings.HasPrefix(cause, "kernel: "+strings.Fields(name)[0]) {
					t.Errorf("got the panic %q", cause)
				}
			}()
			call()
		})
	}
}

func BenchmarkHamming(b *testing.B) {
	for _, n := range []int{4096, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := newSource()
			distances, records, query := make([]uint16, n), s.bytes(64*n), s.bytes(48)
			b.SetBytes(int64(len(records)))
			for b.Loop() {
				Hamming(distances, records, 64, query)
			}
		})
	}
}

func BenchmarkDot(b *testing.B) {
	s := newSource()
	x, y := s.signed(384), s.signed(384)
	for b.Loop() {
		Dot(x, y)
	}
}
