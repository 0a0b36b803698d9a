package export

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/record"
)

// Document gives every trace to a document, which writes to Out.
func (x *Exporter) Document(ctx context.Context, document formats.Writer) error {
	err := x.eachTrace(ctx, func(t *record.Trace) error {
		x.Count += len(t.Entries)
		if err := x.markLeftOut(ctx, t); err != nil {
			return err
		}
		return document.Write(t)
	})
	if err != nil {
		return err
	}
	return document.Close()
}

// markLeftOut finds the entries that t refers to and that the document will not have.
func (x *Exporter) markLeftOut(ctx context.Context, t *record.Trace) error {
	t.LeftOut = map[int64]bool{}
	for i := range t.Entries {
		for seq := range t.Entries[i].UIDs {
			t.LeftOut[seq] = true
		}
	}
	for i := range t.Entries {
		delete(t.LeftOut, t.Entries[i].ID)
	}
	if len(t.LeftOut) == 0 || x.target.Kind == record.OfWorkflow || x.target.Kind == record.OfThought {
		return nil
	}
	return x.View(ctx, func(s *entry.Snapshot) error {
		for seq := range t.LeftOut {
			has, err := x.documentHas(s, seq)
			if err != nil {
				return err
			}
			t.LeftOut[seq] = !has
		}
		return nil
	})
}

// documentHas reports whether eachTrace comes to an entry, in a session or a filtered set.
func (x *Exporter) documentHas(s *entry.Snapshot, seq int64) (bool, error) {
	e, err := s.Entry(seq)
	if err != nil {
		return false, err
	}
	if x.target.Kind != "" || e.Workflow.IsZero() {
		return x.selects(s, seq)
	}
	f := x.target.Entries
	f.Workflow, f.Limit = e.Workflow, 1
	found, err := s.Journal.Seqs(f)
	return len(found) > 0, err
}
