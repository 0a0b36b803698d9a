package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Backup writes a consistent copy of the journal to path while writes go on.
// The copy appears whole or not at all.
func (j *Journal) Backup(ctx context.Context, path string) error {
	return j.with(ctx, j.readers, func(*Reader) error {
		if err := copyDB(ctx, j.path, path); err != nil {
			return fmt.Errorf("back up to %s: %w", path, err)
		}
		return nil
	})
}

func copyDB(ctx context.Context, from, to string) error {
	draft, err := os.CreateTemp(filepath.Dir(to), filepath.Base(to)+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	db, err := openDB(from, "ro")
	if err != nil {
		return err
	}
	defer db.Close()
	target, err := filepath.Abs(draft.Name()) // an absolute path cannot be read as a URI
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "VACUUM INTO ?", target); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	if err := draft.Close(); err != nil {
		return err
	}
	return publish(target, to)
}
