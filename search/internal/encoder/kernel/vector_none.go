//go:build purego || !(amd64 || arm64)

package kernel

const (
	hasVectors       = false
	hasByteProducts  = false
	activationOffset = 0
)

// These functions stand in for the assembly, so that their callers compile. They are never called.

func dotVector(_, _ []int8) int32                               { panic("unreachable") }
func hammingVector(_ []uint16, _ []byte, _ int, _ []byte)       { panic("unreachable") }
func rotateVector(_, _ []float32) float32                       { panic("unreachable") }
func roundVector(_ []int8, _ []float32, _ float32)              { panic("unreachable") }
func (Matrix) multiplyVector(_ []float32, _ *Quantized, _ bool) { panic("unreachable") }
func productVector(_, _ []float32, _ int, _ []float32, _ int)   { panic("unreachable") }
func softmaxVector(_ []float32)                                 { panic("unreachable") }
func geluVector(_ []float32)                                    { panic("unreachable") }
func addNormVector(_, _, _, _ []float32, _ float32)             { panic("unreachable") }
