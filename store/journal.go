// Package store is thinklog's journal: an append-only SQLite file whose entries
// are the leaves of a Merkle log. Any number of processes may use one at once.
//
// It is public for the sake of programs that already use it. To embed thinklog, use package engine.
package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// ErrUnusable matches the errors that trying again cannot cure: the file is
// damaged, is no journal, or comes from a newer release.
var ErrUnusable = sqlite.ErrUnusable

const maxReaders = 6

// Journal is the file journal.db in a home folder. It is safe for concurrent use.
type Journal struct {
	path string

	writer, readers *conn.Pool
	commits         int // guarded by the writer's permit
	queue           queue

	mu     sync.Mutex
	file   *sqlite.File              // nil until the first use
	opened atomic.Pointer[time.Time] // when file was
}

// Open returns the journal in home without touching the disk. The first call
// that needs the file creates, checks or migrates it; if that fails, so does the
// call, and the next one tries again.
func Open(home string) *Journal {
	return &Journal{path: filepath.Join(home, "journal.db"), writer: conn.NewPool(1), readers: conn.NewPool(maxReaders)}
}

// Exists reports whether there is a file, without creating one.
func (j *Journal) Exists() bool {
	_, err := os.Stat(j.path)
	return err == nil
}

// Close waits for transactions in progress and releases the file.
func (j *Journal) Close() error {
	for _, pool := range []*conn.Pool{j.readers, j.writer} {
		for range cap(pool.Permits()) {
			<-pool.Permits()
			defer pool.Release()
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.closeFile()
}

func (j *Journal) closeFile() error {
	file := j.file
	if j.file = nil; file == nil {
		j.closeIdle()
		return nil
	}
	return file.Close(j.writer, j.readers)
}

func (j *Journal) closeIdle() {
	j.writer.CloseIdle()
	j.readers.CloseIdle()
}

// View calls read with a consistent snapshot. read must not call View or Update.
func (j *Journal) View(ctx context.Context, read func(*Reader) error) error {
	return j.withConn(ctx, j.readers, func(_ *sqlite.File, c *conn.Conn) error {
		if err := c.Exec("BEGIN"); err != nil {
			return err
		}
		defer c.Rollback()
		if err := sqlite.CheckFormat(c, false); err != nil {
			return err
		}
		return read(&Reader{c})
	})
}

// withConn waits for a permit from pool, and calls use with a connection.
func (j *Journal) withConn(ctx context.Context, pool *conn.Pool, use func(*sqlite.File, *conn.Conn) error) error {
	if err := pool.Acquire(ctx); err != nil {
		return err
	}
	defer pool.Release()
	return j.borrow(ctx, pool, use)
}

// borrow calls use with a connection from pool. The caller holds a permit.
func (j *Journal) borrow(ctx context.Context, pool *conn.Pool, use func(*sqlite.File, *conn.Conn) error) (err error) {
	file, c, err := j.connect(ctx, pool)
	if err != nil {
		return j.explain(err)
	}
	defer func() {
		if pool.Put(c); sqlite.SpoilsConnections(err) {
			j.closeIdle()
		}
	}()
	c.Context = ctx
	return j.explain(use(file, c))
}

// connect returns a connection to the file that is at the journal's path now, even if that was replaced.
func (j *Journal) connect(ctx context.Context, pool *conn.Pool) (file *sqlite.File, c *conn.Conn, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file != nil {
		err = j.file.Check(ctx)
		// A home that could not be written may have been mended.
		if errors.Is(err, sqlite.ErrReopen) || err == nil && pool == j.writer && j.file.NotWritable() != nil {
			err = j.closeFile()
		}
	}
	if err == nil && j.file == nil {
		j.file, err = sqlite.Open(ctx, j.path, deriveFormat2)
		j.opened.Store(new(time.Now()))
	}
	if err != nil {
		return nil, nil, err
	}
	if c = pool.Take(j.file.DB); c != nil {
		return j.file, c, nil
	}
	if c, err = conn.New(ctx, j.file.DB); err == nil && pool == j.writer {
		if err = sqlite.LeaveWaitingToRetry(c); err != nil {
			c.Close()
		}
	}
	return j.file, c, err
}

func (j *Journal) explain(err error) error { return sqlite.Explain(j.path, err) }
