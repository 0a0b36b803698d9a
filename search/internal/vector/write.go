package vector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/search/internal/filelock"
)

// Exclusively runs write while no other process changes the vectors in dir.
func Exclusively(ctx context.Context, dir string, write func() error) error {
	lock, err := filelock.Wait(ctx, dir, "write")
	if err != nil {
		return err
	}
	return lock.While(write)
}

// Entry is the vectors of one entry's pieces.
type Entry struct {
	Seq, Digest int64
	Pieces      [][]float32
}

// Append stores the entries that have no vectors yet. It must be called within Exclusively.
// It does not sync: what a power cut damages is noticed by its checksum, and made again.
func (s *Store) Append(entries []Entry) error {
	if _, err := s.Refresh(); err != nil {
		return err
	}
	s.mu.RLock()
	name, used := "", capacity
	n := len(s.files)
	if n > 0 && s.files[n-1].bytes != nil {
		name, used = s.files[n-1].name, s.files[n-1].read
	}
	s.mu.RUnlock()

	var heads, bodies []byte
	first := used
	for _, e := range entries {
		if s.Has(e.Seq) || e.Seq > math.MaxUint32 {
			continue
		}
		if used+len(e.Pieces) > capacity {
			err := s.writeSlots(name, first, heads, bodies)
			if err == nil {
				name, err = s.newSegment()
			}
			if err != nil {
				return err
			}
			heads, bodies, first, used = nil, nil, 0, 0
		}
		for i, v := range e.Pieces {
			head, body := encodeSlot(label{e.Digest, e.Seq, i, len(e.Pieces)}, minus(v, s.center))
			heads, bodies, used = append(heads, head...), append(bodies, body...), used+1
		}
	}
	return s.writeSlots(name, first, heads, bodies)
}

// writeSlots raises the count last, so that readers never see a slot that is half written.
func (s *Store) writeSlots(name string, first int, heads, bodies []byte) error {
	if len(heads) == 0 {
		return nil
	}
	layout := segment{width: len(s.center)}
	return patchFile(filepath.Join(s.dir, name), false, []patch{
		{layout.bodyAt(first), bodies},
		{layout.headAt(first), heads},
		{countAt, le.AppendUint32(nil, uint32(first+len(heads)/layout.headSize()))},
	})
}

// newSegment adds an empty segment after the others. On most file systems it takes space only as it fills.
func (s *Store) newSegment() (name string, err error) {
	names, err := s.list()
	if err != nil {
		return "", err
	}
	last := 0
	for _, name := range names {
		n, _ := strconv.Atoi(strings.TrimPrefix(name, s.id+"-"))
		last = max(last, n)
	}
	name, draft := fmt.Sprintf("%s-%06d", s.id, last+1), filepath.Join(s.dir, "draft")
	if err := os.WriteFile(draft, newHeader(s.id, len(s.center)), 0o600); err != nil {
		return "", err
	}
	if err := os.Truncate(draft, int64(segment{width: len(s.center)}.bodyAt(capacity))); err != nil {
		return "", err
	}
	return name, os.Rename(draft, filepath.Join(s.dir, name))
}

// patch is bytes to write at an offset.
type patch struct {
	at    int
	bytes []byte
}

// patchFile writes in order, and stops at the first error. It does not write through a map, where a full disk would be a crash.
func patchFile(path string, sync bool, patches []patch) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for i := 0; i < len(patches) && err == nil; i++ {
		_, err = f.WriteAt(patches[i].bytes, int64(patches[i].at))
	}
	if sync && err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}
