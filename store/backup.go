package store

import (
	"context"
	"fmt"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Backup writes a consistent copy of the journal to path while writes go on.
// The copy appears whole or not at all.
func (j *Journal) Backup(ctx context.Context, path string) error {
	return j.withConn(ctx, j.readers, func(file *sqlite.File, _ *conn.Conn) error {
		if err := file.CopyTo(ctx, path); err != nil {
			return fmt.Errorf("back up to %s: %w", path, err)
		}
		return nil
	})
}

// Restore verifies a backup and puts it in place of the journal, which may be damaged or in use by other
// processes. It returns the path at which it kept that journal, or "" if there was none. Scrub deletes that copy.
func (j *Journal) Restore(ctx context.Context, backup string) (kept string, err error) {
	kept, err = sqlite.Restore(ctx, j.path, backup, deriveFormat2, func(c *conn.Conn) error {
		_, err := (&Reader{c}).Verify(nil)
		return err
	})
	return kept, j.explain(err)
}

// KeptCopies returns the paths of the copies that migrations and restores have left in the home.
func (j *Journal) KeptCopies() ([]string, error) { return sqlite.KeptCopies(j.path) }
