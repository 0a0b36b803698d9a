package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/trace"
)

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

// Follow calls use with each entry that f admits as it is written, by any process, until ctx ends.
// If f has a Since, it begins with the entries from then.
func (e *Engine) Follow(ctx context.Context, c Caller, f Filter, use func(Entry) error) error {
	return trace.Follow(ctx, e.viewAs(c), f, use)
}

// NewSessionName returns a name that no session has.
func NewSessionName() string { return scope.NewSessionName() }
