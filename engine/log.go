package engine

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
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
	sessions, _, err := e.ListSessions(ctx, c, f, 0, limit)
	return sessions, err
}

// Workflows returns up to limit workflows, the most recently active first. The period applies to their last step.
func (e *Engine) Workflows(ctx context.Context, c Caller, f Filter, limit int) ([]Workflow, error) {
	workflows, _, err := e.ListWorkflows(ctx, c, WorkflowQuery{Filter: f}, 0, limit)
	return workflows, err
}

func publicWorkflows(workflows []trace.Workflow) []Workflow {
	return convert(workflows, func(w trace.Workflow) Workflow { return Workflow(w) })
}

// Follow calls use with each entry that f admits as it is written, by any process, until ctx ends.
// If f has a Since, it begins with the entries from then.
func (e *Engine) Follow(ctx context.Context, c Caller, f Filter, use func(Entry) error) error {
	return trace.Follow(ctx, e.viewAs(c.internal()), scope.Filter(f), use)
}

// Decision is an entry in a decision log.
type Decision struct {
	Entry
	Gist string // what was decided, on one line
}

// Decisions returns up to limit decisions after the first offset, latest first, superseded ones included.
// ListEntries with DecisionsOnly also says how many there are.
func (e *Engine) Decisions(ctx context.Context, c Caller, f Filter, offset, limit int) ([]Decision, error) {
	return readSelected(ctx, e, c, f, func(s *entry.Snapshot, selected store.Filter) (decisions []Decision, err error) {
		selected.Decisions, selected.Newest, selected.Offset, selected.Limit = true, true, offset, limit
		entries, err := s.Journal.Entries(selected)
		for i := 0; i < len(entries) && err == nil; i++ {
			d := Decision{Gist: entry.Gist(&entries[i], 2*input.MaxName)}
			d.Entry, err = s.Describe(&entries[i])
			decisions = append(decisions, d)
		}
		return decisions, err
	})
}
