// Package vector keeps the vectors of a journal's entries in files that all processes map, and compares a query with them.
//
// The files are a cache. A vector counts only while its checksum holds and its label has the digest of
// the entry's text, so no damaged or outdated one is ever used. Any number of processes may read,
// and whoever writes must hold the lock that Exclusively takes.
package vector

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bits-and-blooms/bitset"

	"github.com/thinklog/thinklog/search/internal/mapped"
)

// Store is one process's view of one model's vectors. It is safe for concurrent use.
type Store struct {
	dir, id string
	// center is the mean of the model's background. A model's vectors all point in much the same
	// direction, so what is stored is their difference from it, whose signs say far more.
	center     []float32
	background []quantized
	damaged    atomic.Bool

	mu         sync.RWMutex
	closed     bool
	files      []file
	slots      []uint32      // by entry number: the place of its first piece, counted from 1 across files; or 0
	embedded   bitset.BitSet // the entries that have a place
	generation int
}

// file is a mapped segment, and how far it has been read.
type file struct {
	*mapped.File
	segment // zero if the file is damaged
	name    string
	read    int // slots
	swept   uint32
}

// Open returns the vectors in dir of the model with this id and background. It reads nothing until Refresh.
func Open(dir, id string, background [][]float32) *Store {
	s := &Store{dir: dir, id: id, center: make([]float32, widthFor(len(background[0])))}
	for _, v := range background {
		for i, x := range v {
			s.center[i] += x / float32(len(background))
		}
	}
	for _, v := range background {
		s.background = append(s.background, quantize(minus(v, s.center)))
	}
	return s
}

// ErrClosed comes from a Store whose model was replaced or removed meanwhile.
var ErrClosed = errors.New("the vectors are no longer in use")

// Close releases the files. The Store is empty from then on.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget()
	s.closed = true
}

func (s *Store) forget() {
	for _, f := range s.files {
		f.Close()
	}
	s.files, s.slots, s.embedded = nil, nil, bitset.BitSet{}
	s.generation++
	s.damaged.Store(false)
}

// Damaged reports whether a damaged or outdated vector was met since the last sweep.
func (s *Store) Damaged() bool { return s.damaged.Load() }

// Refresh takes in what any process has written. The number that it returns changes when vectors may have gone.
func (s *Store) Refresh() (generation int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, ErrClosed
	}
	names, err := s.list()
	if err == nil {
		err = mapped.Guard(func() error { return s.catchUp(names) })
	}
	if err != nil {
		s.forget()
	}
	return s.generation, err
}

// list returns the names of the model's segments, oldest first.
func (s *Store) list() (names []string, err error) {
	files, err := os.ReadDir(s.dir)
	for _, f := range files {
		if strings.HasPrefix(f.Name(), s.id+"-") && f.Type().IsRegular() {
			names = append(names, f.Name())
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func (s *Store) catchUp(names []string) error {
	for i, f := range s.files {
		if i >= len(names) || names[i] != f.name || !f.onlyGrew() {
			s.forget()
			break
		}
	}
	for _, name := range names[len(s.files):] {
		opened, err := mapped.Open(filepath.Join(s.dir, name))
		if err != nil {
			return err
		}
		s.files = append(s.files, file{File: opened, name: name})
		if seg, id, ok := openSegment(opened.Bytes); ok && id == s.id && seg.width == len(s.center) {
			s.files[len(s.files)-1].segment, s.files[len(s.files)-1].swept = seg, seg.sweeps()
		} else {
			s.damaged.Store(true)
		}
	}
	for i := range s.files {
		s.readNewSlots(i)
	}
	return nil
}

// onlyGrew reports whether the slots that were read are still as they were.
func (f *file) onlyGrew() bool {
	inPlace, _ := f.Check()
	if !inPlace || f.bytes == nil {
		return inPlace
	}
	_, _, ok := openSegment(f.bytes)
	return ok && f.sweeps() == f.swept && f.count() >= f.read
}

func (s *Store) readNewSlots(i int) {
	f := &s.files[i]
	if f.bytes == nil {
		return
	}
	for count := f.count(); f.read < count; f.read++ {
		l := f.label(f.read)
		if l.seq == 0 || l.piece != 0 {
			continue
		}
		if l.seq >= int64(len(s.slots)) {
			if !f.intact(f.read, l, 1) { // a damaged number could ask for gigabytes
				s.damaged.Store(true)
				continue
			}
			s.slots = append(s.slots, make([]uint32, l.seq+l.seq/4+1024-int64(len(s.slots)))...)
		}
		s.slots[l.seq] = uint32(i*capacity + f.read + 1)
		s.embedded.Set(uint(l.seq))
	}
}

// Has reports whether an entry had a vector at the last Refresh. It does not check that vector.
func (s *Store) Has(seq int64) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.embedded.Test(uint(seq))
}

// reading runs read while the files stay mapped.
func (s *Store) reading(read func()) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return mapped.Guard(func() error {
		read()
		return nil
	})
}

// vectors returns up to limit pieces of an entry whose text has this digest, or none. It must be called within reading.
func (s *Store) vectors(seq, digest int64, limit int) []quantized {
	if digest == 0 || !s.embedded.Test(uint(seq)) {
		return nil
	}
	place := int(s.slots[seq] - 1)
	f, first := &s.files[place/capacity], place%capacity
	l := f.label(first)
	n := min(l.pieces, limit)
	if l.seq != seq || l.digest != digest || !f.intact(first, l, n) {
		s.damaged.Store(true)
		return nil
	}
	pieces := make([]quantized, n)
	for i := range pieces {
		pieces[i] = f.vector(first + i)
	}
	return pieces
}

// Count checks the vectors of the entries, given the digest of each by its number, and returns how many have theirs.
func (s *Store) Count(digests []int64) (n int64, err error) {
	err = s.reading(func() {
		for seq, digest := range digests {
			if s.vectors(int64(seq), digest, capacity) != nil {
				n++
			}
		}
	})
	return n, err
}
