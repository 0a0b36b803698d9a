package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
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
	Answer    string // the user's
	Override  string // an earlier stage to go back to
	Issue     string // what blocks the task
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
func (g Guidance) Text() string {
	var b strings.Builder
	b.WriteString("Status: " + g.Status)
	if g.NextStage != "" {
		b.WriteString(", Next Stage: " + g.NextStage)
	}
	if g.Workflow != "" {
		b.WriteString("\nWorkflow: " + g.Workflow)
	}
	if g.ThoughtID != 0 && !g.Refused() {
		fmt.Fprintf(&b, "\nThought #%d recorded.", g.ThoughtID)
	}
	writeLines(&b, "⚠ ", g.Warnings)
	return b.String() + "\nPrompt: " + g.Prompt
}

// Step advances a workflow. Its state is read from the journal within the
// transaction that records the step, so any process can continue any workflow.
func (e *Engine) Step(ctx context.Context, c Caller, s Step) (Guidance, error) {
	in := e.newInput()
	if s.check(in); in.err != nil {
		return Guidance{}, in.err
	}
	var t turn
	w, err := e.write(ctx, c, in, func(w *writer) (err error) {
		t, err = w.step(&s)
		return err
	})
	if err != nil {
		return Guidance{}, err
	}
	g := Guidance{Status: t.Status, NextStage: t.Next, Warnings: t.Warnings}
	situation := workflow.Situation{Call: s.call()}
	if len(t.entries) > 0 {
		last := &t.entries[len(t.entries)-1]
		g.Workflow, g.ThoughtID, g.Warnings = record.Handle(last.WorkflowSeq), last.Seq, append(g.Warnings, w.notes...)
		if t.Next != "" {
			g.NextNumber = replay(t.entries).Number + 1
		}
		if t.Explores() && !e.config.NoRelated {
			if g.Related, err = w.relateWorkflow(ctx, t.entries); err != nil && ctx.Err() == nil {
				e.config.Log.Warn("cannot look for related decisions", "error", err)
			}
		}
		situation.Handle, situation.NextNumber, situation.Related = g.Workflow, g.NextNumber, g.Related
	}
	if len(t.entries) == 0 && t.Next != "" {
		g.NextNumber = s.Number
	}
	if t.Status == workflow.ClarificationNeeded {
		g.Questions = s.Questions
	}
	g.Prompt = t.Prompt(situation)
	return g, nil
}

func (s *Step) check(in *input) {
	in.thought(&s.Thought)
	in.stage("thinking_stage", s.Stage)
	if s.Override != "" {
		in.stage("requested_stage_override", s.Override)
	}
	if s.Number < 1 || s.Number >= math.MaxInt32 {
		in.fail("thought_number is %d, but it counts a workflow's steps from 1: send a number such as 1", s.Number)
	}
	in.name("workflow", &s.Workflow)
	in.text("user_request", &s.Request, maxThought)
	in.list("clarification_questions", &s.Questions, maxThought)
	in.text("user_clarification", &s.Answer, maxThought)
	in.text("issue_description", &s.Issue, maxThought)
}

func (in *input) stage(field, stage string) {
	if !slices.Contains(workflow.Stages(), stage) {
		in.fail("%s must be one of: %s", field, strings.Join(workflow.Stages(), ", "))
	}
}

func (s *Step) call() workflow.Call {
	return workflow.Call{
		Thought: s.Thought, Stage: s.Stage, Number: s.Number, Final: s.Final,
		Asks: s.Asks, Questions: s.Questions, Answer: s.Answer, Override: s.Override, Issue: s.Issue,
	}
}

// entry returns the step as the journal holds it, without its outcome.
func (s *Step) entry() store.Entry {
	return store.Entry{
		Envelope: store.Envelope{Kind: store.Step, Transition: store.Transition{
			Stage: s.Stage, Number: s.Number, Override: s.Override, Final: s.Final, Asks: s.Asks, Answers: s.Answer != "",
		}},
		Body: store.Body{Thought: s.Thought, Request: s.Request, Questions: s.Questions, Answer: s.Answer, Issue: s.Issue},
	}
}

// turn is what a step came to.
type turn struct {
	workflow.Outcome
	entries []store.Entry // of its workflow, up to its own; none if it has no workflow
	retried bool          // its entry was there already
}

// replay returns the state after a workflow's entries. It reads only their envelopes.
func replay(entries []store.Entry) workflow.State {
	state := workflow.Start(entries[0].Stage, entries[0].Number)
	for _, e := range entries {
		state = state.Apply(workflow.Transition{Stage: e.Stage, Number: e.Number, Answers: e.Answers, Status: e.Status, Due: e.Due})
	}
	return state
}

func (w *writer) step(s *Step) (t turn, err error) {
	p, err := w.placeStep(s)
	if err != nil || p.refusal != "" {
		return turn{Outcome: workflow.Unplaced(p.refusal)}, err
	}
	if !p.workflow.IsZero() {
		if t.entries, err = w.r.Entries(store.Filter{Workflow: p.workflow, Before: p.retryOf}); err != nil {
			return t, err
		}
	}
	state := workflow.Start(s.Stage, s.Number)
	if len(t.entries) > 0 {
		state = replay(t.entries)
	}
	t.Outcome = state.Decide(s.call())
	entry := s.entry()
	entry.Workflow, entry.Status, entry.Due, entry.Reason = p.workflow, t.Status, t.Due, t.Reason
	switch {
	case p.retryOf != 0:
		entry, err = w.r.Entry(p.retryOf)
		t.entries, t.retried = append(t.entries, entry), true
		return t, err
	case len(t.entries) > 0:
		entry.Project = t.entries[0].Project
	case t.Status == workflow.Error:
		t.Outcome = t.Unstarted()
		return t, nil
	default:
		if err := w.settle(); err != nil {
			return t, err
		}
		entry.Project = w.here.ID
	}
	if t.Status == workflow.Error {
		entry.Kind = store.Refusal
	} else {
		entry.Decision = s.Stage == workflow.SimplicityEvaluation && state.Finishes(t.Transition) || thought.Parse(s.Thought).IsDecision()
	}
	err = w.append(&entry)
	t.entries = append(t.entries, entry)
	return t, err
}
