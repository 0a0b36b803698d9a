// Package write turns one call into entries: a thought, a workflow's step or a summary.
package write

import (
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// Writer appends for one caller, within one transaction.
type Writer struct {
	Tx *store.Tx
	// Scope is replaced when the caller's project is created.
	Scope *scope.Scope
	// Claimed is when a call from a transcript was made. It is zero for a live one.
	Claimed time.Time
	// Appended is the time that the new entries get.
	Appended time.Time
	// Notes is what the caller should know of where its entry went.
	Notes []string

	on *store.Head // if set, its entries get this branch and commit in place of the caller's
}

// EnsureProject registers the caller's project, for an entry that is about to go there.
func (w *Writer) EnsureProject() error {
	s := w.Scope
	if s.Caller.Projects != nil && s.Here.ID.IsZero() {
		return w.outsideToken()
	}
	here, err := project.Register(w.Tx, s.Location.Place, s.Found)
	if err != nil {
		return err
	}
	w.Scope = s.In(here.Found)
	if here.ApartFrom != "" && s.Visible() == nil {
		w.Notes = append(w.Notes, project.ApartNote(here.Name, here.ApartFrom)+".")
	}
	if here.Name == project.Unfiled && !strings.EqualFold(s.Caller.Project, project.Unfiled) {
		w.Notes = append(w.Notes, "The project is not known: pass project (its name or absolute path) so that this can be recalled with it.")
	}
	return nil
}

// outsideToken gives the same error whether or not the project that was asked for exists.
func (w *Writer) outsideToken() error {
	var names []string
	for _, id := range w.Scope.Caller.Projects {
		p, err := w.Tx.Project(id)
		if err != nil {
			return err
		}
		if p.Name != "" {
			names = append(names, p.Name)
		}
	}
	return problem.Denied("this token is limited to some projects, and nothing was recorded: set project to one of: %s", strings.Join(names, ", "))
}

// Files returns the files that the caller names as they are stored: relative to the project's top folder.
func (w *Writer) Files(named []string) []string {
	return code.ResolveAll(w.Scope.Location.Place, named)
}

// entryOfCall returns the entry that the caller's call id has made already. Its Seq is 0 if there is none.
func (w *Writer) entryOfCall() (store.Entry, error) {
	if w.Scope.Caller.CallID == "" {
		return store.Entry{}, nil
	}
	seq, err := w.Tx.Seq(w.Scope.Caller.CallUID())
	if seq == 0 {
		return store.Entry{}, err
	}
	return w.Tx.Entry(seq)
}

// Append fills in who wrote e, when and from where, and adds it to the journal.
func (w *Writer) Append(e *store.Entry) error {
	s := w.Scope
	sessions, name, err := s.Sessions(w.Tx.Reader, []store.ID{e.Project})
	if err != nil {
		return err
	}
	e.Session, e.SessionName = store.NewID(), name
	if len(sessions) > 0 {
		e.Session = sessions[0]
	} else if name == "" {
		e.SessionName = scope.NewSessionName()
	}
	// A client that reuses a call id must not lose the new text.
	if earlier, err := w.entryOfCall(); err != nil {
		return err
	} else if earlier.Seq == 0 {
		e.UID = s.Caller.CallUID()
	}
	e.Appended, e.Imported, e.Claimed = w.Appended, !w.Claimed.IsZero(), w.Claimed
	e.Author, e.Client, e.Traceparent = s.Caller.Author, s.Caller.Client, s.Caller.Traceparent
	if e.Project == s.Here.ID {
		e.Branch, e.Commit, e.WorkingCopy = s.Location.Branch, s.Location.Commit, s.WorkingCopy
	}
	if w.on != nil {
		e.Branch, e.Commit = w.on.Branch, w.on.Commit
	}
	// A turn or a summary stays with its user, so only what others may read gets the name that they know from git. A token has its own name.
	if name := s.Location.UserName; name != "" && name != e.Author && e.Author != "" && !s.Caller.OwnTurns && !entry.KindOf(e.Kind).Private {
		e.Author, e.Login = name, e.Author
	}
	return w.Tx.Append(e)
}
