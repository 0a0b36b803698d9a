package httpserver

import (
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
)

// Each request reserves memory for its body and for the work on it. When the budget is used up, further requests get 429.
// So a server that is sent more than it can do keeps its memory, and answers the rest within seconds.
const (
	memoryBudget    = 64 << 20
	requestOverhead = memoryBudget / 512
)

// reservation is the part of the budget that one request has.
type reservation struct {
	memory *semaphore.Weighted
	bytes  int64
}

// reservationKey finds the reservation in the context of a request behind authenticated.
type reservationKey struct{}

// shrink gives back all but so many bytes.
func (s *reservation) shrink(bytes int64) {
	s.memory.Release(s.bytes - bytes)
	s.bytes = bytes
}

// admit reserves memory, or answers 429 and returns nil.
func (s *Server) admit(w http.ResponseWriter, bytes int64) *reservation {
	if s.memory.TryAcquire(bytes) {
		return &reservation{s.memory, bytes}
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, "The server is overloaded, and nothing was recorded. Wait as Retry-After says.", http.StatusTooManyRequests)
	return nil
}

// memoryFor returns what a request takes while it is served.
func memoryFor(r *http.Request) int64 {
	if r.ContentLength < 0 {
		return requestOverhead + mcpserver.MaxMessage
	}
	return requestOverhead + min(r.ContentLength, mcpserver.MaxMessage)
}
