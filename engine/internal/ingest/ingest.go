// Package ingest is the one way in for entries that were made somewhere else. Each source has a file
// of its own, and hands its entries to a batch, which checks access and passes over what the journal has.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// Counts says what an import did, or in a dry run would do.
type Counts struct {
	Added    int `json:"added"`
	Known    int `json:"known"`              // in the journal already, perhaps erased
	LeftOut  int `json:"left_out,omitempty"` // because the text was erased, or the journal has a later version
	Redacted int `json:"redacted"`
	Withheld int `json:"withheld,omitempty"` // because capture is off, or was so at their time
	// Postdated is how many of those added are dated more than a day ahead. Their dates give them no precedence.
	Postdated int `json:"postdated,omitempty"`
}

// Importer runs one import.
type Importer struct {
	Counts

	Host   scope.Host
	Redact input.Redactor // nil to keep credentials
	Now    func() time.Time
	View   func(context.Context, func(*store.Reader) error) error
	Update func(context.Context, func(*store.Tx) error) error
	Off    project.Off
	// DryRun only counts.
	DryRun bool
	// Warn, if set, is told of what was passed over or may not be as it was meant.
	Warn func(string)

	erased      erasedEntries
	lastWarning string                     // of warnOnce
	counted     map[store.ID]bool          // what a dry run would have added
	checkouts   map[string]func() checkout // by working copy
}

func (im *Importer) warn(format string, args ...any) {
	if im.Warn != nil {
		im.Warn(fmt.Sprintf(format, args...))
	}
}

// warnOnce is warn for what many parts of one file may cause.
func (im *Importer) warnOnce(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if text != im.lastWarning {
		im.warn("%s", text)
	}
	im.lastWarning = text
}

// mayImport refuses a token that is limited in any way. An import states its entries' uids,
// projects, workflows and authors itself, so it could reach beyond any project.
func mayImport(c *scope.Caller) error {
	if c.Projects != nil && !c.ReadOnly {
		return problem.Denied("this token is limited to some projects, and nothing was imported: use one that is not")
	}
	return c.MayWrite()
}

// batch is one transaction of an import.
type batch struct {
	*Importer
	r      *store.Reader
	tx     *store.Tx // nil in a dry run
	counts Counts    // those of the import once this has succeeded

	erasedChecked bool // erased is that of this transaction
}

// inBatch calls fill in one transaction, and adds its counts once that has succeeded.
func (im *Importer) inBatch(ctx context.Context, fill func(*batch) error) (err error) {
	b := &batch{Importer: im, counts: im.Counts}
	if im.DryRun {
		err = im.View(ctx, func(r *store.Reader) error {
			b.r = r
			return fill(b)
		})
	} else {
		err = im.Update(ctx, func(tx *store.Tx) error {
			b.r, b.tx = tx.Reader, tx
			return fill(b)
		})
	}
	if err == nil {
		im.Counts = b.counts
	}
	return err
}

// inBatches calls step for each item, with at most size of them in one transaction.
func inBatches[T any](ctx context.Context, im *Importer, items []T, size int, step func(*batch, T) error) error {
	for some := range slices.Chunk(items, size) {
		err := im.inBatch(ctx, func(b *batch) error {
			for _, item := range some {
				if err := step(b, item); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writer is the only way for a source to write, and is given only to a caller who may import.
func (b *batch) writer(c scope.Caller, at scope.Location, now time.Time) (*write.Writer, error) {
	if err := mayImport(&c); err != nil {
		return nil, err
	}
	s, err := scope.New(context.Background(), b.r, b.Host, c, at, now)
	return &write.Writer{Tx: b.tx, Scope: s, Appended: b.Now()}, err
}

// has reports whether the journal has an entry with this uid, or knows that it was erased.
func (b *batch) has(uid store.ID) (bool, error) {
	known, err := b.r.Knows(uid)
	return known || b.counted[uid] || err != nil, err
}

// entryOf returns the entry with a uid. Its Seq is 0 if the journal lacks it.
func (b *batch) entryOf(uid store.ID) (store.Entry, error) {
	seq, err := b.r.Seq(uid)
	if err != nil {
		return store.Entry{}, err
	}
	return b.r.Entry(seq)
}

// offer counts an entry, and calls add if it is new and this is no dry run.
func (b *batch) offer(uid store.ID, claimed time.Time, known bool, redacted int, add func() error) error {
	if known {
		b.counts.Known++
		return nil
	}
	b.counts.Added, b.counts.Redacted = b.counts.Added+1, b.counts.Redacted+redacted
	if claimed.Sub(b.Now()) > store.ClockSlack {
		b.counts.Postdated++
	}
	if !b.DryRun {
		return add()
	}
	if b.counted == nil {
		b.counted = map[store.ID]bool{}
	}
	b.counted[uid] = true
	return nil
}

// numberOf returns the number of the entry with a handle, or 0 if the journal has none, or several.
func numberOf(s *scope.Scope, r *store.Reader, handle scope.ID) (int64, error) {
	seq, err := s.Number(r, handle)
	if errors.Is(err, problem.ErrNotFound) || errors.Is(err, problem.ErrInvalid) {
		return 0, nil
	}
	return seq, err
}
