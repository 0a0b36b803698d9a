package store

import (
	"context"
	"fmt"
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

// WithEraseLock calls do while no Restore, and no other call of WithEraseLock, runs in any process. An erasure takes
// many transactions, and a restore between them would bring its text back. Reads and writes go on.
func (j *Journal) WithEraseLock(ctx context.Context, do func() error) error {
	return j.db.Explain(j.db.Exclusively(ctx, "erase", do))
}
