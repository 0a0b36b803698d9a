// Package export streams traces and filtered sets out of the journal. It reads a page at a time and
// holds no snapshot while it writes, so a slow reader holds up neither an erasure nor the write-ahead log.
package export

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/store"
)

// Result is what an export wrote.
type Result struct {
	Count    int      // of entries, or for madr, of records
	Projects []string // that they are of
	// EmptyProject is the name of the project that the export took, if the journal has nothing of it.
	EmptyProject string
	// Private is how many projects were left out for being private.
	Private int
}

// Exporter writes one export.
type Exporter struct {
	View entry.View
	Out  io.Writer
	Result

	// target is a trace. Without a Kind, it is all that its Entries select.
	target scope.Target
	paths  *share.Paths
}

// noteProject adds to Projects.
func (x *Exporter) noteProject(name string) {
	i, found := slices.BinarySearch(x.Projects, name)
	if !found && name != "" {
		x.Projects = slices.Insert(x.Projects, i, name)
	}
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
	noting := func(t *record.Trace) error {
		if t.Kind == record.OfThought && !entry.KindOf(x.target.First.Kind).Private { // to name a thought is not to name the turns that it is linked with
			t.Entries = slices.DeleteFunc(t.Entries, func(e record.Entry) bool { return entry.KindOf(e.Kind).Private })
		}
		t.Request = x.paths.CleanText(t.Request)
		if name, ok := strings.CutPrefix(t.ID, "s:"); ok { // An imported file's session is named after it.
			t.ID = "s:" + x.paths.CleanText(name)
		}
		for i := range t.Entries {
			x.noteProject(t.Entries[i].Project)
			x.paths.Clean(&t.Entries[i])
		}
		return use(t)
	}
	if x.target.Kind != "" {
		return trace.EachPart(ctx, x.View, x.target, noting)
	}
	done := map[store.ID]bool{}
	return each(ctx, x.View, x.target.Entries, (*store.Reader).Envelopes, func(e *store.Envelope) (int64, error) {
		t, id := scope.Target{ID: scope.ID{Kind: record.OfWorkflow}, First: store.Entry{Envelope: *e}}, e.Workflow
		if id.IsZero() {
			t.Kind, t.Entries, id = record.OfSession, x.target.Entries, e.Session
			t.Entries.Sessions, t.Entries.NoSteps = []store.ID{id}, true
		}
		if done[id] || id.IsZero() {
			return e.Seq, nil
		}
		done[id] = true
		return e.Seq, trace.EachPart(ctx, x.View, t, noting)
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
