package search

import (
	"context"
	"time"

	"github.com/thinklog/thinklog/search/internal/lexical"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// Likeness is a document that shares words or meaning with a text.
type Likeness struct {
	Document
	// Strong says that the two share so much of what is distinctive in them that they are likely about the same thing.
	Strong bool
	// Plausible is a lower bar, for where a miss costs more than a false match.
	Plausible bool
}

// Similar returns up to limit documents that are like one which the journal holds,
// the most alike first. It never waits for an index that is catching up.
func (ix *Index) Similar(ctx context.Context, to Document, f Filter, limit int) (alike []Likeness, err error) {
	err = ix.readWithLoader(ctx, 0, func(s *Searcher, load Loader) (err error) {
		alike, err = s.Similar(load, to, f, limit)
		return err
	})
	return alike, err
}

// Similar is like Index.Similar, but reads the documents through load.
func (s *Searcher) Similar(load Loader, to Document, f Filter, limit int) ([]Likeness, error) {
	return s.similar(load, to, f, limit, nil)
}

// relatedPatience is how long all calls of SimilarByMeaning on one Searcher wait for the model together. A writer is waiting.
const relatedPatience = 40 * time.Millisecond

// SimilarByMeaning is like Similar, and adds up to limit documents that are close in meaning, if the model answers in time.
func (s *Searcher) SimilarByMeaning(load Loader, to Document, f Filter, limit int) ([]Likeness, error) {
	return s.similar(load, to, f, limit, s.meaningOf(to))
}

// Forerunners returns the numbers of up to two earlier documents that d may be reversing, the likeliest first.
// They are from other sessions of its project. Like Related, it uses the model if that answers in time.
func (s *Searcher) Forerunners(d Document) ([]int64, error) {
	return s.ranker.Forerunners(s.view, shard.Document(d), s.meaningOf(d))
}

func (s *Searcher) meaningOf(d Document) lexical.Meaning {
	start := time.Now()
	q := s.meaning.Document(s.ctx, d.Text, start.Add(relatedPatience-time.Duration(s.waited.Load())))
	s.waited.Add(int64(time.Since(start)))
	return compareWith(q)
}

func (s *Searcher) similar(load Loader, to Document, f Filter, limit int, meaning lexical.Meaning) ([]Likeness, error) {
	found, err := s.ranker.Similar(s.view, load.internal, shard.Document(to), lexical.Filter(f), limit, meaning)
	var alike []Likeness
	for _, l := range found {
		alike = append(alike, Likeness{Document(l.Document), l.Strong, l.Plausible})
	}
	return alike, err
}
