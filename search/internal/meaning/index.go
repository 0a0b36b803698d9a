// Package meaning keeps a journal's vectors up to date with its entries and with the installed model,
// and turns queries into vectors. Without a model it does nothing.
package meaning

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"

	"github.com/thinklog/thinklog/search/internal/hub"
	"github.com/thinklog/thinklog/search/internal/model"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// Index is safe for concurrent use, also by many processes.
type Index struct {
	dir    string // of the vectors and their locks
	models *model.Folder
	source shard.Source
	share  Share
	parts  *shard.Set // of the same source
	log    *slog.Logger

	open       context.Context // until Close
	close      context.CancelFunc
	goroutines sync.WaitGroup
	warm       sync.Once
	turns      chan struct{} // has a token for each query that is being encoded
	work       chan struct{} // wakes the background embedder
	stop       func()        // ends the background embedder, and waits for it

	loading sync.Mutex // guards active, and is held while a model is checked
	active  *active

	mu            sync.Mutex
	firstAppended int64  // the first entry that this process wrote, or 0
	reported      string // the last problem that was logged
}

// Share is store.Journal's ShareVectors.
type Share func(ctx context.Context, model string, vectors []store.Vector, embed func() error) error

// active is a model with its vectors.
type active struct {
	*model.Model
	vectors *vector.Store

	mu     sync.Mutex
	recent map[string]func() ([]float32, error) // by piece
}

// Open returns the index whose vectors are in dir and whose model is in modelDir. It touches neither until it is used.
func Open(dir, modelDir string, source shard.Source, share Share, parts *shard.Set, log *slog.Logger) *Index {
	ix := &Index{
		dir: dir, models: model.NewFolder(modelDir), source: source, share: share, parts: parts, log: log,
		turns: make(chan struct{}, runtime.GOMAXPROCS(0)), work: make(chan struct{}, 1),
	}
	ix.open, ix.close = context.WithCancel(context.Background())
	ctx, cancel := context.WithCancel(ix.open)
	var embedder sync.WaitGroup
	embedder.Go(func() { ix.maintain(ctx) })
	ix.stop = func() {
		cancel()
		embedder.Wait()
	}
	return ix
}

// Close abandons any work in the background.
func (ix *Index) Close() {
	ix.close()
	ix.stop()
	ix.goroutines.Wait()
	ix.models.Close()
	if ix.active != nil {
		ix.active.vectors.Close()
	}
}

var errUnusable = errors.New("the model cannot be used")

// load returns the model that is installed now. If there is none, it returns model.ErrNone.
func (ix *Index) load() (*active, error) {
	ix.loading.Lock()
	defer ix.loading.Unlock()
	m, err := ix.models.Current()
	if ix.active != nil && ix.active.Model != m {
		ix.active.vectors.Close()
		ix.active = nil
	}
	if errors.Is(err, model.ErrNone) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnusable, err)
	}
	if ix.active == nil {
		ix.active = &active{Model: m, vectors: vector.Open(ix.dir, m.ID, m.Background)}
	}
	return ix.active, nil
}

// current is load, and also takes in the vectors that any process has written.
func (ix *Index) current() (a *active, generation int, err error) {
	if a, err = ix.load(); err != nil {
		return nil, 0, err
	}
	if generation, err = a.vectors.Refresh(); err != nil {
		return nil, 0, fmt.Errorf("read the vectors: %w", err)
	}
	return a, generation, nil
}

// encode remembers the last few pieces, because a new thought is encoded both to find related ones and to be stored.
// Callers may share one run, so only Close cuts it short.
func (ix *Index) encode(a *active, piece model.Piece) ([]float32, error) {
	const remembered = 64
	key := fmt.Sprint(piece)
	a.mu.Lock()
	run := a.recent[key]
	if run == nil {
		if len(a.recent)%remembered == 0 {
			a.recent = map[string]func() ([]float32, error){}
		}
		run = sync.OnceValues(func() ([]float32, error) { return a.Encode(ix.open, piece) })
		a.recent[key] = run
	}
	a.mu.Unlock()
	return run()
}

// report logs a problem, unless it is the one that was logged last. It returns false for an error that is no problem.
func (ix *Index) report(message string, err error) bool {
	for _, expected := range []error{nil, model.ErrNone, model.ErrClosed, vector.ErrClosed, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, expected) {
			return false
		}
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.reported != err.Error() {
		ix.reported = err.Error()
		ix.log.Warn(message+"; `thinklog doctor` says what to do", "error", err)
	}
	return true
}

// Install makes the named model the current one, and deletes the vectors of any other. Every process takes it up, and one
// of them embeds the journal in the background. No other method reaches the network. After an error, the earlier model stays.
//
// name is "" for the default model, "multilingual", the path of a folder in the layout of sentence-transformers, or OWNER/NAME on the hub.
func (ix *Index) Install(ctx context.Context, name string, client hub.Client) error {
	if err := ix.models.Install(ctx, name, client); err != nil {
		return err
	}
	if err := ix.removeOtherVectors(ctx); err != nil {
		ix.log.Warn("the vectors of the earlier model stay until the next install", "error", err)
	}
	return nil
}

// Remove deletes the model and all vectors.
func (ix *Index) Remove(ctx context.Context) error {
	if err := errors.Join(ix.models.Remove(), ix.removeOtherVectors(ctx)); err != nil {
		return fmt.Errorf("remove the model: %w", err)
	}
	return nil
}

func (ix *Index) removeOtherVectors(ctx context.Context) error {
	return vector.Remove(ctx, ix.dir, func() string {
		if a, err := ix.load(); err == nil {
			return a.ID
		}
		return ""
	})
}
