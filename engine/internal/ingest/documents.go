package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// folder is where files are read from, and whose they are.
type folder struct {
	top    string // the files' names are relative to it; "" outside any project's folder
	caller scope.Caller
	at     scope.Location
	absent []*absentFile
}

// source is a Markdown file that is being imported.
type source struct {
	folder
	path     string // absolute
	name     string // within its project
	text     string
	isRecord bool
	// digest stands for the whole file, without the credentials that fixed rules find.
	digest store.ID
	// holder is the place of the file's own folder, which need not be its project's.
	holder    project.Place
	history   fileHistory
	gitFailed bool // so the history may lack commits
}

// Documents imports decision records or, without records, the sections of notes. One bad file does not hold up the others.
// It then ends what was imported in the same way from files that were deleted since, in the files' folders or, without files, in the caller's.
func (im *Importer) Documents(ctx context.Context, c scope.Caller, paths []string, records bool) error {
	in := input.New(im.Redact)
	c.Check(in)
	if err := cmp.Or(mayImport(&c), in.Err()); err != nil {
		return err
	}
	var sources []*source
	var unread []error
	for _, path := range paths {
		s, err := im.readSource(ctx, c, path, records)
		if err != nil {
			unread = append(unread, fmt.Errorf("%s was not imported: %w", plain.Line(path, input.MaxPath), err))
			continue
		}
		sources = append(sources, s)
	}
	var folders []*folder
	for _, s := range sources {
		folders = append(folders, &s.folder)
	}
	if len(paths) == 0 {
		own, _ := im.folderOf(c, im.Host.Cache.Locate(im.Host.Dir))
		folders = append(folders, &own)
	}
	absent, err := im.findAbsent(ctx, folders, records)
	if err != nil {
		return err
	}
	if records {
		unread = append(unread, im.records(ctx, sources))
	} else if err := inBatches(ctx, im, sources, 1, (*batch).addSections); err != nil {
		return err
	}
	deleted := slices.DeleteFunc(absent, func(file *absentFile) bool { return !file.isDeleted || file.isRenamed && im.DryRun })
	return errors.Join(append(unread, inBatches(ctx, im, deleted, 1, (*batch).endDeleted))...)
}

// folderOf returns the folder of the files at a place, and the place that their names are relative to.
func (im *Importer) folderOf(c scope.Caller, holder project.Place) (in folder, around project.Place) {
	if c.Project == "" {
		c.Project = holder.Top
	}
	at := im.Host.LocationOf(c)
	around = holder
	if holder.Top == "" {
		around = at.Place
	}
	at.Branch, at.Commit, at.Around = "", "", project.Place{} // a file was not written on what is checked out now
	return folder{top: around.Folder(), caller: c, at: at}, around
}

func (im *Importer) readSource(ctx context.Context, c scope.Caller, path string, isRecord bool) (*source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	holder := im.Host.Cache.Locate(filepath.Dir(path))
	in, around := im.folderOf(c, holder)
	name := input.New(im.Redact).Redact(strings.ToValidUTF8(code.Resolve(around, path).Path, "?"))
	s := &source{folder: in, path: path, name: name, text: text, isRecord: isRecord, digest: digestOf(text), holder: holder}
	s.history = im.historyOf(ctx, s)
	s.history.line() // so that git seldom runs while the journal is locked
	s.history.main()
	return s, nil
}

func digestOf(text string) store.ID { return store.IDOf("file:" + redact.ForUIDs(text)) }

// created returns when the file was first committed or, if git does not know it, last changed.
func (s *source) created() time.Time {
	repository := s.history.checkout().repository
	if repository != nil {
		edits, _ := repository.Edits(code.Resolve(s.holder, s.path).Path, time.Time{})
		if len(edits) > 0 {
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
