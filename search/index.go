package search

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Index searches one journal. It is safe for concurrent use.
type Index struct {
	dir    string // of the shards
	source Source
	log    *slog.Logger

	mu    sync.Mutex
	view  *view
	names map[span]string // the names of the parts that view was planned from

	scratches chan *scratch // one for each search that may run at once
	work      chan struct{} // wakes the background builder
	building  chan struct{} // full while a goroutine of this process builds
	deadline  atomic.Pointer[time.Time]
	stop      context.CancelFunc
	stopped   chan struct{}
}

// Open returns the index of source, whose shards live under dir. It touches
// neither until it is used. Close must be called.
func Open(dir string, source Source, log *slog.Logger) *Index {
	ctx, stop := context.WithCancel(context.Background())
	ix := &Index{
		dir: filepath.Join(dir, format), source: source, log: log,
		scratches: make(chan *scratch, min(runtime.GOMAXPROCS(0), 4)),
		work:      make(chan struct{}, 1), building: make(chan struct{}, 1), stop: stop, stopped: make(chan struct{}),
	}
	for range cap(ix.scratches) {
		ix.scratches <- new(scratch)
	}
	go ix.maintain(ctx)
	return ix
}

// Close abandons any shard that is being built, and releases the others.
func (ix *Index) Close() {
	ix.stop()
	<-ix.stopped
	ix.dropView()
}

// Appended tells the index that the journal has grown to this size from that
// of before. If a shard is due, it is built in the background.
func (ix *Index) Appended(before, size int64) {
	if smallest := shardSizes[len(shardSizes)-1]; before/smallest != size/smallest {
		ix.wake()
	}
}

func (ix *Index) wake() {
	select {
	case ix.work <- struct{}{}:
	default:
	}
}

// maintain builds shards off the request path. Now and then it also looks by
// itself, to take over from a builder that died and to let go of outdated shards.
func (ix *Index) maintain(ctx context.Context) {
	defer close(ix.stopped)
	tick := time.NewTicker(5 * time.Second)
	defer tick.Stop()
	reported := ""
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			ix.dropViewIfOutdated()
		case <-ix.work:
		}
		_, err := ix.tryBuild(ctx)
		if err == nil || ctx.Err() != nil {
			reported = ""
			continue
		}
		if err.Error() != reported {
			reported = err.Error()
			ix.log.Warn("cannot extend the index; will try again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// open returns nil for a shard that has gone or is broken, and makes way for a new one.
func (ix *Index) open(name string, s span) *part {
	p, err := openShard(ix.dir, name, s)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			ix.log.Warn("rebuilding a broken shard", "shard", name, "cause", err)
		}
		_ = os.RemoveAll(filepath.Join(ix.dir, name)) // if it stays, it is refused again
	}
	return p
}

// Read calls use with a Searcher of everything that the journal holds now. If the index
// is too far behind for that, it waits up to patience for shards, and then searches what it has.
// It holds no snapshot or lock while it waits or while use runs, so use may open a snapshot.
//
// If a shard's file changes during a search, the search fails. When use returns that
// error, wrapped or not, Read opens the shards again and calls use again.
func (ix *Index) Read(ctx context.Context, patience time.Duration, use func(*Searcher) error) error {
	deadline := time.Now().Add(patience)
	for faults := 0; ; {
		v, err := ix.refresh(ctx)
		if err != nil {
			return err
		}
		if v.missing > 0 && time.Now().Before(deadline) {
			v.release()
			if err := pause(ctx); err != nil {
				return err
			}
			continue
		}
		err = func() error {
			defer v.release()
			return use(&Searcher{v, ix.scratches})
		}()
		if faults++; !errors.Is(err, errFault) || faults == 3 {
			return err
		}
		ix.dropView() // opening the shards anew checks them
	}
}

// Check opens every shard and has broken ones rebuilt. It returns how many entries
// are in no shard, and how many of those a search would miss now.
func (ix *Index) Check(ctx context.Context) (unsharded, missing int64, err error) {
	err = ix.Read(ctx, 0, func(s *Searcher) error {
		v := s.view
		unsharded, missing = v.size, v.missing
		for _, p := range v.parts {
			if p.file != nil {
				unsharded -= p.len()
			}
		}
		return nil
	})
	return unsharded, missing, err
}
