// Package search ranks the entries of a journal.
//
// The index is disposable. It is made of Bleve segments: immutable shards on disk,
// which any number of processes share, and a tail in each process's memory for the
// entries that no shard covers yet. Scores use the statistics of all of them
// together, so results do not depend on where an entry is held.
//
// With a sentence model installed, entries also get vectors, and are ranked by words and meaning together.
package search

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/search/internal/shard"
)

// Document is what the index knows of an entry.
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

// Snapshot is the journal at one moment. Its entries are numbered from 1, without gaps.
type Snapshot interface {
	// Size returns the number of the last entry.
	Size() (int64, error)
	// LastErasure returns a number that changes whenever an existing entry's Document does, as by an erasure or a merge of projects.
	LastErasure() (int64, error)
	// Fingerprint identifies what the entries first to last hold.
	// Their count is a power of two that divides last.
	Fingerprint(first, last int64) ([32]byte, error)
	// Documents returns those of the entries first to last that can be found, in order.
	Documents(first, last int64) ([]Document, error)
}

// internal adapts the source to package shard, which has its own Document type.
func (source Source) internal(ctx context.Context, read func(shard.Snapshot) error) error {
	return source(ctx, func(snap Snapshot) error { return read(shardSnapshot{snap}) })
}

type shardSnapshot struct{ Snapshot }

func (s shardSnapshot) Documents(first, last int64) ([]shard.Document, error) {
	docs, err := s.Snapshot.Documents(first, last)
	converted := make([]shard.Document, len(docs))
	for i, d := range docs {
		converted[i] = shard.Document(d)
	}
	return converted, err
}
