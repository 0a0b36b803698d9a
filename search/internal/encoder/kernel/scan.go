package kernel

import (
	"encoding/binary"
	"math/bits"
)

// Dot returns the dot product of a and b, whose common length is a multiple of 64.
// It is exact for values from -127 to 127.
func Dot(a, b []int8) int32 {
	require(len(a) == len(b) && len(a)%64 == 0, "Dot needs equal lengths that are a multiple of 64")
	if hasVectors && len(a) > 0 {
		return dotVector(a, b)
	}
	return dotPortable(a, b)
}

func dotPortable(a, b []int8) int32 {
	var sum int32
	for i, v := range a {
		sum += int32(v) * int32(b[i])
	}
	return sum
}

// Hamming sets distances[i] to the number of bits in which query differs from
// records[i*stride:][:len(query)]. The query's length is a multiple of 16 from 16 to 4,096.
func Hamming(distances []uint16, records []byte, stride int, query []byte) {
	require(isMultiple(len(query), 16) && len(query) <= 4096, "Hamming needs a query of 16 to 4096 bytes, in steps of 16")
	if len(distances) == 0 {
		return
	}
	require(stride > 0 && len(records) >= len(query) && len(distances)-1 <= (len(records)-len(query))/stride,
		"Hamming needs a record for each distance")
	if hasVectors {
		hammingVector(distances, records, stride, query)
		return
	}
	hammingPortable(distances, records, stride, query)
}

func hammingPortable(distances []uint16, records []byte, stride int, query []byte) {
	le := binary.LittleEndian
	for i := range distances {
		n := 0
		for r, q := records[i*stride:], query; len(r) >= 16 && len(q) >= 16; r, q = r[16:], q[16:] {
			n += bits.OnesCount64(le.Uint64(r)^le.Uint64(q)) + bits.OnesCount64(le.Uint64(r[8:])^le.Uint64(q[8:]))
		}
		distances[i] = uint16(n)
	}
}
