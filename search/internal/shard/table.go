package shard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// table is what a part holds beside its postings.
type table struct {
	Rows []Row
	// Words lists the part's words as they are spelled, in order, each between two newlines.
	// The postings have only stems, against which prefixes and typos cannot be matched.
	Words []byte

	// These are computed from the rows.
	Lengths   []uint32 // a compact copy, since scoring reads nothing else of a row
	Total     Volume   // of the documents that are not captured
	Captured  []uint16 // the numbers of the others
	ByProject map[uint32]Volume
}

// Row describes one document. It is zero for an entry that cannot be found.
type Row struct {
	Time, Digest     int64  // Time is in Unix microseconds
	Length           uint32 // in words
	Project, Session uint32 // see ProjectID and ShortID
	Decision         bool   // it is a decision, or states one
	Captured         bool
}

const rowSize = 2*8 + 3*4 + 2

// Volume counts documents and their words.
type Volume struct{ Docs, Words int64 }

// Add adds o to v.
func (v *Volume) Add(o Volume) { v.Docs, v.Words = v.Docs+o.Docs, v.Words+o.Words }

func (t *table) computeTotals() {
	t.Total, t.Captured, t.ByProject = Volume{}, nil, map[uint32]Volume{}
	t.Lengths = make([]uint32, len(t.Rows))
	var run Volume // of the rows since the project last changed, which spares most uses of the map
	for i, r := range t.Rows {
		t.Lengths[i] = r.Length
		if r.Length > 0 {
			run.Add(Volume{1, int64(r.Length)})
		}
		if r.Captured {
			t.Captured = append(t.Captured, uint16(i))
		}
		if run.Docs > 0 && (i+1 == len(t.Rows) || t.Rows[i+1].Project != r.Project) {
			if !r.Captured {
				t.Total.Add(run)
			}
			run.Add(t.ByProject[r.Project])
			t.ByProject[r.Project], run = run, Volume{}
		}
	}
}

func joinWords(words map[string]bool) []byte {
	return []byte("\n" + strings.Join(slices.Sorted(maps.Keys(words)), "\n") + "\n")
}

// joinTables returns the table of consecutive parts. Its word list also has words, which it adds to.
func joinTables(parts []*Part, words map[string]bool) table {
	var t table
	for _, p := range parts {
		t.Rows = append(t.Rows, p.Rows...)
		for word := range strings.FieldsFuncSeq(string(p.Words), func(r rune) bool { return r == '\n' }) {
			words[word] = true
		}
	}
	t.Words = joinWords(words)
	return t
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// seal returns a checksum that covers the shard's name as well, so that files copied from another shard are rejected.
func seal(name string, content []byte) uint32 {
	return crc32.Update(crc32.Checksum([]byte(name), castagnoli), castagnoli, content)
}

// encode returns the rows, the words, the checksum of the postings, and a seal over all that.
func (t *table) encode(postings uint32, name string) []byte {
	le := binary.LittleEndian
	b := make([]byte, 0, len(t.Rows)*rowSize+len(t.Words)+2*crc32.Size)
	for _, r := range t.Rows {
		b = le.AppendUint64(le.AppendUint64(b, uint64(r.Time)), uint64(r.Digest))
		b = le.AppendUint32(le.AppendUint32(le.AppendUint32(b, r.Length), r.Project), r.Session)
		b = append(b, byteOf(r.Decision), byteOf(r.Captured))
	}
	b = le.AppendUint32(append(b, t.Words...), postings)
	return le.AppendUint32(b, seal(name, b))
}

func byteOf(flag bool) byte {
	if flag {
		return 1
	}
	return 0
}

var errChecksum = errors.New("its checksum does not match")

func decodeTable(b []byte, rows int, name string) (t table, postings uint32, err error) {
	le := binary.LittleEndian
	end := len(b) - 2*crc32.Size
	if end < rows*rowSize || seal(name, b[:end+crc32.Size]) != le.Uint32(b[end+crc32.Size:]) {
		return t, 0, errChecksum
	}
	t = table{Rows: make([]Row, rows), Words: bytes.Clone(b[rows*rowSize : end])}
	for i := range t.Rows {
		r := b[i*rowSize:][:rowSize]
		t.Rows[i] = Row{
			Time: int64(le.Uint64(r)), Digest: int64(le.Uint64(r[8:])),
			Length: le.Uint32(r[16:]), Project: le.Uint32(r[20:]), Session: le.Uint32(r[24:]), Decision: r[28] == 1, Captured: r[29] == 1,
		}
	}
	t.computeTotals()
	return t, le.Uint32(b[end:]), nil
}
