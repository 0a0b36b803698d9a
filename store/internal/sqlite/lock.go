package sqlite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// withHomeLock calls do while no other process creates, migrates or restores the journal, or deletes its copies.
func withHomeLock(ctx context.Context, journal string, do func() error) error {
	return withLock(ctx, journal, "journal.lock", do)
}

// withLock calls do while it holds a lock file beside the journal. That can take long,
// so it keeps touching the file, and others wait for as long as it does.
func withLock(ctx context.Context, journal, name string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(journal), 0o700); err != nil {
		return fmt.Errorf("create the home folder: %w", err)
	}
	lock := flock.New(filepath.Join(filepath.Dir(journal), name))
	defer lock.Close()
	for start := time.Now(); ; {
		locked, err := lock.TryLock()
		if err != nil {
			return err
		}
		if locked {
			break
		}
		if info, err := os.Stat(lock.Path()); time.Since(start) > patience && (err != nil || time.Since(info.ModTime()).Abs() > patience) {
			return fmt.Errorf("%w (%s)", errBusy, patience)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(2 * time.Millisecond):
		}
	}
	done := make(chan struct{})
	var touching sync.WaitGroup
	defer touching.Wait()
	defer close(done)
	touching.Go(func() {
		for {
			_ = os.Chtimes(lock.Path(), time.Time{}, time.Now()) // if this fails, others give up sooner
			select {
			case <-done:
				return
			case <-time.After(time.Second):
			}
		}
	})
	return do()
}
