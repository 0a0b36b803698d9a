package reply

import (
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
)

// Guidance is the answer to a step. A refusal is one too, with the status ERROR.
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

// NewGuidance tells the caller what came of a step, and what to do next.
func NewGuidance(c *workflow.Call, s *write.Stepped, notes []string, related []recall.Precedent) Guidance {
	g := Guidance{
		Status: s.Status, NextStage: s.Next, NextNumber: s.NextNumber, Workflow: record.Handle(s.Entry.WorkflowSeq), ThoughtID: s.Entry.Seq,
		Warnings: s.Warnings, Related: Related(related),
	}
	if g.ThoughtID != 0 {
		g.Warnings = append(g.Warnings, notes...)
	}
	if s.Status == workflow.ClarificationNeeded {
		g.Questions = c.Questions
	}
	g.Prompt = s.Prompt(workflow.Situation{Call: *c, Handle: g.Workflow, NextNumber: g.NextNumber, Related: g.Related})
	return g
}

// Refused reports whether the step was not accepted.
func (g Guidance) Refused() bool { return g.Status == workflow.Error }

// Text returns the reply that a model reads. It starts with the status line.
func (g Guidance) Text() string {
	var b strings.Builder
	b.WriteString("Status: " + g.Status)
	if g.NextStage != "" {
		b.WriteString(", Next Stage: " + g.NextStage)
	}
	if g.Workflow != "" {
		b.WriteString("\nWorkflow: " + g.Workflow)
	}
	if g.ThoughtID != 0 && g.Status != workflow.Error {
		fmt.Fprintf(&b, "\nThought #%d recorded.", g.ThoughtID)
	}
	writeLines(&b, "⚠ ", g.Warnings)
	return b.String() + "\nPrompt: " + g.Prompt
}
