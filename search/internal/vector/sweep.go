package vector

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/search/internal/filelock"
)

// Sweep overwrites every vector in dir, of any model, that is damaged or whose text the journal no longer has.
// It deletes whatever is not a segment. A nil error means that this is on disk.
//
// digests returns the digest of each entry's text by its number, or 0. It is called at most once, while nobody can add a vector.
func Sweep(ctx context.Context, dir string, digests func() ([]int64, error)) error {
	digests = sync.OnceValues(digests)
	return eachFile(ctx, dir, func(path string, file fs.DirEntry) error {
		info, err := file.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() > int64(segment{width: maxWidth}.bodyAt(capacity)) {
			return os.RemoveAll(path)
		}
		content, err := os.ReadFile(path)
		s, id, ok := openSegment(content)
		if err != nil || !ok || !strings.HasPrefix(file.Name(), id+"-") {
			return os.RemoveAll(path)
		}
		current, err := digests()
		if err != nil {
			return err
		}
		if patchFile(path, true, s.sweep(current)) != nil { // on some file systems even overwriting needs free space
			return os.Remove(path)
		}
		return nil
	})
}

// sweep returns the patches that empty every slot but the good ones.
func (s segment) sweep(digests []int64) (patches []patch) {
	zeros := make([]byte, s.bodySize())
	for slot := 0; slot < capacity; slot++ {
		l := s.label(slot)
		if l.seq < int64(len(digests)) && l.digest == digests[l.seq] && slot+l.pieces <= s.count() && s.intact(slot, l, l.pieces) {
			slot += l.pieces - 1
			continue
		}
		for _, p := range []patch{{s.headAt(slot), zeros[:s.headSize()]}, {s.bodyAt(slot), zeros}} {
			if !bytes.Equal(s.bytes[p.at:][:len(p.bytes)], p.bytes) {
				patches = append(patches, p)
			}
		}
	}
	return append(patches, patch{sweepsAt, le.AppendUint32(nil, s.sweeps()+1)})
}

// Remove deletes the vectors in dir of every model but the one whose id keep returns, which may be "".
// It calls keep while nobody can add a vector.
func Remove(ctx context.Context, dir string, keep func() string) error {
	keep = sync.OnceValue(keep)
	return eachFile(ctx, dir, func(path string, file fs.DirEntry) error {
		if strings.HasPrefix(file.Name(), keep()+"-") {
			return nil
		}
		return os.RemoveAll(path)
	})
}

// eachFile calls change, within Exclusively, for everything in dir but the locks. It does not create dir.
func eachFile(ctx context.Context, dir string, change func(path string, file fs.DirEntry) error) error {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return os.Remove(dir)
	}
	return Exclusively(ctx, dir, func() error {
		files, err := os.ReadDir(dir)
		for i := 0; i < len(files) && err == nil; i++ {
			if !isLock(files[i]) {
				err = errors.Join(ctx.Err(), change(filepath.Join(dir, files[i].Name()), files[i]))
			}
		}
		return err
	})
}

func isLock(file fs.DirEntry) bool {
	info, err := file.Info()
	return err == nil && info.Size() == 0 && filepath.Ext(file.Name()) == filelock.Suffix
}
