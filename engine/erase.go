package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
)

// EraseSelected removes text from the journal and the index, while other processes use them. If one of the IDs is not known, it erases none.
// A nil error means that the text is in no file of the home but the DamagedCopies; PostgreSQL keeps it for longer in its own.
// After an error, this or any other erasure finishes the job.
func (e *Engine) EraseSelected(ctx context.Context, c Caller, q EraseQuery) (result Erased, err error) {
	q.Tag = strings.TrimSpace(q.Tag)
	byFilter := (q.Filter != Filter{})
	switch {
	case byFilter && len(q.IDs) > 0:
		return result, problem.Invalid("give ids or filters to erase by, not both")
	case !byFilter && len(q.IDs) == 0:
		return result, problem.Invalid("name one thing to erase, or several: a thought (12), a workflow (w12) or a session (s:NAME); or else give a project or other filters")
	}
	in := input.New(e.redactor())
	c.Check(in)
	if err := cmp.Or(c.MayWrite(), in.Err()); err != nil && !q.DryRun {
		return result, err
	}
	return e.erase(ctx, e.viewAs(c), c.Author, q)
}

func (e *Engine) erase(ctx context.Context, view entry.View, author string, q erase.Request) (erase.Result, error) {
	eraser := erase.Eraser{Dir: e.dir, Journal: e.journal, Index: e.index, Cache: e.host().Cache, View: view, Author: author, Now: e.config.Now}
	erased, err := eraser.Erase(ctx, q)
	if err == nil && !q.DryRun {
		e.completeIndex(ctx)
		err = e.forgetErasedProjects(ctx)
	}
	return erased, err
}
