package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Backup writes a consistent copy of the journal to path while writes go on.
// The copy appears whole or not at all.
func (j *Journal) Backup(ctx context.Context, path string) error {
	return j.with(ctx, j.readers, func() error {
		if err := j.db.CopyTo(ctx, path); err != nil {
			return fmt.Errorf("back up to %s: %w", path, err)
		}
		return nil
	})
}

// Restored is what Restore did.
type Restored struct {
	// KeptCopy is the path of the journal that was replaced, or "" if there was none. Scrub deletes it.
	KeptCopy string
	// Unerased and Unrevoked list what the backup has brought back: entries that were erased since, and the names
	// of tokens that were revoked. They are also empty if the replaced journal cannot be read.
	Unerased  []int64
	Unrevoked []string
}

// Restore verifies a backup and puts it in place of the journal, which may be in use by other processes or, if it is a file, damaged.
func (j *Journal) Restore(ctx context.Context, backup string) (done Restored, err error) {
	err = j.WithEraseLock(ctx, func() error {
		verify := func(c *conn.Conn) error {
			_, err := (&Reader{c}).Verify(nil)
			return err
		}
		done.KeptCopy, err = sqlite.Restore(ctx, j.path, backup, deriveFormat2, verify, j.db.Replace)
		if err == nil && done.KeptCopy != "" {
			// The restore has succeeded, and the journal that it replaced may well be unreadable.
			_ = sqlite.ReadCopy(ctx, done.KeptCopy, func(replaced *conn.Conn) error {
				return j.View(ctx, func(restored *Reader) error { return done.compare(&Reader{replaced}, restored) })
			})
		}
		return err
	})
	return done, err
}

// compare finds what came back. The replaced journal may have any format, so it reads only columns that all have.
func (done *Restored) compare(replaced, restored *Reader) error {
	erased, err := conn.Collect(replaced.c, conn.Value[ID], "SELECT uid FROM entries WHERE erased ORDER BY seq")
	if err != nil {
		return err
	}
	for _, uid := range erased {
		seqs, err := conn.Collect(restored.c, conn.Value[int64], "SELECT seq FROM entries WHERE uid = ? AND NOT erased", uid)
		if done.Unerased = append(done.Unerased, seqs...); err != nil {
			return err
		}
	}
	valid, err := replaced.Tokens()
	if err != nil {
		return err
	}
	tokens, err := restored.Tokens()
	for _, t := range tokens {
		if !slices.ContainsFunc(valid, func(v Token) bool { return v.Name == t.Name && v.Created.Equal(t.Created) }) {
			done.Unrevoked = append(done.Unrevoked, t.Name)
		}
	}
	return err
}

// WithEraseLock calls do while no Restore, and no other call of WithEraseLock, runs in any process. An erasure takes
// many transactions, and a restore between them would bring its text back. Reads and writes go on.
func (j *Journal) WithEraseLock(ctx context.Context, do func() error) error {
	return j.db.Explain(j.db.Exclusively(ctx, "erase", do))
}

// KeptCopies returns the paths of the copies that migrations and restores have left in the home.
func (j *Journal) KeptCopies() ([]string, error) { return sqlite.KeptCopies(j.path) }
