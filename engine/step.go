package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
)

// Stages returns the five mandatory stages in order, and then reporting_issue, the way out.
func Stages() []string { return workflow.Stages() }

// Step is one call in the staged workflow.
type Step struct {
	Thought string
	Stage   string
	Number  int  // counts the workflow's steps from 1
	Final   bool // no further thought is needed

	Workflow  string // a handle such as w12; "" to have it worked out
	Request   string // the user's; required to start
	Asks      bool   // the user must answer Questions
	Questions []string
	Answer    string   // the user's
	Override  string   // an earlier stage to go back to
	Issue     string   // what blocks the task
	Files     []string // as in a Thought
}

// Guidance is the answer to a Step. A refusal is one too, with the status ERROR.
type Guidance struct {
	Status     string   `json:"status"`
	NextStage  string   `json:"next_stage,omitempty"`
	NextNumber int      `json:"next_thought_number,omitempty"`
	Workflow   string   `json:"workflow,omitempty"`
	ThoughtID  int64    `json:"thought_id,omitempty"` // 0 if nothing was recorded
	Questions  []string `json:"clarification_questions,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
	Related    []string `json:"related,omitempty"`
	Prompt     string   `json:"prompt"`
}

// Refused reports whether the step was not accepted.
func (g Guidance) Refused() bool { return g.Status == workflow.Error }

// Text returns the reply that a model reads.
func (g Guidance) Text() string { return reply.Guidance(g).Text() }

// Step advances a workflow. Its state is read from the journal within the
// transaction that records the step, so any process can continue any workflow.
func (e *Engine) Step(ctx context.Context, c Caller, s Step) (Guidance, error) {
	in, call := input.New(e.redactor()), workflow.Call(s)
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
		notes := e.relate(ctx, w.Scope, func(r *recall.Reader) (err error) {
			related, err = r.RelateWorkflow(&stepped.Entry)
			return err
		})
		w.Notes = append(w.Notes, notes...)
	}
	return Guidance(reply.NewGuidance(&call, &stepped, w.Notes, related)), nil
}
