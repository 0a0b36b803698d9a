package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// source is a Markdown file that is being imported.
type source struct {
	path     string // absolute
	name     string // within its project
	text     string // redacted
	redacted int
	caller   scope.Caller
	at       scope.Location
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
			sources = append(sources, s)
		}
	}
	if records {
		return errors.Join(append(unread, im.records(ctx, sources))...)
	}
	for _, s := range sources {
		_, changed := s.times(ctx)
		if err := im.inBatch(ctx, func(b *batch) error { return b.addSections(s, changed) }); err != nil {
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
	in := input.New(im.Redact)
	s.text = in.Redact(s.text)
	s.redacted = in.Redacted()
	around := project.Locate(filepath.Dir(s.path))
	if c.Project == "" && around.Top != "" {
		s.caller.Project = around.Top
	}
	s.at = im.Host.LocationOf(s.caller)
	if around.Top == "" {
		around = s.at.Place
	}
	s.name = in.Redact(strings.ToValidUTF8(code.Resolve(around, s.path).Path, "?"))
	s.at.Branch, s.at.Commit, s.at.Around = "", "", project.Place{} // it was not written on what is checked out now
	return s, nil
}

// times returns when the file was first and last changed, by git if it knows the file, and else by the disk.
func (s *source) times(ctx context.Context) (first, last time.Time) {
	if at := project.Locate(filepath.Dir(s.path)); at.Commit != "" {
		if repository, err := git.Open(ctx, at); err == nil {
			if edits, _ := repository.Edits(code.Resolve(at, s.path).Path, time.Time{}); len(edits) > 0 {
				return edits[len(edits)-1].Time, edits[0].Time
			}
		}
	}
	return s.modified(), s.modified()
}

func (s *source) modified() time.Time {
	info, err := os.Stat(s.path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}

// versions is what the journal has of one file. That is a session, whose id comes from the project and the file's name.
type versions struct {
	*batch
	*source
	w       *write.Writer
	session store.ID
	// latest has the last version of each part of the file, unless that is erased.
	latest map[string]*store.Entry
}

// versionsOf reads them. partOf says which part of the file an entry is a version of, or returns false.
func (b *batch) versionsOf(s *source, partOf func(*store.Entry) (string, bool)) (*versions, error) {
	w, err := b.writer(s.caller, s.at, b.Now())
	if err == nil && !b.DryRun {
		err = w.EnsureProject()
	}
	if err != nil {
		return nil, err
	}
	v := &versions{b, s, w, store.IDOf("document:" + w.Scope.Here.ID.String() + ":" + s.name), map[string]*store.Entry{}}
	all, err := b.r.Entries(store.Filter{Sessions: []store.ID{v.session}, Kinds: []store.Kind{store.Thought}, WithText: true})
	for i := range all {
		if part, ok := partOf(&all[i]); ok {
			v.latest[part] = &all[i]
		}
	}
	return v, err
}

// put adds e as the next version of a part, unless that is what the part says already. It returns the part's entry as it then is.
//
// A version's uid comes from its text, so text that was erased is known too, and does not come back.
// Text that comes back after another version gets the next uid in a series.
func (v *versions) put(part string, e *store.Entry) (*store.Entry, error) {
	before := v.latest[part]
	if before != nil && before.Thought == e.Thought {
		return before, v.offer(before.UID, e.Claimed, true, 0, nil)
	}
	for n := 0; ; n++ {
		e.UID = store.IDOf(fmt.Sprintf("version:%s:%d:%s", v.session, n, e.Thought))
		seq, err := v.r.Seq(e.UID)
		if err != nil {
			return nil, err
		}
		if seq == 0 {
			break
		}
		if known, err := v.r.Entry(seq); err != nil || known.Erased {
			return &known, cmp.Or(err, v.offer(e.UID, e.Claimed, true, 0, nil))
		}
	}
	if before != nil {
		e.Links = append(e.Links, store.Link{Type: store.Supersedes, Target: before.UID})
		e.Claimed = latest(e.Claimed, before.Time())
	}
	redacted := v.source.redacted
	v.source.redacted = 0
	return e, v.offer(e.UID, e.Claimed, false, redacted, func() error { return v.append(e) })
}

func (v *versions) append(e *store.Entry) error {
	c := &v.w.Scope.Caller
	e.Kind, e.Project, e.Session, e.SessionName = store.Thought, v.w.Scope.Here.ID, v.session, plain.Line(v.name, input.MaxName)
	e.Appended, e.Imported, e.Author, e.Client, e.Files = v.w.Appended, true, c.Author, c.Client, []string{v.name}
	return v.tx.Append(e)
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
