//go:build (amd64 || arm64) && !purego

package kernel

// Each of these functions does what its portable namesake does. None takes an empty slice.

//go:noescape
func dotVector(a, b []int8) int32

//go:noescape
func hammingVector(distances []uint16, records []byte, stride int, query []byte)

//go:noescape
func rotateVector(dst, x []float32) float32

// roundVector also adds activationOffset to each result.
//
//go:noescape
func roundVector(dst []int8, x []float32, factor float32)

//go:noescape
func productVector(dst, a []float32, stride int, b []float32, depth int)

//go:noescape
func softmaxVector(x []float32)

//go:noescape
func geluVector(x []float32)

//go:noescape
func addNormVector(x, y, gain, bias []float32, epsilon float32)
