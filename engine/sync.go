package engine

import (
	"context"
	"net/http"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/exchange"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// Sync asks for entries to be exchanged with a folder or a thinklog server, in both directions.
type Sync struct {
	Target, Token string // a folder, or a server's URL and its token
	// Projects is the names or paths of those to exchange. Without any, and without AllProjects,
	// a folder within a project takes that project, and any other target takes all.
	// Branches is those whose entries such a folder takes this once, although they are not known to be merged.
	Projects, Branches []string
	AllProjects        bool
	// DecisionsOnly sends only decisions, the workflows that made them, and what replaced them or gave their outcomes.
	// Everything sends to a folder within a project also the thoughts that do not last. Turns also sends what retells conversations.
	// A target remembers these and its projects, until it is given others or is forgotten.
	DecisionsOnly, Everything, Turns bool
	// AcceptErasures also erases what this journal wrote itself, if that was erased elsewhere. Keep does not remember it.
	AcceptErasures bool
	// Keep remembers the target, its token and what is selected, for RepeatSyncs.
	DryRun, Keep bool
	// Warn, if set, is told of what was passed over or stays behind.
	Warn func(string)
}

// Synced is what a Sync did, or in a dry run would do.
type Synced struct {
	Target     string   `json:"target"`
	Received   int      `json:"received"`
	Sent       int      `json:"sent"`
	Erased     int      `json:"erased"`                // here
	SentErased int      `json:"sent_erased,omitempty"` // how many of those sent were erasures
	Projects   []string `json:"projects,omitempty"`    // whose text was sent
	LeftOut    int      `json:"left_out,omitempty"`    // entries at the target, of projects that are not selected
	// OtherBranches is how many entries were not sent to a folder within a project, because they are not of what that has checked out.
	OtherBranches int      `json:"other_branches,omitempty"`
	Branches      []string `json:"held_branches,omitempty"` // their names
	Takes         string   `json:"takes"`                   // how much of its projects the target gets, in words
	// Waiting is how many entries that this journal wrote were erased elsewhere. They stay here, and are no longer shared.
	Waiting        int      `json:"waiting,omitempty"`
	WaitingPreview []string `json:"waiting_preview,omitempty"` // the first few, a line each
	Kept           bool     `json:"kept,omitempty"`
}

// SyncTarget is a target that is kept.
type SyncTarget struct {
	Target        string    `json:"target"`
	Projects      []string  `json:"projects,omitempty"` // none for all
	DecisionsOnly bool      `json:"decisions_only"`
	Sends         string    `json:"sends"` // how much of those it gets, in words
	LastAttempt   time.Time `json:"last_attempt,omitzero"`
	LastSuccess   time.Time `json:"last_success,omitzero"`
	Error         string    `json:"error,omitempty"` // of the last attempt
}

// syncer works on the whole home, whatever the engine is confined to.
func (e *Engine) syncer() *exchange.Syncer {
	whole := func(ctx context.Context, read func(*entry.Snapshot) error) error {
		return e.journal.View(ctx, func(r *store.Reader) error { return read(entry.Whole(r)) })
	}
	return &exchange.Syncer{
		Home: e.config.Home, Dir: e.dir, Importer: *e.importer(false), Log: e.config.Log,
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
	synced, err := e.syncer().Sync(ctx, exchange.Request(q))
	if synced.Received > 0 && !q.DryRun && !e.finished.Load() {
		e.completeIndex(ctx)
	}
	return Synced(synced), err
}

// AcceptErasures erases the entries that this journal wrote and another has erased. A dry run only says which they are.
func (e *Engine) AcceptErasures(ctx context.Context, dryRun bool) (Erased, error) {
	if e.config.Confined {
		return Erased{}, errConfined
	}
	erased, err := e.syncer().AcceptErasures(ctx, dryRun)
	return Erased(erased), err
}

// SyncTargets returns the kept targets, with how their last syncs went.
func (e *Engine) SyncTargets(ctx context.Context) ([]SyncTarget, error) {
	targets, err := e.syncer().Targets(ctx)
	return convert(targets, func(t exchange.Target) SyncTarget { return SyncTarget(t) }), err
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
	return e.syncer().Handler(func(r *http.Request) (scope.Caller, error) {
		if e.config.Confined {
			return scope.Caller{}, errConfined
		}
		c := callerOf(r)
		return c.internal(), nil
	})
}
