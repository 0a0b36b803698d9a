package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// journal has the documents of all projects. The nth is entry n.
type journal struct {
	projects []project
	docs     []search.Document
	ids      [][]string
}

func newJournal(projects []project) (*journal, error) {
	j := &journal{projects: projects}
	for n := range projects {
		p, first := &projects[n], len(j.docs)
		p.id = store.IDOf(fmt.Sprint(n))
		for _, d := range p.docs {
			at, err := time.Parse(time.RFC3339, d.Time)
			if err != nil {
				return nil, err
			}
			j.ids = append(j.ids, d.ids)
			j.docs = append(j.docs, search.Document{
				Seq: int64(len(j.ids)), Text: d.Text, Project: p.id, Session: store.IDOf(d.Session), Time: at,
				Captured: p.captured, Decision: strings.Contains(d.Text, "# Decision") || strings.Contains(d.Text, "**Decision"),
			})
		}
		p.entries = slices.Clone(j.docs[first:])
	}
	return j, nil
}

func (j *journal) Size() (int64, error)              { return int64(len(j.docs)), nil }
func (*journal) LastChange() (int64, error)          { return 0, nil }
func (*journal) Revision(_, _ int64) (string, error) { return "", nil }

func (*journal) Fingerprint(first, last int64) ([32]byte, error) {
	return sha256.Sum256(fmt.Append(nil, first, last)), nil
}

func (j *journal) Documents(first, last int64) ([]search.Document, error) {
	return j.docs[first-1 : last], nil
}

// index returns an index in a folder, with the sentence model from another folder unless that is "".
func (j *journal) index(ctx context.Context, dir, model string) (*search.Index, error) {
	vectors := map[int64][]byte{} // by digest, since most texts are in several projects
	share := func(_ context.Context, _ string, batch []store.Vector, embed func() error) error {
		for i := range batch {
			batch[i].Data = vectors[batch[i].Digest]
		}
		err := embed()
		for _, v := range batch {
			vectors[v.Digest] = v.Data
		}
		return err
	}
	source := func(_ context.Context, read func(search.Snapshot) error) error { return read(j) }
	ix := search.Open(filepath.Join(dir, "index"), filepath.Join(dir, "model"), source, share, slog.Default())
	ix.Meaning.Finish(ctx) // so that only Embed makes vectors
	err := ix.Complete(ctx)
	if err == nil && model != "" {
		err = ix.Meaning.Install(ctx, model, search.Hub{})
	}
	if err == nil && model != "" {
		err = ix.Meaning.Embed(ctx, func(_, _ int64) {})
	}
	if err != nil {
		ix.Close()
		return nil, err
	}
	return ix, nil
}
