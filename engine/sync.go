package engine

import (
	"context"
	"net/http"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/exchange"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/store"
)

// syncer works on the whole home, whatever the engine is confined to.
func (e *Engine) syncer() *exchange.Syncer {
	whole := func(ctx context.Context, read func(*entry.Snapshot) error) error {
		return e.journal.View(ctx, func(r *store.Reader) error { return read(entry.Whole(r)) })
	}
	turnsOf := ""
	if e.host().Shared {
		turnsOf = e.config.User
	}
	return &exchange.Syncer{
		Home: e.config.Home, Dir: e.dir, Importer: *e.importer(false), Log: e.config.Log, TurnsOf: turnsOf,
		HasKeptCopies: func() bool {
			copies, err := e.journal.KeptCopies()
			return len(copies) > 0 || err != nil
		},
		Erase: func(ctx context.Context, q erase.Request) (erase.Result, error) {
			return e.erase(ctx, whole, "sync", q)
		},
	}
}

var errConfined = problem.Denied("this engine is confined to one project, so it cannot sync")

// Sync receives what is new at the target, sends what that lacks, and erases this journal's copies of what was erased elsewhere.
// It can be cut short and run again at any point. After an error, Synced says what was done all the same.
func (e *Engine) Sync(ctx context.Context, q Sync) (Synced, error) {
	if e.config.Confined {
		return Synced{}, errConfined
	}
	synced, err := e.syncer().Sync(ctx, q)
	if synced.Received > 0 && !q.DryRun && !e.finished.Load() {
		e.completeIndex(ctx)
		e.relateBacklog(ctx, false, always)
	}
	return synced, err
}

// AcceptErasures erases the entries that this journal wrote and another has erased. A dry run only says which they are.
func (e *Engine) AcceptErasures(ctx context.Context, dryRun bool) (Erased, error) {
	if e.config.Confined {
		return Erased{}, errConfined
	}
	return e.syncer().AcceptErasures(ctx, dryRun)
}

// SyncTargets returns the kept targets, with how their last syncs went.
func (e *Engine) SyncTargets(ctx context.Context) ([]SyncTarget, error) {
	return e.syncer().Targets(ctx)
}

// ForgetTarget stops keeping a target, and deletes its token and its flags. What was exchanged stays on both sides.
func (e *Engine) ForgetTarget(target string) error { return e.syncer().Forget(target) }

// RepeatSyncs syncs with the kept targets every few seconds, until ctx ends. It must have returned before Close.
// Any number of processes may call it: one works with a target at a time. It redacts, whatever NoRedact says.
func (e *Engine) RepeatSyncs(ctx context.Context) {
	s := e.syncer()
	s.Importer.Redact = redact.Text
	s.Repeat(ctx)
}

// SyncHandler serves /sync and /sync/entries to other journals. callerOf gives the Author and Access of a request
// that is authenticated. If the Author is not "", it is recorded for all that the request brings.
func (e *Engine) SyncHandler(callerOf func(*http.Request) Caller) http.Handler {
	return e.syncer().Handler(func(r *http.Request) (Caller, error) {
		if e.config.Confined {
			return Caller{}, errConfined
		}
		return callerOf(r), nil
	})
}
