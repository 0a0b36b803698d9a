// Package sqlite looks after the journal's file: it creates, checks, migrates, copies and
// restores it, and waits for other processes. Package store has the queries.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	lib "modernc.org/sqlite/lib"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// patience bounds every wait for another process that shows no sign of life.
const patience = 10 * time.Second

// RetryInterval is the longest that retry sleeps between two tries.
const RetryInterval = 2500 * time.Microsecond

// The ways to open a file, as URI parameters. None of them creates it.
const (
	readWrite = "mode=rw&_txlock=immediate"
	readOnly  = "mode=ro"
	// mainFileOnly takes no locks and ignores the write-ahead log, so it works in a read-only folder.
	mainFileOnly = "mode=ro&immutable=1"
	// withoutSharedMemory takes no locks, and reads the write-ahead log without a -shm file.
	withoutSharedMemory = "mode=ro&vfs=unix-none&_pragma=locking_mode(EXCLUSIVE)"
)

func uri(path, how string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	pragmas := url.Values{"_pragma": {
		fmt.Sprintf("busy_timeout(%d)", patience.Milliseconds()),
		"synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)", "temp_store(MEMORY)",
		fmt.Sprintf("journal_size_limit(%d)", maxWAL/4),
	}}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: how + "&" + pragmas.Encode()}).String()
}

func openDB(uri string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", uri)
	if err == nil {
		db.SetMaxIdleConns(0) // callers keep the connections that they want
	}
	return db, err
}

// withConn calls use with a connection of its own.
func withConn(ctx context.Context, uri string, use func(*conn.Conn) error) error {
	db, err := openDB(uri)
	if err != nil {
		return err
	}
	defer db.Close()
	c, err := connect(ctx, db)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

// retry repeats try while the journal is locked. SQLite's own busy handler backs
// off to long sleeps, in which busier writers starve it; short random sleeps are fair.
func retry(ctx context.Context, deadline time.Time, try func() error) error {
	for {
		isLast := time.Now().After(deadline) // asked first, so that a process which is suspended during a try gets another
		err := try()
		if code(err) != lib.SQLITE_BUSY && !errors.Is(err, errBusy) {
			return err
		}
		if isLast {
			return fmt.Errorf("%w (%s)", errBusy, patience)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(RetryInterval/5 + rand.N(RetryInterval*4/5))
	}
}

// leaveWaitingToRetry turns off SQLite's own busy handler on a connection that writes.
func leaveWaitingToRetry(c *conn.Conn) error { return c.Exec("PRAGMA busy_timeout = 0") }
