//go:build !purego

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

const hasVectors = true

// hasByteProducts reports whether the processor has SDOT. Every Mac has it, but macOS 11 does not say so.
var hasByteProducts = cpu.ARM64.HasASIMDDP || runtime.GOOS == "darwin"

// activationOffset is zero, since NEON multiplies signed bytes.
const activationOffset = 0

func (m Matrix) multiplyVector(dst []float32, x *Quantized, useByteProducts bool) {
	for column := 0; column < m.outputs; column += Panel {
		multiplyNEON(dst[column:], m.outputs, x.values, x.scales, m.panels(column, Panel), m.inputs, useByteProducts)
	}
}

// multiplyNEON computes one panel's columns for every row. The rows of dst are stride apart.
//
//go:noescape
func multiplyNEON(dst []float32, stride int, values []int8, scales []float32, panel []byte, inputs int, useSDOT bool)
