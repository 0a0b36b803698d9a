// Package export streams traces and filtered sets out of the journal. It reads a page at a time and
// holds no snapshot while it writes, so a slow reader holds up neither an erasure nor the write-ahead log.
package export

import (
	"context"
	"io"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/store"
)

// Exporter writes one export.
type Exporter struct {
	View entry.View
	Out  io.Writer
	// Count is how many entries were written, or for decision records, how many of those.
	Count int

	// target is a trace. Without a Kind, it is all that its Entries select.
	target scope.Target
}

// Select chooses what to write: the trace that id names or, if that is "", the entries that exist now and that f admits.
func (x *Exporter) Select(ctx context.Context, id string, f scope.Filter) error {
	return x.View(ctx, func(s *entry.Snapshot) (err error) {
		if id != "" {
			x.target, err = s.Find(id)
		} else {
			x.target.Entries, err = s.Select(f)
		}
		if err == nil {
			x.target.Entries, err = s.UpToNow(x.target.Entries)
		}
		return err
	})
}

// each calls use with the entries within f, in order, in the form that read gives them. use returns the entry's number.
func each[T any](ctx context.Context, view entry.View, f store.Filter, read func(*store.Reader, store.Filter) ([]T, error), use func(*T) (seq int64, err error)) error {
	for f.Limit = entry.PageSize; ; {
		var page []T
		err := view(ctx, func(s *entry.Snapshot) (err error) {
			page, err = read(s.Journal, f)
			return err
		})
		for i := 0; i < len(page) && err == nil; i++ {
			f.After, err = use(&page[i])
		}
		if err != nil || len(page) < entry.PageSize {
			return err
		}
	}
}

// eachTrace goes through a filtered set by trace, in the order that they start. A
// workflow comes whole if any of its entries is selected; a session comes without its steps.
func (x *Exporter) eachTrace(ctx context.Context, use func(*record.Trace) error) error {
	if x.target.Kind != "" {
		return trace.EachPart(ctx, x.View, x.target, use)
	}
	done := map[store.ID]struct{}{}
	return each(ctx, x.View, x.target.Entries, (*store.Reader).Envelopes, func(e *store.Envelope) (int64, error) {
		t, id := scope.Target{ID: scope.ID{Kind: record.OfWorkflow}, First: store.Entry{Envelope: *e}}, e.Workflow
		if id.IsZero() {
			t.Kind, t.Entries, id = record.OfSession, x.target.Entries, e.Session
			t.Entries.Sessions, t.Entries.NoSteps = []store.ID{id}, true
		}
		if _, seen := done[id]; seen || id.IsZero() {
			return e.Seq, nil
		}
		done[id] = struct{}{}
		return e.Seq, trace.EachPart(ctx, x.View, t, use)
	})
}

func (x *Exporter) selects(s *entry.Snapshot, seq int64) (bool, error) {
	f := x.target.Entries
	if seq <= f.After || f.Before != 0 && seq >= f.Before {
		return false, nil
	}
	found, err := s.Journal.Seqs(scope.Only(f, seq))
	return len(found) > 0, err
}

func (x *Exporter) exists(ctx context.Context, f store.Filter) (exists bool, err error) {
	f.Limit = 1
	err = x.View(ctx, func(s *entry.Snapshot) error {
		found, err := s.Journal.Envelopes(f)
		exists = len(found) > 0
		return err
	})
	return exists, err
}
