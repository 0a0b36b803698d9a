package engine

import (
	"context"
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/reply"
	"github.com/thinklog/thinklog/search"
)

// Recalled is the answer to a Query.
type Recalled struct{ recall.Result }

// Text returns the reply that a model reads. It has at most 10,000 characters, and a header for every hit.
func (r Recalled) Text() string { return reply.Recall(r.Result) }

// Recall returns the thoughts that best match q: the strong hits of the caller's project, then those of
// others, then the weak ones. A current decision stands above what it replaced.
func (e *Engine) Recall(ctx context.Context, c Caller, q Query) (Recalled, error) {
	in := input.New(e.redactor())
	if filepath.IsAbs(q.File) && c.Project+q.Project == "" { // the server may have been started outside the file's project
		c.Project, _ = e.workingCopyOf(ctx, c, q.File)
	}
	c.Check(in)
	q.Check(in)
	if in.Err() != nil {
		return Recalled{}, in.Err()
	}
	var r recall.Result
	err := e.fitted(ctx, discreet(e.viewAs(c), q.Project), e.config.Patience, func(view entry.View) error {
		answer := func(index *search.Searcher) error {
			return view(ctx, func(s *entry.Snapshot) (err error) {
				reader := recall.NewReader(s, index)
				if q.Text == "" {
					reader = e.briefReader(s, index)
				}
				r, err = reader.Recall(q)
				return err
			})
		}
		if q.MayNeedNoIndex() { // opening that can cost more than the answer
			if err := answer(nil); err != nil || q.Text == "" || r.Whole {
				return err
			}
		}
		return e.index.Read(ctx, e.config.Patience, answer)
	})
	if err == nil && q.Text+q.File != "" && !q.ForPaging {
		e.noteRecalled(r.Hits)
	}
	return Recalled{r}, err
}
