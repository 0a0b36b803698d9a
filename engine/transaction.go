package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

func (e *Engine) host() scope.Host {
	return scope.Host{
		Project: e.config.Project, Dir: e.config.Dir, Remote: e.config.Remote, Confined: e.config.Confined,
		Shared: e.config.Database != "", Cache: project.CacheIn(e.config.Home),
		Surveys: filepath.Join(e.dir, "surveys"), OwnDisk: e.config.OwnDisk,
	}
}

func (e *Engine) redactor() input.Redactor {
	if e.config.NoRedact {
		return nil
	}
	return redact.Text
}

// viewAs returns the View of a caller. Its first snapshot works out the caller's scope, and later ones keep that.
func (e *Engine) viewAs(c Caller) entry.View {
	at := e.host().LocationOf(c)
	var s *scope.Scope
	view := func(ctx context.Context, read func(*entry.Snapshot) error, maySettle bool) error {
		return e.journal.View(ctx, func(r *store.Reader) error {
			if s == nil {
				found, err := scope.New(ctx, r, e.host(), c, at, e.config.Now())
				if err != nil {
					return err
				}
				if maySettle && found.Found.Unsettled() {
					return errUnsettled
				}
				s = found
			}
			return read(entry.NewSnapshot(r, s))
		})
	}
	return func(ctx context.Context, read func(*entry.Snapshot) error) error {
		if err := view(ctx, read, true); !errors.Is(err, errUnsettled) {
			return err
		}
		e.settle(ctx, at.Place)
		return view(ctx, read, false)
	}
}

var errUnsettled = errors.New("a working copy has a new remote")

// settle records the new remote of a working copy, which may make that a project of its own. If the
// journal cannot be written, the folder counts as of no project until it can, so a failure is only logged.
func (e *Engine) settle(ctx context.Context, at project.Place) {
	note, err := project.SettleIfNeeded(ctx, e.journal.View, e.update, at)
	if err != nil {
		e.config.Log.Warn("cannot record the new remote of a working copy", "error", err)
	} else if note != "" {
		e.config.Log.Warn("this working copy has a new remote, and is now a project of its own; `thinklog doctor` says more")
	}
}

// read returns what get finds in one snapshot of the journal, as c may see it.
func read[T any](ctx context.Context, e *Engine, c Caller, get func(*entry.Snapshot) (T, error)) (result T, err error) {
	err = e.viewAs(c)(ctx, func(s *entry.Snapshot) (err error) {
		result, err = get(s)
		return err
	})
	return result, err
}

// readSelected is read for the entries that f admits.
func readSelected[T any](ctx context.Context, e *Engine, c Caller, f Filter, get func(*entry.Snapshot, store.Filter) (T, error)) (T, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (result T, err error) {
		selected, err := s.Select(f)
		if err != nil {
			return result, err
		}
		return get(s, selected)
	})
}

// discreet returns a View that has no private project but the caller's own, and the one that is named by a name or a path.
func discreet(view entry.View, named string) entry.View {
	return func(ctx context.Context, read func(*entry.Snapshot) error) error {
		return view(ctx, func(s *entry.Snapshot) error {
			narrowed, err := s.Scope.WithoutPrivate(s.Journal, named)
			if err != nil {
				return err
			}
			return read(entry.NewSnapshot(s.Journal, narrowed))
		})
	}
}

// find resolves an id.
func find(ctx context.Context, view entry.View, id string) (t scope.Target, err error) {
	err = view(ctx, func(s *entry.Snapshot) (err error) {
		t, err = s.Find(id)
		return err
	})
	return t, err
}

// update runs do in a transaction, and lets the index know of what it appended.
func (e *Engine) update(ctx context.Context, do func(*store.Tx) error) error {
	var before, after int64
	err := e.journal.Update(ctx, func(tx *store.Tx) error {
		err := do(tx)
		if err == nil {
			err = tx.Settle()
		}
		before, after = tx.Appended()
		if tx.Revised() {
			e.revised.Store(true)
		}
		return err
	})
	if err == nil {
		e.index.Appended(before, after)
	}
	return err
}

// write calls do in a transaction, if c may write and in has found nothing wrong. The Writer that it returns has the caller's scope and notes.
func (e *Engine) write(ctx context.Context, c Caller, in *input.Checker, do func(*write.Writer) error) (*write.Writer, error) {
	call, err := e.admit(c, in)
	if err != nil {
		return nil, err
	}
	return e.writeFor(ctx, call, do)
}

// admitted is a caller that may write.
type admitted struct {
	Caller
	at    scope.Location
	notes []string
}

func (e *Engine) admit(c Caller, in *input.Checker) (admitted, error) {
	c.Check(in)
	if err := cmp.Or(c.MayWrite(), in.Err()); err != nil {
		return admitted{}, err
	}
	call := admitted{Caller: c, at: e.host().LocationOf(c)}
	in.Label(&call.at.Branch)
	in.Label(&call.at.Around.Branch)
	in.Label(&call.at.UserName)
	in.Label(&call.at.Around.UserName)
	note := in.Note()
	if note != "" {
		call.notes = append(call.notes, note)
	}
	if call.at.Overruled {
		call.notes = append(call.notes, "This server is confined to one project, so project was ignored.")
	}
	return call, nil
}

func (e *Engine) writeFor(ctx context.Context, call admitted, do func(*write.Writer) error) (*write.Writer, error) {
	w := &write.Writer{Notes: call.notes}
	return w, e.update(ctx, func(tx *store.Tx) (err error) {
		w.Tx, w.Appended = tx, e.config.Now()
		if w.Scope, err = scope.New(ctx, tx.Reader, e.host(), call.Caller, call.at, w.Appended); err != nil {
			return err
		}
		if w.Scope.Found.Unsettled() && w.Scope.Location.Top != "" { // a step may go on with a workflow that is about to move
			err = w.EnsureProject()
		}
		if err != nil {
			return err
		}
		return do(w)
	})
}

// noWaiting is the patience of a caller that must not pay for an index that is being rebuilt.
const noWaiting = -1
