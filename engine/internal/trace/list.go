package trace

import (
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Session summarizes the entries that one conversation wrote in one project.
type Session struct {
	Name    string    `json:"session"`
	Project string    `json:"project"`
	Author  string    `json:"author,omitempty"`
	Client  string    `json:"client,omitempty"`
	Entries int       `json:"entries"`
	Time    time.Time `json:"time"`    // of its latest entry
	Opening string    `json:"opening"` // the first words of its first entry
}

// Sessions returns the sessions that f selects, the most recently active first.
func Sessions(s *entry.Snapshot, f store.SessionFilter) ([]Session, error) {
	found, err := s.Journal.Sessions(f)
	sessions := []Session{}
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

// Workflow is where a workflow stands.
type Workflow struct {
	Handle     string    `json:"workflow"`
	Project    string    `json:"project"`
	Request    string    `json:"user_request"` // on one line, and shortened
	Status     string    `json:"status"`
	Due        string    `json:"due_stage,omitempty"`           // "" once it is completed
	NextNumber int       `json:"next_thought_number,omitempty"` // 0 once it is completed
	Steps      int       `json:"steps"`
	Time       time.Time `json:"time"` // of its last step
	LastStep   int64     `json:"-"`
}

// Workflows returns the workflows that f selects.
func Workflows(s *entry.Snapshot, f store.WorkflowFilter) ([]Workflow, error) {
	found, err := s.Journal.Workflows(f)
	workflows := make([]Workflow, len(found))
	for i, w := range found {
		first, err := s.Journal.FirstStep(w)
		if err != nil {
			return nil, err
		}
		workflows[i] = summarize(w, &first)
		workflows[i].LastStep = w.LastStep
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
