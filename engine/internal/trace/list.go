package trace

import (
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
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
	Opening string    `json:"opening"` // its title, or else the first words of its first entry
	Titled  bool      `json:"-"`       // it is a conversation, whose title is its first request, or holds commits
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
		title, err := titleOf(s, session, &first)
		if err != nil {
			return nil, err
		}
		if first.Kind == store.Commit { // each has an author of its own
			session.Author = ""
		}
		opening := title
		if title == "" && !first.Hidden {
			opening = entry.Title(&first, input.MaxName)
		}
		sessions = append(sessions, Session{session.Name, first.ProjectName, session.Author, session.Client, session.Entries, session.LastTime, opening, title != ""})
	}
	return sessions, err
}

// maxBeforeTurn is how many of a session's entries are read to find its first request. A turn is recorded after the thoughts that were made in it.
const maxBeforeTurn = 50

// titleOf returns the title of a session with this first entry, or "" if it has neither turns nor commits.
func titleOf(s *entry.Snapshot, session store.Session, first *store.Entry) (string, error) {
	if first.Kind == store.Commit {
		return "Commit messages", nil
	}
	if has, err := s.Journal.HasCaptured(store.Turn); !has {
		return "", err
	}
	early, err := s.Journal.Envelopes(store.Filter{Sessions: []store.ID{session.ID}, After: session.FirstSeq - 1, WithText: true, Limit: maxBeforeTurn})
	for _, e := range early {
		if e.Kind != store.Turn || e.Project != session.Project {
			continue
		}
		turn, err := s.Entry(e.Seq)
		request := entry.ReadTurn(turn.Thought).Request
		if request != "" || err != nil {
			return plain.Line(request, input.MaxName), err
		}
	}
	return "", err
}

// Listed narrows f to what a list of entries shows. Turns and commits would outnumber all else, so they are listed only in their sessions.
func Listed(f store.Filter) store.Filter {
	if f.Sessions == nil {
		f.NotKinds = entry.KindsThat(func(k entry.Kind) bool { return k.Captured })
	}
	return f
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
