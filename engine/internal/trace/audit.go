package trace

import (
	"cmp"
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Audited is a workflow with what an audit finds in it.
type Audited struct {
	Workflow
	workflow.Audit
}

// auditPage is how many workflows are reviewed in one snapshot.
const auditPage = 100

// Audit reviews the workflows that f admits. If id is not "", they are those of that workflow,
// step or session. If latest is not 0, they are that many, the most recently active first.
func Audit(ctx context.Context, view entry.View, f scope.Filter, id string, latest int) ([]Audited, error) {
	audits := []Audited{}
	var workflows []store.Workflow
	err := view(ctx, func(s *entry.Snapshot) error {
		selected, err := s.Select(f)
		if err == nil {
			workflows, err = auditedWorkflows(s, selected, id, latest)
		}
		return err
	})
	for ; len(workflows) > 0 && err == nil; workflows = workflows[min(auditPage, len(workflows)):] {
		err = view(ctx, func(s *entry.Snapshot) error {
			for _, w := range workflows[:min(auditPage, len(workflows))] {
				audited, err := review(s, w)
				if err != nil {
					return err
				}
				audits = append(audits, audited)
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return audits, nil
}

// review works out no more of each step than an audit reads, since there may be thousands of workflows.
func review(s *entry.Snapshot, w store.Workflow) (Audited, error) {
	steps, err := s.Steps(w.ID)
	if len(steps) == 0 {
		return Audited{}, cmp.Or(err, errGone)
	}
	entries := make([]record.Entry, len(steps))
	for i := range steps {
		entries[i] = entry.Record(&steps[i])
		entries[i].SupersededBy = steps[i].Standing.SupersededBy
	}
	return Audited{summarize(w, &steps[0]), workflow.Review(entries, s.Scope.Now)}, nil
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
	return s.Journal.Workflows(store.WorkflowFilter{Within: selected, InOrder: latest == 0, Limit: latest})
}
