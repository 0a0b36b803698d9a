// Fill gives the benchmark's large journals their vectors in minutes, where embedding would take hours.
// Their thoughts are made from a few thousand paragraphs. It encodes each paragraph once, and gives
// each piece of a thought the mean of its share of the paragraphs.
//
//	fill HOME
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/search/internal/model"
	"github.com/thinklog/thinklog/search/internal/shard"
	"github.com/thinklog/thinklog/search/internal/vector"
	"github.com/thinklog/thinklog/store"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: fill HOME")
	}
	if err := fill(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func fill(ctx context.Context, home string) error {
	m, err := model.NewFolder(filepath.Join(home, "model")).Current()
	if err != nil {
		return err
	}
	dir, journal := filepath.Join(home, "index", shard.VectorFolder), store.Open(home)
	vectors, f := vector.Open(dir, m.ID, m.Background), filler{m, map[string][]float32{}}
	err = journal.View(ctx, func(r *store.Reader) error {
		const page = 1000
		for first := int64(1); ; first += page {
			texts, err := r.Texts(first, first+page-1)
			if err != nil || len(texts) == 0 {
				return err
			}
			entries := make([]vector.Entry, len(texts))
			for i := range texts {
				if entries[i], err = f.entry(ctx, &texts[i]); err != nil {
					return err
				}
			}
			if err := vector.Exclusively(ctx, dir, func() error { return vectors.Append(entries) }); err != nil {
				return err
			}
		}
	})
	return errors.Join(err, journal.Close())
}

type filler struct {
	*model.Model
	paragraphs map[string][]float32
}

func (f filler) entry(ctx context.Context, e *store.Entry) (vector.Entry, error) {
	pieces, err := f.Pieces(e.Thought)
	entry, paragraphs := vector.Entry{Seq: e.Seq, Digest: store.Digest(e.Thought)}, strings.Split(e.Thought, "\n\n")
	for i := range pieces {
		from := i * len(paragraphs) / len(pieces)
		share := paragraphs[from:max((i+1)*len(paragraphs)/len(pieces), from+1)]
		mean := make([]float32, len(f.Background[0]))
		for _, paragraph := range share {
			v, err := f.vector(ctx, paragraph)
			if err != nil {
				return entry, err
			}
			for d, x := range v {
				mean[d] += x / float32(len(share))
			}
		}
		entry.Pieces = append(entry.Pieces, mean)
	}
	return entry, err
}

func (f filler) vector(ctx context.Context, paragraph string) ([]float32, error) {
	if v := f.paragraphs[paragraph]; v != nil {
		return v, nil
	}
	pieces, err := f.Pieces(paragraph)
	if err == nil {
		f.paragraphs[paragraph], err = f.Encode(ctx, pieces[0])
	}
	return f.paragraphs[paragraph], err
}
