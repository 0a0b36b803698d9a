package store

import (
	"cmp"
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
	since time.Time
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
	u := &update{ctx, write, time.Now(), make(chan error, 1)}
	j.queue.add(u)
	for {
		select {
		case err := <-u.done:
			return j.db.Explain(err)
		case j.writer <- struct{}{}:
			j.runQueue(u)
		}
	}
}

var errAbandoned = errors.New("the transaction was abandoned, and nothing was written")

// runQueue commits the updates that are waiting, and tells each how it went. It runs on the goroutine of u, which holds the writer's permit.
func (j *Journal) runQueue(u *update) {
	defer j.writer.release()
	if len(u.done) > 0 {
		return
	}
	var batch []*update
	var results []error
	outcome := errAbandoned // stays if a write panics
	defer func() {
		if batch == nil { // the transaction did not begin, and the others have deadlines of their own
			j.queue.remove(u)
			batch = []*update{u}
		}
		if outcome != nil {
			results = slices.Repeat([]error{outcome}, len(batch))
		}
		for i, u := range batch {
			u.done <- results[i]
		}
	}()
	outcome = j.db.Write(u.ctx, u.since, func(c *conn.Conn) (err error) {
		batch = j.queue.take()
		results, err = runUpdates(c, batch)
		return err
	})
}

// runUpdates undoes the updates that fail, and returns the error of each. If it fails itself, none may be committed.
func runUpdates(c *conn.Conn, batch []*update) ([]error, error) {
	if len(batch) == 1 {
		return []error{nil}, batch[0].run(c)
	}
	results := make([]error, len(batch))
	for i, u := range batch {
		if err := c.Exec("SAVEPOINT one_update"); err != nil {
			return nil, err
		}
		results[i] = u.run(c)
		if results[i] == nil {
			results[i] = c.ExecNow("RELEASE one_update")
		}
		if results[i] == nil {
			continue
		}
		if sqlite.EndsTransaction(results[i]) {
			return nil, results[i]
		}
		_ = c.Flush(c.Context) // the savepoint may be among what was held back, and the rest is undone next
		if err := cmp.Or(c.ExecNow("ROLLBACK TO one_update"), c.ExecNow("RELEASE one_update")); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (u *update) run(c *conn.Conn) error {
	c.Context = u.ctx
	tx := &Tx{Reader: &Reader{c: c}}
	if err := u.write(tx); err != nil {
		return err
	}
	if before, after := tx.Appended(); after > before && !tx.isRelated {
		if err := tx.relateAfter(before); err != nil {
			return err
		}
	}
	return tx.Settle()
}
