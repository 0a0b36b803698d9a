package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/document"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// absentFile is a file that was imported into a project, and that a folder of the project lacks. Its text is "".
type absentFile struct {
	*source
	// isDeleted says that this folder has lost it. Otherwise it may be on another branch, or in another working copy.
	isDeleted bool
	isRenamed bool // this import has found it under another name
}

// findAbsent tells each folder its absent files, and returns them all.
func (im *Importer) findAbsent(ctx context.Context, folders map[string]*folder, sources []*source, records bool) (all []*absentFile, err error) {
	byTop := map[string][]*absentFile{}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		in := folders[dir]
		if _, known := byTop[in.top]; !known {
			if byTop[in.top], err = im.absentFiles(ctx, in, sources, records); err != nil {
				return nil, err
			}
			all = append(all, byTop[in.top]...)
		}
		in.absent = byTop[in.top]
	}
	return all, nil
}

// absentFiles returns those of a folder. It may run git, so it holds no write lock.
func (im *Importer) absentFiles(ctx context.Context, in *folder, sources []*source, records bool) (absent []*absentFile, err error) {
	if in.top == "" {
		return nil, nil
	}
	err = im.View(ctx, func(r *store.Reader) error {
		b := &batch{Importer: im, r: r}
		here, err := project.Find(b.r, in.at.Place)
		if err != nil || here.ID.IsZero() {
			return err
		}
		names, err := b.missingDocuments(here.ID, in.top, sources)
		if err != nil {
			return err
		}
		for _, name := range names {
			s := &source{folder: in, path: filepath.Join(in.top, name), name: name, isRecord: records}
			s.history = im.historyOf(ctx, s)
			isDeleted, err := b.wasDeleted(s)
			if err != nil {
				return err
			}
			absent = append(absent, &absentFile{source: s, isDeleted: isDeleted})
		}
		return nil
	})
	return absent, err
}

// missingDocuments returns the names of a project's imported files that are not under top. Each file has a session.
func (b *batch) missingDocuments(project store.ID, top string, sources []*source) (names []string, err error) {
	sessions, err := b.r.Sessions(store.SessionFilter{Within: store.Filter{Projects: []store.ID{project}}, Named: true})
	for _, s := range sessions {
		first, err := b.r.Entries(store.Filter{Sessions: []store.ID{s.ID}, Projects: []store.ID{project}, WithText: true, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(first) == 0 {
			continue
		}
		name := first[0].Document()
		wasAltered := strings.Contains(name, "[redacted") || strings.Contains(name, "?") // so the file has another name on disk
		if !filepath.IsLocal(name) || wasAltered || slices.Contains(names, name) {
			continue
		}
		if isMissing(top, name, sources) {
			names = append(names, name)
		}
	}
	return names, err
}

// isMissing reports whether no file has this name, or only a link to a file that is being imported under another.
func isMissing(top, name string, sources []*source) bool {
	path := filepath.Join(top, name)
	link, err := os.Lstat(path)
	if err != nil || link.Mode()&fs.ModeSymlink == 0 {
		return errors.Is(err, fs.ErrNotExist)
	}
	target, err := os.Stat(path)
	if err != nil || slices.ContainsFunc(sources, func(s *source) bool { return s.name == name }) {
		return false
	}
	return slices.ContainsFunc(sources, func(s *source) bool {
		read, err := os.Stat(s.path)
		return err == nil && os.SameFile(read, target)
	})
}

// wasDeleted reports whether an absent file still has versions that hold, and its folder had it and lost it.
// Either the commits that led to HEAD show that, or the file was read from this very folder and is on no branch.
func (b *batch) wasDeleted(s *source) (bool, error) {
	v, err := b.versionsOf(s)
	if err != nil {
		return false, err
	}
	holding := v.holding(s.isRecord)
	if len(holding) == 0 || s.history.isLeftOut() {
		return false, nil
	}
	if slices.ContainsFunc(holding, func(e *store.Entry) bool { return s.history.follows(e, time.UnixMicro(e.MainTime)) }) {
		return true, nil
	}
	name, err := v.nameWithFolder()
	if err != nil {
		return false, err
	}
	sessions, err := v.possibleSessions(name)
	if err != nil {
		return false, err
	}
	for _, e := range holding {
		own, err := v.importedHere(e)
		if err != nil || !own || !slices.Contains(sessions, e.Session) || have(s.history.branches(), e) {
			return false, err
		}
	}
	return !s.gitFailed, nil
}

// findOldName gives a file that has no current versions those that it had under another name, if it was renamed.
// That is an absent file with mostly the same headings, which was deleted or had itself taken this file's place.
func (v *versions) findOldName(texts []string) error {
	for _, file := range v.absent {
		if len(v.current) > 0 || file.isRenamed || !file.isDeleted && len(v.earlier) == 0 {
			continue
		}
		old, err := v.storedOf(v.w.Scope.Here.ID, file.name)
		if err != nil {
			return err
		}
		holding := old.holding(v.isRecord)
		kept := slices.DeleteFunc(slices.Clone(holding), func(e *store.Entry) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return document.Heading(text) == document.Heading(e.Thought) })
		})
		if 2*len(kept) > len(holding) {
			v.stored, file.isRenamed = old, true
		}
	}
	return nil
}

// endDeleted supersedes each part of a deleted file by a note that says so.
func (b *batch) endDeleted(s *absentFile) error {
	v, err := b.versionsToWrite(s.source)
	if err != nil || len(v.holding(s.isRecord)) == 0 { // it was renamed, and all its parts have their successors
		return err
	}
	// The notes' uids come from the digest, and all deleted files have the same text.
	for _, e := range v.holding(s.isRecord) {
		s.digest = store.IDOf(fmt.Sprint("deleted:", s.digest, e.UID))
	}
	b.warn("%s is gone, so what was imported from it ends; to undo that, put the file back and import it", s.name)
	return v.removeAllBut(nil)
}
