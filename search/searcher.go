package search

import (
	"context"
	"time"
)

// Searcher searches one state of the index. It is valid until the function that
// Index.Read passed it to returns. It never reads the Index's Source.
type Searcher struct {
	view      *view
	scratches chan *scratch
}

// Loader returns the document of an entry. ok is false if the entry has none, for
// example because it was erased. A search makes one call at a time, possibly from
// another goroutine, and none after it has returned.
type Loader func(seq int64) (d Document, ok bool, err error)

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

// withScratch runs the stage of a search that reads the shards.
func (sr *Searcher) withScratch(use func(*view, *scratch) error) error {
	s := <-sr.scratches
	defer func() { sr.scratches <- s }()
	return guard(func() error { return use(sr.view, s) })
}

// loadEach reads the candidates from the journal, so that no index, however stale,
// can show erased text. use works on each while the next ones are read.
func loadEach(load Loader, found []candidate, use func(*candidate, *Document)) error {
	type loaded struct {
		candidate *candidate
		document  Document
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
