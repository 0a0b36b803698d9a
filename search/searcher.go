package search

import (
	"context"
	"sync/atomic"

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
	waited  atomic.Int64 // how long SimilarByMeaning and PossiblyReversed have waited for the model, in nanoseconds
}

// compareWith returns nil for a nil query.
func compareWith(q *meaning.Query) lexical.Meaning {
	if q == nil {
		return nil
	}
	return q.Compare
}
