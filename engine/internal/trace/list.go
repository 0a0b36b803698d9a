package trace

import (
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Session is engine.Session, which describes the fields.
type Session struct {
	Name, Project, Author, Client string
	Entries                       int
	Time                          time.Time
	Opening                       string
}

// Sessions returns the sessions that f selects, the most recently active first.
func Sessions(s *entry.Snapshot, f store.SessionFilter) (sessions []Session, err error) {
	found, err := s.Journal.Sessions(f)
	for _, session := range found {
		first, err := s.Journal.Entry(session.FirstSeq)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, Session{
			session.Name, first.ProjectName, session.Author, session.Client, session.Entries, session.LastTime, entry.Title(&first, input.MaxName),
		})
	}
	return sessions, err
}

// Workflow is engine.Workflow, which describes the fields.
type Workflow struct {
	Handle, Project, Request, Status, Due string
	NextNumber, Steps                     int
	Time                                  time.Time
}

// Workflows returns the workflows that f selects, within a selection of entries.
func Workflows(s *entry.Snapshot, selected store.Filter, f store.WorkflowFilter) ([]Workflow, error) {
	found, err := s.Journal.Workflows(scope.ForWorkflows(selected, f))
	workflows := make([]Workflow, len(found))
	for i, w := range found {
		first, err := s.Journal.FirstStep(w)
		if err != nil {
			return nil, err
		}
		workflows[i] = summarize(w, &first)
	}
	return workflows, err
}

func summarize(w store.Workflow, first *store.Entry) Workflow {
	out := Workflow{
		Handle: record.Handle(w.Seq), Project: first.ProjectName, Request: entry.Title(first, input.MaxName),
		Status: w.Status, Steps: w.Steps, Time: w.LastTime,
	}
	if w.Status != workflow.Completed {
		out.Due, out.NextNumber = w.Due, w.Number+1
	}
	return out
}
