package engine

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// snapshot shows the journal to the index.
type snapshot struct{ *store.Reader }

func (e *Engine) readDocuments(ctx context.Context, read func(search.Snapshot) error) error {
	return e.journal.View(ctx, func(r *store.Reader) error { return read(snapshot{r}) })
}

func (s snapshot) Documents(first, last int64) ([]search.Document, error) {
	entries, err := s.Texts(first, last)
	docs := make([]search.Document, 0, len(entries))
	for i := range entries {
		if recallable(&entries[i]) {
			docs = append(docs, documentOf(&entries[i]))
		}
	}
	return docs, err
}

func recallable(e *store.Entry) bool {
	return e.Seq != 0 && !e.Erased && e.Kind != store.Refusal && e.Kind != store.Erasure
}

// documentOf decides what the index holds. A change here needs a new index format in package search.
func documentOf(e *store.Entry) search.Document {
	text := e.Thought
	add := func(label, value string) {
		if value != "" {
			text += "\n\n" + label + ": " + value
		}
	}
	if e.UID == e.Workflow { // callers may repeat the request in every step
		add("Request", e.Request)
	}
	add("Questions", strings.Join(e.Questions, " "))
	add("Answer", e.Answer)
	add("Issue", e.Issue)
	return search.Document{
		Seq: e.Seq, Text: text, Tags: e.Tags, Time: e.Time(),
		Project: e.Project.String(), Session: e.Session.String(), Decision: e.Decision,
	}
}

// Finish does a share of the upkeep of the index, and starts nothing new after budget.
// A short-lived process calls it before Close; one that stays does its share by itself.
func (e *Engine) Finish(ctx context.Context, budget time.Duration) error {
	return e.index.Finish(ctx, time.Now().Add(budget))
}

// Reindex deletes the index and builds it anew from the journal.
func (e *Engine) Reindex(ctx context.Context) error {
	if err := e.Ready(ctx); err != nil {
		return err
	}
	if err := e.index.Purge(ctx, true); err != nil {
		return err
	}
	return e.index.Complete(ctx)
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
	_, err = os.Stat(e.eraseMarker())
	s.ErasePending = err == nil
	err = e.journal.View(ctx, func(r *store.Reader) (err error) {
		s.Entries, err = r.Size()
		return err
	})
	return s, err
}
