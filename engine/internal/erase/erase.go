// Package erase removes text from every file of a home, while other processes use it.
package erase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// One transaction erases at most this much, and a pause follows it, so that other writers never wait long.
const (
	batchEntries = 500
	batchBytes   = 2 << 20
	batchPause   = 10 * time.Millisecond
)

// Eraser erases for one caller.
type Eraser struct {
	Home    string
	Journal *store.Journal
	Index   *search.Index
	View    entry.View
	Author  string
	Now     func() time.Time
}

var errRestored = errors.New("the journal was restored during this erasure: check what is to be erased, and run it again")

// Erase carries out q, and first finishes any erasure that was cut short. It leaves the index incomplete.
func (er *Eraser) Erase(ctx context.Context, q Request) (result Result, err error) {
	earlier, err := pendingJobs(er.Home)
	if err != nil {
		return result, err
	}
	var own job
	planErr := er.View(ctx, func(s *entry.Snapshot) (err error) {
		own, result, err = plan(s, q)
		return err
	})
	// The name of a session or project goes with its text, so the same command can fail to find it the second time.
	unknown := errors.Is(planErr, problem.ErrNotFound)
	if unknown && slices.ContainsFunc(earlier, func(j job) bool { return j.isFor(q) }) {
		planErr = nil
	}
	if planErr != nil && (q.DryRun || !unknown || len(earlier) == 0) {
		return Result{}, planErr
	}
	if result.KeptCopies, err = er.Journal.KeptCopies(); err != nil || q.DryRun {
		return result, err
	}
	jobs := earlier
	if !unknown {
		if err := own.save(er.Home, q); err != nil {
			return Result{}, err
		}
		jobs = append(jobs, own)
	}
	for _, j := range jobs {
		// What was being erased from another journal is gone with that, or with its kept copy.
		if err := er.run(ctx, &j); err != nil && (j.path == own.path || !errors.Is(err, errRestored)) {
			return result, fmt.Errorf("the erasure is not finished; run the same command again: %w", err)
		}
	}
	if err := errors.Join(er.Index.Purge(ctx, false), er.Journal.Scrub(ctx)); err != nil {
		return result, fmt.Errorf("the text is no longer shown, but may still be on disk; run the same command again: %w", err)
	}
	for _, j := range jobs {
		if err := os.RemoveAll(j.path); err != nil {
			return result, err
		}
	}
	if planErr != nil {
		return result, fmt.Errorf("an earlier erasure that was cut short is now finished, but %w", planErr)
	}
	return result, nil
}

// run erases the job's entries from the journal's rows.
func (er *Eraser) run(ctx context.Context, j *job) error {
	if !j.selects() {
		return nil
	}
	var seqs []int64
	err := er.Journal.View(ctx, func(r *store.Reader) (err error) {
		seqs, err = r.Seqs(j.Entries)
		return err
	})
	for done := false; !done && err == nil; time.Sleep(batchPause) {
		err = er.Journal.Update(ctx, func(tx *store.Tx) error {
			n, err := er.eraseBatch(tx, j, seqs)
			if seqs, done = seqs[n:], n == len(seqs); done && err == nil {
				return forgetProject(tx, j)
			}
			return err
		})
	}
	return err
}

// eraseBatch erases the first few of the entries, and returns how many.
func (er *Eraser) eraseBatch(tx *store.Tx, j *job, seqs []int64) (n int, err error) {
	if last, err := tx.Seq(j.Last); err != nil || last != j.Entries.Before-1 {
		return 0, cmp.Or(err, errRestored)
	}
	var batch []int64
	for size := 0; n < min(len(seqs), batchEntries) && size < batchBytes; n++ {
		found, err := tx.Entries(scope.Only(j.Entries, seqs[n]))
		if err != nil {
			return 0, err
		}
		for _, e := range found {
			batch, size = append(batch, e.Seq), size+len(strings.Join(e.Texts(), ""))
		}
	}
	return n, tx.Erase(batch, er.Author, er.Now())
}

// forgetProject removes the name of the job's project, unless someone has written in it since the job began.
func forgetProject(tx *store.Tx, j *job) error {
	if j.Project.IsZero() {
		return nil
	}
	later, err := tx.Seqs(store.Filter{Projects: j.Entries.Projects, After: j.Entries.Before - 1, WithText: true, Limit: 1})
	if err != nil || len(later) > 0 {
		return err
	}
	return tx.RemoveProject(j.Project)
}
