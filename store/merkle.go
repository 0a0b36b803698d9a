package store

import (
	"database/sql"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/ledger"
	"github.com/thinklog/thinklog/store/internal/sqlite"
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
	return conn.Value[int64](r.c.Row("SELECT coalesce(max(seq), 0) FROM entries"))
}

// Checkpoint returns the checkpoint of the whole log.
func (r *Reader) Checkpoint() (c Checkpoint, err error) {
	if c.Origin, err = conn.Value[string](r.c.Row("SELECT origin FROM log_origin")); err != nil {
		return c, err
	}
	if c.Size, err = r.Size(); err != nil {
		return c, err
	}
	c.Root, err = tlog.TreeHash(c.Size, ledger.Subtrees(r.subtree))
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
	root, err := tlog.TreeHash(old.Size, ledger.Subtrees(r.subtree))
	if err == nil && root != old.Root {
		return fmt.Errorf("the first %d entries are not those of the checkpoint: history was rewritten", old.Size)
	}
	return err
}

// Fingerprint changes whenever what the entries first to last hold changes: it
// differs between journals, after a restore, and after an erasure among them or a merge of their project.
// The range must be a subtree of the log: its length a power of two that divides last.
func (r *Reader) Fingerprint(first, last int64) ([32]byte, error) {
	hash, err := r.subtree(bits.TrailingZeros64(uint64(last-first+1)), last)
	if err != nil {
		return hash, err
	}
	var erased, moved []byte
	err = r.c.Row(`SELECT (SELECT string_agg(CAST(seq AS TEXT), ',' ORDER BY seq) FROM entries INDEXED BY erased_entries WHERE erased AND seq BETWEEN ?1 AND ?2),
		(SELECT string_agg(hex(merged) || hex(project), ',' ORDER BY merged) FROM project_merges WHERE last_seq >= ?1 AND first_seq <= ?2)`, first, last).Scan(&erased, &moved)
	return tlog.NodeHash(hash, tlog.RecordHash(append(erased, moved...))), err
}

// subtree returns the stored hash of the 2^level entries that end with last.
func (r *Reader) subtree(level int, last int64) (tlog.Hash, error) {
	hashes, err := conn.Value[[]byte](r.c.Row("SELECT hashes FROM entries WHERE seq = ?", last))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return tlog.Hash{}, err
	}
	if len(hashes) < (level+1)*tlog.HashSize {
		return tlog.Hash{}, fmt.Errorf("%w: entry %d or its hashes are missing", sqlite.ErrDamaged, last)
	}
	return tlog.Hash(hashes[level*tlog.HashSize:]), nil
}
