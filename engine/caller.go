package engine

import (
	"github.com/thinklog/thinklog/engine/internal/scope"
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

func (c *Caller) internal() scope.Caller {
	return scope.Caller{
		Author: c.Author, Client: c.Client, Project: c.Project, Session: c.Session, CallID: c.CallID, Traceparent: c.Traceparent,
		Projects: c.Access.projects, ReadOnly: c.Access.readOnly,
	}
}

// NewSessionName returns a name that no session has.
func NewSessionName() string { return scope.NewSessionName() }
