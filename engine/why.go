package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/recall"
)

// Why returns up to limit thoughts behind f.File, which is PATH, PATH:LINE or PATH:FROM-TO, with the standing ones first.
// Each hit says how it is linked. It runs git in the project's working copy; without one, it goes by the paths that thoughts name.
func (e *Engine) Why(ctx context.Context, c Caller, f Filter, limit int) (Recalled, error) {
	in, query := input.New(nil), recall.Query{Limit: limit, Filter: f}
	query.Check(in)
	if in.Err() != nil {
		return Recalled{}, in.Err()
	}
	if c.Project+f.Project == "" {
		if folder, file := e.workingCopyOf(ctx, c, f.File); folder != "" {
			c.Project, query.File = folder, file
		}
	}
	r, err := readFitted(ctx, e, c, f.Project, e.config.Patience, func(s *entry.Snapshot) (recall.Result, error) {
		return recall.NewReader(s, nil).Why(query)
	})
	return Recalled{r}, err
}

// workingCopyOf is Host.WorkingCopyOf, except that a file leads into no private project other than the caller's own.
func (e *Engine) workingCopyOf(ctx context.Context, c Caller, named string) (top, file string) {
	top, file = e.host().WorkingCopyOf(named)
	if top == "" || top == e.host().LocationOf(c).Top {
		return top, file
	}
	isOpen, _ := read(ctx, e, c, func(s *entry.Snapshot) (bool, error) { // after a failure, the call itself fails too
		p, err := project.Find(s.Journal, e.host().Locate(top))
		private, privateErr := s.Journal.IsPrivate(p.ID)
		return err == nil && privateErr == nil && (!private || p.ID == s.Scope.Here.ID), nil
	})
	if !isOpen {
		return "", ""
	}
	return top, file
}
