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
	"github.com/thinklog/thinklog/engine/internal/project"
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
	Dir     string
	Journal *store.Journal
	Index   *search.Index
	Cache   project.Cache
	View    entry.View
	Author  string
	Now     func() time.Time
}

var errRestored = errors.New("the journal was replaced during this erasure: check what is to be erased, and run it again")

// Erase carries out q, and also finishes any erasure that was cut short. It leaves the index incomplete.
func (er *Eraser) Erase(ctx context.Context, q Request) (result Result, err error) {
	if q.DryRun {
		_, result, err = er.jobsFor(ctx, q)
		return result, err
	}
	err = er.Journal.WithEraseLock(ctx, func() error {
		jobs, planned, err := er.jobsFor(ctx, q)
		result = planned
		if len(jobs) == 0 {
			return err
		}
		var finishErr error
		result.DamagedCopies, finishErr = er.finish(ctx, jobs)
		return cmp.Or(finishErr, err)
	})
	return result, err
}

// jobsFor returns the jobs that were cut short, and then that of q, which it saves unless q is a dry run.
// If what q names does not exist, it returns the earlier jobs together with that error.
func (er *Eraser) jobsFor(ctx context.Context, q Request) (jobs []job, result Result, err error) {
	if jobs, err = pendingJobs(er.Dir); err != nil {
		return nil, result, err
	}
	var own job
	planErr := er.View(ctx, func(s *entry.Snapshot) (err error) {
		own, result, err = plan(s, q)
		return err
	})
	if result.KeptCopies, err = er.Journal.KeptCopies(); err != nil {
		return nil, result, err
	}
	unknown := errors.Is(planErr, problem.ErrNotFound)
	switch {
	case unknown && slices.ContainsFunc(jobs, func(j job) bool { return j.isFor(q) }):
		return jobs, result, nil // the name of a session or project goes with its text, so a second try cannot find it
	case unknown:
		return jobs, result, planErr
	case planErr != nil || q.DryRun:
		return nil, result, planErr
	}
	if err := own.save(er.Dir, q); err != nil {
		return nil, result, err
	}
	return append(jobs, own), result, nil
}

// finish runs the jobs, removes what is left of their text on disk, and deletes their files. It returns the kept copies of the journal
// that are too damaged to erase in.
func (er *Eraser) finish(ctx context.Context, jobs []job) (damaged []string, err error) {
	var like []store.Likeness
	for _, j := range jobs {
		// An earlier job is dropped if a restore came after it.
		if err := er.run(ctx, &j); err != nil && (!j.earlier || !errors.Is(err, errRestored)) {
			return nil, fmt.Errorf("the erasure is not finished; run the same command again: %w", err)
		}
		like = append(like, j.Like)
	}
	damaged, err = er.Journal.EraseInKeptCopies(ctx, like)
	if err := errors.Join(err, er.Index.Purge(ctx, false), er.Cache.Clear(), er.Journal.Scrub(ctx)); err != nil {
		return damaged, fmt.Errorf("the text is no longer shown, but may still be on disk; run the same command again: %w", err)
	}
	for _, j := range jobs {
		if err := os.RemoveAll(j.path); err != nil {
			return damaged, err
		}
	}
	return damaged, nil
}

// run erases the job's entries from the journal's rows.
func (er *Eraser) run(ctx context.Context, j *job) error {
	if !j.selects() {
		return nil
	}
	var seqs []int64
	err := er.Journal.View(ctx, func(r *store.Reader) (err error) {
		seqs, err = r.Seqs(j.Entries)
		seqs = append(seqs, j.Widen...)
		return err
	})
	for done := false; !done && err == nil; time.Sleep(batchPause) {
		err = er.Journal.Update(ctx, func(tx *store.Tx) error {
			n, err := er.eraseBatch(tx, j, seqs)
			seqs, done = seqs[n:], n == len(seqs)
			if done && err == nil {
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
	for size := 0; n < min(len(seqs), batchEntries) && size < batchBytes; n++ {
		e, err := tx.Entry(seqs[n])
		if err == nil && !j.Everywhere && j.clearsOutDocument(&e) {
			err = tx.ConfineErasure(e.UID)
		}
		if err != nil {
			return 0, err
		}
		size += len(strings.Join(e.Prose(), ""))
	}
	return n, tx.Erase(seqs[:n], j.Everywhere, cmp.Or(j.Author, er.Author), er.Now())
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
