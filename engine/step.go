package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// Stages returns the five mandatory stages in order, and then reporting_issue, the way out.
func Stages() []string { return workflow.Stages() }

// Step advances a workflow. Its state is read from the journal within the
// transaction that records the step, so any process can continue any workflow.
func (e *Engine) Step(ctx context.Context, c Caller, call Step) (Guidance, error) {
	in := input.New(e.redactor())
	call.Check(in)
	var stepped write.Stepped
	w, err := e.write(ctx, c, in, func(w *write.Writer) (err error) {
		stepped, err = w.Step(&call)
		return err
	})
	if err != nil {
		return Guidance{}, err
	}
	var related []recall.Precedent
	if stepped.Entry.Seq != 0 && stepped.Explores() {
		scopeOf := func(*store.Reader) (*scope.Scope, error) { return w.Scope.Fitted(), nil }
		err := e.lookBack(ctx, scopeOf, func(r *recall.Reader) (err error) {
			related, err = r.RelateWorkflow(&stepped.Entry)
			return err
		})
		w.Notes = append(w.Notes, e.withoutRelated(ctx, err)...)
	}
	return reply.NewGuidance(&call, &stepped, w.Notes, related), nil
}
