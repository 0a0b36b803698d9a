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
	path string
}

// compare returns the shards that the journal needs but the disk lacks, and the paths on disk that it does not need.
func (set *Set) compare(ctx context.Context) (missing []wanted, surplus map[string]bool, err error) {
	// List before taking the snapshot, or a shard that is newer than the snapshot would look surplus.
	surplus = list(set.dir, set.smallDir)
	weights := map[string]int{}
	defer set.weights.Store(&weights)
	err = set.source(ctx, func(snap Snapshot) error {
		size, err := snap.Size()
		if err != nil {
			return err
		}
		for _, s := range divide(span{1, size}, allSizes) {
			name, err := partName(snap, s)
			if err != nil {
				return err
			}
			path := set.pathOf(s, name)
			if surplus[path] {
				delete(surplus, path)
				continue
			}
			if s.small() {
				weight, err := set.weigh(snap, s, name)
				if err != nil {
					return err
				}
				weights[name] = weight
			}
			if !s.small() || weights[name] >= heavyBytes {
				missing = append(missing, wanted{s, path})
			}
		}
		return nil
	})
	return missing, surplus, err
}

// weigh returns the bytes of text in a small span. It reads the entries only if this process has not yet done so.
func (set *Set) weigh(snap Snapshot, s span, name string) (int, error) {
	if p := (*set.tail.Load())[name]; p != nil {
		return p.textBytes, nil
	}
	if weight, ok := (*set.weights.Load())[name]; ok {
		return weight, nil
	}
	docs, err := snap.Documents(s.First, s.Last)
	return textBytes(docs), err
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
	for path := range list(set.root) {
		if filepath.Ext(path) != lockSuffix && (all || path != set.dir && path != set.smallDir) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	if err != nil {
		return fmt.Errorf("clear the index: %w", err)
	}
	_, surplus, err := set.compare(ctx)
	if err != nil {
		return err
	}
	return remove(surplus)
}

func remove(paths map[string]bool) error {
	for path := range paths {
		if err := os.RemoveAll(path); err != nil {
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
			_ = remove(surplus)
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
	onDisk := list(b.dir, b.smallDir)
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
	draft := filepath.Join(work, filepath.Base(w.path))
	if err := writeShard(ctx, draft, parts); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o700); err != nil {
		return err
	}
	if err := os.Rename(draft, w.path); err != nil && !list(filepath.Dir(w.path))[w.path] {
		return err
	}
	merged := map[string]bool{}
	for _, p := range parts {
		if onDisk[p.path] {
			merged[p.path] = true
		}
	}
	_ = remove(merged) // what stays is surplus for the next run
	return nil
}

// nextPart returns a shard or a heavy part of the tail that starts where s does.
// If there is none, it indexes a batch of entries from there.
func (b builder) nextPart(ctx context.Context, s span, onDisk map[string]bool) (p *Part, err error) {
	var docs []Document
	batch := span{s.First, s.First - 1}
	err = b.source(ctx, func(snap Snapshot) error {
		for _, candidate := range spansAt(s.First, s.Last, allSizes) {
			name, err := partName(snap, candidate)
			if err != nil {
				return err
			}
			if path := b.pathOf(candidate, name); onDisk[path] {
				if p = b.open(path, candidate); p != nil {
					return nil
				}
			}
			if inMemory := (*b.tail.Load())[name]; inMemory != nil && inMemory.textBytes >= heavyBytes {
				p = inMemory
				return nil
			}
		}
		for size := 0; batch.Last < s.Last && size < batchBytes; {
			last := min((batch.Last/readEntries+1)*readEntries, s.Last)
			read, err := snap.Documents(batch.Last+1, last)
			if err != nil {
				return err
			}
			docs, size, batch.Last = append(docs, read...), size+textBytes(read), last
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
	path := filepath.Join(work, fmt.Sprint(p.First))
	if err := writeShard(ctx, path, []*Part{p}); err != nil {
		return nil, err
	}
	return openShard(path, p.span)
}
