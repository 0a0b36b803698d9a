package shard

import (
	"cmp"
	"context"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/store/disk"
)

// format names the folder of shards. It must change with the analyzer, the keys or the table.
const format = "v3"

// earlierFormats names the folders that earlier releases built. Builders delete them.
var earlierFormats = []string{"v1", "v2", "v2-small"}

// smallFormat names the folder of small shards.
const smallFormat = format + "-small"

// VectorFolder names the folder beside the shards that holds the vectors. They take far longer to make, so they outlive the shards.
const VectorFolder = "meaning"

// A shard is a folder with these files, and perhaps a blocksFile. It is published by renaming and never changed.
const (
	postingsFile = "postings.zap"
	tableFile    = "table"
)

// pathOf returns where the shard with this span and name belongs.
func (set *Set) pathOf(s span, name string) string {
	if s.small() {
		return filepath.Join(set.smallDir, name)
	}
	return filepath.Join(set.dir, name)
}

// list returns the paths of everything in the folders. A folder that cannot be read counts as empty.
func list(dirs ...string) map[string]bool {
	paths := map[string]bool{}
	for _, dir := range dirs {
		files, _ := os.ReadDir(dir)
		for _, f := range files {
			paths[filepath.Join(dir, f.Name())] = true
		}
	}
	return paths
}

// openShard checks a shard's files and maps them. Bleve trusts what it reads, so
// a flipped bit that is not caught here changes results or panics.
// If it is trusting, it checks the postings only if they were changed after the table was written.
func openShard(path string, s span, trusting bool) (*Part, error) {
	p := &Part{span: s, name: filepath.Base(path), path: path}
	postings, table := filepath.Join(path, postingsFile), filepath.Join(path, tableFile)
	info, postingsErr := os.Stat(postings)
	tableInfo, err := os.Stat(table)
	if err = cmp.Or(postingsErr, err); err != nil {
		return nil, err
	}
	var recorded uint32
	err = readMapped(table, func(encoded []byte) (err error) {
		p.table, recorded, err = decodeTable(encoded, int(s.count()), p.name)
		return err
	})
	if err == nil && (!trusting || info.ModTime().After(tableInfo.ModTime())) {
		var sum uint32
		if sum, err = checksum(postings); err == nil && sum != recorded {
			err = errChecksum
		}
	}
	if err != nil {
		return nil, err
	}
	err = mapped.Guard(func() (err error) {
		p.Segment, err = new(zap.ZapPlugin).Open(postings)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.file = info
	return p, nil
}

func checksum(path string) (sum uint32, err error) {
	err = readMapped(path, func(content []byte) error {
		sum = crc32.Checksum(content, castagnoli)
		return nil
	})
	return sum, err
}

// readMapped calls read with a file's content, which is not copied and so must not be kept.
func readMapped(path string, read func([]byte) error) error {
	file, err := mapped.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return mapped.Guard(func() error { return read(file.Bytes) })
}

// intact reports whether the file that a shard has mapped is still in place and unchanged.
func (p *Part) intact() bool {
	now, err := os.Stat(filepath.Join(p.path, postingsFile))
	return err == nil && os.SameFile(p.file, now) && now.Size() == p.file.Size() && now.ModTime().Equal(p.file.ModTime())
}

// writeShard joins consecutive parts into a new, synced shard in the folder path.
// moreWords returns words to list besides those of the parts. It runs while the postings are written.
func writeShard(ctx context.Context, path string, parts []*Part, moreWords func() (map[string]bool, error)) error {
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	postings := filepath.Join(path, postingsFile)
	written := make(chan error, 1)
	go func() { written <- mapped.Guard(func() error { return writePostings(ctx, postings, parts) }) }()
	words, err := moreWords()
	if err := cmp.Or(<-written, err); err != nil {
		return err
	}
	sum, err := checksum(postings)
	if err != nil {
		return err
	}
	t := joinTables(parts, words)
	// zapx has synced the postings, and this syncs the table and the folder.
	return disk.Replace(filepath.Join(path, tableFile), func(draft *os.File) error {
		_, err := draft.Write(t.encode(sum, filepath.Base(path)))
		return err
	})
}

func writePostings(ctx context.Context, path string, parts []*Part) error {
	if len(parts) == 1 && parts[0].file == nil {
		return parts[0].Segment.(segment.UnpersistedSegment).Persist(path)
	}
	segments, leftOut := make([]segment.Segment, len(parts)), make([]*roaring.Bitmap, len(parts))
	for i, p := range parts {
		segments[i], leftOut[i] = p.Segment, p.leftOut
	}
	cancel := make(chan struct{})
	defer context.AfterFunc(ctx, func() { close(cancel) })()
	_, _, err := new(zap.ZapPlugin).Merge(segments, leftOut, path, cancel, nil)
	return err
}
