package conn

import (
	"context"
	"database/sql"
	"sync"
)

// Pool lends out a bounded number of connections. The one that was returned last goes
// out first, because its cache is the warmest, and so a process opens only as many as it needs.
type Pool struct {
	permits chan struct{}

	mu   sync.Mutex
	idle []*Conn
}

// NewPool returns a pool that lends up to size connections at once.
func NewPool(size int) *Pool {
	p := &Pool{permits: make(chan struct{}, size)}
	for range size {
		p.Release()
	}
	return p
}

// Permits gives the right to take one connection to whoever receives from it. Release gives that back.
func (p *Pool) Permits() <-chan struct{} { return p.permits }

// Acquire waits for a permit.
func (p *Pool) Acquire(ctx context.Context) error {
	select {
	case <-p.permits:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release returns a permit.
func (p *Pool) Release() { p.permits <- struct{}{} }

// Take returns an idle connection to db, or nil. It closes any that it finds to another database.
func (p *Pool) Take(db *sql.DB) *Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for last := len(p.idle) - 1; last >= 0; last-- {
		c := p.idle[last]
		if p.idle = p.idle[:last]; c.db == db {
			return c
		}
		c.Close()
	}
	return nil
}

// Put keeps a connection for the next Take.
func (p *Pool) Put(c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// CloseIdle closes the connections that are not lent out.
func (p *Pool) CloseIdle() { p.Take(nil) }
