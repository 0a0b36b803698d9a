// Package export streams traces and filtered sets out of the journal. It reads a page at a time and
// holds no snapshot while it writes, so a slow reader holds up neither an erasure nor the write-ahead log.
package export

import (
	"cmp"
	"context"
	"io"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/formats"
	"github.com/thinklog/thinklog/engine/internal/jsonl"
	"github.com/thinklog/thinklog/engine/internal/project"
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

// Lines writes JSONL. A link that was added to a selected thought comes too, even if it is not selected itself.
func (x *Exporter) Lines(ctx context.Context) error {
	remotes := map[store.ID]string{}
	write := func(e *store.Entry) (seq int64, err error) {
		if _, known := remotes[e.Project]; !known {
			err = x.View(ctx, func(s *entry.Snapshot) (err error) {
				remotes[e.Project], err = project.Remote(s.Journal, e.Project)
				return err
			})
		}
		line := entry.Record(e)
		line.Remote, x.Count = remotes[e.Project], x.Count+1
		return e.Seq, cmp.Or(err, jsonl.Write(x.Out, line))
	}
	if err := each(ctx, x.View, x.target.Entries, (*store.Reader).Entries, write); err != nil {
		return err
	}
	links := store.Filter{LinkedBy: store.From, Projects: x.target.Entries.Projects}
	return each(ctx, x.View, links, (*store.Reader).Entries, func(link *store.Entry) (int64, error) {
		if missing, err := x.lacks(ctx, link); !missing || err != nil {
			return link.Seq, err
		}
		return write(link)
	})
}

// lacks reports whether the selection has the thought that a link starts from, but not the link.
func (x *Exporter) lacks(ctx context.Context, link *store.Entry) (missing bool, err error) {
	err = x.View(ctx, func(s *entry.Snapshot) error {
		if selected, err := x.selects(s, link.Seq); selected || err != nil {
			return err
		}
		described, err := s.Describe(link)
		if described.FromID == 0 || err != nil {
			return err
		}
		missing, err = x.selects(s, described.FromID)
		return err
	})
	return missing, err
}

func (x *Exporter) selects(s *entry.Snapshot, seq int64) (bool, error) {
	f := x.target.Entries
	if seq <= f.After || f.Before != 0 && seq >= f.Before {
		return false, nil
	}
	found, err := s.Journal.Seqs(scope.Only(f, seq))
	return len(found) > 0, err
}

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
			if t.LeftOut[seq] = !has; err != nil {
				return err
			}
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

// Records writes decision records one after another, or if eachFile is set, gives each to that.
func (x *Exporter) Records(ctx context.Context, eachFile func(name, text string) error) error {
	records := &recordWriter{w: x.Out, eachFile: eachFile}
	err := x.eachTrace(ctx, records.write)
	x.Count = records.count
	return err
}

// HasRecords reports whether Records would write any.
func (x *Exporter) HasRecords(ctx context.Context) (has bool, err error) {
	if kind := x.target.Kind; kind == record.OfWorkflow || kind == record.OfThought {
		err = x.Records(ctx, func(_, _ string) error { return nil })
		return x.Count > 0, err
	}
	f := x.target.Entries
	f.Decisions, f.WithText, f.Newest = true, true, true
	return x.exists(ctx, f)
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

type recordWriter struct {
	w        io.Writer
	eachFile func(name, text string) error
	count    int
}

func (rw *recordWriter) write(t *record.Trace) (err error) {
	for _, r := range formats.DecisionRecords(t) {
		switch rw.count++; {
		case rw.eachFile != nil:
			err = rw.eachFile(r.Name, r.Text)
		case rw.count > 1:
			_, err = io.WriteString(rw.w, "\n"+r.Text)
		default:
			_, err = io.WriteString(rw.w, r.Text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
