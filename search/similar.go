package search

import (
	"time"

	"github.com/thinklog/thinklog/search/internal/lexical"
	"github.com/thinklog/thinklog/store"
)

// Similar returns up to limit documents that share words with one which the journal holds, the most alike first.
// It reads them through load, and uses f as a Query uses its Filter.
func (s *Searcher) Similar(load Loader, to Document, f store.Filter, limit int) ([]Likeness, error) {
	return s.ranker.Similar(s.view, load, to, f, limit, nil)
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

func (s *Searcher) meaningOf(d Document) lexical.Meaning {
	start := time.Now()
	q := s.meaning.Document(s.ctx, d.Text, start.Add(relatedPatience-time.Duration(s.waited.Load())))
	s.waited.Add(int64(time.Since(start)))
	return compareWith(q)
}
