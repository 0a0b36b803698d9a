// Package engine holds thinklog's use cases: think, step, recall, trace, audit, erase,
// import and export. The MCP server, the commands and the viewer all call it.
// It has the transactions, and its internal packages have the rules.
package engine

import (
	"context"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Config sets up an Engine. Only Home is required.
type Config struct {
	Home string
	// Database is the URL of the PostgreSQL database that has the journal, or "" for the file in Home.
	Database string
	// Project is the name or absolute path for callers that give none.
	Project string
	// Dir is the absolute path of the working folder, or "". Its repository is used for a project that is given by name.
	Dir string
	// User is the author who runs this process. Of the turns in a Database, a sync sends only theirs.
	User string
	// Remote says that callers are on other machines, so their paths are only names.
	Remote bool
	// OwnDisk lets Review and Tend look at this machine's working copies even so.
	OwnDisk bool
	// Confined keeps callers within Project or, if that is not known, within the one each names.
	Confined            bool
	NoRedact, NoRelated bool
	// Fleeting is for a hook, which cannot take the time to read the whole index for damage. It checks only the files that were changed after they were built.
	Fleeting bool
	// Patience is how long a recall waits for an index that is far behind, and any read but a hook's for a Survey.
	Patience time.Duration
	Version  string           // of the program, for exports
	Log      *slog.Logger     // never gets journal text
	Now      func() time.Time // the clock; time.Now if nil
}

// Engine works on the journal in one home. It is safe for concurrent use, also by many processes.
type Engine struct {
	config          Config
	dir             string // for what belongs to this journal and is not in it: the index, syncs and erasures under way
	journal         *store.Journal
	index           *search.Index
	relating        chan struct{}                     // has a token for each write that is looking for related thoughts
	repeatsRelating atomic.Bool                       // RepeatRelating was called
	finished        atomic.Bool                       // Finish was called
	revised         atomic.Bool                       // a thought has gained or lost cues, and its vectors are not swept yet
	unsurveyed      atomic.Pointer[checkout.Checkout] // the last that an answer has lacked a survey of
	stop            func()                            // ends followHosts, and waits for it
}

// Errors that a caller can mend match one of these.
var (
	ErrInvalid  = problem.ErrInvalid
	ErrNotFound = problem.ErrNotFound // also for what the caller may not see
	ErrDenied   = problem.ErrDenied
	// ErrUnusable means that the journal is damaged, is not one, or is from a newer release.
	ErrUnusable = store.ErrUnusable
)

// Invalid returns an ErrInvalid with this message, for a mistake that is found before the engine is called.
func Invalid(message string) error { return problem.Invalid("%s", message) }

// Open touches nothing: the first call that needs the home creates it. Close must be called.
func Open(c Config) *Engine {
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	e := &Engine{config: c, dir: c.Home, journal: store.Open(c.Home), relating: make(chan struct{}, 2*runtime.GOMAXPROCS(0)), stop: func() {}}
	if c.Database != "" {
		e.dir = filepath.Join(c.Home, "database") // the home may have a journal of its own too
		e.journal = store.OpenPostgres(c.Database, e.dir)
	}
	e.index = search.Open(filepath.Join(e.dir, "index"), filepath.Join(c.Home, "model"), e.readDocuments, e.shareVectors, c.Log)
	if c.Fleeting {
		e.index.TrustUnchanged()
	}
	if c.Database != "" {
		ctx, cancel := context.WithCancel(context.Background())
		var following sync.WaitGroup
		following.Go(func() { e.followHosts(ctx) })
		e.stop = func() {
			cancel()
			following.Wait()
		}
	}
	return e
}

// Location says where the journal is: a folder, or a database without its user and password.
func (e *Engine) Location() string { return e.journal.String() }

// Ready opens the journal, and reports why it cannot. Other methods do so themselves.
func (e *Engine) Ready(ctx context.Context) error {
	return e.journal.View(ctx, func(r *store.Reader) error {
		_, err := r.Checkpoint()
		return err
	})
}

// Close stops background work and releases the home.
func (e *Engine) Close() error {
	e.stop()
	e.index.Close()
	return e.journal.Close()
}
