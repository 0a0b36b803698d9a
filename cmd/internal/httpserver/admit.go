package httpserver

import (
	"net/http"
	"sync"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
)

// A request takes room for its body and for the work on it. What does not fit is refused, so a server that is sent more
// than it can do keeps its memory, and answers the rest within seconds.
const (
	room        = 64 << 20
	requestRoom = room / 512
)

// idleBody is the size in bytes up to which a request that only listens takes no room.
const idleBody = 4 << 10

// leaveKey finds, in the context of a request behind authenticated, the function that gives its room back early.
type leaveKey struct{}

// admit takes room and returns the function that gives it back, or answers 429 and returns nil.
func (s *Server) admit(w http.ResponseWriter, bytes int64) (leave func()) {
	if s.room.TryAcquire(bytes) {
		return sync.OnceFunc(func() { s.room.Release(bytes) })
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, "The server is overloaded, and nothing was recorded. Wait as Retry-After says.", http.StatusTooManyRequests)
	return nil
}

// roomFor returns what a request takes while it is served.
func roomFor(r *http.Request) int64 {
	if r.ContentLength < 0 {
		return requestRoom + mcpserver.MaxMessage
	}
	return requestRoom + min(r.ContentLength, mcpserver.MaxMessage)
}
