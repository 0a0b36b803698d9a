package shard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/thinklog/thinklog/search/internal/filelock"
)

// compare returns the shards that the journal needs but the disk lacks, and the paths on disk that it does not need.
func (set *Set) compare(ctx context.Context) (missing []wanted, surplus map[string]bool, err error) {
	// List before taking the snapshot, or a shard that is newer than the snapshot would look surplus.
	surplus = list(set.dir, set.smallDir)
	for path := range list(set.root) {
		if slices.Contains(earlierFormats, filepath.Base(path)) {
			surplus[path] = true
		}
	}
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
	p := (*set.tail.Load())[name]
	if p != nil {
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
	l, err := filelock.Elect(set.root, buildLocks...)
	if l == nil {
		return false, err
	}
	defer l.Unlock()
	return builder{set, []*filelock.Lock{l}}.run(ctx)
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
			return filelock.ErrStalled
		}
		if err := filelock.Pause(ctx); err != nil {
			return err
		}
	}
}

// Purge deletes every file that holds text which the journal no longer has, or
// with all, every shard. It waits for builders, which may have read that text.
// Complete builds what is then missing. The VectorFolder is left to its owner.
func (set *Set) Purge(ctx context.Context, all bool) error {
	locks, err := lockForPurge(ctx, set.root)
	for _, l := range locks {
		defer l.Unlock()
	}
	if err != nil {
		return err
	}
	set.dropView() // Windows does not delete a file that is mapped
	for path := range list(set.root) {
		if filepath.Ext(path) != filelock.Suffix && filepath.Base(path) != VectorFolder && (all || path != set.dir && path != set.smallDir) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	if err != nil {
		return fmt.Errorf("clear the index: %w", err)
	}
	for _, dir := range []string{set.root, set.dir, set.smallDir} { // list would pass over one that cannot be read
		if _, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return fmt.Errorf("clear the index: %w; make that folder your own, or delete it", err)
		}
	}
	builder{set, locks}.replaceOutdated(ctx)
	return set.RemoveSurplus(ctx)
}

// RemoveSurplus deletes the shards that the journal does not need now. It waits for nobody.
func (set *Set) RemoveSurplus(ctx context.Context) error {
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
