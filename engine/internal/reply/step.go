package reply

import (
	"fmt"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
)

// Guidance is engine.Guidance, which describes the fields.
type Guidance struct {
	Status, NextStage            string
	NextNumber                   int
	Workflow                     string
	ThoughtID                    int64
	Questions, Warnings, Related []string
	Prompt                       string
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

// Text starts with the status line.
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
