// Package kernel has the inner loops of the encoder and of the vector scan.
//
// Each has a portable version, and assembly for AVX2 with FMA and for NEON that is used where the
// processor allows. Matrix.Multiply also uses AVX-512 VNNI or SDOT. The build tag purego leaves the
// assembly out. Results in floating point may differ between the versions in their last bits.
//
// A function panics if its arguments' sizes break its contract. The assembly never sees them.
// It touches no memory outside its slices, and a fault inside them is a panic like one in Go code.
package kernel

const (
	// Tile is the number of rows that a product computes together.
	Tile = 4
	// Panel is the number of columns that a product computes together.
	Panel = 16
	// Block is the number of values that are quantised together.
	Block = 64
)

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func require(ok bool, contract string) {
	if !ok {
		panic("kernel: " + contract)
	}
}

// isMultiple reports whether n is a positive multiple of unit.
func isMultiple(n, unit int) bool { return n > 0 && n%unit == 0 }
