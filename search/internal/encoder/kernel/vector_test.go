//go:build (amd64 || arm64) && !purego

package kernel

import (
	"fmt"
	"testing"
)

func TestQuantizingIsTheSameInEveryVersion(t *testing.T) {
	if !hasVectors {
		t.Skip("this processor has only the portable version")
	}
	s := newSource()
	for _, n := range []int{Block, 3 * Block, 24 * Block} {
		for i, x := range s.rows(n) {
			got, want := make([]float32, n), make([]float32, n)
			peak := rotatePortable(want, x)
			if got := rotateVector(got, x); got != peak {
				t.Errorf("row %d of length %d: the peak is %g, want %g", i, n, got, peak)
			}
			wantEqual(t, fmt.Sprintf("row %d rotated", i), got, want)
			wantSameRounding(t, want, 1/scaleFor(peak))
		}
	}
	ties := fill(8*Block, func(i int) float32 { return float32(i%509 - 254) })
	wantSameRounding(t, ties, 0.5)
}

func wantSameRounding(t *testing.T, x []float32, factor float32) {
	t.Helper()
	got, want := make([]int8, len(x)), make([]int8, len(x))
	roundVector(got, x, factor)
	roundPortable(want, x, factor)
	wantEqual(t, "rounded", got, withOffset(want, activationOffset))
}
