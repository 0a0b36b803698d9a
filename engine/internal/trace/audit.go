package trace

import (
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Audited is a workflow with what an audit finds in it.
type Audited struct {
	Workflow Workflow
	workflow.Audit
}

// Audit reviews the workflows within a selection of entries. If id is not "", they are those of that workflow,
// step or session. If latest is not 0, they are that many, the most recently active first.
func Audit(s *entry.Snapshot, selected store.Filter, id string, latest int) (audits []Audited, err error) {
	workflows, err := auditedWorkflows(s, selected, id, latest)
	if err != nil {
		return nil, err
	}
	for _, w := range workflows {
		_, audit, err := ofWorkflow(s, w.ID)
		if err != nil {
			return nil, err
		}
		steps, err := s.Steps(w.ID)
		if err != nil {
			return nil, err
		}
		audits = append(audits, Audited{summarize(w, &steps[0]), audit})
	}
	return audits, nil
}

func auditedWorkflows(s *entry.Snapshot, selected store.Filter, id string, latest int) ([]store.Workflow, error) {
	if id != "" {
		t, err := s.Find(id)
		switch {
		case err != nil:
			return nil, err
		case t.Kind == record.OfSession:
			selected.Sessions = t.Entries.Sessions
		case t.First.Workflow.IsZero():
			return nil, problem.NotFound("thought #%d is not part of a workflow: `thinklog log` lists workflows", t.Seq)
		default:
			w, err := s.Journal.Workflow(t.First.Workflow)
			return []store.Workflow{w}, err
		}
	}
	return s.Journal.Workflows(scope.ForWorkflows(selected, store.WorkflowFilter{InOrder: latest == 0, Limit: latest}))
}
