package search

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// format names the folder of shards. It must change with the analyzer, the keys or the table.
const format = "v1"

// A shard is a folder of two files. It is published by renaming and never changed.
const (
	postingsFile = "postings.zap"
	tableFile    = "table"
)

// Parts come in these sizes, and start at a multiple of their size. So every process
// divides the journal in the same way, and a part is a subtree of the Merkle log.
var (
	shardSizes = []int64{16384, 2048, 256}
	tailSizes  = []int64{256, 64, 16, 4, 1}
)

// spansAt returns the spans of the given sizes that start at first and end by last, largest first.
func spansAt(first, last int64, sizes []int64) []span {
	var spans []span
	for _, size := range sizes {
		if (first-1)%size == 0 && first+size-1 <= last {
			spans = append(spans, span{first, first + size - 1})
		}
	}
	return spans
}

// tile covers as much as it can of s with the fewest spans of the given sizes.
func tile(s span, sizes []int64) []span {
	var spans []span
	for {
		next := spansAt(s.first, s.last, sizes)
		if len(next) == 0 {
			return spans
		}
		spans, s.first = append(spans, next[0]), next[0].last+1
	}
}

// partName returns the name that a part over s has if it is up to date.
func partName(snap Snapshot, s span) (string, error) {
	fingerprint, err := snap.Fingerprint(s.first, s.last)
	return fmt.Sprintf("%010d-%010d-%x", s.first, s.last, fingerprint[:12]), err
}

// listShards returns the names in dir. A folder that cannot be read has none.
func listShards(dir string) map[string]bool {
	files, _ := os.ReadDir(dir)
	names := make(map[string]bool, len(files))
	for _, f := range files {
		names[f.Name()] = true
	}
	return names
}

// openShard checks a shard's files and maps them. Bleve trusts what it reads, so
// a flipped bit that is not caught here changes results or panics.
func openShard(dir, name string, s span) (*part, error) {
	p := &part{span: s, name: name}
	postings := filepath.Join(dir, name, postingsFile)
	seed, info, err := checksum(name, postings)
	if err != nil {
		return nil, err
	}
	encoded, err := os.ReadFile(filepath.Join(dir, name, tableFile))
	if err != nil {
		return nil, err
	}
	if p.table, err = decodeTable(encoded, int(s.len()), seed); err != nil {
		return nil, err
	}
	err = guard(func() (err error) {
		p.segment, err = new(zap.ZapPlugin).Open(postings)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.file = info
	return p, nil
}

// checksum covers a shard's name too, so that another shard's files do not pass for its own.
func checksum(name, path string) (uint32, os.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return 0, nil, err
	}
	sum := crc32.New(castagnoli)
	sum.Write([]byte(name))
	_, err = io.Copy(sum, f)
	return sum.Sum32(), info, err
}

// intact reports whether the file that a shard has mapped is still in place and unchanged.
func (p *part) intact(dir string) bool {
	now, err := os.Stat(filepath.Join(dir, p.name, postingsFile))
	return err == nil && os.SameFile(p.file, now) && now.Size() == p.file.Size() && now.ModTime().Equal(p.file.ModTime())
}

var errFault = errors.New("a shard changed while it was read")

// guard turns a crash on a mapped file, which someone may cut short at any time, into errFault.
func guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errFault, cause)
		}
	}()
	return read()
}

// writeShard joins consecutive parts into a new, synced shard in the folder path.
func writeShard(ctx context.Context, path, name string, parts []*part) error {
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	postings := filepath.Join(path, postingsFile)
	if err := guard(func() error { return writePostings(ctx, postings, parts) }); err != nil {
		return err
	}
	seed, _, err := checksum(name, postings)
	if err != nil {
		return err
	}
	t := joinTables(parts)
	if err := os.WriteFile(filepath.Join(path, tableFile), t.encode(seed), 0o600); err != nil {
		return err
	}
	// zapx has synced the postings. Windows cannot sync a folder.
	if err := syncFile(filepath.Join(path, tableFile), os.O_WRONLY); err != nil || runtime.GOOS == "windows" {
		return err
	}
	return syncFile(path, os.O_RDONLY)
}

func writePostings(ctx context.Context, path string, parts []*part) error {
	if len(parts) == 1 && parts[0].file == nil {
		return parts[0].segment.(segment.UnpersistedSegment).Persist(path)
	}
	segments := make([]segment.Segment, len(parts))
	for i, p := range parts {
		segments[i] = p.segment
	}
	cancel := make(chan struct{})
	defer context.AfterFunc(ctx, func() { close(cancel) })()
	_, _, err := new(zap.ZapPlugin).Merge(segments, make([]*roaring.Bitmap, len(parts)), path, cancel, nil)
	return err
}

func syncFile(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
