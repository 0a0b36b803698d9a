package search

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/thinklog/thinklog/search/internal/lexical"
	"github.com/thinklog/thinklog/search/internal/meaning"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// Searcher searches one state of the index. It is valid until the function that
// Index.Read passed it to returns. It never reads the Index's Source.
type Searcher struct {
	ctx     context.Context // of Index.Read
	view    *shard.View
	ranker  *lexical.Ranker
	meaning *meaning.Index
	waited  atomic.Int64 // how long Related has waited for the model, in nanoseconds
}

// compareWith returns nil for a nil query.
func compareWith(q *meaning.Query) lexical.Meaning {
	if q == nil {
		return nil
	}
	return q.Compare
}

// Loader returns the document of an entry. ok is false if the entry has none, for
// example because it was erased. A search makes one call at a time, possibly from
// another goroutine, and none after it has returned.
type Loader func(seq int64) (d Document, ok bool, err error)

func (load Loader) internal(seq int64) (shard.Document, bool, error) {
	d, ok, err := load(seq)
	return shard.Document(d), ok, err
}

func loaderOf(snap Snapshot) Loader {
	return func(seq int64) (Document, bool, error) {
		docs, err := snap.Documents(seq, seq)
		if err != nil || len(docs) == 0 {
			return Document{}, false, err
		}
		return docs[0], true, nil
	}
}

// readWithLoader is Read for a caller that has no snapshot of its own.
func (ix *Index) readWithLoader(ctx context.Context, patience time.Duration, use func(*Searcher, Loader) error) error {
	return ix.Read(ctx, patience, func(s *Searcher) error {
		return ix.source(ctx, func(snap Snapshot) error { return use(s, loaderOf(snap)) })
	})
}
