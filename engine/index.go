package engine

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// indexSource shows the journal to the index.
type indexSource struct{ *store.Reader }

func (e *Engine) readDocuments(ctx context.Context, read func(search.Snapshot) error) error {
	return e.journal.View(ctx, func(r *store.Reader) error { return read(indexSource{r}) })
}

func (s indexSource) Documents(first, last int64) ([]search.Document, error) {
	entries, err := s.Texts(first, last)
	docs := make([]search.Document, 0, len(entries))
	for i := range entries {
		if entry.Recallable(&entries[i]) {
			docs = append(docs, entry.Document(&entries[i]))
		}
	}
	return docs, err
}

// completeIndex rebuilds what an erasure, a restore or new cues have outdated. Those have succeeded, whatever comes of it.
func (e *Engine) completeIndex(ctx context.Context) {
	err := e.index.Complete(ctx)
	if err == nil && e.revised.Swap(false) {
		err = e.index.Meaning.Sweep(ctx)
	}
	if err != nil && ctx.Err() == nil {
		e.config.Log.Warn("the index is not rebuilt yet", "error", err)
	}
}

// Finish builds missing parts of the index and relates entries, and starts nothing new after budget. A short-lived
// process calls it last, before Close. One that keeps running builds them in the background.
// With a model, it also spends up to two seconds on embedding what this engine wrote.
func (e *Engine) Finish(ctx context.Context, budget time.Duration) error {
	e.finished.Store(true)
	if erasing, err := erase.Pending(e.dir); erasing || err != nil {
		return err // what it built would be outdated at once, and the erasure rebuilds the index when it ends
	}
	if e.config.Database != "" {
		if err := e.purgeIfOutdated(ctx); err != nil {
			return err
		}
	}
	deadline := time.Now().Add(budget)
	if err := e.index.Finish(ctx, deadline); err != nil {
		return err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	e.relateAlone(ctx, always)
	return nil
}

// Reindex deletes the index and builds it anew from the journal. Relations stay, and so do the vectors that are intact.
func (e *Engine) Reindex(ctx context.Context) error {
	if err := e.Ready(ctx); err != nil {
		return err
	}
	if err := e.index.Purge(ctx, true); err != nil {
		return err
	}
	return e.complete(ctx)
}

// Status describes the state of a home.
type Status struct {
	Entries      int64
	Unsharded    int64 // entries that each process indexes for itself
	Unsearchable int64 // entries that recall misses until the index has caught up
	ErasePending bool  // an erase was cut short, and text may still be on disk
}

// Status checks the index, and has any broken part of it rebuilt.
func (e *Engine) Status(ctx context.Context) (s Status, err error) {
	if s.Unsharded, s.Unsearchable, err = e.index.Check(ctx); err != nil {
		return s, err
	}
	if s.ErasePending, err = erase.Pending(e.dir); err != nil {
		return s, err
	}
	err = e.journal.View(ctx, func(r *store.Reader) (err error) {
		s.Entries, err = r.Size()
		return err
	})
	return s, err
}
