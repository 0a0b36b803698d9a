package httpserver

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// maxStrangers is half of 1,024, the lowest limit on open files that is common.
	maxStrangers = 512
	// strangerTime is how long a stranger is safe from being closed. It allows for a TLS handshake across the world.
	strangerTime = time.Second
	// floodTime takes its place in a flood, so that a client gets through Linux's queue of 4,096 connections in two seconds.
	floodTime = 2 * time.Second * maxStrangers / 4096
)

// strangers limits the connections on which no request has had a valid token yet. A further one takes the place of the oldest.
// It waits until that one has had its time, so real clients that arrive together do not push each other out.
type strangers struct {
	mu    sync.Mutex
	since map[net.Conn]time.Time
	// closed counts the strangers that were closed without a pause of strangerTime. From maxStrangers on, that is a flood.
	closed     int
	lastClosed time.Time
}

// connKey finds the connection in the context of a request.
type connKey struct{}

// accept is for http.Server.ConnContext. The server accepts no other connection until it returns.
func (s *strangers) accept(ctx context.Context, c net.Conn) context.Context {
	for !s.makeRoom() {
		time.Sleep(time.Millisecond)
	}
	s.add(c, time.Now())
	return context.WithValue(ctx, connKey{}, c)
}

// follow is for http.Server.ConnState.
func (s *strangers) follow(c net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		s.remove(c)
	}
}

// trust keeps a request's connection from being closed to make room, unless undo is called.
func (s *strangers) trust(r *http.Request) (undo func()) {
	c, _ := r.Context().Value(connKey{}).(net.Conn)
	since, found := s.remove(c)
	return func() {
		if found {
			s.add(c, since)
		}
	}
}

func (s *strangers) add(c net.Conn, since time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.since[c] = since
}

func (s *strangers) remove(c net.Conn) (since time.Time, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	since, found = s.since[c]
	delete(s.since, c)
	return since, found
}

// makeRoom reports whether there is room for one more stranger, after closing the oldest if need be.
func (s *strangers) makeRoom() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.lastClosed) > strangerTime {
		s.closed = 0
	}
	safe := strangerTime
	if s.closed >= maxStrangers {
		safe = floodTime
	}
	for len(s.since) >= maxStrangers {
		oldest, since := s.oldest()
		if time.Since(since) < safe {
			return false
		}
		delete(s.since, oldest)
		if secure, ok := oldest.(*tls.Conn); ok {
			oldest = secure.NetConn() // closing the TLS layer would wait for a client that does not read
		}
		oldest.Close()
		s.closed++
		s.lastClosed = time.Now()
	}
	return true
}

func (s *strangers) oldest() (oldest net.Conn, first time.Time) {
	for c, since := range s.since {
		if oldest == nil || since.Before(first) {
			oldest, first = c, since
		}
	}
	return oldest, first
}
