package vector

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"unsafe"

	"github.com/thinklog/thinklog/search/internal/encoder/kernel"
)

// A segment is a file of a fixed size, with a slot for each of `capacity` vectors. Slots are
// filled in order, and an entry's pieces take consecutive slots. A slot of zeros is empty.
//
// After the header come the heads of all slots, which a search scans, and then their bodies.
// A head has the vector's sign bits and a label. A body has the vector in eight bits, its scale,
// and a checksum of the head and the body. Numbers are little-endian.
type segment struct {
	bytes []byte
	width int // the model's dimensions, rounded up to a multiple of 128
}

const (
	capacity = 1 << 14

	// The header is the format, the model's id, and three 32-bit numbers.
	format     = "thinklog vectors 01\n"
	idSize     = 16
	widthAt    = len(format) + idSize
	countAt    = widthAt + 4 // of the slots that have been used
	sweepsAt   = countAt + 4 // changes with every sweep
	headerSize = 64

	labelSize = 16
	maxWidth  = 4096
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// label says whose vector a slot holds.
type label struct {
	digest        int64 // of the entry's text
	seq           int64 // stored in 32 bits
	piece, pieces int   // stored in 16 bits each
}

func widthFor(dimensions int) int { return kernel.RoundUp(dimensions, 128) }

// openSegment returns the segment in bytes and the id of its model, or false if the header is damaged.
func openSegment(bytes []byte) (s segment, id string, ok bool) {
	if len(bytes) < headerSize || string(bytes[:len(format)]) != format {
		return s, "", false
	}
	s = segment{bytes, int(min(le.Uint32(bytes[widthAt:]), maxWidth+1))}
	ok = s.width > 0 && s.width == widthFor(s.width) && len(bytes) == s.bodyAt(capacity) && le.Uint32(bytes[countAt:]) <= capacity
	return s, string(bytes[len(format):widthAt]), ok
}

func newHeader(id string, width int) []byte {
	header := make([]byte, headerSize)
	copy(header, format+id)
	le.PutUint32(header[widthAt:], uint32(width))
	return header
}

func (s segment) count() int     { return int(min(le.Uint32(s.bytes[countAt:]), capacity)) }
func (s segment) sweeps() uint32 { return le.Uint32(s.bytes[sweepsAt:]) }

func (s segment) headSize() int       { return s.width/8 + labelSize }
func (s segment) bodySize() int       { return s.width + 8 }
func (s segment) headAt(slot int) int { return headerSize + slot*s.headSize() }
func (s segment) bodyAt(slot int) int { return s.headAt(capacity) + slot*s.bodySize() }

func (s segment) head(slot int) []byte { return s.bytes[s.headAt(slot):][:s.headSize()] }
func (s segment) body(slot int) []byte { return s.bytes[s.bodyAt(slot):][:s.bodySize()] }

func (s segment) label(slot int) label {
	b := s.bytes[s.headAt(slot)+s.width/8:][:labelSize]
	return label{int64(le.Uint64(b)), int64(le.Uint32(b[8:])), int(le.Uint16(b[12:])), int(le.Uint16(b[14:]))}
}

func (s segment) vector(slot int) quantized {
	body := s.body(slot)
	return quantized{unsafe.Slice((*int8)(unsafe.Pointer(&body[0])), s.width), math.Float32frombits(le.Uint32(body[s.width:]))}
}

func checksum(head, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(head, castagnoli), castagnoli, body)
}

// intact reports whether the slots from first on hold the first n pieces of the entry that l describes.
func (s segment) intact(first int, l label, n int) bool {
	for l.piece = 0; l.piece < n; l.piece++ {
		slot := first + l.piece
		if slot >= capacity || s.label(slot) != l {
			return false
		}
		body := s.body(slot)
		if checksum(s.head(slot), body[:s.width+4]) != le.Uint32(body[s.width+4:]) {
			return false
		}
	}
	return n > 0
}

// encodeSlot returns the head and the body for a vector whose length is the segment's width.
func encodeSlot(l label, v []float32) (head, body []byte) {
	head = le.AppendUint32(le.AppendUint64(signs(v), uint64(l.digest)), uint32(l.seq))
	head = le.AppendUint16(le.AppendUint16(head, uint16(l.piece)), uint16(l.pieces))
	q := quantize(v)
	body = make([]byte, len(v), len(v)+8)
	for i, value := range q.values {
		body[i] = byte(value)
	}
	body = le.AppendUint32(body, math.Float32bits(q.scale))
	return head, le.AppendUint32(body, checksum(head, body))
}
