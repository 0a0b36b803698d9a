package httpserver

import (
	"net/http"

	"golang.org/x/sync/semaphore"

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

// seat is the room that one request has.
type seat struct {
	room  *semaphore.Weighted
	bytes int64
}

// seatKey finds the seat in the context of a request behind authenticated.
type seatKey struct{}

// shrink gives back all but so many bytes.
func (s *seat) shrink(bytes int64) {
	s.room.Release(s.bytes - bytes)
	s.bytes = bytes
}

// admit takes room, or answers 429 and returns nil.
func (s *Server) admit(w http.ResponseWriter, bytes int64) *seat {
	if s.room.TryAcquire(bytes) {
		return &seat{s.room, bytes}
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
