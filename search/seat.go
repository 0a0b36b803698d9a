package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A seat is the right to build shards: a file lock and a scratch folder. There are
// two, and the second is taken only while the holder of the first shows no sign of
// life, so that one stopped process cannot keep the index from growing.
type seat struct {
	root, name string
	lock       *flock.Flock
}

var seatNames = []string{"builder", "stand-in"}

const (
	lockSuffix = ".lock"
	// purgeLock is held by a process that waits for all seats. Builders make way for it.
	purgeLock = "purge"
	// stalled is how long a builder may go without touching its lock file.
	stalled = 10 * time.Second
)

var errSeatsTaken = errors.New("another thinklog process holds the index and seems to be stopped: resume or end it, then try again")

// trySeat returns nil if the seat is taken.
func trySeat(root, name string) (*seat, error) {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, fmt.Errorf("create the index folder: %w", err)
	}
	s := &seat{root: root, name: name, lock: flock.New(filepath.Join(root, name+lockSuffix))}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the index: %w", err)
	}
	if !locked {
		return nil, nil
	}
	s.touch()
	return s, nil
}

// takeSeat returns nil while another process is building.
func takeSeat(root string) (*seat, error) {
	for _, name := range seatNames {
		if s, err := trySeat(root, name); s != nil || err != nil || !isStalled(root, name) {
			return s, err
		}
	}
	return nil, nil
}

// takeAllSeats returns the seats that it took, even with an error.
func takeAllSeats(ctx context.Context, root string) ([]*seat, error) {
	var seats []*seat
	deadline := time.Now().Add(2 * stalled)
	for _, name := range append([]string{purgeLock}, seatNames...) {
		for {
			s, err := trySeat(root, name)
			if s != nil {
				seats = append(seats, s)
				break
			}
			if err == nil && (isStalled(root, name) || time.Now().After(deadline)) {
				err = errSeatsTaken
			}
			if err == nil {
				err = pause(ctx)
			}
			if err != nil {
				return seats, err
			}
		}
	}
	return seats, nil
}

func isStalled(root, name string) bool {
	info, err := os.Stat(filepath.Join(root, name+lockSuffix))
	if err != nil || time.Since(info.ModTime()) < stalled {
		return false
	}
	// The holder may have taken the lock just now, and be about to touch it.
	time.Sleep(100 * time.Millisecond)
	again, err := os.Stat(filepath.Join(root, name+lockSuffix))
	return err == nil && again.ModTime().Equal(info.ModTime())
}

// isHeld reports whether a process has the named lock.
func isHeld(root, name string) bool {
	lock := flock.New(filepath.Join(root, name+lockSuffix))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// takenByStopped reports whether stopped processes hold every seat.
func takenByStopped(root string) bool {
	for _, name := range seatNames {
		if !isHeld(root, name) || !isStalled(root, name) {
			return false
		}
	}
	return true
}

// wanted reports whether a purge is waiting for this seat.
func (s *seat) wanted() bool { return isHeld(s.root, purgeLock) && !isStalled(s.root, purgeLock) }

// touch shows that the holder is alive. If it fails, a stand-in merely does the same work.
func (s *seat) touch() {
	now := time.Now()
	_ = os.Chtimes(s.lock.Path(), now, now)
}

// scratch returns the seat's own folder, cleared of what a killed builder left.
func (s *seat) scratch() (string, error) {
	dir := filepath.Join(s.root, s.name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

func (s *seat) leave() { s.lock.Close() }

// pause waits a moment for another process.
func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(25 * time.Millisecond):
		return nil
	}
}
