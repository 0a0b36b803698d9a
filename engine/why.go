package engine

import (
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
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
	folder, file := e.host().WorkingCopyOf(f.File)
	if folder != "" && c.Project+f.Project == "" {
		c.Project, query.File = folder, file
	}
	r, err := readFitted(ctx, e, c, f.Project, e.config.Patience, func(s *entry.Snapshot) (recall.Result, error) {
		return recall.NewReader(s, nil).Why(query)
	})
	return Recalled{r}, err
}
