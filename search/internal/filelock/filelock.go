// Package filelock lets processes take turns at the index. A holder keeps touching its
// lock's file, so that the others can tell a busy process from one that was stopped.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// Suffix ends the name of every lock's file.
	Suffix = ".lock"
	// StallTime is how long a holder may go without touching its lock before it counts as stalled.
	StallTime = 10 * time.Second
)

// ErrStalled means that the holder of a lock shows no sign of life.
var ErrStalled = errors.New("another thinklog process holds the index and seems to be stopped: resume or end it, then try again")

// Lock is a lock that this process holds.
type Lock struct {
	Name string
	file *flock.Flock
}

// Try takes the named lock in dir, which it creates. It returns nil if someone else holds the lock.
func Try(dir, name string) (*Lock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the folder %s: %w", filepath.Base(dir), err)
	}
	l := &Lock{Name: name, file: flock.New(filepath.Join(dir, name+Suffix))}
	locked, err := l.file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the folder %s: %w", filepath.Base(dir), err)
	}
	if !locked {
		return nil, nil
	}
	l.Touch()
	return l, nil
}

// Elect takes the first of the locks, or the next one while the holders of those before it are stalled.
// So one process works at a time, and one that is stopped does not hold the work up. It returns nil while another is at work.
func Elect(dir string, names ...string) (*Lock, error) {
	for _, name := range names {
		if l, err := Try(dir, name); l != nil || err != nil || !isStale(dir, name) {
			return l, err
		}
	}
	return nil, nil
}

// Wait takes the named lock once it is free. It returns ErrStalled if the holder stalls.
func Wait(ctx context.Context, dir, name string) (*Lock, error) {
	for {
		if l, err := Try(dir, name); l != nil || err != nil {
			return l, err
		}
		if isStale(dir, name) {
			return nil, ErrStalled
		}
		if err := Pause(ctx); err != nil {
			return nil, err
		}
	}
}

// Busy reports whether a process holds the named lock and is at work.
func Busy(dir, name string) bool { return isHeld(dir, name) && !isStale(dir, name) }

// Stalled reports whether a process holds the named lock and shows no sign of life.
func Stalled(dir, name string) bool { return isHeld(dir, name) && isStale(dir, name) }

func isStale(dir, name string) bool {
	info, err := os.Stat(filepath.Join(dir, name+Suffix))
	if err != nil || time.Since(info.ModTime()) < StallTime {
		return false
	}
	// The holder may have taken the lock just now, and be about to touch it.
	time.Sleep(100 * time.Millisecond)
	again, err := os.Stat(filepath.Join(dir, name+Suffix))
	return err == nil && again.ModTime().Equal(info.ModTime())
}

func isHeld(dir, name string) bool {
	file := flock.New(filepath.Join(dir, name+Suffix))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

// Touch shows that the holder is alive. If it fails, the worst result is that a second process does the same work.
func (l *Lock) Touch() {
	now := time.Now()
	_ = os.Chtimes(l.file.Path(), now, now)
}

// Unlock releases the lock.
func (l *Lock) Unlock() { l.file.Close() }

// While runs work, touches the lock for as long as that takes, and then unlocks it.
func (l *Lock) While(work func() error) error {
	defer l.Unlock()
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for tick := time.Tick(StallTime / 10); ; l.Touch() {
			select {
			case <-done:
				return
			case <-tick:
			}
		}
	}()
	defer func() {
		close(done)
		<-stopped
	}()
	return work()
}

// Pause waits a moment for another process.
func Pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(25 * time.Millisecond):
		return nil
	}
}
