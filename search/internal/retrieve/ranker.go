// Package retrieve finds the documents that match a query or are like another text, and measures them for package rank.
//
// A search has two stages. The first scores every document from the postings and the vectors, and picks
// candidates. The second reads the best of those from the journal, and looks at their text.
package retrieve

import (
	"runtime"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/rank"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// Ranker runs searches. It limits how many score at once, because each needs memory
// in proportion to the journal. It is safe for concurrent use.
type Ranker struct {
	// Weights, if set, takes the place of the trained ones.
	Weights *rank.Weights

	workspaces chan *workspace
	holders    holderCache
}

// NewRanker returns a Ranker, which allocates that memory on first use.
func NewRanker() *Ranker {
	r := &Ranker{workspaces: make(chan *workspace, min(runtime.GOMAXPROCS(0), 4))}
	for range cap(r.workspaces) {
		r.workspaces <- new(workspace)
	}
	return r
}

// InUse returns the weights that it ranks by.
func (r *Ranker) InUse() *rank.Weights {
	if r.Weights != nil {
		return r.Weights
	}
	return rank.Trained()
}

// Loader returns the documents of some entries. It leaves out those that have none, for example because they were erased.
// Hits are read through it, so that no index, however stale, can show erased text.
type Loader func(seqs []int64) ([]shard.Document, error)

// workspace is the memory that one search works in. It is reused by later searches.
type workspace struct {
	scores   []cells  // one for each group
	holders  []uint32 // what postings has read
	filtered []uint32

	// A text shares words with few entries, so only those are cleared for the next.
	shares  cells
	sharers []uint32
}

// cells has what each entry has scored so far, by its number.
type cells []cell

type cell struct {
	score float32
	terms uint32 // which of the 32 heaviest terms of a query it matches, or how many terms of a text it has
}

// withWorkspace runs the first stage of a search, and turns a fault on a mapped file into an error.
func (r *Ranker) withWorkspace(use func(*workspace) error) error {
	s := <-r.workspaces
	defer func() { r.workspaces <- s }()
	s.holders = s.holders[:0]
	return mapped.Guard(func() error { return use(s) })
}

// newCells returns the nth cells for a journal of this size, all zero.
func (s *workspace) newCells(n int, size int64) cells {
	if n == len(s.scores) {
		s.scores = append(s.scores, nil)
	}
	if int64(len(s.scores[n])) <= size {
		s.scores[n] = make(cells, size+size/8+1024)
	} else {
		clear(s.scores[n][:size+1])
	}
	return s.scores[n][:size+1]
}

// sparseCells is like newCells. Each that is changed must be listed in s.sharers.
func (s *workspace) sparseCells(size int64) cells {
	for _, seq := range s.sharers {
		s.shares[seq] = cell{}
	}
	s.sharers = s.sharers[:0]
	if int64(len(s.shares)) <= size {
		s.shares = make(cells, size+size/8+1024)
	}
	return s.shares[:size+1]
}
