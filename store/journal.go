// Package store is thinklog's journal: an append-only SQLite file or PostgreSQL database whose
// entries are the leaves of a Merkle log. Any number of processes may use one at once.
package store

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/postgres"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// ErrUnusable matches the errors that trying again cannot cure: the file is
// damaged, is no journal, or comes from a newer release.
var ErrUnusable = sqlite.ErrUnusable

const maxReaders = 6

// database is what differs between SQLite and PostgreSQL. The queries are the same for both.
type database interface {
	fmt.Stringer
	Exists() bool
	Read(ctx context.Context, read func(*conn.Conn) error) error
	Write(ctx context.Context, waitingSince time.Time, write func(*conn.Conn) error) error // one at a time
	Exclusively(ctx context.Context, name string, do func() error) error
	CopyTo(ctx context.Context, path string) error
	Replace(ctx context.Context, draft, keepAs string) (kept string, err error)
	Explain(err error) error
	Close() error
}

// Journal is the file journal.db in a home folder, or a PostgreSQL database. It is safe for concurrent use.
type Journal struct {
	path string // of the file; with PostgreSQL, only the KeptCopies are named after it
	db   database

	writer, readers permits
	queue           queue
}

// Open returns the journal in home without touching the disk. The first call
// that needs the file creates, checks or migrates it; if that fails, so does the
// call, and the next one tries again.
func Open(home string) *Journal {
	j := &Journal{path: filepath.Join(home, "journal.db"), writer: make(permits, 1), readers: make(permits, maxReaders)}
	j.db = sqlite.New(j.path, derive)
	return j
}

// OpenPostgres is like Open, for the database that a postgres:// URL names. Restore keeps the journal that it replaces in dir.
func OpenPostgres(url, dir string) *Journal {
	j := Open(dir)
	j.db = postgres.New(url, j.path, derive)
	return j
}

// String says where the journal is. It holds no password.
func (j *Journal) String() string { return j.db.String() }

// Exists reports whether there is a journal, without creating one.
func (j *Journal) Exists() bool { return j.db.Exists() }

// Close waits for transactions in progress and releases the file.
func (j *Journal) Close() error {
	for _, p := range []permits{j.readers, j.writer} {
		for range cap(p) {
			p <- struct{}{}
			defer p.release()
		}
	}
	return j.db.Close()
}

// View calls read with a consistent snapshot. read must not call View or Update.
func (j *Journal) View(ctx context.Context, read func(*Reader) error) error {
	return j.with(ctx, j.readers, func() error {
		return j.db.Read(ctx, func(c *conn.Conn) error { return read(&Reader{c: c}) })
	})
}

// permits has a token for each connection that is in use.
type permits chan struct{}

func (p permits) release() { <-p }

// with waits for a permit, calls do, and explains its error.
func (j *Journal) with(ctx context.Context, p permits, do func() error) error {
	select {
	case p <- struct{}{}:
		defer p.release()
		return j.db.Explain(do())
	case <-ctx.Done():
		return ctx.Err()
	}
}
