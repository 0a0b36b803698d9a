package shard

import (
	"context"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store"
)

// Document is what the index knows of an entry.
type Document struct {
	Seq              int64
	Text             string
	Tags, Cues       []string // searched, and not shown
	Project, Session store.ID
	Time             time.Time
	Decision         bool
	// Captured documents are indexed apart from the others. A search reads only one of the two sets, and pays nothing for the other.
	Captured bool
}

// Digest identifies the text and the cues, which are what its vectors are made of.
func (d *Document) Digest() int64 { return store.Digest(d.WithCues()) }

// WithCues returns the text, followed by the cues.
func (d *Document) WithCues() string {
	if len(d.Cues) == 0 {
		return d.Text
	}
	return d.Text + "\n" + strings.Join(d.Cues, "\n")
}

// Source calls read with a consistent view of the journal.
type Source func(ctx context.Context, read func(Snapshot) error) error

// Snapshot is the journal at one moment. Its entries are numbered from 1, without gaps.
type Snapshot interface {
	// Size returns the number of the last entry.
	Size() (int64, error)
	// LastChange returns a number that changes whenever an existing entry's Document does, as by an erasure or a merge of projects.
	LastChange() (int64, error)
	// Fingerprint identifies what the entries first to last hold.
	// Their count is a power of two that divides last.
	Fingerprint(first, last int64) ([32]byte, error)
	// Revision changes whenever the cues of any of those entries do, or whether it is a decision. Fingerprint need not.
	Revision(first, last int64) (string, error)
	// Documents returns those of the entries first to last that can be found, in order.
	Documents(first, last int64) ([]Document, error)
}

// State is how far a journal has come. It differs after any append, erasure or restore.
type State struct {
	Size, Change int64
	Last         [32]byte // the fingerprint of the last entry
}

// Next returns the journal's present state. continues says that nothing was erased or restored since old.
func (old State) Next(snap Snapshot) (now State, continues bool, err error) {
	if now.Change, err = snap.LastChange(); err != nil {
		return now, false, err
	}
	if now.Size, err = snap.Size(); err != nil || now.Size == 0 {
		return now, now == old, err
	}
	if now.Last, err = snap.Fingerprint(now.Size, now.Size); err != nil || old.Size >= now.Size {
		return now, now == old, err
	}
	if old.Size == 0 || old.Change != now.Change {
		return now, old.Change == now.Change, nil
	}
	then, err := snap.Fingerprint(old.Size, old.Size)
	return now, then == old.Last, err
}
