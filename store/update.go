package store

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// maxWAL is the size past which a writer makes room for a checkpoint. Readers
	// that always overlap would otherwise let the write-ahead log grow without end.
	maxWAL = 64 << 20
	// maxShared is how many updates may share one commit.
	maxShared = 32
)

// update is a call of Update that waits its turn.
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
	deadline := time.Now().Add(patience)
	u := &update{ctx, write, make(chan error, 1)}
	j.queue.add(u)
	for {
		select {
		case err := <-u.done:
			return j.explain(err)
		case <-j.writer.places:
			j.lead(u, deadline)
		}
	}
}

// lead works off the queue on behalf of u, which has the writer's place.
func (j *Journal) lead(u *update, deadline time.Time) {
	defer j.writer.leave()
	if len(u.done) > 0 {
		return
	}
	begun := false
	err := j.use(u.ctx, j.writer, func(r *Reader) error {
		if err := retry(u.ctx, deadline, func() error { return r.exec("BEGIN IMMEDIATE") }); err != nil {
			return err
		}
		begun = true
		return j.commitWaiting(r)
	})
	if !begun { // the others have deadlines of their own
		j.queue.remove(u)
		u.done <- err
	}
}

var errAbandoned = errors.New("the transaction was abandoned, and nothing was written")

// commitWaiting runs the updates that are waiting in the open transaction, and tells each how it went.
func (j *Journal) commitWaiting(r *Reader) error {
	batch := j.queue.take()
	var results []error
	outcome := errAbandoned // stays if a write panics
	defer func() {
		if outcome != nil {
			r.rollback()
			results = slices.Repeat([]error{outcome}, len(batch))
		}
		for i, u := range batch {
			u.done <- results[i]
		}
	}()
	if err := j.checkWritable(r); err != nil {
		outcome = err
	} else if results, outcome = runUpdates(r, batch); outcome == nil {
		j.limitWAL(r)
	}
	return outcome
}

// runUpdates commits the updates that succeed, and returns the error of each. If it fails itself, none is written.
func runUpdates(r *Reader, batch []*update) ([]error, error) {
	results := make([]error, len(batch))
	for i, u := range batch {
		if len(batch) > 1 {
			if err := r.exec("SAVEPOINT one_update"); err != nil {
				return nil, err
			}
		}
		r.ctx = u.ctx
		results[i] = u.write(&Tx{Reader: r})
		if results[i] == nil {
			continue
		}
		// SQLite may have ended the whole transaction over an error of its own.
		if len(batch) == 1 || code(results[i]) != 0 {
			return nil, results[i]
		}
		if err := r.exec("ROLLBACK TO one_update"); err != nil {
			return nil, err
		}
	}
	return results, r.exec("COMMIT")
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

func (j *Journal) limitWAL(r *Reader) {
	if j.commits++; j.commits%32 != 0 {
		return
	}
	if info, err := os.Stat(j.path + "-wal"); err == nil && info.Size() > maxWAL {
		_ = r.truncateWAL(context.Background(), time.Now().Add(50*time.Millisecond)) // a later commit tries again
	}
}
