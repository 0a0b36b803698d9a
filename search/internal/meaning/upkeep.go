package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/thinklog/thinklog/search/internal/filelock"
	"github.com/thinklog/thinklog/search/internal/model"
	"github.com/thinklog/thinklog/search/internal/vector"
)

// A process embeds in the background only while it holds one of the backgroundLocks (see filelock.Elect),
// and while nobody holds the foregroundLock, which Embed takes.
var backgroundLocks = []string{"embedder", "stand-in"}

const foregroundLock = "foreground"

const notEmbedded = "some entries are found by their words only"

var errDamaged = errors.New("some vectors are damaged or out of date")

// Appended wakes the background embedder for the entries that this process has just written.
func (ix *Index) Appended(before, size int64) {
	if size <= before {
		return
	}
	ix.mu.Lock()
	ix.firstAppended = cmp.Or(ix.firstAppended, before+1)
	ix.mu.Unlock()
	select {
	case ix.work <- struct{}{}:
	default:
	}
}

// maintain is the background embedder. It also runs every two seconds, to take
// up a new model, other processes' entries, and the work of an embedder that died.
func (ix *Index) maintain(ctx context.Context) {
	b := &backlog{workers: 1}
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-ix.work:
		}
		if err := ix.catchUp(ctx, b); ctx.Err() == nil && ix.report(notEmbedded, err) && !errors.Is(err, errUnusable) {
			select {
			case <-ctx.Done():
			case <-time.After(30 * time.Second): // on a full disk, each try would encode a batch for nothing
			}
		}
	}
}

// giveWay waits while this process writes one entry after another, since those writers need the cores. It waits for two seconds at most.
func (ix *Index) giveWay(ctx context.Context) {
	const pause, longest = 50 * time.Millisecond, 2 * time.Second
	for range longest / pause {
		select {
		case <-ix.work:
		default:
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// catchUp works on the backlog until it is empty or another process is at it.
func (ix *Index) catchUp(ctx context.Context, b *backlog) error {
	for {
		ix.giveWay(ctx)
		batch, err := ix.next(ctx, b)
		if err != nil {
			return err
		}
		damaged := b.state.vectors.Damaged()
		if len(batch) == 0 && !damaged || filelock.Busy(ix.dir, foregroundLock) {
			return nil
		}
		lock, err := filelock.Elect(ix.dir, backgroundLocks...)
		if lock == nil {
			return err
		}
		err = lock.While(func() error {
			if damaged {
				ix.log.Warn("making vectors again", "cause", errDamaged)
				return ix.Sweep(ctx)
			}
			return ix.embed(ctx, b, batch)
		})
		if err != nil {
			return err
		}
	}
}

// Finish ends the background embedder, and spends up to two seconds on embedding what this process wrote.
func (ix *Index) Finish(ctx context.Context) {
	ix.stop()
	ix.mu.Lock()
	ownFrom := ix.firstAppended
	ix.mu.Unlock()
	if ownFrom != 0 {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		if err := ix.drain(ctx, &backlog{workers: 1, after: ownFrom - 1}, func(int) {}); ctx.Err() == nil {
			ix.report(notEmbedded, err)
		}
	}
	ix.loading.Lock()
	a := ix.active
	ix.loading.Unlock()
	if a != nil && a.vectors.Damaged() {
		// A sweep by another process looks like damage until the next refresh.
		if _, err := a.vectors.Refresh(); err == nil && a.vectors.Damaged() {
			ix.report(notEmbedded, errDamaged)
		}
	}
}

// drain embeds the backlog. It tells progress the size of each batch that is done.
func (ix *Index) drain(ctx context.Context, b *backlog, progress func(embedded int)) error {
	for {
		batch, err := ix.next(ctx, b)
		if err != nil || len(batch) == 0 {
			return err
		}
		err = ix.embed(ctx, b, batch)
		switch {
		case errors.Is(err, model.ErrClosed), errors.Is(err, vector.ErrClosed): // go on with the new model
		case err != nil:
			return err
		default:
			progress(len(batch))
		}
	}
}

// Embed returns once every entry has an intact vector. It uses every core.
// progress is told how many entries are done, of those that had none at the start.
func (ix *Index) Embed(ctx context.Context, progress func(done, total int64)) error {
	if _, err := ix.load(); err != nil {
		return err
	}
	lock, err := filelock.Wait(ctx, ix.dir, foregroundLock)
	if err != nil {
		return err
	}
	return lock.While(func() error {
		status, err := ix.Status(ctx)
		if err == nil && status.Damaged {
			err = ix.Sweep(ctx)
		}
		if err != nil {
			return err
		}
		done, total := int64(0), status.Entries-status.Embedded
		return ix.drain(ctx, &backlog{workers: runtime.GOMAXPROCS(0)}, func(embedded int) {
			done += int64(embedded)
			progress(min(done, total), total)
		})
	})
}

// Sweep removes the vectors that are damaged, and those of text that the journal no longer has.
// It needs no model.
func (ix *Index) Sweep(ctx context.Context) error {
	if err := vector.Sweep(ctx, ix.dir, func() ([]int64, error) { return ix.parts.Digests(ctx) }); err != nil {
		return fmt.Errorf("remove outdated vectors: %w", err)
	}
	return nil
}

// Status describes the installed model, and how much of the journal it has embedded.
type Status struct {
	Installed bool   `json:"installed"`
	Name      string `json:"name,omitempty"`     // on the hub, or the folder that it came from
	Revision  string `json:"revision,omitempty"` // on the hub
	Bytes     int64  `json:"bytes,omitempty"`
	Problem   string `json:"problem,omitempty"` // why it cannot be used; the fields below are then zero
	Entries   int64  `json:"entries"`           // that can be searched
	Embedded  int64  `json:"embedded"`          // those among them that have a vector
	Damaged   bool   `json:"damaged,omitempty"` // some vectors are, and have to be made again
}

// Status checks the model and every vector. Its cost grows with the journal.
func (ix *Index) Status(ctx context.Context) (Status, error) {
	info, err := ix.models.Info()
	if errors.Is(err, model.ErrNone) {
		return Status{}, nil
	}
	s := Status{Installed: true, Name: info.Name, Revision: info.Revision, Bytes: info.Bytes}
	if _, err := ix.load(); err != nil {
		s.Problem = err.Error()
		return s, nil //nolint:nilerr // a broken model is a status, and not a failure to find it out
	}
	digests, err := ix.parts.Digests(ctx)
	if err != nil {
		return s, err
	}
	for _, digest := range digests {
		if digest != 0 {
			s.Entries++
		}
	}
	a, _, err := ix.current()
	if err != nil {
		return s, err
	}
	s.Embedded, err = a.vectors.Count(digests)
	s.Damaged = a.vectors.Damaged()
	return s, err
}
