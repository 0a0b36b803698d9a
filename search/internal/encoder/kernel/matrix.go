package kernel

import "unsafe"

// Matrix is a linear layer: weights in eight bits, with a scale and a bias for each output column.
//
// Its bytes are a series of panels, the same on every architecture. A panel is a panelHeader and
// then, for each four inputs, the four weights of each of its columns.
type Matrix struct {
	data            []byte
	inputs, outputs int
}

type panelHeader struct {
	// corrections holds -128 times the sum of each column, which undoes an offset of 128 in the activations.
	corrections    [Panel]int32
	scales, biases [Panel]float32
}

const headerSize = int(unsafe.Sizeof(panelHeader{}))

// MatrixSize returns the number of bytes in a Matrix. It is a multiple of 64.
func MatrixSize(inputs, outputs int) int { return outputs / Panel * (headerSize + Panel*inputs) }

// NewMatrix returns the matrix whose bytes are data, which is aligned to four bytes and is not copied.
// The number of inputs is a multiple of Block, and that of outputs a multiple of Panel.
// If data is all zero, so is the matrix.
func NewMatrix(data []byte, inputs, outputs int) Matrix {
	require(isMultiple(inputs, Block) && isMultiple(outputs, Panel) && len(data) == MatrixSize(inputs, outputs),
		"NewMatrix needs whole blocks and whole panels")
	return Matrix{data, inputs, outputs}
}

// panel returns the panel that holds the given column.
func (m Matrix) panel(column int) (*panelHeader, []int8) {
	b := m.panels(column-column%Panel, Panel)
	return (*panelHeader)(unsafe.Pointer(&b[0])), unsafe.Slice((*int8)(unsafe.Pointer(&b[headerSize])), len(b)-headerSize)
}

// SetColumn sets the bias and the weights of one output. Inputs beyond len(weights) get a weight of zero.
func (m Matrix) SetColumn(column int, weights []float32, bias float32) {
	require(column >= 0 && column < m.outputs && len(weights) <= m.inputs, "SetColumn needs a column that fits the matrix")
	rotated, values := make([]float32, m.inputs), make([]int8, m.inputs)
	copy(rotated, weights)
	scale := scaleFor(rotatePortable(rotated, rotated))
	// Rounding can push a sum past the limit, so the scale may need to grow a little more.
	for scale = max(scale, largestSum(rotated)/sumLimit); ; scale *= 1.004 {
		roundPortable(values, rotated, 1/scale)
		if largestSum(values) <= sumLimit {
			break
		}
	}
	header, packed := m.panel(column)
	column %= Panel
	var sum int32
	for i, v := range values {
		packed[i/4*4*Panel+column*4+i%4] = v
		sum += int32(v)
	}
	// Each of the two rotations multiplies the product by the square root of Block.
	header.corrections[column], header.scales[column], header.biases[column] = -128*sum, scale/Block, bias
}

// sumLimit keeps the AVX2 product exact. It adds four products of a weight and an unsigned byte in
// 16 bits, so the positive weights among the four must not add up to more than this, nor the negative ones.
const sumLimit = 32767 / 255

// largestSum returns the largest of the sums that sumLimit applies to.
func largestSum[T int8 | float32](weights []T) (largest float32) {
	for ; len(weights) > 0; weights = weights[8:] {
		for _, group := range [2][4]int{{0, 1, 4, 5}, {2, 3, 6, 7}} {
			var positive, negative float32
			for _, i := range group {
				w := float32(weights[i])
				positive, negative = positive+max(w, 0), negative-min(w, 0)
			}
			largest = max(largest, positive, negative)
		}
	}
	return largest
}

// Multiply sets each row of dst to the layer's output for that row of x.
func (m Matrix) Multiply(dst []float32, x *Quantized) {
	require(x.width == m.inputs && len(dst) == len(x.scales)*m.outputs && len(dst) > 0,
		"Multiply needs rows that fit the matrix")
	if hasVectors {
		m.multiplyVector(dst, x, hasByteProducts)
		return
	}
	m.multiplyPortable(dst, x)
}

// panels returns the bytes of n columns from first on. Both numbers are multiples of Panel.
func (m Matrix) panels(first, n int) []byte {
	return m.data[MatrixSize(m.inputs, first):][:MatrixSize(m.inputs, n)]
}

func (m Matrix) multiplyPortable(dst []float32, x *Quantized) {
	pairs := make([][2]int64, m.inputs)
	for row := 0; row < len(x.scales); row += Tile {
		// Two rows share a 64-bit number, so that one multiplication serves both.
		tile := x.values[row*m.inputs:]
		for i := range pairs {
			pairs[i][0] = int64(tile[i]) + int64(tile[m.inputs+i])<<32
			pairs[i][1] = int64(tile[2*m.inputs+i]) + int64(tile[3*m.inputs+i])<<32
		}
		for column := range m.outputs {
			header, weights := m.panel(column)
			c := column % Panel
			for r, sum := range columnSums(pairs, weights[4*c:]) {
				dst[(row+r)*m.outputs+column] = float32(sum)*x.scales[row+r]*header.scales[c] + header.biases[c]
			}
		}
	}
}

// columnSums returns the dot products of a tile's rows with the column at which weights starts.
func columnSums(pairs [][2]int64, weights []int8) [Tile]int32 {
	var upper, lower int64
	for at := 0; len(pairs) >= 4; pairs, at = pairs[4:], at+4*Panel {
		w := weights[at : at+4 : at+4]
		w0, w1, w2, w3 := int64(w[0]), int64(w[1]), int64(w[2]), int64(w[3])
		upper += w0*pairs[0][0] + w1*pairs[1][0] + w2*pairs[2][0] + w3*pairs[3][0]
		lower += w0*pairs[0][1] + w1*pairs[1][1] + w2*pairs[2][1] + w3*pairs[3][1]
	}
	// A negative low half has borrowed one from the high half, and adding 1<<31 gives it back.
	return [Tile]int32{int32(upper), int32((upper + 1<<31) >> 32), int32(lower), int32((lower + 1<<31) >> 32)}
}
