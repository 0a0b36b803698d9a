package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
)

// Commits asks for the commits of a working copy's branch to be added to the journal.
type Commits struct {
	Dir    string // the absolute path of a folder in the working copy
	DryRun bool
	// Progress, if set, is told how many commits of how many have been read.
	Progress func(done, total int)
}

// ImportCommits journals the commits that have a body, except those that the project has or has erased. They belong
// to the caller's project if the caller names one, and else to their repository's. It returns when everything is searchable.
func (e *Engine) ImportCommits(ctx context.Context, c Caller, q Commits) (Imported, error) {
	at := e.host().Locate(q.Dir)
	if at.Top == "" {
		return Imported{}, problem.NotFound("%s is not in a git repository: run this in a working copy, or name one", q.Dir)
	}
	counts, err := e.importCommits(ctx, c, at, q)
	if err == nil && counts.Added > 0 && !q.DryRun && !e.finished.Load() {
		err = e.index.Complete(ctx)
	}
	return counts, err
}

// maxCaptured bounds what a hook reads after a large pull, or a switch to an unrelated branch.
const maxCaptured = 200

// CaptureCommits is ImportCommits for the latest commits that the caller's working copy has gained since the last call of either.
// The first call takes those of the past day. If HEAD has not moved, it runs no git and reads no entry.
func (e *Engine) CaptureCommits(ctx context.Context, c Caller) error {
	at := e.host().LocationOf(c)
	if at.Top == "" {
		at.Place = at.Around
	}
	last := at.Recorded(e.Location())
	if at.Commit == "" || at.Commit == last {
		return nil
	}
	since := "^" + last
	if last == "" {
		since = fmt.Sprint("--max-age=", e.config.Now().Add(-24*time.Hour).Unix())
	}
	_, err := e.importCommits(ctx, c, at.Place, Commits{}, "--ignore-missing", fmt.Sprint("--max-count=", maxCaptured), since)
	if errors.Is(err, problem.ErrNotFound) { // a client need not give its hooks a PATH with git
		return nil
	}
	return err
}

// importCommits takes the commits of a branch, within the limits that some arguments of rev-list set.
func (e *Engine) importCommits(ctx context.Context, c Caller, at project.Place, q Commits, limits ...string) (Imported, error) {
	repository, err := at.Repository(ctx)
	if err != nil || at.Commit == "" {
		return Imported{}, err
	}
	if c.Project == "" && q.Dir != "" {
		c.Project = at.Top
	}
	from := ingest.CommitSource{Caller: c, At: e.host().LocationOf(c), Repository: repository, Selection: append(limits, at.Commit)}
	if q.Progress != nil {
		total, err := repository.Count(from.Selection)
		if err != nil {
			return Imported{}, err
		}
		from.Progress = func(done int) { q.Progress(done, total) }
	}
	im := e.importer(q.DryRun)
	err = im.Commits(ctx, from)
	if err == nil && !q.DryRun {
		at.SetRecorded(e.Location())
	}
	return im.Counts, err
}
