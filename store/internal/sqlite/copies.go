package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// keptCopy follows the journal's name in every copy of it that is kept in the home.
const keptCopy = ".before-"

// CopyTo writes a consistent copy of the journal while writes go on. The copy appears whole or not at all.
func (f *File) CopyTo(ctx context.Context, path string) error { return copyDB(ctx, f.uri, path) }

func copyDB(ctx context.Context, fromURI, to string) error {
	draft, err := os.CreateTemp(filepath.Dir(to), filepath.Base(to)+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	target, err := filepath.Abs(draft.Name()) // an absolute path cannot be read as a URI
	if err != nil {
		return err
	}
	if err := withConn(ctx, fromURI, func(c *conn.Conn) error { return c.ExecInterruptibly("VACUUM INTO ?", target) }); err != nil {
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return renameDurably(target, to)
}

// KeptCopies returns the copies of the journal that migrations and restores have left in its home.
func KeptCopies(journal string) ([]string, error) { return filesStarting(journal + keptCopy) }

// RemoveKeptCopies waits for a migration or restore that is making one, and deletes them all.
func RemoveKeptCopies(ctx context.Context, journal string) error {
	return withHomeLock(ctx, journal, func() error { return removeFiles(journal + keptCopy) })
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

// renameDurably renames a finished file and syncs its folder.
func renameDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// ReadCopy calls read with a connection to a copy of the journal, in whatever format and state that is.
func ReadCopy(ctx context.Context, path string, read func(*conn.Conn) error) error {
	return withConn(ctx, uri(path, withoutWriting(path)), read)
}
