package store

import (
	"database/sql"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

// Checkpoint commits to the first Size entries of a log.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   [32]byte
}

// String returns the three lines of a C2SP checkpoint.
func (c Checkpoint) String() string {
	return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, tlog.Hash(c.Root))
}

// ParseCheckpoint reads what String wrote. Later lines, such as signatures, are ignored.
func ParseCheckpoint(text string) (Checkpoint, error) {
	if f := strings.Fields(strings.TrimPrefix(text, "\ufeff")); len(f) >= 3 {
		size, sizeErr := strconv.ParseInt(f[1], 10, 62)
		root, rootErr := tlog.ParseHash(f[2])
		if sizeErr == nil && rootErr == nil && size >= 0 {
			return Checkpoint{Origin: f[0], Size: size, Root: root}, nil
		}
	}
	return Checkpoint{}, errors.New("not a checkpoint: want the three lines that `thinklog checkpoint` prints (origin, size, root hash)")
}

// Size returns the number of the last entry.
func (r *Reader) Size() (int64, error) {
	return scanValue[int64](r.row("SELECT coalesce(max(seq), 0) FROM entries"))
}

// Checkpoint returns the checkpoint of the whole log.
func (r *Reader) Checkpoint() (c Checkpoint, err error) {
	if c.Origin, err = scanValue[string](r.row("SELECT origin FROM log")); err != nil {
		return c, err
	}
	if c.Size, err = r.Size(); err != nil {
		return c, err
	}
	c.Root, err = tlog.TreeHash(c.Size, r.hashReader())
	return c, err
}

// extends fails unless the log begins with the entries that old commits to.
func (r *Reader) extends(old Checkpoint) error {
	now, err := r.Checkpoint()
	switch {
	case err != nil:
		return err
	case now.Origin != old.Origin:
		return fmt.Errorf("the checkpoint is of the log %q, but this journal is %q: it is another journal, or was rewritten", old.Origin, now.Origin)
	case now.Size < old.Size:
		return fmt.Errorf("entry %d is missing: the checkpoint has %d entries and the journal only %d", now.Size+1, old.Size, now.Size)
	}
	root, err := tlog.TreeHash(old.Size, r.hashReader())
	if err == nil && root != old.Root {
		return fmt.Errorf("the first %d entries are not those of the checkpoint: history was rewritten", old.Size)
	}
	return err
}

// Fingerprint changes whenever what the entries first to last hold changes: it
// differs between journals, after a restore, and after an erasure among them.
// The range must be a subtree of the log: its length a power of two that divides last.
func (r *Reader) Fingerprint(first, last int64) ([32]byte, error) {
	hash, err := r.subtree(bits.TrailingZeros64(uint64(last-first+1)), last)
	if err != nil {
		return hash, err
	}
	erased, err := scanValue[[]byte](r.row(
		"SELECT group_concat(seq) FROM entries INDEXED BY erased_entries WHERE erased AND seq BETWEEN ? AND ?", first, last))
	return tlog.NodeHash(hash, tlog.RecordHash(erased)), err
}

// LastErasure returns the number of the latest tombstone, or 0.
func (r *Reader) LastErasure() (int64, error) {
	return scanValue[int64](r.row("SELECT coalesce(max(seq), 0) FROM entries INDEXED BY erasures WHERE kind = 'erasure'"))
}

// subtree returns the stored hash of the 2^level entries that end with last.
func (r *Reader) subtree(level int, last int64) (tlog.Hash, error) {
	hashes, err := scanValue[[]byte](r.row("SELECT hashes FROM entries WHERE seq = ?", last))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return tlog.Hash{}, err
	}
	if len(hashes) < (level+1)*tlog.HashSize {
		return tlog.Hash{}, fmt.Errorf("%w: entry %d or its hashes are missing", errDamaged, last)
	}
	return tlog.Hash(hashes[level*tlog.HashSize:]), nil
}

func (r *Reader) hashReader() tlog.HashReader { return readHashes(r.subtree) }

// readHashes adapts a source of subtree hashes to tlog's numbering.
func readHashes(subtree func(level int, last int64) (tlog.Hash, error)) tlog.HashReaderFunc {
	return func(indexes []int64) (hashes []tlog.Hash, err error) {
		hashes = make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			level, n := tlog.SplitStoredHashIndex(index)
			if hashes[i], err = subtree(level, (n+1)<<level); err != nil {
				return nil, err
			}
		}
		return hashes, nil
	}
}

// frontier is the right edge of the Merkle tree: all that it takes to add leaves.
type frontier struct {
	size   int64
	latest map[int]tlog.Hash // by level, for subtrees that add completed
	stored *Reader           // has the earlier ones
}

func (r *Reader) frontier() (*frontier, error) {
	size, err := r.Size()
	return &frontier{size: size, latest: map[int]tlog.Hash{}, stored: r}, err
}

// add returns the hashes to store beside a new leaf.
func (f *frontier) add(leaf []byte) ([]byte, error) {
	hashes, err := tlog.StoredHashes(f.size, leaf, readHashes(func(level int, last int64) (tlog.Hash, error) {
		if hash, ok := f.latest[level]; ok {
			return hash, nil
		}
		return f.stored.subtree(level, last)
	}))
	if err != nil {
		return nil, err
	}
	f.size++
	joined := make([]byte, 0, len(hashes)*tlog.HashSize)
	for level, hash := range hashes {
		f.latest[level] = hash
		joined = append(joined, hash[:]...)
	}
	return joined, nil
}
