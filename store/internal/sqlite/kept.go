package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/internal/conn"
)

const (
	// keptCopy follows the journal's name in every copy of it that is kept in the home.
	keptCopy        = ".before-"
	keptByMigration = keptCopy + "migration-"
)

// sideFiles are the endings of the files that SQLite keeps beside a database.
var sideFiles = []string{"-wal", "-shm", "-journal"}

// mainFile returns the database that a file is, or belongs to.
func mainFile(path string) string {
	for _, suffix := range sideFiles {
		path = strings.TrimSuffix(path, suffix)
	}
	return path
}

func isDraft(path string) bool {
	return strings.HasSuffix(path, disk.DraftSuffix) || strings.HasSuffix(path, restoreDraft)
}

// IsOfMigration reports whether a migration, and not a restore, has kept a copy.
func IsOfMigration(path string) bool { return strings.Contains(filepath.Base(path), keptByMigration) }

// HasKeptFiles reports whether the home has a copy of the journal, even an unfinished one.
func HasKeptFiles(journal string) (bool, error) {
	files, err := filesStarting(journal + keptCopy)
	return len(files) > 0, err
}

func keptDatabases(journal string) ([]string, error) {
	files, err := filesStarting(journal + keptCopy)
	for i := range files {
		files[i] = mainFile(files[i])
	}
	slices.Sort(files)
	return slices.Compact(files), err
}

// KeptCopies returns the copies of the journal that migrations and restores have left in its home.
func KeptCopies(journal string) ([]string, error) {
	found, err := keptDatabases(journal)
	return slices.DeleteFunc(found, isDraft), err
}

// EachKeptCopy waits for a migration or restore that is making a copy, deletes the drafts that a kill has left, and calls use with each copy.
func EachKeptCopy(ctx context.Context, journal string, use func(path string) error) error {
	return withHomeLock(ctx, journal, func() error {
		found, err := keptDatabases(journal)
		for i := 0; i < len(found) && err == nil; i++ {
			if isDraft(found[i]) {
				err = RemoveCopy(found[i])
			} else {
				err = use(found[i])
			}
		}
		return err
	})
}

// RemoveCopy deletes a copy with its write-ahead log.
func RemoveCopy(path string) error {
	return errors.Join(os.RemoveAll(path), removeSideFiles(path))
}

func removeSideFiles(path string) (err error) {
	for _, suffix := range sideFiles {
		err = errors.Join(err, os.RemoveAll(path+suffix))
	}
	return err
}

// ReadKeptCopy is ReadCopy for a file that may be damaged. The error then matches ErrUnusable. read is told the copy's format.
func ReadKeptCopy(ctx context.Context, path string, read func(*conn.Conn, int) error) error {
	format, err := formatOfCopy(ctx, path)
	if err != nil {
		return err
	}
	return classify(ReadCopy(ctx, path, func(c *conn.Conn) error { return read(c, format) }))
}

// Amend migrates a copy and changes it, whole or not at all. If the copy is damaged, the error matches ErrUnusable.
func Amend(ctx context.Context, path string, derive Derive, change func(*conn.Conn) error) error {
	err := writeWhole(path, func(draft string) error {
		if err := vacuumInto(ctx, uri(path, withoutWriting(path)), draft); err != nil {
			return err
		}
		if err := migrate(ctx, uri(draft, readWrite), derive); err != nil {
			return err
		}
		return inTransaction(ctx, draft, change)
	})
	if err != nil {
		return classify(err)
	}
	return removeSideFiles(path)
}
