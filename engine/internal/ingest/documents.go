package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/redact"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// source is a Markdown file that is being imported.
type source struct {
	path string // absolute
	name string // within its project
	top  string // the folder that name is relative to
	text string
	// digest stands for the whole file, without the credentials that fixed rules find.
	digest store.ID
	starts func() []fileStart
	caller scope.Caller
	at     scope.Location
	// holder is the place of the file's own folder, which need not be its project's.
	holder  project.Place
	history fileHistory
}

// Documents imports decision records or, without records, the sections of notes. One bad file does not hold up the others.
func (im *Importer) Documents(ctx context.Context, c scope.Caller, paths []string, records bool) error {
	in := input.New(im.Redact)
	c.Check(in)
	if err := cmp.Or(mayImport(&c), in.Err()); err != nil {
		return err
	}
	var sources []*source
	var unread []error
	for _, path := range paths {
		if s, err := im.readSource(c, path); err != nil {
			unread = append(unread, fmt.Errorf("%s was not imported: %w", plain.Line(path, input.MaxPath), err))
		} else {
			s.history = im.historyOf(ctx, s, records)
			s.history.line() // so that git seldom runs while the journal is locked
			s.history.main()
			sources = append(sources, s)
		}
	}
	if records {
		return errors.Join(append(unread, im.records(ctx, sources))...)
	}
	for _, s := range sources {
		if err := im.inBatch(ctx, func(b *batch) error { return b.addSections(s) }); err != nil {
			return err
		}
	}
	return errors.Join(unread...)
}

func (im *Importer) readSource(c scope.Caller, path string) (s *source, err error) {
	s = &source{caller: c}
	if s.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if s.text, err = document.Read(s.path); err != nil {
		return nil, err
	}
	s.digest, s.starts = digestOf(s.text), sync.OnceValue(func() []fileStart { return startsOf(s.text) })
	s.holder = im.Host.Cache.Locate(filepath.Dir(s.path))
	around := s.holder
	if c.Project == "" && around.Top != "" {
		s.caller.Project = around.Top
	}
	s.at = im.Host.LocationOf(s.caller)
	if around.Top == "" {
		around = s.at.Place
	}
	s.top, s.name = around.Folder(), input.New(im.Redact).Redact(strings.ToValidUTF8(code.Resolve(around, s.path).Path, "?"))
	s.at.Branch, s.at.Commit, s.at.Around = "", "", project.Place{} // it was not written on what is checked out now
	return s, nil
}

func digestOf(text string) store.ID { return store.IDOf("file:" + redact.Format1(text)) }

// fileStart is what a file was, if it has only grown since.
type fileStart struct {
	text   string
	digest store.ID
}

// startsOf returns the text up to each line break, and with it. It gives them what digestOf would, in one pass.
func startsOf(text string) (starts []fileStart) {
	text, hash, size := redact.Format1(text), sha256.New(), 0
	hash.Write([]byte("file:"))
	for line := range strings.Lines(text) {
		words := strings.TrimSuffix(line, "\n")
		for _, more := range []string{words, line[len(words):]} {
			hash.Write([]byte(more))
			size += len(more)
			starts = append(starts, fileStart{text[:size], store.ID(hash.Sum(nil))})
		}
	}
	return starts
}

// created returns when the file was first committed or, if git does not know it, last changed.
func (s *source) created() time.Time {
	if repository := s.history.checkout().repository; repository != nil {
		if edits, _ := repository.Edits(code.Resolve(s.holder, s.path).Path, time.Time{}); len(edits) > 0 {
			return edits[len(edits)-1].Time
		}
	}
	return s.modified()
}

func (s *source) modified() time.Time {
	info, err := os.Stat(s.path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}
