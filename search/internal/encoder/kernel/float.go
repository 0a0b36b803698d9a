package kernel

import "math"

// Product sets dst to the product of Tile rows of a, which are stride apart and depth long, and b.
// The matrix b is a series of panels, each of depth rows and Panel columns. The rows of dst are adjacent.
func Product(dst, a []float32, stride int, b []float32, depth int) {
	require(isMultiple(len(dst), Tile*Panel) && depth > 0 && len(b) == len(dst)/Tile*depth &&
		stride >= 0 && len(a) >= depth && stride <= (len(a)-depth)/(Tile-1), "Product needs matrices that fit each other")
	if hasVectors {
		productVector(dst, a, stride, b, depth)
		return
	}
	productPortable(dst, a, stride, b, depth)
}

func productPortable(dst, a []float32, stride int, b []float32, depth int) {
	columns := len(dst) / Tile
	a0, a1, a2, a3 := a[:depth], a[stride:][:depth], a[2*stride:][:depth], a[3*stride:][:depth]
	for c := range columns {
		column := b[c/Panel*Panel*depth+c%Panel:]
		var s0, s1, s2, s3 float32
		for i := range a0 {
			v := column[i*Panel]
			s0, s1, s2, s3 = s0+a0[i]*v, s1+a1[i]*v, s2+a2[i]*v, s3+a3[i]*v
		}
		dst[c], dst[columns+c], dst[2*columns+c], dst[3*columns+c] = s0, s1, s2, s3
	}
}

// Softmax replaces x[:n] with its softmax, and overwrites the rest of x, whose length is a multiple of Panel.
func Softmax(x []float32, n int) {
	require(isMultiple(len(x), Panel) && n > 0 && n <= len(x), "Softmax needs whole panels")
	if !hasVectors {
		softmaxPortable(x[:n])
		return
	}
	for i := n; i < len(x); i++ {
		x[i] = -math.MaxFloat32
	}
	softmaxVector(x)
}

// leastExponent keeps the results of softmax clear of subnormal numbers, which are slow.
const leastExponent = -50

func softmaxPortable(x []float32) {
	peak := x[0]
	for _, v := range x {
		if v > peak {
			peak = v
		}
	}
	var sum float32
	for i, v := range x {
		x[i] = float32(math.Exp(float64(max(v-peak, leastExponent))))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

// GELU multiplies each value by the standard normal distribution function at that value.
// The length of x is a multiple of Panel.
func GELU(x []float32) {
	require(isMultiple(len(x), Panel), "GELU needs whole panels")
	if hasVectors {
		geluVector(x)
		return
	}
	geluPortable(x)
}

// geluPortable uses formula 26.2.19 of Abramowitz and Stegun, by which the normal distribution's
// tail beyond t is half the -16th power of a polynomial in t.
func geluPortable(x []float32) {
	for i, v := range x {
		t := min(abs(v), 10)
		p := 1 + t*(0.0498673470+t*(0.0211410061+t*(0.0032776263+t*(0.0000380036+t*(0.0000488906+t*0.0000053830)))))
		p *= p
		p *= p
		p *= p
		x[i] = 0.5 * (v + abs(v) - t/(p*p))
	}
}

// AddNorm sets x to the layer norm of x plus y. All four slices have the same length, a multiple of 8.
func AddNorm(x, y, gain, bias []float32, epsilon float32) {
	require(isMultiple(len(x), 8) && len(y) == len(x) && len(gain) == len(x) && len(bias) == len(x),
		"AddNorm needs equal lengths that are a multiple of 8")
	if hasVectors {
		addNormVector(x, y, gain, bias, epsilon)
		return
	}
	addNormPortable(x, y, gain, bias, epsilon)
}

func addNormPortable(x, y, gain, bias []float32, epsilon float32) {
	var sum, squares float32
	for i := range x {
		x[i] += y[i]
		sum += x[i]
	}
	mean := sum / float32(len(x))
	for _, v := range x {
		squares += (v - mean) * (v - mean)
	}
	factor := 1 / float32(math.Sqrt(float64(squares/float32(len(x))+epsilon)))
	for i, v := range x {
		x[i] = (v-mean)*factor*gain[i] + bias[i]
	}
}
