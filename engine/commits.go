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
	counts, err := e.importCommits(ctx, at, q, ingest.CommitSource{Caller: c}, 0)
	if err == nil && counts.Added > 0 && !q.DryRun && !e.finished.Load() {
		err = e.index.Complete(ctx)
	}
	return counts, err
}

// maxCaptured bounds what a hook reads after a large pull, or a switch to an unrelated branch.
const maxCaptured = 200

// CaptureCommits is ImportCommits for the latest commits that the caller's working copy has gained since the last call of either.
// The first call takes those of the past day. If HEAD has not moved, it runs no git.
// If capture is off, it only notes the commits, so that no later call records them.
func (e *Engine) CaptureCommits(ctx context.Context, c Caller, off bool) error {
	at := e.host().LocationOf(c)
	if at.Top == "" {
		at.Place = at.Around
	}
	last := at.Recorded(e.Location())
	mark, err := e.Mark(ctx, last.Seq)
	isKept := mark == Mark{last.Seq, last.UID}
	if err != nil || at.Commit == "" || isKept && at.Commit == last.Commit {
		return err
	}
	if last.Commit == "" {
		last.Since = e.config.Now().Add(-24 * time.Hour).Unix()
	}
	start := fmt.Sprint("--max-age=", last.Since)
	if isKept && last.Commit != "" {
		start = "^" + last.Commit
	}
	from := ingest.CommitSource{Caller: c, Live: true, Off: off, Selection: []string{"--ignore-missing", fmt.Sprint("--max-count=", maxCaptured), start}}
	_, err = e.importCommits(ctx, at.Place, Commits{}, from, last.Since)
	if errors.Is(err, problem.ErrNotFound) { // a client need not give its hooks a PATH with git
		return nil
	}
	return err
}

// importCommits takes the commits of a branch, within the limits of from.Selection. It notes that those since a Unix time are wanted.
func (e *Engine) importCommits(ctx context.Context, at project.Place, q Commits, from ingest.CommitSource, since int64) (Imported, error) {
	repository, err := at.Repository(ctx)
	if err != nil || at.Commit == "" {
		return Imported{}, err
	}
	if from.Caller.Project == "" && q.Dir != "" {
		from.Caller.Project = at.Top
	}
	from.At, from.Repository, from.Selection = e.host().LocationOf(from.Caller), repository, append(from.Selection, at.Commit)
	if q.Progress != nil {
		total, err := repository.Count(from.Selection)
		if err != nil {
			return Imported{}, err
		}
		from.Progress = func(done int) { q.Progress(done, total) }
	}
	im := e.importer(q.DryRun)
	err = im.Commits(ctx, from)
	if err != nil || q.DryRun {
		return im.Counts, err
	}
	mark, err := e.Mark(ctx, -1)
	if err == nil {
		at.SetRecorded(e.Location(), project.Recorded{Commit: at.Commit, Since: since, Seq: mark.Seq, UID: mark.UID})
	}
	return im.Counts, err
}
