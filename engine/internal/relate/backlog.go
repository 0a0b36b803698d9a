package relate

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// batchSize is how many entries share a transaction. It takes a fraction of a second to relate so many.
const batchSize = 256

// Backlog relates the entries that were written without that, as those of an import are.
type Backlog struct {
	Journal *store.Journal
	Index   *search.Index
}

// errIndexBehind stops the work, since a guess from a part of the index would be kept for good.
var errIndexBehind = errors.New("the index is behind")

// Step relates one batch on every core, and reports whether more may be left. It does nothing while the index is far behind.
// Any number of processes may call it, though they then do the same work.
func (b Backlog) Step(ctx context.Context, onlyNew bool) (more bool, err error) {
	var batch []store.Unrelated
	err = b.Journal.View(ctx, func(r *store.Reader) (err error) {
		batch, err = r.Unrelated(batchSize, onlyNew)
		return err
	})
	if len(batch) == 0 {
		return false, err
	}
	guesses := make([]Guess, len(batch))
	err = b.Index.Read(ctx, 0, func(index *search.Searcher) error {
		if index.Missing() > 0 {
			return errIndexBehind
		}
		var guessing errgroup.Group
		share := max(len(batch)/runtime.GOMAXPROCS(0), 16) + 1
		for from := 0; from < len(batch); from += share {
			to := min(from+share, len(batch))
			guessing.Go(func() error { return b.guessAll(ctx, index, batch[from:to], guesses[from:to]) })
		}
		return guessing.Wait()
	})
	if errors.Is(err, errIndexBehind) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var overtaken []int64
	err = b.Journal.Update(ctx, func(tx *store.Tx) error {
		for i, u := range batch {
			if err := tx.SetRelations(u, guesses[i].Relations(u.Seq)); err != nil {
				return err
			}
			if !u.Again {
				overtaken = append(overtaken, guesses[i].Overtaken(u.Seq)...)
			}
		}
		done := numbersOf(batch)
		overtaken = slices.DeleteFunc(overtaken, func(seq int64) bool { return slices.Contains(done, seq) })
		return tx.Relate(overtaken, true)
	})
	return len(batch) == batchSize || len(overtaken) > 0, err
}

func numbersOf(batch []store.Unrelated) []int64 {
	seqs := make([]int64, len(batch))
	for i, u := range batch {
		seqs[i] = u.Seq
	}
	return seqs
}

func (b Backlog) guessAll(ctx context.Context, index *search.Searcher, batch []store.Unrelated, guesses []Guess) error {
	return b.Journal.View(ctx, func(r *store.Reader) error {
		s := entry.Whole(r)
		entries, err := s.Load(numbersOf(batch))
		guesser := NewGuesser(s, index)
		for i := 0; i < len(entries) && err == nil; i++ {
			if entry.Recallable(entries[i]) {
				d := entry.Document(entries[i])
				d.Decision = entries[i].IsDecision()
				guesses[i], err = guesser.Guess(search.Comparison{Document: d})
			}
		}
		return err
	})
}
