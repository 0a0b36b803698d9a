package sqlite

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/internal/conn"
)

// Database is the journal at a path, whichever file is there. Its methods are those of store's interface database.
type Database struct {
	path   string
	derive Derive

	writer, readers conn.Pool
	commits         int // only one Write runs at a time

	mu   sync.Mutex
	file *File // nil until the first use
}

// New touches nothing.
func New(path string, derive Derive) *Database { return &Database{path: path, derive: derive} }

func (d *Database) String() string { return filepath.Dir(d.path) }

// Exists reports whether there is a file.
func (d *Database) Exists() bool { return disk.Exists(d.path) }

// Close releases the file. No connection may be in use.
func (d *Database) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.closeFile()
}

func (d *Database) closeFile() error {
	file := d.file
	d.file = nil
	if file == nil {
		d.closeIdle()
		return nil
	}
	return file.Close(d.closeIdle)
}

func (d *Database) closeIdle() {
	d.writer.CloseIdle()
	d.readers.CloseIdle()
}

// Read calls read in a snapshot.
func (d *Database) Read(ctx context.Context, read func(*conn.Conn) error) error {
	return d.borrow(ctx, &d.readers, func(_ *File, c *conn.Conn) error {
		if err := c.Exec("BEGIN"); err != nil {
			return err
		}
		defer c.Rollback()
		if _, err := readFormat(c, false); err != nil {
			return err
		}
		return read(c)
	})
}

// Write calls write with every other writer excluded, and commits. The caller has been waiting since then.
func (d *Database) Write(ctx context.Context, since time.Time, write func(*conn.Conn) error) error {
	return d.borrow(ctx, &d.writer, func(file *File, c *conn.Conn) error {
		if file.notWritable != nil {
			return file.notWritable
		}
		// The time that a migration took does not count as waiting for the lock.
		if file.opened.After(since) {
			since = file.opened
		}
		if err := retry(ctx, since.Add(patience), func() error { return c.Exec("BEGIN IMMEDIATE") }); err != nil {
			return err
		}
		committed := false
		defer func() {
			if !committed {
				c.Rollback()
			}
		}()
		// With the lock held, refuse a write that would be lost or misread.
		if err := file.Check(context.Background()); err != nil {
			return err
		}
		if _, err := readFormat(c, true); err != nil {
			return err
		}
		if err := write(c); err != nil {
			return err
		}
		if err := c.Exec("COMMIT"); err != nil {
			return err
		}
		committed, d.commits = true, d.commits+1
		if d.commits%32 == 0 {
			limitWAL(c, d.path)
		}
		return nil
	})
}

// EmptyWAL moves the write-ahead log into the journal, and cuts it to nothing. It counts as a Write.
func (d *Database) EmptyWAL(ctx context.Context) error {
	return d.borrow(ctx, &d.writer, func(_ *File, c *conn.Conn) error { return emptyWAL(ctx, c) })
}

// CopyTo writes a consistent copy of the journal while writes go on. The copy appears whole or not at all.
func (d *Database) CopyTo(ctx context.Context, path string) error {
	return d.borrow(ctx, &d.readers, func(file *File, _ *conn.Conn) error { return copyDB(ctx, file.uri, path) })
}

// Exclusively calls do while no other call with this name runs in any process.
func (d *Database) Exclusively(ctx context.Context, name string, do func() error) error {
	return withLock(ctx, d.path, name+".lock", do)
}

// Explain adds the journal's path and what to do to a storage error. Other errors pass through.
func (d *Database) Explain(err error) error { return Explain(d.path, err) }

// borrow calls use with a connection from pool.
func (d *Database) borrow(ctx context.Context, pool *conn.Pool, use func(*File, *conn.Conn) error) error {
	file, c, err := d.connect(ctx, pool)
	if err != nil {
		return err
	}
	defer func() {
		pool.Put(c)
		if spoilsConnections(err) {
			d.closeIdle()
		}
	}()
	c.Context = ctx
	err = use(file, c)
	return err
}

// connect returns a connection to the file that is at the journal's path now, even if that was replaced.
func (d *Database) connect(ctx context.Context, pool *conn.Pool) (file *File, c *conn.Conn, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file != nil {
		err = d.file.Check(ctx)
		// A home that could not be written may have been mended.
		if errors.Is(err, errReopen) || err == nil && pool == &d.writer && d.file.notWritable != nil {
			err = d.closeFile()
		}
	}
	if err == nil && d.file == nil {
		d.file, err = Open(ctx, d.path, d.derive)
	}
	if err != nil {
		return nil, nil, err
	}
	for c = pool.Take(); c != nil; c = pool.Take() {
		if driverOf(c).db == d.file.DB {
			return d.file, c, nil
		}
		c.Close()
	}
	if c, err = connect(ctx, d.file.DB); err == nil && pool == &d.writer {
		if err = leaveWaitingToRetry(c); err != nil {
			c.Close()
		}
	}
	return d.file, c, err
}
