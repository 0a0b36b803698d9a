// Package scope says who is calling, which project and session they are in, and what they may see.
package scope

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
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
	Access
}

// Access is what a token allows. The zero Access allows everything.
type Access struct {
	Projects []store.ID // nil for all
	ReadOnly bool
	// OwnTurns hides the turns of other authors. Every token has it.
	OwnTurns bool
}

// Limited reports whether the access is to some projects only.
func (a Access) Limited() bool { return a.Projects != nil }

// Check cleans and redacts what the caller says of itself.
func (c *Caller) Check(in *input.Checker) {
	in.Project(&c.Project)
	c.Session = strings.TrimPrefix(c.Session, "s:")
	in.Name("session", &c.Session)
	in.Label(&c.Author)
	in.Label(&c.Client)
	in.Label(&c.Traceparent)
}

// MayWrite fails for a read-only token.
func (c *Caller) MayWrite() error {
	if c.ReadOnly {
		return problem.Denied("this token is read-only: it can use recall and trace, and nothing was recorded")
	}
	return nil
}

// CallUID returns the uid of the entry that this call makes, or zero if the client gave the call no id.
func (c *Caller) CallUID() store.ID {
	if c.CallID == "" {
		return store.ID{}
	}
	return store.IDOf("call:" + c.CallID)
}

// Scope is a caller as the journal knows it. It is never changed, so it can be used in later transactions too.
type Scope struct {
	Caller   Caller
	Host     Host
	Location Location
	Now      time.Time
	// Here is the caller's project. Its ID is zero if the journal does not know it, or the caller may not see it.
	Here store.Project
	// Found is all that the journal knows of Location, whatever the caller may see.
	Found project.Found
	// WorkingCopy is that of Here in which the caller works, or zero.
	WorkingCopy store.ID
	// Checkout, if set, makes what is read fit the caller's working copy. See Fitted.
	Checkout *checkout.Checkout

	ctx       context.Context // of the call; it ends git
	exact     bool            // see SelectExactly
	histories code.Histories
	public    []store.ID // see WithoutPrivate
}

// New looks up the caller's project.
func New(ctx context.Context, r *store.Reader, h Host, c Caller, at Location, now time.Time) (*Scope, error) {
	s := &Scope{Caller: c, Host: h, Location: at, Now: now, ctx: ctx, histories: code.Histories{}}
	var err error
	if at.Name == project.Unfiled && len(c.Projects) == 1 {
		s.Found.Project, err = r.Project(c.Projects[0])
		s.Location.Name = s.Found.Name
	} else {
		s.Found, err = project.Look(r, at.Place)
	}
	s.Here = s.Found.Project
	if c.Projects != nil && !slices.Contains(c.Projects, s.Here.ID) {
		s.Here = store.Project{}
	}
	if err == nil && at.Around.Top != "" {
		err = s.adoptWorkingCopy(r)
	}
	return s, err
}

// adoptWorkingCopy gives a caller that only named its project the working copy that the host is in, unless that is another project's.
func (s *Scope) adoptWorkingCopy(r *store.Reader) error {
	at, around := &s.Location, s.Location.Around
	p, err := project.Look(r, around)
	if p.ID.IsZero() && (strings.EqualFold(at.Name, around.Name) || s.Caller.Project == "") || !p.ID.IsZero() && p.ID == s.Here.ID {
		at.Dir, at.Top, at.GitDir, at.Branch, at.Commit = around.Dir, around.Top, around.GitDir, around.Branch, around.Commit
		at.UserName, at.Moved, s.WorkingCopy = around.UserName, around.Moved, p.Copy.ID
	}
	return err
}

// Again returns the same caller's scope as it is now, for a call that lasts so long that its project may have been created since.
func (s *Scope) Again(r *store.Reader) (*Scope, error) {
	return New(s.ctx, r, s.Host, s.Caller, s.Location, time.Now())
}

// In returns the scope of the same caller once its place is known as f.
func (s *Scope) In(f project.Found) *Scope {
	moved := *s
	moved.Here, moved.Found = f.Project, f
	if moved.Location.Root != "" {
		moved.WorkingCopy = f.Copy.ID
	}
	return &moved
}

// Visible returns the projects that the caller may see, or nil for all.
func (s *Scope) Visible() []store.ID {
	if s.Host.Confined {
		return []store.ID{s.Here.ID}
	}
	if s.public != nil {
		return s.public
	}
	return s.Caller.Projects
}

// WithoutPrivate returns the scope of the same caller, who then sees no private project but its own and the one that it names by a name or a path.
func (s *Scope) WithoutPrivate(r *store.Reader, named string) (*Scope, error) {
	allowed := []store.ID{s.Here.ID}
	if named != "" {
		p, err := project.Find(r, s.Host.LocateFor(s.Caller, named))
		if err != nil {
			return nil, err
		}
		allowed = append(allowed, p.ID)
	}
	discreet := *s
	var err error
	discreet.public, _, err = project.WithoutPrivate(r, s.Visible(), allowed)
	return &discreet, err
}

// Sees reports whether the caller may see a project.
func (s *Scope) Sees(project store.ID) bool {
	visible := s.Visible()
	return visible == nil || slices.Contains(visible, project)
}

// Reader returns r without the turns of other authors, if the caller shares the journal with them. It knows the time of the call.
func (s *Scope) Reader(r *store.Reader) *store.Reader {
	r = r.At(s.Now)
	if s.Caller.OwnTurns || s.Host.Shared {
		return r.WithTurnsOf(s.Caller.Author)
	}
	return r
}

// Entry returns the entry with this number. Its Seq is 0 if there is none that the caller may see.
func (s *Scope) Entry(r *store.Reader, seq int64) (store.Entry, error) {
	e, err := s.Reader(r).Entry(seq)
	if err != nil || e.Hidden || !s.Sees(e.Project) {
		return store.Entry{}, err
	}
	return e, nil
}

// sessionIdle is how long a caller without a session of its own stays in the same one.
const sessionIdle = 30 * time.Minute

// Sessions returns the ids of the caller's session, latest first, and its name. A caller that names none
// is in the one that it last used in these projects. An imported session without an author counts as the caller's.
func (s *Scope) Sessions(r *store.Reader, in []store.ID) (ids []store.ID, name string, err error) {
	c := &s.Caller
	f := store.SessionFilter{Name: c.Session}
	if c.Session == "" {
		f = store.SessionFilter{
			Author: &c.Author, Client: &c.Client, Limit: 1,
			Within: store.Filter{Projects: in, Since: s.Now.Add(-sessionIdle), Until: s.Now.Add(time.Minute)},
		}
	}
	found, err := r.Sessions(f)
	ids, name = []store.ID{}, c.Session
	for _, session := range found {
		if session.Name != "" && (session.Author == c.Author || session.Author == "") && !slices.Contains(ids, session.ID) {
			ids, name = append(ids, session.ID), session.Name
		}
	}
	return ids, name, err
}

// NewSessionName returns a name that no session has.
func NewSessionName() string {
	return time.Now().UTC().Format("20060102-") + strings.ToLower(rand.Text()[:8])
}
