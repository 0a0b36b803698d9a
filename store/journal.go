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
	// maxWAL is the size past which a writer makes room for a checkpoint. Readers
	// that always overlap would otherwise let the write-ahead log grow without end.
	maxWAL = 64 << 20
)

// Journal is the file journal.db in a home folder. It is safe for concurrent use.
type Journal struct {
	path string

	// Holding a value from one of these channels is the right to use a
	// connection. nil stands for one that is not open yet.
	writer  chan *Reader
	readers chan *Reader
	commits int // guarded by writer

	mu   sync.Mutex
	db   *sql.DB     // nil until the file has been checked
	file os.FileInfo // the file that db has open
}

// Open returns the journal in home without touching the disk. The first call
// that needs the file creates, checks or migrates it; if that fails, so does the
// call, and the next one tries again.
func Open(home string) *Journal {
	j := &Journal{
		path:    filepath.Join(home, "journal.db"),
		writer:  make(chan *Reader, 1),
		readers: make(chan *Reader, maxReaders),
	}
	j.writer <- nil
	for range maxReaders {
		j.readers <- nil
	}
	return j
}

// Close waits for transactions in progress and releases the file.
func (j *Journal) Close() error {
	for _, pool := range []chan *Reader{j.readers, j.writer} {
		for range cap(pool) {
			(<-pool).close()
			defer func() { pool <- nil }()
		}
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

// Update calls write in a transaction that excludes every other writer. A nil
// error means that what it wrote is on disk; it costs one fsync, whatever the
// journal's size. If write fails, nothing is written. write must not call View or Update.
func (j *Journal) Update(ctx context.Context, write func(*Tx) error) error {
	deadline := time.Now().Add(patience)
	return j.with(ctx, j.writer, func(r *Reader) error {
		if err := retry(ctx, deadline, func() error { return r.exec("BEGIN IMMEDIATE") }); err != nil {
			return err
		}
		committed := false
		defer func() {
			if !committed {
				r.rollback()
			}
		}()
		if err := j.checkWritable(r); err != nil {
			return err
		}
		if err := write(&Tx{Reader: r}); err != nil {
			return err
		}
		if err := r.exec("COMMIT"); err != nil {
			return err
		}
		committed = true
		j.limitWAL(ctx, r)
		return nil
	})
}

// checkWritable refuses a write that would be lost or misread.
func (j *Journal) checkWritable(r *Reader) error {
	j.mu.Lock()
	opened := j.file
	j.mu.Unlock()
	now, err := os.Stat(j.path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err != nil || !os.SameFile(opened, now) {
		return errReplaced
	}
	_, err = r.schemaVersion()
	return err
}

func (j *Journal) limitWAL(ctx context.Context, r *Reader) {
	if j.commits++; j.commits%128 != 0 {
		return
	}
	if info, err := os.Stat(j.path + "-wal"); err == nil && info.Size() > maxWAL {
		_ = r.truncateWAL(ctx, time.Now().Add(50*time.Millisecond)) // a later commit tries again
	}
}

// with lends use a connection from pool.
func (j *Journal) with(ctx context.Context, pool chan *Reader, use func(*Reader) error) (err error) {
	var r *Reader
	select {
	case r = <-pool:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		switch code(err) {
		case lib.SQLITE_READONLY, lib.SQLITE_CANTOPEN, lib.SQLITE_IOERR, lib.SQLITE_FULL:
			// A connection can remember the fault after it is mended.
			r.close()
			r = nil
			j.closeIdleReaders()
		}
		pool <- r
		err = j.explain(err)
	}()
	if r == nil {
		if r, err = j.connect(ctx, pool == j.writer); err != nil {
			return err
		}
	}
	r.ctx = ctx
	return use(r)
}

func (j *Journal) closeIdleReaders() {
	for range maxReaders {
		select {
		case r := <-j.readers:
			r.close()
			j.readers <- nil
		default:
		}
	}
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
