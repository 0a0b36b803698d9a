package meaning

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/search/internal/model"
	"github.com/thinklog/thinklog/search/internal/vector"
)

const byWordsOnly = "searching by words only"

// Warm starts to load the model, so that a process's first query need not wait for all of that.
func (ix *Index) Warm() {
	ix.warm.Do(func() {
		ix.goroutines.Go(func() { _, _, _ = ix.current() }) // the query reports any problem
	})
}

// Expect starts a Question, whose vector a later one with the same text then finds ready. A new process can open the shards meanwhile.
func (ix *Index) Expect(ctx context.Context, text string) {
	ix.goroutines.Go(func() { ix.Question(ctx, text) })
}

// Question returns the Comparer for what someone asks, or nil if there is no model or if it is broken.
func (ix *Index) Question(ctx context.Context, text string) (q vector.Comparer, broken bool) {
	select {
	case ix.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, false
	}
	return ix.query(ctx, func(m *model.Model) (model.Piece, error) { return m.Query(text) })
}

// Document returns the Comparer for the start of a document, or nil if that cannot be had by the deadline.
// It does not try while every core is encoding another query.
func (ix *Index) Document(ctx context.Context, text string, deadline time.Time) vector.Comparer {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if ctx.Err() != nil {
		return nil
	}
	select {
	case ix.turns <- struct{}{}:
	default:
		return nil
	}
	q, _ := ix.query(ctx, func(m *model.Model) (model.Piece, error) {
		pieces, err := m.Pieces(text)
		if err != nil {
			return nil, err
		}
		return pieces[0], nil
	})
	return q
}

// Entry returns the Comparer for the start of an entry, by the vector that it has. It is nil if there is no model.
func (ix *Index) Entry(seq int64) vector.Comparer {
	a, _, err := ix.current()
	if err != nil {
		ix.report(byWordsOnly, err)
		return nil
	}
	return func(sel vector.Selection) *vector.Comparison {
		c, err := a.vectors.CompareEntry(seq, sel)
		ix.report(byWordsOnly, err)
		return c
	}
}

// query needs a turn, and gives it back. If ctx ends first, the work goes on, and a later call can use it.
func (ix *Index) query(ctx context.Context, pieceOf func(*model.Model) (model.Piece, error)) (_ vector.Comparer, broken bool) {
	var q vector.Comparer
	done := make(chan error, 1)
	run := func() error {
		defer func() { <-ix.turns }()
		a, _, err := ix.current()
		if err != nil {
			return err
		}
		piece, err := pieceOf(a.Model)
		if err != nil {
			return err
		}
		encoded, err := ix.encode(a, piece)
		q = func(sel vector.Selection) *vector.Comparison {
			c, err := a.vectors.Compare(encoded, sel)
			if ix.report(byWordsOnly, err) {
				return nil
			}
			return c
		}
		return err
	}
	ix.goroutines.Go(func() { done <- run() })
	select {
	case <-ctx.Done():
		return nil, false
	case err := <-done:
		if err != nil {
			return nil, ix.report(byWordsOnly, err)
		}
		return q, false
	}
}
