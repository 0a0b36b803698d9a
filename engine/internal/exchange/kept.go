package exchange

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

const (
	// repeatInterval is the pause between two syncs with a kept target, however many servers run.
	repeatInterval = 10 * time.Second
	pollInterval   = time.Second
)

// Target is a target that is kept.
type Target struct {
	Target        string    `json:"target"`
	Projects      []string  `json:"projects,omitempty"` // none for all
	DecisionsOnly bool      `json:"decisions_only"`
	Sends         string    `json:"sends"` // how much of those it gets, in words
	LastAttempt   time.Time `json:"last_attempt,omitzero"`
	LastSuccess   time.Time `json:"last_success,omitzero"`
	Error         string    `json:"error,omitempty"` // of the last attempt
}

// Targets returns the kept targets.
func (s *Syncer) Targets(ctx context.Context) (list []Target, err error) {
	list = []Target{}
	targets, err := s.keptTargets()
	if len(targets) == 0 {
		return list, err
	}
	viewErr := s.Importer.View(ctx, func(j *store.Reader) error {
		for _, t := range targets {
			last := t.readStatus()
			described := Target{t.name, nil, t.DecisionsOnly, t.sends(), last.Attempt, last.Success, last.Error}
			for _, id := range t.Projects {
				p, err := j.Project(store.IDOf(id))
				if err != nil {
					return err
				}
				described.Projects = append(described.Projects, cmp.Or(p.Name, "(erased)"))
			}
			list = append(list, described)
		}
		return nil
	})
	return list, cmp.Or(viewErr, err)
}

// sends says how much of its projects the target gets.
func (k *kept) sends() string {
	target := share.Target{Kind: share.Sync}
	target.Holder.Root = k.Repository // only whether there is one counts
	return describe(share.Decide(target, k.wish()))
}

// Forget stops the repeating of a sync, and deletes its token and its flags. It changes nothing at the target.
func (s *Syncer) Forget(name string) error {
	t, err := s.targetNamed(name)
	if err != nil {
		return err
	}
	last, err := t.lastFlags()
	if last == nil && err == nil && !disk.Exists(filepath.Join(t.dir, keptFile)) {
		return problem.NotFound("%s is not kept, and has no flags to forget: `thinklog sync --list` shows the targets that are kept", t.name)
	}
	_ = os.Remove(filepath.Join(t.dir, statusFile)) // it means nothing without the flags
	if err := os.RemoveAll(filepath.Join(t.dir, keptFile)); err != nil {
		return err
	}
	return t.writeFlags(lastFile, kept{Target: t.name, DefaultProjects: true})
}

// Repeat syncs with the kept targets until ctx ends. Of all the processes that call it, one works
// with a target at a time. A target that hangs does not hold up the others.
func (s *Syncer) Repeat(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for sleep(ctx, pollInterval) {
		targets, _ := s.keptTargets() // doctor reports one that cannot be read
		for _, t := range targets {
			if s.isDue(t.target) {
				running.Go(func() { s.repeat(ctx, t.target) })
			}
		}
	}
}

func (s *Syncer) isDue(t target) bool {
	return s.Importer.Now().Sub(t.readStatus().Attempt).Abs() >= repeatInterval
}

func (s *Syncer) repeat(ctx context.Context, t target) {
	turn := t.lock()
	defer turn.Close()
	ours, _ := turn.TryLock()
	if !ours || !s.isDue(t) { // a home that cannot be locked cannot be synced either
		return
	}
	before, r := t.readStatus(), &run{Syncer: s, target: t, repeated: true}
	if err := r.start(ctx); err != nil && before.Error == "" && ctx.Err() == nil {
		s.Log.Warn("a sync failed, and will be tried again; `thinklog doctor` says why", "target", t.name)
	}
}
