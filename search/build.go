package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A builder holds at most this much in memory before it writes it out.
const (
	batchEntries = 1024
	batchBytes   = 2 << 20
	readEntries  = 64
)

// builder makes the shards on disk match the journal. It exists while its process holds a seat.
type builder struct {
	*Index
	seat *seat
}

// wanted is a shard that the journal calls for.
type wanted struct {
	span
	name string
}

// survey compares the shards on disk with the journal.
func (ix *Index) survey(ctx context.Context) (missing []wanted, surplus map[string]bool, err error) {
	// Listing comes first: a shard that is newer than the snapshot must not look surplus.
	surplus = listShards(ix.dir)
	err = ix.source(ctx, func(snap Snapshot) error {
		size, err := snap.Size()
		if err != nil {
			return err
		}
		for _, s := range tile(span{1, size}, shardSizes) {
			name, err := partName(snap, s)
			if err != nil {
				return err
			}
			if !surplus[name] {
				missing = append(missing, wanted{s, name})
			}
			delete(surplus, name)
		}
		return nil
	})
	return missing, surplus, err
}

// Finish does the share of building that falls to a process which is about to exit.
// From the deadline on, this Index starts no new shard.
func (ix *Index) Finish(ctx context.Context, deadline time.Time) error {
	ix.deadline.Store(&deadline)
	_, err := ix.tryBuild(ctx)
	return err
}

// tryBuild reports whether the shards are complete. It does nothing while another process builds.
func (ix *Index) tryBuild(ctx context.Context) (complete bool, err error) {
	select {
	case ix.building <- struct{}{}:
		defer func() { <-ix.building }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	missing, surplus, err := ix.survey(ctx)
	if err != nil || len(missing)+len(surplus) == 0 {
		return err == nil, err
	}
	seat, err := takeSeat(filepath.Dir(ix.dir))
	if seat == nil {
		return false, err
	}
	defer seat.leave()
	return builder{ix, seat}.run(ctx)
}

// Complete returns once every entry that fits a shard is in one, whichever process builds it.
func (ix *Index) Complete(ctx context.Context) error {
	for {
		if complete, err := ix.tryBuild(ctx); complete || err != nil {
			return err
		}
		if takenByStopped(filepath.Dir(ix.dir)) {
			return errSeatsTaken
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

// Purge deletes every file that holds text which the journal no longer has, or
// with all, every shard. It waits for builders, which may have read that text.
// Complete builds what is then missing.
func (ix *Index) Purge(ctx context.Context, all bool) error {
	root := filepath.Dir(ix.dir)
	seats, err := takeAllSeats(ctx, root)
	for _, seat := range seats {
		defer seat.leave()
	}
	if err != nil {
		return err
	}
	ix.dropView() // Windows does not delete a file that is mapped
	for name := range listShards(root) {
		if filepath.Ext(name) != lockSuffix && (all || name != format) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(root, name)))
		}
	}
	if err != nil {
		return fmt.Errorf("clear the index: %w", err)
	}
	_, surplus, err := ix.survey(ctx)
	if err != nil {
		return err
	}
	return ix.remove(surplus)
}

func (ix *Index) remove(names map[string]bool) error {
	for name := range names {
		if err := os.RemoveAll(filepath.Join(ix.dir, name)); err != nil {
			return fmt.Errorf("remove an outdated shard: %w", err)
		}
	}
	return nil
}

func (b builder) run(ctx context.Context) (complete bool, err error) {
	for {
		missing, surplus, err := b.survey(ctx)
		if err != nil {
			return false, err
		}
		if len(missing) == 0 {
			// On Windows a shard cannot go while a process has it open; a later run tries again.
			_ = b.remove(surplus)
			return true, nil
		}
		if deadline := b.deadline.Load(); b.seat.wanted() || deadline != nil && time.Now().After(*deadline) {
			return false, nil
		}
		if err := b.build(ctx, missing[0]); err != nil {
			return false, fmt.Errorf("build the index in %s: %w", b.dir, err)
		}
	}
}

// build publishes one shard. It merges the smaller shards that exist, and reads the rest from the journal.
func (b builder) build(ctx context.Context, w wanted) error {
	scratch, err := b.seat.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var parts []*part
	defer func() {
		for _, p := range parts {
			p.release()
		}
	}()
	onDisk := listShards(b.dir)
	for first := w.first; first <= w.last; first = parts[len(parts)-1].last + 1 {
		b.seat.touch()
		p, err := b.nextPart(ctx, span{first, w.last}, onDisk)
		if err == nil && p.file == nil && p.span != w.span {
			p, err = spill(ctx, scratch, p)
		}
		if err != nil {
			return err
		}
		parts = append(parts, p)
	}
	draft := filepath.Join(scratch, w.name)
	if err := writeShard(ctx, draft, w.name, parts); err != nil {
		return err
	}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	if err := os.Rename(draft, filepath.Join(b.dir, w.name)); err != nil && !listShards(b.dir)[w.name] {
		return err
	}
	merged := map[string]bool{}
	for _, p := range parts {
		if onDisk[p.name] {
			merged[p.name] = true
		}
	}
	_ = b.remove(merged) // what stays is surplus for the next run
	return nil
}

// nextPart returns a shard that starts where s does, or else a batch of entries from there.
func (b builder) nextPart(ctx context.Context, s span, onDisk map[string]bool) (p *part, err error) {
	var docs []Document
	batch := span{s.first, s.first - 1}
	err = b.source(ctx, func(snap Snapshot) error {
		for _, candidate := range spansAt(s.first, s.last, shardSizes) {
			name, err := partName(snap, candidate)
			if err != nil {
				return err
			}
			if onDisk[name] {
				if p = b.open(name, candidate); p != nil {
					return nil
				}
			}
		}
		for size := 0; batch.last < s.last && size < batchBytes; {
			read, err := snap.Documents(batch.last+1, batch.last+readEntries)
			if err != nil {
				return err
			}
			for _, d := range read {
				size += len(d.Text)
			}
			docs, batch.last = append(docs, read...), batch.last+readEntries
			if batch.last%batchEntries == 0 {
				break
			}
		}
		return nil
	})
	if p != nil || err != nil {
		return p, err
	}
	return newPart(batch, docs)
}

// spill moves a part from memory to a temporary shard.
func spill(ctx context.Context, scratch string, p *part) (*part, error) {
	name := fmt.Sprint(p.first)
	if err := writeShard(ctx, filepath.Join(scratch, name), name, []*part{p}); err != nil {
		return nil, err
	}
	return openShard(scratch, name, p.span)
}
