package engine

import (
	"cmp"
	"context"

	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
)

// Erasure asks for text to be removed for good. It has either ID or Project.
type Erasure struct {
	ID      string // a thought (12), a workflow (w12) or a session (s:NAME)
	Project string // all of a project, with its name, paths and remotes
	DryRun  bool
}

// Erased is what an Erasure removed, or would remove.
type Erased struct {
	Entries int
	Preview []string // the first few entries, a line each
	Copies  []int64  // other entries that have one of the same texts in any field, and stay
	// KeptCopies is the paths of the copies that migrations and restores left in the home, which are deleted whole.
	KeptCopies []string
}

// Erase removes text from the journal and the index, while other processes use them. A nil error means
// that it is in no file of the home. After an error, this or any other erasure finishes the job.
func (e *Engine) Erase(ctx context.Context, c Caller, q Erasure) (result Erased, err error) {
	if (q.ID == "") == (q.Project == "") {
		return result, problem.Invalid("name one thing to erase: a thought (12), a workflow (w12), a session (s:NAME), or a whole project")
	}
	in, caller := input.New(e.redactor()), c.internal()
	caller.Check(in)
	if err := cmp.Or(caller.MayWrite(), in.Err()); err != nil && !q.DryRun {
		return result, err
	}
	eraser := erase.Eraser{Home: e.config.Home, Journal: e.journal, Index: e.index, View: e.viewAs(caller), Author: caller.Author, Now: e.config.Now}
	erased, err := eraser.Erase(ctx, erase.Request(q))
	if err == nil && !q.DryRun {
		e.completeIndex(ctx)
	}
	return Erased(erased), err
}
