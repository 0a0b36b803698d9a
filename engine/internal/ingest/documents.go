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
	top string // the files' names are relative to it; "" outside any project's folder
	// holder is the place of the files themselves, which need not be their project's. around is that of top.
	holder, around project.Place
	caller         scope.Caller
	at             scope.Location
	absent         []*absentFile
}

// source is a Markdown file that is being imported.
type source struct {
	*folder
	path     string // absolute
	name     string // within its project
	text     string
	isRecord bool
	// digest stands for the whole file, without the credentials that fixed rules find.
	digest    store.ID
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
	folders := map[string]*folder{} // by the path of the files' own folder
	if len(paths) == 0 {
		folders[im.Host.Dir] = new(im.folderOf(c, im.Host.Dir))
	}
	for _, path := range paths {
		s, err := im.readSource(ctx, c, path, records, folders)
		if err != nil {
			unread = append(unread, fmt.Errorf("%s was not imported: %w", plain.Line(path, input.MaxPath), err))
			continue
		}
		sources = append(sources, s)
	}
	absent, err := im.findAbsent(ctx, folders, sources, records)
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

// folderOf returns the folder of the files in dir.
func (im *Importer) folderOf(c scope.Caller, dir string) folder {
	holder := im.Host.Cache.Locate(dir)
	if c.Project == "" {
		c.Project = holder.Top
	}
	at := im.Host.LocationOf(c)
	around := holder
	if holder.Top == "" {
		around = at.Place
	}
	at.Branch, at.Commit, at.Around = "", "", project.Place{} // a file was not written on what is checked out now
	return folder{top: around.Folder(), holder: holder, around: around, caller: c, at: at}
}

// readSource adds the file's folder to folders, since locating one may run git.
func (im *Importer) readSource(ctx context.Context, c scope.Caller, path string, isRecord bool, folders map[string]*folder) (*source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	in, known := folders[filepath.Dir(path)]
	if !known {
		in = new(im.folderOf(c, filepath.Dir(path)))
		folders[filepath.Dir(path)] = in
	}
	name := input.New(im.Redact).Redact(strings.ToValidUTF8(code.Resolve(in.around, path).Path, "?"))
	s := &source{folder: in, path: path, name: name, text: text, isRecord: isRecord, digest: digestOf(text)}
	s.history = im.historyOf(ctx, s)
	s.history.line() // so that git seldom runs while the journal is locked
	s.history.main()
	return s, nil
}

func digestOf(text string) store.ID { return store.IDOf("file:" + redact.ForUIDs(text)) }

// created returns when the file was first committed or, if git does not know it, last changed.
func (s *source) created() time.Time {
	repository := s.history.checkout().repository
	if repository == nil {
		return s.modified()
	}
	edits, err := repository.Edits(code.Resolve(s.holder, s.path).Path, time.Time{})
	if err != nil || len(edits) == 0 { // reading its history has warned of a git that fails
		return s.modified()
	}
	return edits[len(edits)-1].Time
}

func (s *source) modified() time.Time {
	info, err := os.Stat(s.path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}
