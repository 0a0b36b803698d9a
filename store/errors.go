package store

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"
)

// ErrUnusable matches the errors that trying again cannot cure: the file is
// damaged, is no journal, or comes from a newer release.
var ErrUnusable = errors.New("the journal is unusable")

type unusable string

func (u unusable) Error() string      { return string(u) }
func (unusable) Is(target error) bool { return target == ErrUnusable }

const (
	errDamaged = unusable("the file is damaged")
	errForeign = unusable("the file is not a thinklog journal")
	errNewer   = unusable("a newer thinklog has written the file")
)

var (
	errBusy     = errors.New("another process has kept the journal locked for too long")
	errReplaced = errors.New("the file was replaced or removed while this process had it open")
)

// code returns the primary SQLite result code in err, or 0.
func code(err error) int {
	var e *sqlite.Error
	if errors.As(err, &e) {
		return e.Code() & 0xff
	}
	return 0
}

// explain adds the journal's path and what to do to a storage error. Other errors pass through.
func (j *Journal) explain(err error) error {
	if err == nil || errors.As(err, new(explained)) {
		return err
	}
	switch code(err) {
	case lib.SQLITE_CORRUPT:
		err = fmt.Errorf("%w: %w", errDamaged, err)
	case lib.SQLITE_NOTADB:
		err = fmt.Errorf("%w, or its header is damaged", errForeign)
	}
	var advice string
	switch c := code(err); {
	case errors.Is(err, errDamaged):
		advice = "keep a copy of it, then restore a backup, or move it aside to start a new journal"
	case errors.Is(err, errForeign):
		advice = "it was left as it is; restore a backup, move it aside, or choose another folder with --home"
	case errors.Is(err, errNewer):
		advice = "it was left as it is; upgrade thinklog and restart this process"
	case errors.Is(err, errReplaced):
		advice = "restart this process"
	case errors.Is(err, errBusy), c == lib.SQLITE_BUSY, c == lib.SQLITE_PROTOCOL:
		advice = "try again, and if this goes on, resume or end the thinklog process that is stopped"
	case c == lib.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		advice = "the disk is full; free some space and try again"
	case c == lib.SQLITE_READONLY, c == lib.SQLITE_CANTOPEN, c == lib.SQLITE_PERM,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		advice = "make the folder and its files writable and try again, or choose another folder with --home"
	case c == lib.SQLITE_IOERR:
		advice = "check the disk, its free space and any quota, and try again"
	case c == 0:
		return err
	default:
		advice = "run `thinklog verify`"
	}
	return explained{fmt.Errorf("journal %s: %w; %s", j.path, err, advice)}
}

// explained is an error that has its advice.
type explained struct{ error }

func (e explained) Unwrap() error { return e.error }
