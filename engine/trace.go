package engine

import (
	"context"
	"io"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/export"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/store"
)

// Trace returns what id names: a thought with its history of supersession (12), a workflow
// with its findings (w12), or a session (s:NAME). Of a session it returns up to
// limit entries (0 for all) that come after the number after.
func (e *Engine) Trace(ctx context.Context, c Caller, id string, after int64, limit int) (Trace, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (Trace, error) {
		t, err := s.Find(id)
		if err != nil {
			return Trace{}, err
		}
		if t.Kind == record.OfSession {
			t.Entries.After, t.Entries.Limit = after, limit
		}
		return trace.Of(s, t)
	})
}

// Sources returns the turns and commits that an entry was distilled from, as far as the caller may see them.
func (e *Engine) Sources(ctx context.Context, c Caller, of *Entry) ([]Entry, error) {
	if len(of.SourceIDs) == 0 {
		return nil, nil
	}
	return read(ctx, e, c, func(s *entry.Snapshot) ([]Entry, error) {
		sources, err := s.Journal.Entries(store.Filter{Seqs: of.SourceIDs, Projects: s.Scope.Visible()})
		if err != nil {
			return nil, err
		}
		return s.DescribeAll(sources)
	})
}

// Show writes the trace that id names as text. format is "markdown" (or "") or "madr".
func (e *Engine) Show(ctx context.Context, c Caller, id, format string, w io.Writer) error {
	view := e.viewAs(c)
	t, err := find(ctx, view, id)
	if err != nil {
		return err
	}
	return export.Show(ctx, view, t, format, w)
}

// Page returns what Show writes from an offset on, in at most 10,000
// characters. Unless it is the last page, it ends by giving the next offset. It finds nothing in another project that is private.
func (e *Engine) Page(ctx context.Context, c Caller, id, format string, offset int) (string, error) {
	view := discreet(e.viewAs(c), "")
	t, err := find(ctx, view, id)
	if err != nil {
		return "", err
	}
	return export.Page(ctx, view, t, format, offset)
}
