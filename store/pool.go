package store

import (
	"context"
	"sync"
)

// pool lends out a bounded number of connections. The one that was returned last goes
// out first, because its cache is the warmest, and so a process opens only as many as it needs.
type pool struct {
	places chan struct{} // holding a value from it is the right to take a connection
	writes bool

	mu   sync.Mutex
	idle []*Reader
}

func newPool(size int, writes bool) *pool {
	p := &pool{places: make(chan struct{}, size), writes: writes}
	for range size {
		p.places <- struct{}{}
	}
	return p
}

func (p *pool) enter(ctx context.Context) error {
	select {
	case <-p.places:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pool) leave() { p.places <- struct{}{} }

// take returns nil if no connection is idle.
func (p *pool) take() (r *Reader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		r, p.idle = p.idle[last], p.idle[:last]
	}
	return r
}

func (p *pool) put(r *Reader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, r)
}

func (p *pool) closeIdle() {
	for r := p.take(); r != nil; r = p.take() {
		r.close()
	}
}
