package engine

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
)

// Audit is what the record of one workflow shows.
type Audit struct {
	Workflow
	Findings  []Finding `json:"findings"`
	Loopbacks int       `json:"loopbacks"`
	// Spent is, by stage, the time from each step to the next, which belongs to the later one's stage.
	Spent map[string]time.Duration `json:"-"`
}

// AuditQuery selects workflows.
type AuditQuery struct {
	// ID is a workflow, one of its steps, or a session. "" selects all.
	ID string
	Filter
	// Latest, if not 0, selects so many, the most recently active first. Otherwise they come in the order of the log.
	Latest int
}

// Audit reviews workflows. It covers only the reasoning that the model stated.
func (e *Engine) Audit(ctx context.Context, c Caller, q AuditQuery) ([]Audit, error) {
	audits := []Audit{}
	err := e.view(ctx, c, func(v *visit) error {
		workflows, err := v.audited(q)
		if err != nil {
			return err
		}
		for _, w := range workflows {
			_, audit, err := v.workflowTrace(w.ID)
			if err != nil {
				return err
			}
			first, err := v.r.Entry(w.Seq)
			if err != nil {
				return err
			}
			audits = append(audits, Audit{workflowOf(w, &first), audit.Findings, audit.Loopbacks, audit.Spent})
		}
		return nil
	})
	return audits, err
}

func (v *visit) audited(q AuditQuery) ([]store.Workflow, error) {
	s, err := v.selection(q.Filter)
	if err != nil {
		return nil, err
	}
	if q.ID != "" {
		t, err := v.find(q.ID)
		switch {
		case err != nil:
			return nil, err
		case t.kind == record.OfSession:
			s.Sessions = t.entries.Sessions
		case t.first.Workflow.IsZero():
			return nil, refuse(ErrNotFound, "thought #%d is not part of a workflow: `thinklog log` lists workflows", t.seq)
		default:
			w, err := v.r.Workflow(t.first.Workflow)
			return []store.Workflow{w}, err
		}
	}
	return v.r.Workflows(within(s, store.WorkflowFilter{InOrder: q.Latest == 0, Limit: q.Latest}))
}
