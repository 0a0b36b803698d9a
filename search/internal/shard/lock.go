package shard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// lock is a file lock in the index folder that this process holds.
type lock struct {
	root, name string
	file       *flock.Flock
}

// A process must hold one of the buildLocks to build shards. The second is taken only while
// the holder of the first is stalled, so that one stopped process cannot keep the index from growing.
var buildLocks = []string{"builder", "stand-in"}

const (
	lockSuffix = ".lock"
	// purgeLock is held by a process that needs both build locks. Builders see it and stop after their current shard.
	purgeLock = "purge"
	// stallTime is how long a holder may go without touching its lock file before it counts as stalled.
	stallTime = 10 * time.Second
)

var errStalled = errors.New("another thinklog process holds the index and seems to be stopped: resume or end it, then try again")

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
	f, err := os.Open(filepath.Join(set.root, buildLocks[0]+lockSuffix))
	if err == nil {
		f.Close()
	}
	return denied(err)
}

// tryLock returns nil if someone else holds the lock.
func tryLock(root, name string) (*lock, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, fmt.Errorf("create the index folder: %w", err)
	}
	l := &lock{root: root, name: name, file: flock.New(filepath.Join(root, name+lockSuffix))}
	locked, err := l.file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the index: %w", err)
	}
	if !locked {
		return nil, nil
	}
	l.touch()
	return l, nil
}

// lockForBuild returns nil while another process is building.
func lockForBuild(root string) (*lock, error) {
	for _, name := range buildLocks {
		if l, err := tryLock(root, name); l != nil || err != nil || !isStalled(root, name) {
			return l, err
		}
	}
	return nil, nil
}

// lockForPurge waits for every lock. It returns those that it took even with an error, for the caller to unlock.
func lockForPurge(ctx context.Context, root string) ([]*lock, error) {
	var held []*lock
	deadline := time.Now().Add(2 * stallTime)
	for _, name := range append([]string{purgeLock}, buildLocks...) {
		for {
			l, err := tryLock(root, name)
			if l != nil {
				held = append(held, l)
				break
			}
			if err == nil && (isStalled(root, name) || time.Now().After(deadline)) {
				err = errStalled
			}
			if err == nil {
				err = pause(ctx)
			}
			if err != nil {
				return held, err
			}
		}
	}
	return held, nil
}

func isStalled(root, name string) bool {
	info, err := os.Stat(filepath.Join(root, name+lockSuffix))
	if err != nil || time.Since(info.ModTime()) < stallTime {
		return false
	}
	// The holder may have taken the lock just now, and be about to touch it.
	time.Sleep(100 * time.Millisecond)
	again, err := os.Stat(filepath.Join(root, name+lockSuffix))
	return err == nil && again.ModTime().Equal(info.ModTime())
}

// isHeld reports whether a process has the named lock.
func isHeld(root, name string) bool {
	file := flock.New(filepath.Join(root, name+lockSuffix))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

// allBuildersStalled reports whether stalled processes hold both build locks.
func allBuildersStalled(root string) bool {
	for _, name := range buildLocks {
		if !isHeld(root, name) || !isStalled(root, name) {
			return false
		}
	}
	return true
}

func purgeIsWaiting(root string) bool { return isHeld(root, purgeLock) && !isStalled(root, purgeLock) }

// touch shows that the holder is alive. If it fails, the worst result is that a second builder does the same work.
func (l *lock) touch() {
	now := time.Now()
	_ = os.Chtimes(l.file.Path(), now, now)
}

// workFolder returns a folder for the lock's holder alone, emptied of anything that a killed builder left.
func (l *lock) workFolder() (string, error) {
	dir := filepath.Join(l.root, l.name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

func (l *lock) unlock() { l.file.Close() }

// pause waits a moment for another process.
func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(25 * time.Millisecond):
		return nil
	}
}
