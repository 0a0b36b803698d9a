package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/scope"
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
	// KeptCopies is the paths of the copies that migrations and restores left in the home. The same text is erased in them.
	// DamagedCopies is those that were left as they are, because they are damaged or of a newer format.
	KeptCopies, DamagedCopies []string
	Received                  []int64 // those of the Entries that came from others
	Widened                   int     // how many entries that were erased here only are now erased everywhere
}

// Erase removes text from the journal and the index, while other processes use them. A nil error means
// that it is in no file of the home but the DamagedCopies; PostgreSQL keeps it for longer in its own. After an error, this or any other erasure finishes the job.
func (e *Engine) Erase(ctx context.Context, c Caller, q Erasure) (Erased, error) {
	all := EraseQuery{Filter: Filter{Project: q.Project}, DryRun: q.DryRun}
	if q.ID != "" {
		all.IDs = []string{q.ID}
	}
	return e.EraseSelected(ctx, c, all)
}

// EraseQuery is an Erasure of several things. It has either IDs or a Filter.
type EraseQuery struct {
	IDs []string
	// Filter selects entries. With only a Project, and without KeepDecisions, that project's name goes too.
	Filter
	// KeepDecisions spares all that lasts, the workflows that made it, and what replaced it, answered it or gave its outcome.
	KeepDecisions bool
	// Everywhere lets a sync pass on the erasure of what came from others: other journals' and authors' entries, and the
	// imported documents that Until selects. Otherwise those go in this journal only.
	Everywhere bool
	DryRun     bool
}

// EraseSelected is like Erase. If one of the IDs is not known, it erases none.
func (e *Engine) EraseSelected(ctx context.Context, c Caller, q EraseQuery) (result Erased, err error) {
	q.Tag = strings.TrimSpace(q.Tag)
	switch byFilter := (q.Filter != Filter{}); {
	case byFilter && len(q.IDs) > 0:
		return result, problem.Invalid("give ids or filters to erase by, not both")
	case !byFilter && len(q.IDs) == 0:
		return result, problem.Invalid("name one thing to erase, or several: a thought (12), a workflow (w12) or a session (s:NAME); or else give a project or other filters")
	}
	in, caller := input.New(e.redactor()), c.internal()
	caller.Check(in)
	if err := cmp.Or(caller.MayWrite(), in.Err()); err != nil && !q.DryRun {
		return result, err
	}
	erased, err := e.erase(ctx, e.viewAs(caller), caller.Author, erase.Request{
		IDs: q.IDs, Filter: scope.Filter(q.Filter), KeepDecisions: q.KeepDecisions, Everywhere: q.Everywhere, DryRun: q.DryRun,
	})
	return Erased(erased), err
}

func (e *Engine) erase(ctx context.Context, view entry.View, author string, q erase.Request) (erase.Result, error) {
	eraser := erase.Eraser{Dir: e.dir, Journal: e.journal, Index: e.index, View: view, Author: author, Now: e.config.Now}
	erased, err := eraser.Erase(ctx, q)
	if err == nil && !q.DryRun {
		e.completeIndex(ctx)
	}
	return erased, err
}
