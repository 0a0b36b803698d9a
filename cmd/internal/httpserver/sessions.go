package httpserver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/thinklog/thinklog/engine"
)

// Protocol revisions before 2026-07-28 have sessions. The library would keep those in one host's memory, with all that
// their clients said of themselves. So it is told nothing of them, and a session is a pass that holds its author and client.

const (
	sessionHeader = "Mcp-Session-Id"
	// maxSessions is how many one token may have; a further one ends the one that has been idle longest.
	maxSessions = 2000
)

var errNoSession = errors.New("the session has ended, or is not this token's: send initialize again")

// hasSessions reports whether a request is of a protocol revision with sessions, and can start, use or end one.
func hasSessions(r *http.Request) bool {
	return !mcp.IsModernProtocol(r.Header.Get(mcp.HeaderProtocolVersion)) && (r.Method == http.MethodPost || r.Method == http.MethodDelete)
}

// inSession finds or ends the request's session, and returns the caller that this makes.
func (s *Server) inSession(ctx context.Context, c engine.Caller, r *http.Request) (engine.Caller, error) {
	if !hasSessions(r) {
		return c, nil
	}
	id := r.Header.Get(sessionHeader)
	if id == "" {
		return c, nil // the library refuses it
	}
	text, found, err := s.sessions.Find(ctx, id, true)
	client, own := strings.CutPrefix(text, c.Author+"\x00")
	switch {
	case err != nil:
		return c, err
	case !found || !own:
		return c, errNoSession
	case r.Method == http.MethodDelete:
		return c, s.sessions.End(ctx, id)
	}
	sum := sha256.Sum256([]byte(id)) // the id itself is a credential of sorts, and session names are shown
	c.Client, c.Session = client, fmt.Sprintf("http-%x", sum[:6])
	return c, nil
}

// anySession has the library start no session, and accept any that inSession has let through.
type anySession struct{}

func (anySession) Generate() string { return "" }

func (anySession) Validate(id string) (ended bool, err error) {
	if id == "" {
		return false, errors.New("the header " + sessionHeader + " is missing: send initialize first")
	}
	return false, nil
}

func (anySession) Terminate(string) (notAllowed bool, err error) { return false, nil }
