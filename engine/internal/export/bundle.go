package export

import (
	"cmp"
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// HasBundle reports whether the selection has entries that Bundle would write.
func (x *Exporter) HasBundle(ctx context.Context) (bool, error) {
	if x.target.Kind != record.OfSession {
		return x.target.Kind == record.OfWorkflow, nil
	}
	f := x.target.Entries
	f.NoSteps = true
	return x.exists(ctx, f)
}

// Bundle writes a trace with its proof. If to is nil, it is proven in the log as that is now.
// A step is chained to its workflow and not to its session, so a session's bundle has none. warn, if set, is told so.
func (x *Exporter) Bundle(ctx context.Context, journal *store.Journal, to *store.Checkpoint, warn func(string)) error {
	t := x.target
	if t.Kind == record.OfThought {
		whole := cmp.Or(record.Handle(t.First.WorkflowSeq), "s:"+plain.Line(t.First.SessionName, input.MaxName))
		return problem.Invalid("a bundle holds a whole trace, and thought #%d is part of %s: export that", t.Seq, whole)
	}
	var seqs []int64
	var all int
	err := x.View(ctx, func(s *entry.Snapshot) (err error) {
		if to == nil {
			to = new(store.Checkpoint)
			if *to, err = s.Journal.Checkpoint(); err != nil {
				return err
			}
		}
		t.Entries.Before = to.Size + 1
		if all, err = s.Journal.Count(t.Entries); err != nil {
			return err
		}
		t.Entries.NoSteps = t.Kind == record.OfSession
		seqs, err = s.Journal.Seqs(t.Entries)
		if err != nil {
			return err
		}
		return x.checkWhole(s, t)
	})
	if err != nil {
		return err
	}
	x.Count = len(seqs)
	if x.Count == 0 {
		return problem.Invalid("there is nothing to bundle: a session's steps belong to their workflows' bundles, and a checkpoint covers only what came before it")
	}
	if all > x.Count && warn != nil {
		warn("the bundle leaves out the session's " + plain.Count(all-x.Count, "workflow step") +
			": each workflow has a bundle of its own, and `thinklog log --session NAME` lists the workflows")
	}
	return journal.WriteBundle(ctx, x.Out, seqs, *to)
}

// checkWhole notes the projects of a bundle's trace. It fails if some of them may not go, since a part of a trace proves nothing.
func (x *Exporter) checkWhole(s *entry.Snapshot, t scope.Target) error {
	if t.Kind != record.OfSession {
		x.noteProject(t.First.ProjectName)
		return nil
	}
	shown, err := s.Journal.Count(t.Entries)
	all, allErr := s.Journal.WithTurnsOf("").Count(t.Entries)
	if err = cmp.Or(err, allErr); err != nil {
		return err
	}
	if shown < all {
		return problem.Denied("that session has another author's turns, and a bundle must have all its entries: ask that author for it")
	}
	shares, err := s.Journal.Sessions(store.SessionFilter{Within: store.Filter{Sessions: t.Entries.Sessions, Projects: s.Scope.Visible()}})
	for _, share := range shares {
		if t.Entries.Projects != nil && !slices.Contains(t.Entries.Projects, share.Project) {
			return problem.Invalid("that session also has entries of another project, and a bundle must have them all: write it outside this project's folder, or give --all-projects")
		}
		p, err := s.Journal.Project(share.Project)
		if err != nil {
			return err
		}
		x.noteProject(p.Name)
	}
	return err
}
