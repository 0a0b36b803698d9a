package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"modernc.org/sqlite"

	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/internal/conn"
)

// restoreDraft is named like a kept copy, so that an erasure removes one that a killed restore has left.
const restoreDraft = keptCopy + "restoring"

// Restore replaces the journal at path with the content of backup, once verify has accepted that.
// amend changes that content first. Restore leaves the last step to the database's Replace, and returns what that does.
func Restore(ctx context.Context, path, backup string, derive Derive, verify, amend func(*conn.Conn) error,
	replace func(ctx context.Context, draft, keepAs string) (string, error),
) (kept string, err error) {
	err = withHomeLock(ctx, path, func() error {
		draft := path + restoreDraft
		if err := removeFiles(draft); err != nil {
			return err
		}
		defer removeFiles(draft) //nolint:errcheck // the next restore or erasure tries again
		if err := prepareDraft(ctx, backup, draft, derive, verify); err != nil {
			return explainBackup(backup, err)
		}
		if err := inTransaction(ctx, draft, amend); err != nil {
			return err
		}
		kept, err = replace(ctx, draft, path+keptCopy+time.Now().UTC().Format("restore-20060102-150405.000"))
		return err
	})
	return kept, err
}

// CheckBackup fails for a file that is plainly no backup which this release can restore.
func CheckBackup(ctx context.Context, backup string) error {
	if _, err := formatOfCopy(ctx, backup); err != nil {
		return explainBackup(backup, err)
	}
	return nil
}

func explainBackup(backup string, err error) error {
	if errors.Is(err, ErrUnusable) {
		return Explained{fmt.Errorf("%s cannot be restored, and the journal is unchanged: %w; choose a file that `thinklog backup` of this or an earlier release wrote", backup, err)}
	}
	return fmt.Errorf("check %s: %w", backup, err)
}

// prepareDraft makes a migrated and verified copy of backup, and leaves that file as it is.
func prepareDraft(ctx context.Context, backup, draft string, derive Derive, verify func(*conn.Conn) error) error {
	if _, err := formatOfCopy(ctx, backup); err != nil {
		return err
	}
	if err := copyDB(ctx, uri(backup, withoutWriting(backup)), draft); err != nil {
		return classify(err)
	}
	if err := migrate(ctx, uri(draft, readWrite), derive); err != nil {
		return classify(err)
	}
	if err := withConn(ctx, uri(draft, readOnly), verify); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return ctx.Err()
}

// formatOfCopy fails for a file that is no journal, or that this release cannot copy whole.
func formatOfCopy(ctx context.Context, path string) (int, error) {
	state, err := inspect(ctx, path, withoutWriting(path))
	switch {
	case err != nil:
		return 0, err
	case state.format == 0:
		return 0, errForeign
	case state.format > Format:
		return 0, ErrNewer
	}
	return state.format, nil
}

// Replace makes the journal what the draft holds. It returns the path kept, or "" if there was no journal to keep there.
func (d *Database) Replace(ctx context.Context, draft, kept string) (string, error) {
	path := d.path
	state, err := inspect(ctx, path, readOnly)
	if err == nil && state.wal {
		if err = classify(replacePages(ctx, path, draft, kept)); err == nil {
			return kept, nil
		}
	}
	if err != nil && (!errors.Is(err, ErrUnusable) || errors.Is(err, ErrNewer)) {
		return "", err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !hasWAL(path) {
		return "", replaceFiles(ctx, path, draft, kept)
	}
	return kept, replaceFiles(ctx, path, draft, kept)
}

// replacePages overwrites a working journal in one transaction, so every process that has it open sees all
// of the change or none. The copy is made under the same lock, so it has every write that was acknowledged.
func replacePages(ctx context.Context, path, draft, kept string) error {
	return withConn(ctx, uri(path, readWrite), func(c *conn.Conn) error {
		if err := leaveWaitingToRetry(c); err != nil {
			return err
		}
		err := driverOf(c).conn.Raw(func(driverConn any) error {
			restore, err := driverConn.(interface {
				NewRestore(string) (*sqlite.Backup, error)
			}).NewRestore(uri(draft, readOnly))
			if err != nil {
				return err
			}
			err = retry(ctx, time.Now().Add(patience), func() error {
				_, err := restore.Step(0) // takes the write lock, and copies nothing
				return err
			})
			if err == nil {
				err = copyDB(ctx, uri(path, readOnly), kept)
			}
			if err == nil {
				_, err = restore.Step(-1)
			}
			if finishErr := restore.Finish(); err == nil {
				return finishErr
			}
			return err
		})
		if err == nil {
			limitWAL(c, path)
		}
		return err
	})
}

// replaceFiles moves aside a journal that SQLite cannot use, as it is. Processes that have it open notice, and open the new one.
func replaceFiles(ctx context.Context, path, draft, kept string) error {
	if err := enableWAL(ctx, draft); err != nil {
		return err
	}
	for _, suffix := range append([]string{""}, sideFiles...) {
		if err := os.Rename(path+suffix, kept+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return disk.Rename(draft, path)
}
