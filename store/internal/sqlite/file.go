package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// File is an open journal of a format that this release can read. It is safe for concurrent use.
type File struct {
	DB *sql.DB

	path, uri string
	opened    time.Time
	// notWritable is why the journal was opened for reading only, or nil. DB then does not follow changes to the file.
	notWritable error
	// inMemory keeps alive the migrated copy of such a journal, if it has an older format.
	inMemory *conn.Conn

	mu        sync.Mutex
	main, wal os.FileInfo // as they were at the last Check that passed
}

// Open checks the journal at path, and creates or migrates it if need be.
// If the home is read-only or its disk is full, it opens the journal for reading.
func Open(ctx context.Context, path string, derive Derive) (*File, error) {
	state, err := inspect(ctx, path, readOnly)
	if err == nil && !state.ready() {
		err = withHomeLock(ctx, path, func() error { return prepare(ctx, path, derive) })
	}
	switch {
	case cannotWrite(err):
		return openForReading(ctx, path, derive, err)
	case err != nil:
		return nil, err
	}
	return newFile(path, uri(path, readWrite), nil)
}

func newFile(path, uri string, notWritable error) (f *File, err error) {
	f = &File{path: path, uri: uri, notWritable: notWritable, opened: time.Now()}
	if f.main, err = os.Stat(path); err != nil {
		return nil, err
	}
	f.wal, _ = os.Stat(beside(path, "-wal")) // there may be none yet
	f.DB, err = openDB(uri)
	return f, err
}

// withoutWriting returns how to open a file so that nothing is created beside it.
func withoutWriting(path string) string {
	if !hasWAL(path) {
		return mainFileOnly
	}
	if _, err := os.Stat(beside(path, "-shm")); err != nil && runtime.GOOS != "windows" {
		return withoutSharedMemory
	}
	return readOnly
}

// openForReading fails with notWritable unless it succeeds or finds the journal unusable.
func openForReading(ctx context.Context, path string, derive Derive, notWritable error) (*File, error) {
	how := withoutWriting(path)
	state, err := inspect(ctx, path, how)
	switch {
	case errors.Is(err, ErrUnusable):
		return nil, err
	case err != nil || state.format == 0:
		return nil, notWritable
	case state.format >= Format:
		return newFile(path, uri(path, how), notWritable)
	}
	f, err := newFile(path, "file:/"+rand.Text()+"?vfs=memdb", notWritable)
	if err != nil {
		return nil, err
	}
	if f.inMemory, err = connect(ctx, f.DB); err == nil {
		err = withConn(ctx, uri(path, how), func(c *conn.Conn) error { return c.Exec("VACUUM INTO ?", f.uri) })
	}
	if err != nil || migrate(ctx, f.uri, derive) != nil { // SQLite holds at most 1 GiB in memory
		_ = f.closeDB()
		return nil, notWritable
	}
	return f, nil
}

// Check fails if the path no longer leads to the journal that f has open. With errReopen, the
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
	if unchanged(f.main, now) && f.wal != nil && f.notWritable == nil {
		return nil
	}
	wal, _ := os.Stat(beside(f.path, "-wal"))
	switch {
	case f.notWritable != nil:
		if !unchanged(f.main, now) || wal != nil && !unchanged(f.wal, wal) {
			return errReopen // someone who can write has done so
		}
	case !os.SameFile(f.main, now):
		if os.SameFile(f.wal, wal) {
			return errOverwritten // the new file would be given the old one's log
		}
		return errReopen
	case !unchanged(f.main, now):
		if err := f.checkChange(ctx, now); err != nil {
			return err
		}
	}
	f.main, f.wal = now, wal
	return nil
}

func unchanged(then, now os.FileInfo) bool {
	return os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

// checkChange tells a checkpoint, which is why the file usually changes, from a copy that was written over it.
func (f *File) checkChange(ctx context.Context, now os.FileInfo) (err error) {
	if now.Size() == 0 || isMarkedWithoutWAL(ctx, f.path) {
		return errOverwritten
	}
	if now.Size() < f.main.Size() || now.Size() <= checkedOnOpen { // it is suspect, or cheap to check
		_, err = inspect(ctx, f.path, readOnly)
	}
	return err
}

// Close calls closeIdle, and releases the file.
func (f *File) Close(closeIdle func()) error {
	// The last connection to close copies the log into the file. If the two do not belong together, that
	// would hide the fault. A read-only connection cannot copy, so one is kept open until the others are closed.
	if ctx := context.Background(); errors.Is(f.Check(ctx), ErrUnusable) {
		if db, err := openDB(uri(f.path, readOnly)); err == nil {
			defer db.Close()
			db.SetMaxIdleConns(1)
			_, _ = db.ExecContext(ctx, "PRAGMA schema_version") // it has its lock even if this fails
		}
	}
	closeIdle()
	return f.closeDB()
}

func (f *File) closeDB() error {
	if f.inMemory != nil {
		f.inMemory.Close()
	}
	return f.DB.Close()
}
