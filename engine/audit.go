package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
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
	audits, err := trace.Audit(ctx, e.viewAs(c.internal()), scope.Filter(q.Filter), q.ID, q.Latest)
	return convert(audits, func(a trace.Audited) Audit {
		findings := slices.DeleteFunc(a.Findings, func(f Finding) bool { return slices.Contains(ignored, f.Code) })
		return Audit{Workflow(a.Workflow), findings, a.Loopbacks, a.Spent}
	}), err
}
