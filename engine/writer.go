package engine

import (
	"context"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// writer is a visit that may append.
type writer struct {
	*visit
	tx      *store.Tx
	claimed time.Time // when a call from a transcript was made; zero for a live one
	notes   []string  // what the caller should know of where its entry went
	// limitedTo is the projects of a token that does not cover the place where its caller is.
	limitedTo []store.ID
}

// write calls do in a transaction. The visit that it returns can read again.
func (e *Engine) write(ctx context.Context, c Caller, in *input, do func(*writer) error) (*writer, error) {
	if c.Access.readOnly {
		return nil, refuse(ErrDenied, "this token is read-only: it can use recall and trace, and nothing was recorded")
	}
	if in.caller(&c); in.err != nil {
		return nil, in.err
	}
	place, overruled := e.place(c)
	in.label(&place.Branch)
	w := &writer{}
	if note := in.note(); note != "" {
		w.notes = append(w.notes, note)
	}
	if overruled {
		w.notes = append(w.notes, "This server is confined to one project, so project was ignored.")
	}
	return w, e.update(ctx, func(tx *store.Tx) (err error) {
		if w.visit, err = e.newVisit(tx.Reader, c, place); err != nil {
			return err
		}
		w.tx = tx
		if c.Access.Limited() && w.here.ID.IsZero() {
			w.limitedTo = c.Access.projects
		}
		return do(w)
	})
}

// settle makes sure that the caller's project exists, for an entry that is about to go there.
func (w *writer) settle() (err error) {
	if w.limitedTo != nil {
		return w.outsideToken()
	}
	if w.here, err = registerProject(w.tx, w.place, w.here); err != nil {
		return err
	}
	if w.engine.config.Confined {
		w.Access.projects = []store.ID{w.here.ID}
	}
	if w.here.Name == project.Unfiled && !strings.EqualFold(w.Project, project.Unfiled) {
		w.notes = append(w.notes, "The project is not known: pass project (its name or absolute path) so that this can be recalled with it.")
	}
	return nil
}

// outsideToken is the same whether or not the project that was asked for exists.
func (w *writer) outsideToken() error {
	var names []string
	for _, id := range w.limitedTo {
		p, err := w.r.Project(id)
		if err != nil {
			return err
		}
		if p.Name != "" {
			names = append(names, p.Name)
		}
	}
	return refuse(ErrDenied, "this token is limited to some projects, and nothing was recorded: set project to one of: %s", strings.Join(names, ", "))
}

// callUID returns the uid of the entry for a client's call id.
func callUID(id string) store.ID {
	if id == "" {
		return store.ID{}
	}
	return store.IDOf("call:" + id)
}

// earlier returns the entry that the caller's call id has made already, if any.
func (w *writer) earlier() (store.Entry, error) {
	if w.CallID == "" {
		return store.Entry{}, nil
	}
	return w.entryWithUID(callUID(w.CallID))
}

// append fills in who wrote e, when and from where, and adds it to the journal.
func (w *writer) append(e *store.Entry) error {
	sessions, name, err := w.sessions([]store.ID{e.Project})
	if err != nil {
		return err
	}
	e.Session, e.SessionName = store.NewID(), name
	if len(sessions) > 0 {
		e.Session = sessions[0]
	} else if name == "" {
		e.SessionName = NewSessionName()
	}
	// A client that reuses a call id must not lose the new text.
	if taken, err := w.earlier(); err != nil {
		return err
	} else if taken.Seq == 0 {
		e.UID = callUID(w.CallID)
	}
	e.Appended, e.Imported, e.Claimed = w.engine.config.Now(), !w.claimed.IsZero(), w.claimed
	e.Author, e.Client, e.Traceparent = w.Author, w.Client, w.Traceparent
	if e.Project == w.here.ID {
		e.Branch, e.Commit = w.place.Branch, w.place.Commit
	}
	return w.tx.Append(e)
}
