// Package shard keeps the parts of the index up to date with the journal.
//
// A part is a Bleve segment and a table for one span of entries. A shard is a part
// on disk, which all processes share. The tail is the parts that a process holds in
// memory for the entries that no shard covers. A View is the parts at one moment.
package shard

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thinklog/thinklog/search/internal/filelock"
	"github.com/thinklog/thinklog/search/internal/mapped"
)

// Set is the current set of parts of one journal. It keeps them up to date and
// builds shards in the background. It is safe for concurrent use.
type Set struct {
	// Trusting is explained at search.Index.TrustUnchanged. A fault ends it.
	Trusting atomic.Bool

	root     string // holds the locks, the builders' work folders, dir and smallDir
	dir      string // holds the shards
	smallDir string // holds the small shards
	source   Source
	log      *slog.Logger

	mu    sync.Mutex
	view  *View
	names map[span]string // the names of the parts that view was planned from

	// The builder reads these maps, by part name, without waiting for mu. They are replaced, never changed.
	tail    atomic.Pointer[map[string]*Part] // the parts of view that are in memory
	weights atomic.Pointer[map[string]int]   // the bytes of text in the small spans that the last compare looked at

	work     chan struct{}             // wakes the background builder
	building chan struct{}             // full while a goroutine of this process builds
	deadline atomic.Pointer[time.Time] // set by Finish
	waiting  atomic.Int32              // calls of Complete and Read that need shards; the deadline does not apply while there are any
	stop     context.CancelFunc
	stopped  chan struct{}
}

// Open returns the parts of source, whose shards live under root. It touches
// neither until it is used. Close must be called.
func Open(root string, source Source, log *slog.Logger) *Set {
	ctx, stop := context.WithCancel(context.Background())
	set := &Set{
		root: root, dir: filepath.Join(root, format), smallDir: filepath.Join(root, smallFormat),
		source: source, log: log,
		work: make(chan struct{}, 1), building: make(chan struct{}, 1), stop: stop, stopped: make(chan struct{}),
	}
	set.tail.Store(new(map[string]*Part))
	set.weights.Store(new(map[string]int))
	go set.maintain(ctx)
	return set
}

// Close abandons any shard that is being built, and releases the others.
func (set *Set) Close() {
	set.stop()
	<-set.stopped
	set.dropView()
}

// Appended wakes the background builder if growing from before to size entries completed a shard.
func (set *Set) Appended(before, size int64) {
	smallest := shardSizes[len(shardSizes)-1]
	if before/smallest != size/smallest {
		set.wake()
	}
}

func (set *Set) wake() {
	select {
	case set.work <- struct{}{}:
	default:
	}
}

// maintain is the background builder. It runs when it is woken and every five seconds,
// so that it takes over from a builder that died and unmaps shards that were deleted.
func (set *Set) maintain(ctx context.Context) {
	defer close(set.stopped)
	tick := time.NewTicker(5 * time.Second)
	defer tick.Stop()
	reported := ""
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			set.dropViewIfOutdated()
		case <-set.work:
		}
		err := set.buildIfWritable(ctx)
		if err == nil || ctx.Err() != nil {
			reported = ""
			continue
		}
		if err.Error() != reported {
			reported = err.Error()
			set.log.Warn("cannot extend the index; will try again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// open returns nil for a shard that is gone or broken. It deletes a broken one, so that it is built again.
func (set *Set) open(path string, s span, trusting bool) *Part {
	p, err := openShard(path, s, trusting)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) && !set.readOnly() {
			set.log.Warn("rebuilding a broken shard", "shard", filepath.Base(path), "cause", err)
		}
		_ = os.RemoveAll(path) // if it stays, it is refused again
	}
	return p
}

// Read calls use with a view of the whole journal. If too many entries are in no shard,
// it waits up to patience for shards, and then uses a view with entries missing.
// A negative patience also cuts short the indexing of those entries in memory.
// It holds no lock or snapshot while it waits or while use runs.
// If use returns an error from mapped.Guard, Read opens the shards again and calls use again.
func (set *Set) Read(ctx context.Context, patience time.Duration, use func(*View) error) error {
	deadline := time.Now().Add(patience)
	for faults, counted := 0, false; ; {
		v, err := set.refresh(ctx, patience < 0)
		if err != nil {
			return err
		}
		if v.Missing > 0 && time.Now().Before(deadline) {
			v.release()
			if !counted {
				counted = true
				set.waiting.Add(1)
				defer set.waiting.Add(-1)
			}
			if err := filelock.Pause(ctx); err != nil {
				return err
			}
			continue
		}
		err = func() error {
			defer v.release()
			return use(v)
		}()
		faults++
		if !errors.Is(err, mapped.ErrFault) && !errors.Is(err, mapped.ErrPanic) || faults == 3 {
			return err
		}
		set.Trusting.Store(false)
		set.dropView() // opening the shards again verifies their checksums
	}
}
