package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// maxShared is how many updates may share one commit.
const maxShared = 32

// update is a call of Update that is waiting to run.
type update struct {
	ctx   context.Context
	write func(*Tx) error
	done  chan error // gets one value
}

// queue holds the updates that have not begun, oldest first.
type queue struct {
	mu      sync.Mutex
	waiting []*update
}

func (q *queue) add(u *update) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, u)
}

func (q *queue) remove(u *update) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(other *update) bool { return other == u })
}

func (q *queue) take() []*update {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := slices.Clone(q.waiting[:min(len(q.waiting), maxShared)])
	q.waiting = slices.Delete(q.waiting, 0, len(taken))
	return taken
}

// Update calls write with every other writer excluded. A nil error means that what it
// wrote is on disk. If write fails, none of that is written. It costs one fsync, whatever the
// journal's size, and calls that wait together share one. So write may run on another
// caller's goroutine. It must not call View or Update.
func (j *Journal) Update(ctx context.Context, write func(*Tx) error) error {
	deadline := time.Now().Add(sqlite.Patience)
	u := &update{ctx, write, make(chan error, 1)}
	j.queue.add(u)
	for {
		select {
		case err := <-u.done:
			return j.explain(err)
		case <-j.writer.Permits():
			j.runQueue(u, deadline)
		}
	}
}

// runQueue commits the updates that are waiting. It runs on the goroutine of u, which holds the writer's permit.
func (j *Journal) runQueue(u *update, deadline time.Time) {
	defer j.writer.Release()
	if len(u.done) > 0 {
		return
	}
	begun := false
	err := j.borrow(u.ctx, j.writer, func(file *sqlite.File, c *conn.Conn) error {
		if err := file.NotWritable(); err != nil {
			return err
		}
		// The time that a migration took does not count as waiting for the lock.
		if sinceOpened := j.opened.Load().Add(sqlite.Patience); sinceOpened.After(deadline) {
			deadline = sinceOpened
		}
		if err := sqlite.Retry(u.ctx, deadline, func() error { return c.Exec("BEGIN IMMEDIATE") }); err != nil {
			return err
		}
		begun = true
		return j.commitWaiting(file, c)
	})
	if !begun { // the others have deadlines of their own
		j.queue.remove(u)
		u.done <- err
	}
}

var errAbandoned = errors.New("the transaction was abandoned, and nothing was written")

// commitWaiting runs the updates that are waiting in the open transaction, and tells each how it went.
func (j *Journal) commitWaiting(file *sqlite.File, c *conn.Conn) error {
	batch := j.queue.take()
	var results []error
	outcome := errAbandoned // stays if a write panics
	defer func() {
		if outcome != nil {
			c.Rollback()
			results = slices.Repeat([]error{outcome}, len(batch))
		}
		for i, u := range batch {
			u.done <- results[i]
		}
	}()
	if err := file.CheckWritable(context.Background(), c); err != nil {
		outcome = err
	} else if results, outcome = runUpdates(c, batch); outcome == nil {
		if j.commits++; j.commits%32 == 0 {
			sqlite.LimitWAL(c, j.path)
		}
	}
	return outcome
}

// runUpdates commits the updates that succeed, and returns the error of each. If it fails itself, none is written.
func runUpdates(c *conn.Conn, batch []*update) ([]error, error) {
	results := make([]error, len(batch))
	for i, u := range batch {
		if len(batch) > 1 {
			if err := c.Exec("SAVEPOINT one_update"); err != nil {
				return nil, err
			}
		}
		c.Context = u.ctx
		tx := &Tx{Reader: &Reader{c}}
		if results[i] = u.write(tx); results[i] == nil {
			results[i] = tx.replayWorkflows()
		}
		if results[i] == nil {
			continue
		}
		if len(batch) == 1 || sqlite.EndsTransaction(results[i]) {
			return nil, results[i]
		}
		if err := c.Exec("ROLLBACK TO one_update"); err != nil {
			return nil, err
		}
	}
	return results, c.Exec("COMMIT")
}
