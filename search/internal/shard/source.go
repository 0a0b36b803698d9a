package shard

import (
	"context"
	"time"
)

// Document has the fields of search.Document, so that each converts to the other.
type Document struct {
	Seq              int64
	Text             string
	Tags             []string
	Project, Session string
	Time             time.Time
	Decision         bool
}

// Source calls read with a consistent view of the journal.
type Source func(ctx context.Context, read func(Snapshot) error) error

// Snapshot has the methods of search.Snapshot, which documents them.
type Snapshot interface {
	Size() (int64, error)
	LastErasure() (int64, error)
	Fingerprint(first, last int64) ([32]byte, error)
	Documents(first, last int64) ([]Document, error)
}
