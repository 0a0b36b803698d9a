package search

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/thinklog/thinklog/search/internal/lexical"
	"github.com/thinklog/thinklog/search/internal/meaning"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// Searcher searches one state of the index. It is valid until the function that
// Index.Read passed it to returns. It never reads the Index's Source.
type Searcher struct {
	ctx     context.Context // of Index.Read
	view    *shard.View
	ranker  *lexical.Ranker
	meaning *meaning.Index
	waited  atomic.Int64 // how long SimilarByMeaning and PossiblyReversed have waited for the model, in nanoseconds
}

// Result is the answer to a Query.
type Result struct {
	Hits    []Hit
	More    bool  // more documents match than Limit
	Missing int64 // entries that were not searched, because the index is catching up
	// WordsOnly says that a model is installed but could not be used.
	WordsOnly bool
}

// Search returns the best hits for q, and reads them through load. Its cost grows with the
// number of documents that hold the query's words and, with a model, with the journal.
func (s *Searcher) Search(load Loader, q Query) (Result, error) {
	question, broken := s.meaning.Question(s.ctx, cmp.Or(q.ModelText, q.Text))
	hits, more, err := s.ranker.Search(s.view, load, q, question)
	return Result{Hits: hits, More: more, Missing: s.view.Missing, WordsOnly: broken}, err
}

// Similar returns up to limit documents that share words with one which the journal holds, the most alike first.
// It reads them through load, and uses f as a Query uses its Filter.
func (s *Searcher) Similar(load Loader, to Document, f store.Filter, limit int) ([]Likeness, error) {
	return s.ranker.Similar(s.view, load, to, f, limit, nil)
}

// CapturedLike returns the captured documents of d's project that share most rare words with it. The terms in except do not count.
func (s *Searcher) CapturedLike(d Document, except []string) ([]Sharer, error) {
	return s.ranker.CapturedLike(s.view, d, except)
}

// relatedPatience is how long all calls of SimilarByMeaning on one Searcher wait for the model together. A writer is waiting.
const relatedPatience = 40 * time.Millisecond

// SimilarByMeaning is like Similar, and adds up to limit documents that are close in meaning, if the model answers in time.
func (s *Searcher) SimilarByMeaning(load Loader, to Document, f store.Filter, limit int) ([]Likeness, error) {
	return s.ranker.Similar(s.view, load, to, f, limit, s.meaningOf(to))
}

// PossiblyReversed returns the numbers of up to two earlier documents that d may be reversing, the likeliest first.
// They are from other sessions of its project. Like SimilarByMeaning, it uses the model if that answers in time.
func (s *Searcher) PossiblyReversed(d Document) ([]int64, error) {
	return s.ranker.PossiblyReversed(s.view, d, s.meaningOf(d))
}

func (s *Searcher) meaningOf(d Document) vector.Comparer {
	start := time.Now()
	q := s.meaning.Document(s.ctx, d.WithCues(), start.Add(relatedPatience-time.Duration(s.waited.Load())))
	s.waited.Add(int64(time.Since(start)))
	return q
}
