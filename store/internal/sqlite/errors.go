package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// ErrUnusable matches the errors that trying again cannot cure.
var ErrUnusable = errors.New("the journal is unusable")

// Unusable is an error that matches ErrUnusable.
type Unusable string

func (u Unusable) Error() string { return string(u) }

// Is is for errors.Is.
func (Unusable) Is(target error) bool { return target == ErrUnusable }

// ErrDamaged is wrapped by whoever finds stored data that cannot be right.
const ErrDamaged = Unusable("the journal is damaged")

// ErrNewer is for a journal that this release must leave alone.
const ErrNewer = Unusable("a newer thinklog has written the journal")

const (
	errForeign         = Unusable("the file is not a thinklog journal")
	errRestoreCutShort = Unusable("a restore was cut short before the file was in place")
	errOverwritten     = Unusable("another file was put in its place while it was in use, and does not fit journal.db-wal")
)

var (
	// errReopen means that a File is out of date, and that opening the path again will do.
	errReopen = errors.New("the file was replaced during this call")

	errBusy    = errors.New("another process has kept the journal locked for too long")
	errRemoved = errors.New("the file was replaced or removed while this process had it open")
)

// code returns the primary SQLite result code in err, or 0.
func code(err error) int {
	var e *sqlite.Error
	if errors.As(err, &e) {
		return e.Code() & 0xff
	}
	return 0
}

// EndsTransaction reports whether SQLite may have rolled back the whole transaction because of err.
func EndsTransaction(err error) bool { return code(err) != 0 }

// spoilsConnections reports whether open connections may go on failing after the cause of err is mended.
func spoilsConnections(err error) bool {
	c := code(err)
	return c == lib.SQLITE_READONLY || c == lib.SQLITE_CANTOPEN || c == lib.SQLITE_IOERR || c == lib.SQLITE_FULL
}

// isDenied reports whether err comes from a file or folder that may not be written.
func isDenied(err error) bool {
	c := code(err)
	return c == lib.SQLITE_READONLY || c == lib.SQLITE_CANTOPEN || c == lib.SQLITE_PERM ||
		errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// cannotWrite reports whether err may come from a home that can still be read.
func cannotWrite(err error) bool {
	return isDenied(err) || code(err) == lib.SQLITE_FULL || code(err) == lib.SQLITE_IOERR || errors.Is(err, syscall.ENOSPC)
}

// classify makes SQLite's own reports of damage match ErrUnusable.
func classify(err error) error {
	c := code(err)
	switch {
	case errors.Is(err, ErrUnusable):
	case c == lib.SQLITE_CORRUPT:
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case c == lib.SQLITE_NOTADB:
		return fmt.Errorf("%w, or its header is damaged", errForeign)
	}
	return err
}

// Explain adds the journal's path and what to do to a storage error. Other errors pass through.
func Explain(path string, err error) error {
	if err == nil || errors.As(err, new(Explained)) {
		return err
	}
	const restore = "restore a backup with `thinklog restore BACKUP`"
	var advice string
	err = classify(err)
	switch {
	case errors.Is(err, ErrDamaged):
		advice = restore + ", which keeps a copy of this file, or move it aside with any -wal and -shm files to start a new journal"
	case errors.Is(err, errRestoreCutShort):
		advice = "run `thinklog restore BACKUP` again"
	case errors.Is(err, errOverwritten):
		advice = "nothing was written; " + restore + ", which is safe while servers run"
	case errors.Is(err, errForeign):
		advice = "it was left as it is; " + restore + ", move it aside, or choose another folder with --home"
	case errors.Is(err, ErrNewer):
		advice = "it was left as it is; upgrade thinklog and restart this process"
	case errors.Is(err, errRemoved):
		advice = "put it back, or restart this process"
	case errors.Is(err, errReopen):
		advice = "nothing was written; try again"
	case errors.Is(err, errBusy), code(err) == lib.SQLITE_BUSY, code(err) == lib.SQLITE_PROTOCOL:
		advice = "try again, and if this goes on, resume or end the thinklog process that is stopped"
	case code(err) == lib.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		advice = "the disk is full; free some space and try again"
	case isDenied(err):
		advice = "make the folder and its files writable and try again, or choose another folder with --home"
	case code(err) == lib.SQLITE_IOERR:
		advice = "check the disk, its free space and any quota, and try again"
	case code(err) == 0:
		return err
	default:
		advice = "run `thinklog verify`"
	}
	return Explained{fmt.Errorf("journal %s: %w; %s", path, err, advice)}
}

// Explained is an error that has its advice.
type Explained struct{ Err error }

func (e Explained) Error() string { return e.Err.Error() }
func (e Explained) Unwrap() error { return e.Err }
