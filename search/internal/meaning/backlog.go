package meaning

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/search/internal/model"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

// For each worker, a batch has at most this many entries, and ends once it has this much text.
// So a new entry waits for about half a second of older ones, and a kill loses no more than that.
const (
	batchEntries = 32
	batchBytes   = 16 << 10
)

// span is a range of entry numbers, both ends included.
type span struct{ first, last int64 }

// backlog hands out the entries that have no vector, newest first. It needs no file: a new one finds them again.
type backlog struct {
	workers int
	after   int64 // it is only about the entries after this one

	state backlogState
	size  int64  // of the journal, when spans was last extended
	spans []span // not yet handed out, oldest first
}

// backlogState changes when entries that were passed over may need a vector again.
type backlogState struct {
	*active
	generation int
	change     int64
}

// next returns a batch, which is empty if nothing is left.
func (ix *Index) next(ctx context.Context, b *backlog) (batch []shard.Document, err error) {
	var now backlogState
	if now.active, now.generation, err = ix.current(); err != nil {
		return nil, err
	}
	err = ix.source(ctx, func(snap shard.Snapshot) error {
		size, err := snap.Size()
		if err != nil {
			return err
		}
		if now.change, err = snap.LastChange(); err != nil {
			return err
		}
		if now != b.state || size < b.size {
			b.state, b.size, b.spans = now, b.after, nil
		}
		top := len(b.spans) - 1
		if top >= 0 && b.spans[top].last == b.size {
			b.spans[top].last = size
		} else if size > b.size {
			b.spans = append(b.spans, span{b.size + 1, size})
		}
		b.size = size
		batch, err = b.peek(snap)
		return err
	})
	return batch, err
}

// peek drops the newest entries from the spans until it comes to some that need a vector. Those stay until they have one.
func (b *backlog) peek(snap shard.Snapshot) ([]shard.Document, error) {
	has := b.state.vectors.Has
	for len(b.spans) > 0 {
		s := &b.spans[len(b.spans)-1]
		for s.last >= s.first && has(s.last) {
			s.last--
		}
		if s.last < s.first {
			b.spans = b.spans[:len(b.spans)-1]
			continue
		}
		first := s.last
		for first > s.first && s.last-first+1 < int64(batchEntries*b.workers) && !has(first-1) {
			first--
		}
		docs, err := snap.Documents(first, s.last)
		if err != nil || len(docs) > 0 {
			n := 0
			for bytes := 0; n < len(docs) && bytes < batchBytes*b.workers; n++ {
				bytes += len(docs[len(docs)-1-n].Text)
			}
			return docs[len(docs)-n:], err
		}
		s.last = first - 1 // they are erased, or of a kind that is not searched
	}
	return nil, nil
}

// encodeMissing gives Data to those of the batch's vectors that have none: the numbers of each piece, end to end.
func (ix *Index) encodeMissing(ctx context.Context, b *backlog, batch []shard.Document, vectors []store.Vector) error {
	a, encoded := b.state.active, make([][][]float32, len(batch))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(b.workers)
	for i, d := range batch {
		if vectors[i].Data != nil {
			continue
		}
		pieces, err := a.Pieces(d.WithCues())
		if err != nil {
			_ = group.Wait() // its error would have the same cause
			return err
		}
		encoded[i] = make([][]float32, len(pieces))
		for j, piece := range pieces {
			group.Go(func() (err error) {
				if err = running.Err(); err == nil {
					encoded[i][j], err = ix.encode(a, piece)
				}
				return err
			})
		}
	}
	err := group.Wait()
	for i := 0; i < len(batch) && err == nil; i++ {
		vectors[i].Data, err = binary.Append(vectors[i].Data, binary.LittleEndian, slices.Concat(encoded[i]...))
	}
	return err
}

// embed stores vectors for the batch that next returned. It encodes only what no other host has.
func (ix *Index) embed(ctx context.Context, b *backlog, batch []shard.Document) error {
	a, vectors, entries := b.state.active, make([]store.Vector, len(batch)), make([]vector.Entry, len(batch))
	for i, d := range batch {
		vectors[i] = store.Vector{Seq: d.Seq, Digest: d.Digest()}
	}
	if err := ix.share(ctx, a.ID, vectors, func() error { return ix.encodeMissing(ctx, b, batch, vectors) }); err != nil {
		return err
	}
	for i, v := range vectors {
		numbers, width := make([]float32, len(v.Data)/4), len(a.Background[0])
		if _, err := binary.Decode(v.Data, binary.LittleEndian, numbers); err != nil || len(numbers) == 0 || len(numbers)%width != 0 {
			return fmt.Errorf("the database's vector of entry %d does not fit the model: empty its table thinklog.vectors", v.Seq)
		}
		entries[i] = vector.Entry{Seq: v.Seq, Digest: v.Digest, Pieces: slices.Collect(slices.Chunk(numbers, width))}
	}
	// An erasure takes this lock after it has changed the journal. So either
	// its change is seen here, or it will find these vectors and remove them.
	return vector.Exclusively(ctx, ix.dir, func() error {
		now, _ := ix.load()
		if now != a {
			return model.ErrClosed
		}
		digests := map[int64]int64{}
		err := ix.source(ctx, func(snap shard.Snapshot) error {
			docs, err := snap.Documents(batch[0].Seq, batch[len(batch)-1].Seq)
			for _, d := range docs {
				digests[d.Seq] = d.Digest()
			}
			return err
		})
		if err != nil {
			return err
		}
		if err := a.vectors.Append(slices.DeleteFunc(entries, func(e vector.Entry) bool { return digests[e.Seq] != e.Digest })); err != nil {
			return fmt.Errorf("store vectors: %w", err)
		}
		return nil
	})
}
