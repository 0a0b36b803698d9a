// Package store is thinklog's journal: an append-only SQLite file whose entries
// are the leaves of a Merkle log. Any number of processes may use one at once.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	lib "modernc.org/sqlite/lib"
)

const (
	// patience bounds every wait for another process.
	patience   = 10 * time.Second
	maxReaders = 6
)

// Journal is the file journal.db in a home folder. It is safe for concurrent use.
type Journal struct {
	path string

	writer, readers *pool
	commits         int // guarded by writer
	queue           queue

	mu   sync.Mutex
	db   *sql.DB     // nil until the file has been checked
	file os.FileInfo // the file that db has open
}

// Open returns the journal in home without touching the disk. The first call
// that needs the file creates, checks or migrates it; if that fails, so does the
// call, and the next one tries again.
func Open(home string) *Journal {
	return &Journal{path: filepath.Join(home, "journal.db"), writer: newPool(1, true), readers: newPool(maxReaders, false)}
}

// Exists reports whether there is a file, without creating one.
func (j *Journal) Exists() bool {
	_, err := os.Stat(j.path)
	return err == nil
}

// Close waits for transactions in progress and releases the file.
func (j *Journal) Close() error {
	for _, p := range []*pool{j.readers, j.writer} {
		for range cap(p.places) {
			<-p.places
			defer p.leave()
		}
		p.closeIdle()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	db := j.db
	j.db = nil
	if db == nil {
		return nil
	}
	return db.Close()
}

// View calls read with a consistent snapshot. read must not call View or Update.
func (j *Journal) View(ctx context.Context, read func(*Reader) error) error {
	return j.with(ctx, j.readers, func(r *Reader) error {
		if err := r.exec("BEGIN"); err != nil {
			return err
		}
		defer r.rollback()
		return read(r)
	})
}

// with waits for a place in p, and lends do a connection.
func (j *Journal) with(ctx context.Context, p *pool, do func(*Reader) error) error {
	if err := p.enter(ctx); err != nil {
		return err
	}
	defer p.leave()
	return j.use(ctx, p, do)
}

// use lends do a connection from p, in which the caller has a place.
func (j *Journal) use(ctx context.Context, p *pool, do func(*Reader) error) (err error) {
	r := p.take()
	if r == nil {
		if r, err = j.connect(ctx, p.writes); err != nil {
			return j.explain(err)
		}
	}
	defer func() {
		p.put(r)
		switch code(err) {
		case lib.SQLITE_READONLY, lib.SQLITE_CANTOPEN, lib.SQLITE_IOERR, lib.SQLITE_FULL:
			// A connection can remember the fault after it is mended.
			j.writer.closeIdle()
			j.readers.closeIdle()
		}
	}()
	r.ctx = ctx
	return j.explain(do(r))
}

func (j *Journal) connect(ctx context.Context, writer bool) (*Reader, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.db == nil {
		if err := j.open(ctx); err != nil {
			return nil, err
		}
	}
	r, err := newReader(ctx, j.db)
	if err == nil && writer {
		if err = r.exec("PRAGMA busy_timeout = 0"); err != nil { // retry does the waiting
			r.close()
			return nil, err
		}
	}
	return r, err
}

// retry repeats try while the journal is locked. SQLite's own busy handler backs
// off to long sleeps, in which busier writers starve it; short random sleeps are fair.
func retry(ctx context.Context, deadline time.Time, try func() error) error {
	for {
		err := try()
		if code(err) != lib.SQLITE_BUSY && !errors.Is(err, errBusy) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w (%s)", errBusy, patience)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(500*time.Microsecond + rand.N(2*time.Millisecond))
	}
}
