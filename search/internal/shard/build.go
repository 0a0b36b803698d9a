package shard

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

// builder makes the shards on disk match the journal. It exists only while its process holds a build lock.
type builder struct {
	*Set
	lock *lock
}

// wanted is a shard that should exist.
type wanted struct {
	span
	name string
}

// compare returns the shards that the journal needs but the disk lacks, and the names on disk that it does not need.
func (set *Set) compare(ctx context.Context) (missing []wanted, surplus map[string]bool, err error) {
	// List before taking the snapshot, or a shard that is newer than the snapshot would look surplus.
	surplus = listShards(set.dir)
	err = set.source(ctx, func(snap Snapshot) error {
		size, err := snap.Size()
		if err != nil {
			return err
		}
		for _, s := range divide(span{1, size}, shardSizes) {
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

// Finish builds missing shards unless another process is doing so. From the deadline
// on, the Set starts a new shard only while Complete or Read is waiting for one.
func (set *Set) Finish(ctx context.Context, deadline time.Time) error {
	set.deadline.Store(&deadline)
	return set.buildIfWritable(ctx)
}

// buildIfWritable is for building that nobody asked for, so a read-only index folder is not an error.
func (set *Set) buildIfWritable(ctx context.Context) error {
	if _, err := set.tryBuild(ctx); !errors.Is(err, errReadOnly) {
		return err
	}
	return nil
}

func (set *Set) pastDeadline() bool {
	deadline := set.deadline.Load()
	return deadline != nil && time.Now().After(*deadline) && set.waiting.Load() == 0
}

// tryBuild builds the missing shards and reports whether all now exist. It does nothing while another process builds.
func (set *Set) tryBuild(ctx context.Context) (complete bool, err error) {
	select {
	case set.building <- struct{}{}:
		defer func() { <-set.building }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	missing, surplus, err := set.compare(ctx)
	if err != nil || len(missing)+len(surplus) == 0 {
		return err == nil, err
	}
	if set.readOnly() {
		return false, fmt.Errorf("build the index in %s: %w", set.root, errReadOnly)
	}
	l, err := lockForBuild(set.root)
	if l == nil {
		return false, err
	}
	defer l.unlock()
	return builder{set, l}.run(ctx)
}

// Complete returns once every entry that fits a shard is in one, whichever process builds it.
func (set *Set) Complete(ctx context.Context) error {
	set.waiting.Add(1)
	defer set.waiting.Add(-1)
	for {
		if complete, err := set.tryBuild(ctx); complete || err != nil {
			return err
		}
		if allBuildersStalled(set.root) {
			return errStalled
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

// Purge deletes every file that holds text which the journal no longer has, or
// with all, every shard. It waits for builders, which may have read that text.
// Complete builds what is then missing.
func (set *Set) Purge(ctx context.Context, all bool) error {
	locks, err := lockForPurge(ctx, set.root)
	for _, l := range locks {
		defer l.unlock()
	}
	if err != nil {
		return err
	}
	set.dropView() // Windows does not delete a file that is mapped
	for name := range listShards(set.root) {
		if filepath.Ext(name) != lockSuffix && (all || name != format) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(set.root, name)))
		}
	}
	if err != nil {
		return fmt.Errorf("clear the index: %w", err)
	}
	_, surplus, err := set.compare(ctx)
	if err != nil {
		return err
	}
	return set.remove(surplus)
}

func (set *Set) remove(names map[string]bool) error {
	for name := range names {
		if err := os.RemoveAll(filepath.Join(set.dir, name)); err != nil {
			return fmt.Errorf("remove an outdated shard: %w", err)
		}
	}
	return nil
}

func (b builder) run(ctx context.Context) (complete bool, err error) {
	for {
		missing, surplus, err := b.compare(ctx)
		if err != nil {
			return false, err
		}
		if len(missing) == 0 {
			// On Windows a shard cannot go while a process has it open; a later run tries again.
			_ = b.remove(surplus)
			return true, nil
		}
		if purgeIsWaiting(b.root) || b.pastDeadline() {
			return false, nil
		}
		if err := b.build(ctx, missing[0]); err != nil {
			return false, fmt.Errorf("build the index in %s: %w", b.dir, err)
		}
	}
}

// build publishes one shard. It merges the smaller shards that exist, and reads the rest from the journal.
func (b builder) build(ctx context.Context, w wanted) error {
	work, err := b.lock.workFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	var parts []*Part
	defer func() {
		for _, p := range parts {
			p.release()
		}
	}()
	onDisk := listShards(b.dir)
	for first := w.First; first <= w.Last; first = parts[len(parts)-1].Last + 1 {
		b.lock.touch()
		p, err := b.nextPart(ctx, span{first, w.Last}, onDisk)
		if err == nil && p.file == nil && p.span != w.span {
			p, err = moveToDisk(ctx, work, p)
		}
		if err != nil {
			return err
		}
		parts = append(parts, p)
	}
	draft := filepath.Join(work, w.name)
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
func (b builder) nextPart(ctx context.Context, s span, onDisk map[string]bool) (p *Part, err error) {
	var docs []Document
	batch := span{s.First, s.First - 1}
	err = b.source(ctx, func(snap Snapshot) error {
		for _, candidate := range spansAt(s.First, s.Last, shardSizes) {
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
		for size := 0; batch.Last < s.Last && size < batchBytes; {
			read, err := snap.Documents(batch.Last+1, batch.Last+readEntries)
			if err != nil {
				return err
			}
			for _, d := range read {
				size += len(d.Text)
			}
			docs, batch.Last = append(docs, read...), batch.Last+readEntries
			if batch.Last%batchEntries == 0 {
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

// moveToDisk turns a part in memory into a temporary shard, to limit the memory that a build takes.
func moveToDisk(ctx context.Context, work string, p *Part) (*Part, error) {
	name := fmt.Sprint(p.First)
	if err := writeShard(ctx, filepath.Join(work, name), name, []*Part{p}); err != nil {
		return nil, err
	}
	return openShard(work, name, p.span)
}
