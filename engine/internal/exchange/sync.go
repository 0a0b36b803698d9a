// Package exchange syncs the journal with a folder or with a thinklog server, and is that server's side too.
//
// Logs never merge: each journal adds the entries that it lacks, by uid. An erased entry travels as a line
// without text, a blank. A sync first reads what is new at the target, and then sends what the target lacks.
package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// Syncer syncs one home.
type Syncer struct {
	// TurnsOf is the one author whose turns may be sent from a journal that several people use, or else "".
	TurnsOf string
	Home    string
	Dir     string // the folder of Home that has what belongs to this journal
	// Importer has the journal's transactions. Each sync works with a copy of it.
	Importer ingest.Importer
	Erase    func(context.Context, erase.Request) (erase.Result, error)
	// HasKeptCopies reports whether the home has an earlier copy of the journal, in which an erasure may have work to do.
	HasKeptCopies func() bool
	Log           *slog.Logger
}

// Request asks for entries to be exchanged with a folder or a thinklog server, in both directions.
type Request struct {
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

// Result is what a sync did, or in a dry run would do.
type Result struct {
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

// peer is a folder or a server.
type peer interface {
	// locate checks the target's name, and finds its holder.
	locate(ctx context.Context) error
	// open finds out what else must be known before projects are selected.
	open(ctx context.Context) error
	// pull gives what is new at the target to run.receive.
	pull(ctx context.Context) error
	// push sends what run.due returns.
	push(ctx context.Context, gone *set) error
}

// run is one sync.
type run struct {
	*Syncer
	Request
	result  Result
	guarded ingest.Importer // the Importer, with a check before each transaction that the journal was not restored
	target  target
	state   *state

	// wish is the request's flags, with those of an earlier sync where it gives none. If the projects are those of the earlier one, it is kept.
	wish      share.Wish
	kept      *kept
	rule      share.Rule
	holder    project.Place // the project whose folder has the target in it; it has no Root if there is none
	here      project.Place // where the user is working
	repeated  bool          // in the background
	grant     grant         // of a server's token
	admission ingest.Admission
	// outgoing is the projects that are sent; nil for all. With a limited token, onServer has what the server calls each.
	outgoing  []store.ID
	onServer  map[store.ID]store.ID
	paired    map[string]store.ID // what a dry run would have recorded of that, by the server's id
	origins   map[store.ID]project.Origin
	warnedOf  map[store.ID]bool // projects that the token does not cover
	trouble   error             // the first that did not stop the sync, such as a file that was passed over
	withheld  set               // the entries that are erased here only
	gotBlanks bool              // an entry has arrived without its text, which a kept copy of the journal may have
	erasing   []int64           // what a dry run would have noted as erased elsewhere
}

// Sync exchanges entries with one target. After an error, the Result says what was done all the same.
func (s *Syncer) Sync(ctx context.Context, q Request) (Result, error) {
	t, err := s.targetNamed(q.Target)
	switch {
	case err != nil:
		return Result{}, err
	case q.Keep && q.DryRun:
		return Result{}, problem.Invalid("a dry run keeps nothing: leave out --keep or --dry-run")
	case q.AllProjects && len(q.Projects) > 0:
		return Result{}, problem.Invalid("give --project or --all-projects, not both")
	case q.DecisionsOnly && (q.Everything || q.Turns):
		return Result{}, problem.Invalid("--decisions-only sends nothing else: leave it out, or leave out --everything and --turns")
	}
	r := &run{Syncer: s, Request: q, target: t}
	if q.DryRun {
		err = r.start(ctx)
	} else {
		err = t.locked(ctx, func() error { return r.start(ctx) })
	}
	return r.result, err
}

// start runs the sync with the target's lock held.
func (r *run) start(ctx context.Context) error {
	earlier, err := r.target.readFlags(keptFile)
	if err != nil && !r.Keep || earlier == nil && r.repeated {
		return err
	}
	if earlier != nil {
		r.Token = cmp.Or(r.Token, earlier.Token)
	}
	r.result.Target, r.guarded = r.target.name, r.Importer
	r.here = r.Importer.Host.Locate(r.Importer.Host.Project)
	r.warnedOf, r.origins = map[store.ID]bool{}, map[store.ID]project.Origin{}
	r.guarded.DryRun, r.guarded.Warn = r.DryRun, r.Warn
	var p peer = &folder{run: r}
	if r.target.isURL {
		p = client{r}
	}
	if err = p.locate(ctx); err == nil {
		err = r.decide(ctx, earlier)
	}
	if err != nil {
		return r.noteStatus(ctx, earlier != nil, err)
	}
	err = r.exchange(ctx, p)
	if earlier == nil && !r.Keep && !r.DryRun && !errors.Is(err, problem.ErrInvalid) && !errors.Is(err, problem.ErrNotFound) {
		err = cmp.Or(err, r.remember(ctx))
	}
	if r.Keep && !errors.Is(err, problem.ErrInvalid) && !errors.Is(err, problem.ErrDenied) {
		opened := r.state != nil
		if !opened && earlier != nil && earlier.Token != "" && earlier.Token != r.Token {
			r.Token = earlier.Token // a token that may be mistyped must not replace one that worked
			r.warn("the new token could not be tried, so the old one is still kept: run this again when the server answers")
		}
		if keepErr := r.keep(ctx); keepErr != nil {
			return cmp.Or(err, keepErr)
		}
		r.result.Kept = true
	}
	return r.noteStatus(ctx, earlier != nil || r.result.Kept, err)
}

// noteStatus records how a sync with a kept target went, and returns its error.
func (r *run) noteStatus(ctx context.Context, isKept bool, err error) error {
	if !isKept || r.DryRun || ctx.Err() != nil {
		return err
	}
	return cmp.Or(err, r.target.writeStatus(r.guarded.Now(), cmp.Or(err, r.trouble)))
}

func (r *run) exchange(ctx context.Context, p peer) error {
	if err := p.open(ctx); err != nil {
		return err
	}
	if err := r.loadState(ctx); err != nil {
		return err
	}
	err := r.pullAndPush(ctx, p)
	if errors.Is(err, errOtherLog) {
		r.state.reset()
		err = r.pullAndPush(ctx, p)
	}
	r.result.Received = r.guarded.Added
	if errors.Is(err, errRestored) {
		return err
	}
	if !r.DryRun {
		err = cmp.Or(err, r.saveState())
	}
	if err = cmp.Or(err, r.applyErasures(ctx)); err == nil && r.kept == nil && r.result.Sent+r.result.Received == 0 {
		return r.unknownProject()
	}
	return err
}

func (r *run) pullAndPush(ctx context.Context, p peer) error {
	selection, err := r.selectProjects(ctx)
	if err != nil {
		return err
	}
	if selection != r.state.Selection {
		r.state.reset()
	}
	r.state.Selection = selection
	if err := p.pull(ctx); err != nil {
		return err
	}
	if r.guarded.Added > 0 { // it may have brought a selected project
		now, err := r.selectProjects(ctx)
		if err != nil {
			return err
		}
		r.state.Selection.Projects = now.Projects
	}
	gone, err := r.gone(ctx)
	if err != nil {
		return err
	}
	return p.push(ctx, gone)
}

// receive adds a parcel to the journal, and notes in h that the target has it. It returns the numbers of the entries that were new.
func (r *run) receive(ctx context.Context, p ingest.Parcel, h *holding) (added []int64, err error) {
	receipt, err := r.guarded.Receive(ctx, p, &r.admission)
	if err != nil {
		return nil, err
	}
	h.Texts.add(receipt.Texts...)
	h.Blanks.add(receipt.Blanks...)
	r.result.LeftOut += receipt.LeftOut
	r.gotBlanks = r.gotBlanks || len(receipt.WithoutText) > 0
	if r.DryRun {
		r.erasing = append(r.erasing, receipt.Erasing...)
	}
	return receipt.Added, nil
}

func (r *run) warn(format string, args ...any) {
	if r.Warn != nil {
		r.Warn(fmt.Sprintf(format, args...))
	}
}

// noteTrouble warns of something that doctor should show too.
func (r *run) noteTrouble(err error) {
	r.trouble = cmp.Or(r.trouble, err)
	r.warn("%v", err)
}

// sleep reports whether the time has passed, and ctx has not ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
