package write

import (
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// maxListed bounds the workflows that a refusal offers to choose from.
const maxListed = 10

// Stepped is what came of a call of the workflow tool.
type Stepped struct {
	workflow.Result
	Entry      store.Entry // its Seq is 0 if the call belongs to no workflow, and was not recorded
	NextNumber int         // the thought number that the next call should have; 0 once the workflow is closed
	Retried    bool        // the entry was there already
}

// Step finds the call's workflow, applies the rules and records the result.
// Except for a retry, its cost does not depend on how many steps came before.
func (w *Writer) Step(c *workflow.Call) (out Stepped, err error) {
	p, err := workflow.Place(w.Tx.Reader, w.Scope, c, w.Claimed.IsZero())
	if err == nil && len(p.Ambiguous) > 0 {
		p.Refusal, err = w.askWhich(p.Ambiguous)
	}
	if err != nil || p.Refusal != "" {
		return Stepped{Result: workflow.Unplaced(p.Refusal)}, err
	}
	state, known, err := w.stateBefore(c, p)
	if err != nil {
		return out, err
	}
	out.Result = state.Decide(*c)
	if known.Seq == 0 && out.Status == workflow.Error {
		out.Result, out.NextNumber = out.Unstarted(), c.Number
		return out, nil
	}
	if out.Next != "" {
		out.NextNumber = state.Apply(out.Transition).Number + 1
	}
	out.Retried = p.RetryOf != 0
	if out.Retried {
		out.Entry, err = w.Tx.Entry(p.RetryOf)
		return out, err
	}
	if known.Seq == 0 {
		if err := w.EnsureProject(); err != nil {
			return out, err
		}
		known.Project = w.Scope.Here.ID
	}
	e := &out.Entry
	e.Envelope, e.Body = store.Envelope{Kind: store.Step, Project: known.Project, Workflow: p.Workflow, Transition: out.Transition}, c.Body()
	e.Files = w.Files(c.Files)
	if out.Status == workflow.Error {
		e.Kind, e.Reason = store.Refusal, out.Reason
	} else {
		e.Decision = c.Stage == workflow.SimplicityEvaluation && state.Finishes(out.Transition) || thought.Parse(c.Thought).IsDecision()
	}
	err = w.Append(e)
	return out, err
}

// stateBefore returns the state that the call meets, or for a retry, met. The Workflow is zero if the call starts one.
func (w *Writer) stateBefore(c *workflow.Call, p workflow.Placement) (state workflow.State, known store.Workflow, err error) {
	state = workflow.Start(c.Stage, c.Number)
	if p.Workflow.IsZero() {
		return state, known, nil
	}
	if known, err = w.Tx.Workflow(p.Workflow); err != nil {
		return state, known, err
	}
	if p.RetryOf == 0 && known.Steps > 0 {
		return workflow.State{Progress: known.Progress()}, known, nil
	}
	earlier, err := w.Tx.Steps(p.Workflow)
	if i := slices.IndexFunc(earlier, func(e store.Entry) bool { return e.Seq == p.RetryOf }); i >= 0 {
		earlier = earlier[:i]
	}
	if len(earlier) > 0 {
		state = workflow.Replay(earlier)
	}
	return state, known, err
}

func (w *Writer) askWhich(workflows []store.Workflow) (string, error) {
	text := "Several open workflows fit this call, so nothing was recorded. Send it again with one of these as workflow:"
	for _, candidate := range workflows[:min(len(workflows), maxListed)] {
		first, err := w.Tx.FirstStep(candidate)
		if err != nil {
			return "", err
		}
		text += fmt.Sprintf("\n- %s (%s is due): %s", record.Handle(candidate.Seq), candidate.Due, entry.Title(&first, 100))
	}
	return text + "\n", nil
}
