package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// AuditQuery selects workflows.
type AuditQuery struct {
	// ID is a workflow, one of its steps, or a session. "" selects all.
	ID string
	Filter
	// Latest, if not 0, selects so many, the most recently active first. Otherwise they come in the order of the log.
	Latest int
	// Ignore lists the codes of findings to leave out, with commas between them.
	Ignore string
}

// Audit reviews workflows. It covers only the reasoning that the model stated.
func (e *Engine) Audit(ctx context.Context, c Caller, q AuditQuery) ([]Audit, error) {
	ignored := strings.Fields(strings.ReplaceAll(q.Ignore, ",", " "))
	for _, code := range ignored {
		if !slices.Contains(workflow.Codes(), code) {
			return nil, problem.Invalid("ignore: %q is not the code of a finding: use one of %s", code, strings.Join(workflow.Codes(), ", "))
		}
	}
	audits, err := trace.Audit(ctx, e.viewAs(c), q.Filter, q.ID, q.Latest)
	for i := range audits {
		audits[i].Findings = slices.DeleteFunc(audits[i].Findings, func(f Finding) bool { return slices.Contains(ignored, f.Code) })
	}
	return audits, err
}
