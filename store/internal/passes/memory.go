// Package passes stores what is behind store.Passes, in memory or in PostgreSQL.
package passes

import (
	"context"
	"sync"
	"time"
)

// Hash stands for a pass's secret, or for its owner.
type Hash = [32]byte

// Pass is an encrypted text that is valid for a time.
type Pass struct {
	Sealed  []byte
	Expires time.Time
}

// Table is safe for concurrent use.
type Table interface {
	// Add also removes the passes that have expired and, if the owner then has more than most, the one that would expire first.
	Add(ctx context.Context, id, owner Hash, p Pass, most int) error
	// Get returns the zero Pass if there is none.
	Get(ctx context.Context, id Hash) (Pass, error)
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
	Pass
	owner Hash
}

func (m *memory) Add(_ context.Context, id, owner Hash, p Pass, most int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, count, first := time.Now(), 0, Hash{}
	for id, old := range m.byID {
		if now.After(old.Expires) {
			delete(m.byID, id)
		} else if old.owner == owner {
			if count++; count == 1 || old.Expires.Before(m.byID[first].Expires) {
				first = id
			}
		}
	}
	if count >= most {
		delete(m.byID, first)
	}
	m.byID[id] = &owned{p, owner}
	return nil
}

func (m *memory) Get(_ context.Context, id Hash) (Pass, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.byID[id]; p != nil {
		return p.Pass, nil
	}
	return Pass{}, nil
}

func (m *memory) Renew(_ context.Context, id Hash, expires time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.byID[id]; p != nil {
		p.Expires = expires
	}
	return nil
}

func (m *memory) Remove(_ context.Context, id Hash) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byID, id)
	return nil
}
