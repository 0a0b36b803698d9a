package search

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/search/internal/meaning"
	"github.com/thinklog/thinklog/search/internal/retrieve"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// Index searches one journal. It is safe for concurrent use.
type Index struct {
	parts   *shard.Set
	ranker  *retrieve.Ranker
	Meaning *Meaning
}

// Open returns the index of source, whose shards live under dir. It touches neither until it is used. Close must be called.
// Whenever a model is installed in modelDir, the index also ranks by meaning. share lets several hosts make each vector only once.
//
// If dir cannot be written, searches use the shards that it has and index all other entries in memory.
func Open(dir, modelDir string, source Source, share meaning.Share, log *slog.Logger) *Index {
	parts := shard.Open(dir, source, log)
	return &Index{
		parts: parts, ranker: retrieve.NewRanker(),
		Meaning: meaning.Open(filepath.Join(dir, shard.VectorFolder), modelDir, source, share, parts, log),
	}
}

// TrustUnchanged makes searches skip the checksum of a shard's postings if nothing has written to them since they were built.
// Damage that the disk itself does can then cost a hit, until a process that checks everything rebuilds the shard. Hits are still judged by their own texts.
func (ix *Index) TrustUnchanged() { ix.parts.Trusting.Store(true) }

// UseWeights makes the index rank by w in place of the trained weights. It is for the trainer, and no search may run meanwhile.
func (ix *Index) UseWeights(w *Weights) { ix.ranker.Weights = w }

// Close abandons any shard that is being built, and releases the others.
func (ix *Index) Close() {
	ix.Meaning.Close()
	ix.parts.Close()
}

// Appended tells the index that the journal has grown from before to size entries.
// If a shard is due, it is built in the background. Small shards for the newest entries follow within seconds.
// With a model, the new entries are embedded in the background too.
func (ix *Index) Appended(before, size int64) {
	ix.parts.Appended(before, size)
	ix.Meaning.Appended(before, size)
}

// Finish builds missing shards, unless another process is doing so. A process calls it
// before it exits. From the deadline on, this Index starts a new shard only while
// Complete or a search is waiting for one. It also spends up to two seconds on embedding
// the entries that this process appended, and from then on embeds nothing in the background.
func (ix *Index) Finish(ctx context.Context, deadline time.Time) error {
	defer ix.Meaning.Finish(ctx)
	return ix.parts.Finish(ctx, deadline)
}

// Complete returns once every entry that fits a shard is in one, whichever process builds it.
func (ix *Index) Complete(ctx context.Context) error { return ix.parts.Complete(ctx) }

// Purge deletes every file that holds text which the journal no longer has. With all,
// it deletes every shard. It first waits for builders, which may have read that text.
// It replaces a large shard in which little has changed. Complete builds what is then missing.
// It removes the vectors of that text too, and keeps the others even with all.
func (ix *Index) Purge(ctx context.Context, all bool) error {
	return errors.Join(ix.parts.Purge(ctx, all), ix.Meaning.Sweep(ctx))
}

// PurgeWithin is like Purge without all, but deletes outdated shards after limit even if a builder is still busy.
// Searches then miss their entries until they are built again. It still returns only when the purge has ended.
func (ix *Index) PurgeWithin(ctx context.Context, limit time.Duration) error {
	var purging errgroup.Group
	purging.Go(func() error { return ix.parts.Purge(ctx, false) })
	purging.Go(func() error { return ix.Meaning.Sweep(ctx) })
	done := make(chan error, 1)
	go func() { done <- purging.Wait() }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(limit):
			_ = ix.parts.RemoveSurplus(ctx) // Purge ends with the same, and reports the error
		}
	}
}

// Read calls use with a Searcher of everything that the journal holds now. If the index
// is too far behind for that, it waits up to patience for shards, and then searches what it has.
// With a negative patience, it also spends next to no time on entries whose shards are missing.
// It holds no snapshot or lock while it waits or while use runs, so use may open a snapshot.
//
// If a shard's file changes during a search, the search fails. When use returns that
// error, wrapped or not, Read opens the shards again and calls use again.
func (ix *Index) Read(ctx context.Context, patience time.Duration, use func(*Searcher) error) error {
	ix.Meaning.Warm()
	return ix.parts.Read(ctx, patience, func(v *shard.View) error {
		return use(&Searcher{ctx: ctx, view: v, ranker: ix.ranker, meaning: ix.Meaning})
	})
}

// Check opens every shard and has broken ones rebuilt. It returns how many entries
// are in no shard, and how many of those a search would miss now.
func (ix *Index) Check(ctx context.Context) (unsharded, missing int64, err error) {
	err = ix.Read(ctx, 0, func(s *Searcher) error {
		unsharded, missing = s.view.Unsharded(), s.view.Missing
		return nil
	})
	return unsharded, missing, err
}
