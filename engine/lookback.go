package engine

import (
	"context"
	"errors"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// relatePatience is how long a write waits for its turn to look for related thoughts. That search
// is much of a write's cost, so a server that has fallen further behind catches up by leaving it out.
const relatePatience = 500 * time.Millisecond

var errTooBusy = errors.New("the server is too busy to look for related thoughts")

// lookBack calls look with the index and the journal, for a writer. scopeOf says who that is.
func (e *Engine) lookBack(ctx context.Context, scopeOf func(*store.Reader) (*scope.Scope, error), look func(*recall.Reader) error) error {
	if e.config.NoRelated {
		return nil
	}
	select {
	case e.relating <- struct{}{}:
		defer func() { <-e.relating }()
	case <-time.After(relatePatience):
		return errTooBusy
	}
	return e.index.Read(ctx, noWaiting, func(index *search.Searcher) error {
		return e.journal.View(ctx, func(r *store.Reader) error {
			s, err := scopeOf(r)
			if err != nil {
				return err
			}
			return look(recall.NewReader(entry.NewSnapshot(r, s), index))
		})
	})
}

// withoutRelated returns the notes for a writer whose entry is on disk, given what came of looking back. A failure is only logged.
func (e *Engine) withoutRelated(ctx context.Context, cause error) (notes []string) {
	if errors.Is(cause, errTooBusy) {
		return []string{"The server is busy, so related thoughts were not looked for: use recall."}
	}
	if cause != nil && ctx.Err() == nil {
		e.config.Log.Warn("cannot look for related thoughts", "error", cause)
	}
	return nil
}
