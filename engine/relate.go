package engine

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/relate"
	"github.com/thinklog/thinklog/store"
)

// relateBacklog relates entries until none is left or proceed says no. Answers only lack some guesses without that, so a failure is only logged.
func (e *Engine) relateBacklog(ctx context.Context, onlyNew bool, proceed func() bool) {
	var err error
	for more := true; more && err == nil && proceed(); {
		more, err = relate.Backlog{Journal: e.journal, Index: e.index}.Step(ctx, onlyNew)
	}
	if err != nil && ctx.Err() == nil {
		e.config.Log.Debug("cannot relate the newest thoughts", "error", err)
	}
}

func always() bool { return true }

// complete returns once every entry can be found, and is related.
func (e *Engine) complete(ctx context.Context) error {
	err := e.index.Complete(ctx)
	if err == nil {
		e.relateBacklog(ctx, false, always)
	}
	return err
}

// relateAlone is relateBacklog for work that can be left to another process which is at it.
func (e *Engine) relateAlone(ctx context.Context, proceed func() bool) {
	if e.backlogState(ctx).unrelated == 0 {
		return
	}
	lock := flock.New(filepath.Join(e.dir, "relating.lock"), flock.SetPermissions(0o600))
	defer lock.Close()
	if locked, _ := lock.TryLock(); locked {
		e.relateBacklog(ctx, false, proceed)
	}
}

type backlogState struct {
	size      int64 // of the journal
	unrelated int
}

// backlogState is zero if the journal cannot be read.
func (e *Engine) backlogState(ctx context.Context) (s backlogState) {
	_ = e.journal.View(ctx, func(r *store.Reader) (err error) {
		if s.size, err = r.Size(); err == nil {
			s.unrelated, err = r.CountUnrelated(math.MaxInt32, false)
		}
		return err
	})
	return s
}

// RepeatRelating works off the backlog of relations until ctx ends. It must have returned before Close.
// It waits for a second in which nothing was written or embedded, so that it takes no time from writers and has their vectors.
func (e *Engine) RepeatRelating(ctx context.Context) {
	e.repeatsRelating.Store(true)
	var last backlogState
	isQuiet := func() bool {
		before := last
		last = e.backlogState(ctx)
		return last.size == before.size && last.unrelated <= before.unrelated
	}
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if isQuiet() && last.unrelated > 0 {
			e.relateAlone(ctx, isQuiet)
		}
	}
}

// catchUp is how much of the backlog a reader first works off itself: all of it if it has at most few entries, and for no longer than limit.
type catchUp struct {
	few     int
	limit   time.Duration
	onlyNew bool
}

func (e *Engine) catchUpFor(patience time.Duration) catchUp {
	switch {
	case patience == noWaiting: // a hook
		return catchUp{30, 200 * time.Millisecond, true}
	case e.repeatsRelating.Load(): // a server
		return catchUp{500, 2 * time.Second, true}
	}
	return catchUp{4000, 3 * time.Second, false}
}

var errUnrelated = errors.New("the newest entries are not related yet")

// upToDate returns a View in whose first snapshot the newest entries are related, as far as a reader with this patience sees to that.
func (e *Engine) upToDate(view entry.View, patience time.Duration) entry.View {
	c, checked := e.catchUpFor(patience), false
	return func(ctx context.Context, read func(*entry.Snapshot) error) error {
		err := view(ctx, func(s *entry.Snapshot) error {
			if checked {
				return read(s)
			}
			checked = true
			n, err := s.Journal.CountUnrelated(c.few+1, c.onlyNew)
			switch {
			case err != nil:
				return err
			case 0 < n && n <= c.few:
				return errUnrelated
			}
			return read(s)
		})
		if !errors.Is(err, errUnrelated) {
			return err
		}
		relating, cancel := context.WithTimeout(ctx, c.limit)
		defer cancel()
		e.relateBacklog(relating, c.onlyNew, always)
		return view(ctx, read)
	}
}

// shareVectors is the journal's ShareVectors. The entries get vectors, so their relations can be guessed better.
func (e *Engine) shareVectors(ctx context.Context, model string, vectors []store.Vector, embed func() error) error {
	return e.journal.ShareVectors(ctx, model, vectors, func() error {
		if err := embed(); err != nil {
			return err
		}
		seqs := make([]int64, len(vectors))
		for i, v := range vectors {
			seqs[i] = v.Seq
		}
		_ = e.journal.Update(ctx, func(tx *store.Tx) error { return tx.Relate(seqs, true) }) // the vectors are of use without that
		return nil
	})
}
