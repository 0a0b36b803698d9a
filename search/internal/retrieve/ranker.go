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
	cells   []cell   // running scores, by entry number
	scored  []uint32 // the entries whose cells are not zero
	holders []uint32 // what postings has read
}

// cell is what one entry has scored so far.
type cell struct {
	score float32
	terms uint32 // which of the 32 heaviest terms of a query it matches, or how many terms of a text it has
}

// withWorkspace runs the first stage of a search, and turns a fault on a mapped file into an error.
func (r *Ranker) withWorkspace(v *shard.View, use func(*workspace) error) error {
	s := <-r.workspaces
	defer func() { r.workspaces <- s }()
	for _, seq := range s.scored {
		s.cells[seq] = cell{}
	}
	s.scored, s.holders = s.scored[:0], s.holders[:0]
	if size := v.Size(); int64(len(s.cells)) <= size {
		s.cells = make([]cell, size+size/8+1024)
	}
	return mapped.Guard(func() error { return use(s) })
}

// add adds to an entry's score, and returns its cell.
func (s *workspace) add(seq uint32, score float32) *cell {
	c := &s.cells[seq]
	if c.score == 0 {
		s.scored = append(s.scored, seq)
	}
	c.score += score
	return c
}
