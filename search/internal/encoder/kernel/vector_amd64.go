//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var (
	hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT
	// hasByteProducts reports whether one instruction adds products of bytes to 32-bit sums.
	hasByteProducts = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI
)

// activationOffset makes the activations unsigned, as one operand of these processors' byte products must be.
const activationOffset = 128

func (m Matrix) multiplyVector(dst []float32, x *Quantized, useByteProducts bool) {
	column := 0
	for ; useByteProducts && column+4*Panel <= m.outputs; column += 4 * Panel {
		multiplyVNNI(dst[column:], m.outputs, x.values, x.scales, m.panels(column, 4*Panel), m.inputs)
	}
	for ; column < m.outputs; column += Panel {
		multiplyAVX2(dst[column:], m.outputs, x.values, x.scales, m.panels(column, Panel), m.inputs)
	}
}

// multiplyAVX2 computes one panel's columns for every row. The rows of dst are stride apart.
//
//go:noescape
func multiplyAVX2(dst []float32, stride int, values []int8, scales []float32, panel []byte, inputs int)

// multiplyVNNI is like multiplyAVX2 for four panels.
//
//go:noescape
func multiplyVNNI(dst []float32, stride int, values []int8, scales []float32, panels []byte, inputs int)
