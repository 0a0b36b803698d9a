package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/internal/conn"
)

func copyDB(ctx context.Context, fromURI, to string) error {
	return writeWhole(to, func(draft string) error { return vacuumInto(ctx, fromURI, draft) })
}

func vacuumInto(ctx context.Context, fromURI, to string) error {
	return withConn(ctx, fromURI, func(c *conn.Conn) error {
		_, err := driverOf(c).conn.ExecContext(ctx, "VACUUM INTO ?", to) // this takes long, so ctx must be able to end it
		return err
	})
}

// Build makes a journal at path, in the form of a backup. fill gives it its rows, in one transaction.
func Build(ctx context.Context, path string, derive Derive, fill func(*conn.Conn) error) error {
	return writeWhole(path, func(draft string) error {
		if err := migrate(ctx, uri(draft, readWrite), derive); err != nil {
			return err
		}
		return inTransaction(ctx, draft, fill)
	})
}

// inTransaction changes a file that no other process uses.
func inTransaction(ctx context.Context, path string, change func(*conn.Conn) error) error {
	return withConn(ctx, uri(path, readWrite), func(c *conn.Conn) error {
		if err := c.Exec("BEGIN"); err != nil {
			return err
		}
		if err := change(c); err != nil {
			return err
		}
		return c.Exec("COMMIT")
	})
}

// writeWhole has write fill an empty file, which then appears whole or not at all.
func writeWhole(to string, write func(draft string) error) error {
	to, err := filepath.Abs(to) // an absolute path cannot be read as a URI
	if err != nil {
		return err
	}
	return disk.Replace(to, func(draft *os.File) error { return write(draft.Name()) })
}

func filesStarting(prefix string) (paths []string, err error) {
	files, err := os.ReadDir(filepath.Dir(prefix))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		if strings.HasPrefix(f.Name(), filepath.Base(prefix)) {
			paths = append(paths, filepath.Join(filepath.Dir(prefix), f.Name()))
		}
	}
	return paths, err
}

// removeFiles deletes the files whose paths start with prefix, such as a database with its logs and drafts.
func removeFiles(prefix string) error {
	paths, err := filesStarting(prefix)
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// ReadCopy calls read with a connection to a copy of the journal, in whatever format and state that is.
func ReadCopy(ctx context.Context, path string, read func(*conn.Conn) error) error {
	return withConn(ctx, uri(path, withoutWriting(path)), read)
}
