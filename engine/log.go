package engine

import (
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// Session is one conversation's share of one project.
type Session struct {
	Name    string    `json:"session"`
	Project string    `json:"project"`
	Author  string    `json:"author,omitempty"`
	Client  string    `json:"client,omitempty"`
	Entries int       `json:"entries"`
	Time    time.Time `json:"time"`    // of its latest entry
	Opening string    `json:"opening"` // the first words of its first entry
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
}

// Sessions returns up to limit sessions, the most recently active first. The period applies to their latest entry.
func (e *Engine) Sessions(ctx context.Context, c Caller, f Filter, limit int) ([]Session, error) {
	sessions := []Session{}
	err := e.view(ctx, c, func(v *visit) error {
		s, err := v.selection(f)
		if err != nil {
			return err
		}
		found, err := v.r.Sessions(store.SessionFilter{IDs: s.Sessions, Projects: s.Projects, Tag: s.Tag, Since: s.Since, Until: s.Until, Limit: limit})
		if err != nil {
			return err
		}
		for _, session := range slices.DeleteFunc(found, func(s store.Session) bool { return s.Name == "" }) {
			first, err := v.r.Entry(session.FirstSeq)
			if err != nil {
				return err
			}
			sessions = append(sessions, Session{
				session.Name, first.ProjectName, session.Author, session.Client, session.Entries, session.LastTime, plain.Line(title(&first), maxName),
			})
		}
		return nil
	})
	return sessions, err
}

// Workflows returns up to limit workflows, the most recently active first. The period applies to their last step.
func (e *Engine) Workflows(ctx context.Context, c Caller, f Filter, limit int) (workflows []Workflow, err error) {
	err = e.view(ctx, c, func(v *visit) error {
		s, err := v.selection(f)
		if err == nil {
			workflows, err = v.workflows(s, store.WorkflowFilter{Limit: limit})
		}
		return err
	})
	return workflows, err
}

// within confines f to a selection of entries.
func within(s store.Filter, f store.WorkflowFilter) store.WorkflowFilter {
	f.Projects, f.Sessions, f.Tag, f.Since, f.Until = s.Projects, s.Sessions, s.Tag, s.Since, s.Until
	return f
}

func (v *visit) workflows(s store.Filter, f store.WorkflowFilter) ([]Workflow, error) {
	found, err := v.r.Workflows(within(s, f))
	if err != nil {
		return nil, err
	}
	workflows := make([]Workflow, len(found))
	for i, w := range found {
		first, err := v.r.Entry(w.Seq)
		if err != nil {
			return nil, err
		}
		workflows[i] = workflowOf(w, &first)
	}
	return workflows, nil
}

func workflowOf(w store.Workflow, first *store.Entry) Workflow {
	out := Workflow{
		Handle: record.Handle(w.Seq), Project: first.ProjectName, Request: plain.Line(title(first), maxName),
		Status: w.Status, Steps: w.Steps, Time: w.LastTime,
	}
	if w.Status != workflow.Completed {
		out.Due, out.NextNumber = w.Due, w.Number+1
	}
	return out
}

// Decision is an entry in a decision log.
type Decision struct {
	Entry
	Gist string // what was decided, on one line
}

// Decisions returns up to limit decisions after the first offset, latest first, superseded ones included.
func (e *Engine) Decisions(ctx context.Context, c Caller, f Filter, offset, limit int) (decisions []Decision, err error) {
	err = e.view(ctx, c, func(v *visit) error {
		s, err := v.selection(f)
		if err != nil {
			return err
		}
		s.Decisions, s.Newest, s.Offset, s.Limit = true, true, offset, limit
		entries, err := v.r.Entries(s)
		for i := 0; i < len(entries) && err == nil; i++ {
			d := Decision{Gist: gist(&entries[i], 2*maxName)}
			d.Entry, err = v.describe(&entries[i])
			decisions = append(decisions, d)
		}
		return err
	})
	return decisions, err
}
