package shard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/thinklog/thinklog/search/internal/filelock"
)

// A process must hold one of the buildLocks to build shards. The second is taken only while
// the holder of the first is stalled, so that one stopped process cannot keep the index from growing.
var buildLocks = []string{"builder", "stand-in"}

// purgeLock is held by a process that needs both build locks. Builders see it and stop after their current shard.
const purgeLock = "purge"

var errReadOnly = fmt.Errorf("the folder is not writable: %w", fs.ErrPermission)

// readOnly reports whether permissions or a read-only file system keep this process from building shards.
func (set *Set) readOnly() bool {
	denied := func(err error) bool { return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) }
	for _, dir := range []string{set.root, set.dir, set.smallDir} {
		err := checkWritable(dir)
		for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) { // a builder would create it
			dir = filepath.Dir(dir)
			err = checkWritable(dir)
		}
		if denied(err) {
			return true
		}
	}
	f, err := os.Open(filepath.Join(set.root, buildLocks[0]+filelock.Suffix))
	if err == nil {
		f.Close()
	}
	return denied(err)
}

// lockForPurge waits for every lock. It returns those that it took even with an error, for the caller to unlock.
func lockForPurge(ctx context.Context, root string) (held []*filelock.Lock, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*filelock.StallTime, filelock.ErrStalled)
	defer cancel()
	for _, name := range append([]string{purgeLock}, buildLocks...) {
		l, err := filelock.Wait(ctx, root, name)
		if err != nil {
			return held, cmp.Or(context.Cause(ctx), err)
		}
		held = append(held, l)
	}
	return held, nil
}

// allBuildersStalled reports whether stalled processes hold both build locks.
func allBuildersStalled(root string) bool {
	return !slices.ContainsFunc(buildLocks, func(name string) bool { return !filelock.Stalled(root, name) })
}

// workFolder returns a folder for this builder alone, emptied of anything that a killed builder left.
func (b builder) workFolder() (string, error) {
	dir := filepath.Join(b.root, b.locks[len(b.locks)-1].Name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}
