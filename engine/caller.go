package engine

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Caller says who makes a call, and from where.
type Caller struct {
	Author, Client string
	// Project is a name or an absolute path; "" for the engine's own.
	Project string
	// Session names the conversation. "" means the latest of this author, client and
	// project that was used in the past 30 minutes, or else a new one.
	Session string
	// CallID is the client's own id for a call, if it has one. It makes the entry's
	// uid, so that the call is journalled only once, however it arrives.
	CallID      string
	Traceparent string
	Access      Access
}

// Access is what a token allows. The zero Access allows everything.
type Access struct {
	projects []store.ID // nil for all
	readOnly bool
}

// Limited reports whether the access is to some projects only.
func (a Access) Limited() bool { return a.projects != nil }

func (a Access) allows(project store.ID) bool {
	return a.projects == nil || slices.Contains(a.projects, project)
}

// sessionIdle is how long a caller without a session of its own stays in the same one.
const sessionIdle = 30 * time.Minute

// NewSessionName returns a name that no session has.
func NewSessionName() string {
	return time.Now().UTC().Format("20060102-") + strings.ToLower(rand.Text()[:8])
}

// visit is a caller within one transaction.
type visit struct {
	Caller
	engine *Engine
	r      *store.Reader
	place  project.Place
	now    time.Time
	// here is the caller's project. Its ID is zero if the journal does not know it, or the caller may not see it.
	here store.Project
	// compared counts the bytes that were read to compare the subjects of decisions.
	compared int
}

// place works out where a caller is. It reads the disk, so it comes before the transaction.
func (e *Engine) place(c Caller) (p project.Place, overruled bool) {
	if c.Project == "" {
		return e.locate(e.config.Project), false
	}
	p = e.locate(c.Project)
	if e.config.Confined {
		if own := e.locate(e.config.Project); own.Name != project.Unfiled {
			return own, !strings.EqualFold(own.Name, p.Name)
		}
	}
	return p, false
}

func (e *Engine) locate(value string) project.Place {
	if e.config.Remote {
		return project.Named(value)
	}
	return project.Locate(value)
}

// view calls read with a snapshot of the journal, as c may see it.
func (e *Engine) view(ctx context.Context, c Caller, read func(*visit) error) error {
	place, _ := e.place(c)
	return e.journal.View(ctx, func(r *store.Reader) error {
		v, err := e.newVisit(r, c, place)
		if err != nil {
			return err
		}
		return read(v)
	})
}

// again calls read with a later snapshot, once the call that made v has returned.
func (v *visit) again(ctx context.Context, read func() error) error {
	return v.engine.journal.View(ctx, func(r *store.Reader) error {
		v.r = r
		return read()
	})
}

func (e *Engine) newVisit(r *store.Reader, c Caller, place project.Place) (*visit, error) {
	v := &visit{Caller: c, engine: e, r: r, place: place, now: e.config.Now()}
	var err error
	if place.Name == project.Unfiled && len(c.Access.projects) == 1 {
		v.here, err = r.Project(c.Access.projects[0])
		v.place.Name = v.here.Name
	} else {
		v.here, err = findProject(r, place)
	}
	if !c.Access.allows(v.here.ID) {
		v.here = store.Project{}
	}
	if e.config.Confined {
		v.Access.projects = []store.ID{v.here.ID}
	}
	return v, err
}

// sessions returns the caller's sessions of the given name, latest first, and that name.
// Without a name, it is the one last used in these projects.
// A name is shared with imported sessions that have no author.
func (v *visit) sessions(in []store.ID) (ids []store.ID, name string, err error) {
	f := store.SessionFilter{Name: v.Session}
	if v.Session == "" {
		f = store.SessionFilter{
			Author: &v.Author, Client: &v.Client, Projects: in,
			Since: v.now.Add(-sessionIdle), Until: v.now.Add(time.Minute), Limit: 1,
		}
	}
	found, err := v.r.Sessions(f)
	ids, name = []store.ID{}, v.Session
	for _, s := range found {
		if s.Name != "" && (s.Author == v.Author || s.Author == "") && !slices.Contains(ids, s.ID) {
			ids, name = append(ids, s.ID), s.Name
		}
	}
	return ids, name, err
}
