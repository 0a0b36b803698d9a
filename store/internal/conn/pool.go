package conn

import "sync"

// Pool keeps idle connections. The one that was returned last goes out first, because
// its cache is the warmest, and so a process opens only as many as it needs.
type Pool struct {
	mu   sync.Mutex
	idle []*Conn
}

// Take returns an idle connection, or nil.
func (p *Pool) Take() (c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
	}
	return c
}

// Put keeps a connection for the next Take.
func (p *Pool) Put(c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// CloseIdle closes the connections that are not lent out.
func (p *Pool) CloseIdle() {
	for c := p.Take(); c != nil; c = p.Take() {
		c.Close()
	}
}
