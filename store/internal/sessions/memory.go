// Package sessions stores viewer sign-ins and MCP sessions, in memory or in PostgreSQL.
package sessions

import (
	"context"
	"sync"
	"time"
)

// Hash stands for a session's secret, or for its owner.
type Hash = [32]byte

// Session is an encrypted text that is valid for a time.
type Session struct {
	Sealed  []byte
	Expires time.Time
}

// Table is safe for concurrent use.
type Table interface {
	// Add also removes the sessions that have expired and, if the owner then has more than most, the one that would expire first.
	Add(ctx context.Context, id, owner Hash, s Session, most int) error
	// Get returns the zero Session if there is none.
	Get(ctx context.Context, id Hash) (Session, error)
	Renew(ctx context.Context, id Hash, expires time.Time) error
	Remove(ctx context.Context, id Hash) error
}

// InMemory returns an empty Table.
func InMemory() Table { return &memory{byID: map[Hash]*owned{}} }

type memory struct {
	mu   sync.Mutex
	byID map[Hash]*owned
}

type owned struct {
	Session
	owner Hash
}

func (m *memory) Add(_ context.Context, id, owner Hash, s Session, most int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, count, first := time.Now(), 0, Hash{}
	for id, old := range m.byID {
		if now.After(old.Expires) {
			delete(m.byID, id)
		} else if old.owner == owner {
			count++
			if count == 1 || old.Expires.Before(m.byID[first].Expires) {
				first = id
			}
		}
	}
	if count >= most {
		delete(m.byID, first)
	}
	m.byID[id] = &owned{s, owner}
	return nil
}

func (m *memory) Get(_ context.Context, id Hash) (Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.byID[id]; s != nil {
		return s.Session, nil
	}
	return Session{}, nil
}

func (m *memory) Renew(_ context.Context, id Hash, expires time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.byID[id]; s != nil {
		s.Expires = expires
	}
	return nil
}

func (m *memory) Remove(_ context.Context, id Hash) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byID, id)
	return nil
}
