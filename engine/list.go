package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// ListSessions returns up to limit sessions (0 for all) after the first offset, and how many there are in all.
// The most recently active come first, and the period applies to their latest entry.
func (e *Engine) ListSessions(ctx context.Context, c Caller, f Filter, offset, limit int) (page []Session, total int, err error) {
	page, err = readSelected(ctx, e, c, f, func(s *entry.Snapshot, selected store.Filter) (_ []Session, err error) {
		which := store.SessionFilter{Within: selected, Named: true, Offset: offset, Limit: limit}
		if total, err = s.Journal.CountSessions(which); err != nil {
			return nil, err
		}
		return trace.Sessions(s, which)
	})
	return page, total, err
}

// WorkflowQuery selects workflows.
type WorkflowQuery struct {
	Filter
	// Status is "completed", "blocked", "open" for all others, "waiting" for the open ones that have asked the user a question, or "" for all.
	Status string
}

// ListWorkflows is like ListSessions, for the workflows that q selects.
func (e *Engine) ListWorkflows(ctx context.Context, c Caller, q WorkflowQuery, offset, limit int) (page []Workflow, total int, err error) {
	which, known := map[string]store.WorkflowFilter{
		"": {}, "open": {Open: true}, "waiting": {Status: workflow.ClarificationNeeded},
		"blocked": {Status: workflow.Blocked}, "completed": {Status: workflow.Completed},
	}[q.Status]
	if !known {
		return nil, 0, problem.Invalid("status must be one of: open, waiting, blocked, completed")
	}
	which.Offset, which.Limit = offset, limit
	page, err = readSelected(ctx, e, c, q.Filter, func(s *entry.Snapshot, selected store.Filter) (_ []Workflow, err error) {
		which.Within = selected
		if total, err = s.Journal.CountWorkflows(which); err != nil {
			return nil, err
		}
		return trace.Workflows(s, which)
	})
	return page, total, err
}

// EntryQuery selects entries.
type EntryQuery struct {
	Filter
	After int64 // an entry's number
	// ReasoningOnly selects what Recall could find: no refusals, links, erasures or erased entries.
	ReasoningOnly, DecisionsOnly bool
	// Holds, if set, selects what holds as that role today.
	Holds store.Role
	// InOrder asks for the order of the log. Otherwise the latest comes first.
	InOrder bool
	// CountUpTo, if not 0, is the most that the total can be. It spares counting all of a large journal.
	CountUpTo int
}

// ListEntries is like ListSessions, for the entries that q selects. It needs no index, and has turns and commits only if q names their session.
func (e *Engine) ListEntries(ctx context.Context, c Caller, q EntryQuery, offset, limit int) (page []Entry, total int, err error) {
	page, err = readSelected(ctx, e, c, q.Filter, func(s *entry.Snapshot, f store.Filter) (_ []Entry, err error) {
		f = trace.Listed(f)
		if q.ReasoningOnly {
			f = entry.OnlyRecallable(f)
		}
		f.After, f.Decisions, f.Newest, f.Offset, f.Limit = q.After, q.DecisionsOnly, !q.InOrder, offset, limit
		f.Holds = q.Holds
		if total, err = s.Journal.CountUpTo(f, q.CountUpTo); err != nil {
			return nil, err
		}
		entries, err := s.Journal.Entries(f)
		if err != nil {
			return nil, err
		}
		return s.DescribeAll(entries)
	})
	return page, total, err
}

// Follow calls use with each entry that f admits as it is written, by any process, until ctx ends.
// If f has a Since, it begins with the entries from then.
func (e *Engine) Follow(ctx context.Context, c Caller, f Filter, use func(Entry) error) error {
	return trace.Follow(ctx, e.viewAs(c), f, use)
}

// NewSessionName returns a name that no session has.
func NewSessionName() string { return scope.NewSessionName() }
