package project

import (
	"bufio"
	"encoding/hex"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// readReftable is readRef for a repository that keeps its references in tables. The newest table that has the name decides.
func readReftable(gitDir, name string) string {
	dir := filepath.Join(gitDir, "reftable")
	for _, table := range slices.Backward(strings.Fields(readStart(filepath.Join(dir, "tables.list"), 1<<20))) {
		if value, found := findInTable(filepath.Join(dir, filepath.Base(table)), name); found {
			return value
		}
	}
	return ""
}

// The types of a table's records.
const (
	deletedRef = iota
	plainRef
	peeledRef
	symbolicRef
)

// findInTable reads a table's references, which are sorted, up to name. The value of a deleted one is "".
func findInTable(path, name string) (value string, found bool) {
	f, _ := openRegular(path)
	if f == nil {
		return "", false
	}
	defer f.Close()
	t := &tableReader{in: bufio.NewReader(f)}
	header, hashSize := t.bytes(24), 20
	if !strings.HasPrefix(header, "REFT") {
		return "", false
	}
	if header[4] == 2 && t.bytes(4) == "s256" {
		hashSize = 32
	}
	// The first block starts at 0, and so holds the header. A block ends in a list of offsets and their count.
	for start := 0; t.bytes(1) == "r"; start = t.offset {
		end, count := start+bigEndian(t.bytes(3)), make([]byte, 2)
		if _, err := f.ReadAt(count, int64(end-2)); err != nil {
			return "", false
		}
		for key := ""; t.offset < end-2-3*bigEndian(string(count)) && !t.failed; {
			if key, value = t.record(key, hashSize); key >= name {
				return value, key == name && !t.failed
			}
		}
		t.bytes(end - t.offset)
		for next, _ := t.in.Peek(1); string(next) == "\x00" && !t.failed; next, _ = t.in.Peek(1) {
			t.bytes(1) // padding
		}
	}
	return "", false
}

// tableReader reads nothing more once it has failed.
type tableReader struct {
	in     *bufio.Reader
	offset int
	failed bool
}

// record reads a reference, whose name is stored as what it adds to a prefix of the previous one's.
func (t *tableReader) record(previous string, hashSize int) (name, value string) {
	shared, sizeAndType := t.number(), t.number()
	name = previous[:min(shared, len(previous))] + t.bytes(sizeAndType>>3)
	t.number() // of the update that wrote it
	switch sizeAndType & 7 {
	case deletedRef:
	case plainRef:
		value = hex.EncodeToString([]byte(t.bytes(hashSize)))
	case peeledRef:
		t.bytes(2 * hashSize) // a tag, which HEAD never names
	case symbolicRef:
		value = "ref: " + t.bytes(t.number())
	default:
		t.failed = true
	}
	return name, value
}

func (t *tableReader) bytes(n int) string {
	const largestBlock = 1 << 24
	if t.failed = t.failed || n < 0 || n > largestBlock; t.failed {
		return ""
	}
	b := make([]byte, n)
	if _, err := io.ReadFull(t.in, b); err != nil {
		t.failed = true
		return ""
	}
	t.offset += n
	return string(b)
}

// number reads git's variable-length integer, in which each byte that continues it also adds one.
func (t *tableReader) number() (n int) {
	for range 8 {
		b := bigEndian(t.bytes(1))
		if n = n<<7 | b&0x7f; b < 0x80 {
			return n
		}
		n++
	}
	t.failed = true
	return 0
}

func bigEndian(bytes string) (n int) {
	for i := range len(bytes) {
		n = n<<8 | int(bytes[i])
	}
	return n
}
