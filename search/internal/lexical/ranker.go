// Package lexical ranks documents by the words that they share with a query or with another text,
// and adds how close they are in meaning where there is a model.
//
// A search has two stages. The first scores every document from the postings and picks
// candidates. The second reads those from the journal and ranks them by their text.
package lexical

import (
	"runtime"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/shard"
)

// Ranker runs searches. It limits how many score at once, because each needs memory
// in proportion to the journal. It is safe for concurrent use.
type Ranker struct {
	workspaces chan *workspace
	cache      termCache
}

// NewRanker returns a Ranker, which allocates that memory on first use.
func NewRanker() *Ranker {
	r := &Ranker{workspaces: make(chan *workspace, min(runtime.GOMAXPROCS(0), 4))}
	for range cap(r.workspaces) {
		r.workspaces <- new(workspace)
	}
	return r
}

// withWorkspace runs the first stage of a search, and turns a fault on a mapped file into an error.
func (r *Ranker) withWorkspace(use func(*workspace) error) error {
	s := <-r.workspaces
	defer func() { r.workspaces <- s }()
	return mapped.Guard(func() error { return use(s) })
}

// Loader returns the document of an entry. ok is false if the entry has none, for
// example because it was erased. A search makes one call at a time, possibly from
// another goroutine, and none after it has returned.
type Loader func(seq int64) (d shard.Document, ok bool, err error)

// loadEach reads the candidates from the journal, so that no index, however stale,
// can show erased text. use works on each while the next ones are read.
func loadEach(load Loader, found []candidate, use func(*candidate, *shard.Document)) error {
	type loaded struct {
		candidate *candidate
		document  shard.Document
	}
	queue := make(chan loaded, len(found))
	var failure error
	go func() {
		defer close(queue)
		for i := range found {
			d, ok, err := load(found[i].seq)
			if err != nil {
				failure = err
				return
			}
			if ok {
				queue <- loaded{&found[i], d}
			}
		}
	}()
	for l := range queue {
		use(l.candidate, &l.document)
	}
	return failure
}
