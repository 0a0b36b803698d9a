package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/store"
)

// Project is a codebase, with the counts of what the journal holds for it.
type Project struct {
	Name      string    `json:"project"`
	Entries   int       `json:"entries"`
	Decisions int       `json:"decisions"`
	Sessions  int       `json:"sessions"`
	Workflows int       `json:"workflows"`
	Time      time.Time `json:"time,omitzero"` // of its latest entry
}

// Projects returns the projects that c may see, the most recently active first.
func (e *Engine) Projects(ctx context.Context, c Caller) ([]Project, error) {
	found, err := read(ctx, e, c, func(s *entry.Snapshot) ([]store.ProjectCount, error) { return s.Journal.Projects(s.Scope.Visible()) })
	return convert(found, func(p store.ProjectCount) Project {
		return Project{p.Name, p.Entries, p.Decisions, p.Sessions, p.Workflows, p.LastTime}
	}), err
}

// CurrentProject returns the name of the project that c is in. It need not have entries yet.
func (e *Engine) CurrentProject(ctx context.Context, c Caller) (name string, err error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (string, error) { return cmp.Or(s.Scope.Here.Name, s.Scope.Location.Name), nil })
}

// Activity returns how many entries a project has for each of the UTC days from start on.
func (e *Engine) Activity(ctx context.Context, c Caller, name string, start time.Time, days int) (counts []int, err error) {
	return read(ctx, e, c, func(s *entry.Snapshot) ([]int, error) {
		p, err := s.Scope.Project(s.Journal, name)
		if err != nil {
			return nil, err
		}
		return s.Journal.Activity(p.ID, start.UTC().Truncate(24*time.Hour), days)
	})
}
