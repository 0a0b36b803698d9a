package search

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
	rows []row
	// words lists the part's words as they are spelled, each between two newlines.
	// Prefixes and typos cannot be matched against stems.
	words []byte

	// These follow from the rows.
	lengths   []uint32 // packed, since scoring reads nothing else
	total     volume
	byProject map[uint32]volume
}

// row describes one document. It is zero for an entry that cannot be found.
type row struct {
	time, digest             int64
	length, project, session uint32
}

const rowSize = 2*8 + 3*4

// volume counts documents and their words.
type volume struct{ docs, words int64 }

func (v *volume) add(o volume) { v.docs, v.words = v.docs+o.docs, v.words+o.words }

// sum works out what follows from the rows.
func (t *table) sum() {
	t.total, t.byProject = volume{}, map[uint32]volume{}
	t.lengths = make([]uint32, len(t.rows))
	for i, r := range t.rows {
		if t.lengths[i] = r.length; r.length > 0 {
			v := t.byProject[r.project]
			v.add(volume{1, int64(r.length)})
			t.byProject[r.project] = v
			t.total.add(volume{1, int64(r.length)})
		}
	}
}

func joinWords(words map[string]bool) []byte {
	return []byte("\n" + strings.Join(slices.Sorted(maps.Keys(words)), "\n") + "\n")
}

// joinTables returns the table of consecutive parts.
func joinTables(parts []*part) table {
	var t table
	words := map[string]bool{}
	for _, p := range parts {
		t.rows = append(t.rows, p.rows...)
		for word := range strings.FieldsFuncSeq(string(p.words), func(r rune) bool { return r == '\n' }) {
			words[word] = true
		}
	}
	t.words = joinWords(words)
	return t
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// encode returns the rows, the words, and a checksum that continues from seed.
func (t *table) encode(seed uint32) []byte {
	le := binary.LittleEndian
	b := make([]byte, 0, len(t.rows)*rowSize+len(t.words)+crc32.Size)
	for _, r := range t.rows {
		b = le.AppendUint64(le.AppendUint64(b, uint64(r.time)), uint64(r.digest))
		b = le.AppendUint32(le.AppendUint32(le.AppendUint32(b, r.length), r.project), r.session)
	}
	b = append(b, t.words...)
	return le.AppendUint32(b, crc32.Update(seed, castagnoli, b))
}

var errChecksum = errors.New("its checksum does not match")

func decodeTable(b []byte, rows int, seed uint32) (table, error) {
	le := binary.LittleEndian
	end := len(b) - crc32.Size
	if end < rows*rowSize || crc32.Update(seed, castagnoli, b[:end]) != le.Uint32(b[end:]) {
		return table{}, errChecksum
	}
	t := table{rows: make([]row, rows), words: bytes.Clone(b[rows*rowSize : end])}
	for i := range t.rows {
		r := b[i*rowSize:][:rowSize]
		t.rows[i] = row{
			time: int64(le.Uint64(r)), digest: int64(le.Uint64(r[8:])),
			length: le.Uint32(r[16:]), project: le.Uint32(r[20:]), session: le.Uint32(r[24:]),
		}
		if t.rows[i].digest != 0 {
			t.rows[i].digest |= 1 // store.Digest sets this bit, but the first release's shards do not
		}
	}
	t.sum()
	return t, nil
}
