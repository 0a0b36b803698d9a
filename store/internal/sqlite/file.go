package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// File is an open journal of a format that this release can read. It is safe for concurrent use.
type File struct {
	DB *sql.DB

	path, uri string
	// frozen says that the home is read-only, and that DB does not follow changes to the file.
	frozen bool
	// inMemory keeps alive the migrated copy of a frozen journal that has an older format.
	inMemory *conn.Conn

	mu        sync.Mutex
	main, wal os.FileInfo // as they were at the last Check that passed
}

// Open checks the journal at path, and creates or migrates it if need be.
// In a read-only home it opens the journal for reading.
func Open(ctx context.Context, path string, derive Derive) (*File, error) {
	state, err := inspect(ctx, path, readOnly)
	if err == nil && !state.ready() {
		err = withHomeLock(ctx, path, func() error { return prepare(ctx, path, derive) })
	}
	if isDenied(err) {
		if f, frozenErr := openFrozen(ctx, path, derive); !isDenied(frozenErr) {
			return f, frozenErr
		}
	}
	if err != nil {
		return nil, err
	}
	return newFile(path, uri(path, readWrite))
}

func newFile(path, uri string) (f *File, err error) {
	f = &File{path: path, uri: uri}
	if f.main, err = os.Stat(path); err != nil {
		return nil, err
	}
	f.wal, _ = os.Stat(path + "-wal") // there may be none yet
	f.DB, err = openDB(uri)
	return f, err
}

// withoutWriting returns how to open a file so that nothing is created beside it.
func withoutWriting(path string) string {
	if hasWAL(path) {
		return readOnly
	}
	return mainFileOnly
}

func openFrozen(ctx context.Context, path string, derive Derive) (*File, error) {
	state, err := inspect(ctx, path, withoutWriting(path))
	if err != nil {
		return nil, err
	}
	if state.format == 0 {
		return nil, errReadOnly
	}
	onDisk := uri(path, withoutWriting(path))
	if state.format >= Format {
		f, err := newFile(path, onDisk)
		if err == nil {
			f.frozen = true
		}
		return f, err
	}
	f, err := newFile(path, "file:/"+rand.Text()+"?vfs=memdb")
	if err != nil {
		return nil, err
	}
	f.frozen = true
	if f.inMemory, err = conn.New(ctx, f.DB); err != nil {
		return nil, errors.Join(err, f.DB.Close())
	}
	err = withConn(ctx, onDisk, func(c *conn.Conn) error { return c.Exec("VACUUM INTO ?", f.uri) })
	if err == nil {
		err = migrate(ctx, f.uri, derive)
	}
	if err != nil {
		_ = f.Close(func() {})
		return nil, errReadOnly // it is probably too large for memory, and a writable home cures that
	}
	return f, nil
}

// Check fails if the path no longer leads to the journal that f has open. With ErrReopen, the
// caller should close f and open the path again. It costs one stat, unless the file has changed.
func (f *File) Check(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return errRemoved
	} else if err != nil {
		return err
	}
	same := os.SameFile(now, f.main)
	unchanged := same && now.Size() == f.main.Size() && now.ModTime().Equal(f.main.ModTime())
	if unchanged && f.wal != nil && !f.frozen {
		return nil
	}
	wal, _ := os.Stat(f.path + "-wal")
	sameWAL := wal != nil && f.wal != nil && os.SameFile(wal, f.wal)
	switch {
	case f.frozen:
		if !unchanged || wal != nil && (!sameWAL || !wal.ModTime().Equal(f.wal.ModTime())) {
			return ErrReopen
		}
	case unchanged:
	case !same && sameWAL:
		return errOverwritten
	case !same:
		return ErrReopen
	case now.Size() == 0 || isMarkedWithoutWAL(ctx, f.path):
		return errOverwritten
	case now.Size() < f.main.Size() || now.Size() <= checkedOnOpen:
		if _, err := inspect(ctx, f.path, readOnly); err != nil {
			return err
		}
	}
	f.main, f.wal = now, wal
	return nil
}

// Frozen reports whether f was opened for reading only.
func (f *File) Frozen() bool { return f.frozen }

// CheckWritable refuses a write that would be lost or misread. c must hold the write lock.
func (f *File) CheckWritable(ctx context.Context, c *conn.Conn) error {
	if f.frozen {
		return errReadOnly
	}
	if err := f.Check(ctx); err != nil {
		return err
	}
	return CheckFormat(c, true)
}

// Close calls closeConnections, and releases the file.
func (f *File) Close(closeConnections func()) error {
	ctx := context.Background()
	if errors.Is(f.Check(ctx), ErrUnusable) {
		// The last connection to close copies the log into the file, which would hide that the two do not
		// belong together. A read-only connection cannot do that, so one is made the last.
		_ = withConn(ctx, uri(f.path, readOnly), func(c *conn.Conn) error {
			defer closeConnections()
			return c.Exec("PRAGMA schema_version")
		})
	}
	closeConnections()
	if f.inMemory != nil {
		f.inMemory.Close()
	}
	return f.DB.Close()
}
