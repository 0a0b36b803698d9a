package code

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Workspace is some entries of one snapshot of the journal, with their project's working copy if there is one.
type Workspace struct {
	Place   project.Place
	journal *store.Reader
	entries store.Filter
	author  string // of the entries that the user of this machine wrote
	now     time.Time

	repository func() (*git.Repository, error)

	// Histories has what git has said so far. Workspaces of one call may share it.
	Histories Histories
	// Moves, if set, lets a name follow its code to other files.
	Moves Moves
}

// Histories remembers the edits of files, so that a call which reads the journal twice asks git only once.
type Histories map[historyKey][]git.Edit

type historyKey struct {
	top, file string
	since     int64
}

// NewWorkspace runs git only once that is needed, and until ctx ends.
func NewWorkspace(ctx context.Context, r *store.Reader, projects []store.ID, at project.Place, author string, now time.Time) *Workspace {
	w := &Workspace{Place: at, journal: r, entries: store.Filter{Projects: projects}, author: author, now: now, Histories: Histories{}}
	w.repository = sync.OnceValues(func() (*git.Repository, error) {
		if at.Top == "" {
			return nil, problem.NotFound("this is not in the project's git repository: run the command in a working copy of it")
		}
		return at.Repository(ctx)
	})
	return w
}

// firstTime returns when the entries other than those of some kinds begin, before which no history matters.
func (w *Workspace) firstTime(without ...store.Kind) (time.Time, error) {
	first := w.now
	for _, id := range w.entries.Projects {
		t, err := w.journal.FirstTime(id, without...)
		if err != nil {
			return first, err
		}
		if !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first.Add(-time.Second), nil
}

// edits returns a file's history since the entries began.
func (w *Workspace) edits(file string) ([]git.Edit, error) {
	since, err := w.firstTime()
	if err != nil {
		return nil, err
	}
	key := historyKey{w.Place.Top, file, since.Unix()}
	if edits, known := w.Histories[key]; known {
		return edits, nil
	}
	repository, err := w.repository()
	if err != nil || w.Place.Commit == "" {
		return nil, err
	}
	edits, err := repository.Edits(file, since)
	if err == nil {
		w.Histories[key] = edits
	}
	return edits, err
}

// Naming returns the numbers of the entries that name a file under any name that it had, or a folder above it.
// For a folder, they are those that name anything in it. What a step names counts for its workflow's decisions too.
func (w *Workspace) Naming(named string) ([]int64, error) {
	file := Resolve(w.Place, named).Path
	return w.naming(file, w.editsUnlessFolder(file))
}

// NamingExactly is like Naming, for only the entries that name the file itself, or something in the folder.
func (w *Workspace) NamingExactly(named string) (seqs []int64, err error) {
	file := Resolve(w.Place, named).Path
	mentions, err := w.mentions(file, w.editsUnlessFolder(file))
	for _, m := range mentions {
		if !IsAbove(m.Path, file) {
			seqs = append(seqs, m.Seq)
		}
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), err
}

// editsUnlessFolder returns no edits without git either. The present name must then do.
func (w *Workspace) editsUnlessFolder(file string) []git.Edit {
	if w.isFolder(file) {
		return nil
	}
	edits, _ := w.edits(file)
	return edits
}

// NamingNow is like Naming without reading the file's history. Only Moves can then tell its earlier names.
func (w *Workspace) NamingNow(named string) ([]int64, error) {
	return w.naming(Resolve(w.Place, named).Path, nil)
}

func (w *Workspace) naming(file string, edits []git.Edit) (seqs []int64, err error) {
	mentions, err := w.mentions(file, edits)
	seen := map[store.ID]bool{{}: true}
	for _, m := range mentions {
		seqs = append(seqs, m.Seq)
		if seen[m.Workflow] {
			continue
		}
		seen[m.Workflow] = true
		decisions, err := w.journal.Seqs(store.Filter{Workflow: m.Workflow, Decisions: true})
		if err != nil {
			return nil, err
		}
		seqs = append(seqs, decisions...)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), err
}

func (w *Workspace) isFolder(name string) bool {
	if w.Place.Folder() == "" {
		return false
	}
	info, err := os.Lstat(filepath.Join(w.Place.Folder(), name))
	return err == nil && info.IsDir()
}

// mentions returns all that Naming counts. The edits give the file's earlier names.
func (w *Workspace) mentions(file string, edits []git.Edit) ([]store.Mention, error) {
	found, err := w.mentionsByName(file, edits)
	if err != nil || w.Moves == nil {
		return found, err
	}
	return w.followMoves(file, found)
}

// mentionsByName is mentions without Moves.
func (w *Workspace) mentionsByName(file string, edits []git.Edit) (all []store.Mention, err error) {
	names, lastUsed := []string{file}, map[string]time.Time{}
	for _, edit := range edits {
		for _, name := range edit.Paths {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			if edit.Time.After(lastUsed[name]) {
				lastUsed[name] = edit.Time
			}
		}
	}
	for _, name := range names {
		within := w.entries
		if name != file && exists(w.Place.Top, name) { // another file has that name now
			within.Until = lastUsed[name].Add(time.Second)
		}
		found, err := w.mentionsOf(name, names, within)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
		found, err := w.journal.Mentions(path.Base(folder), w.entries)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(found, func(m store.Mention) bool { return m.Path != folder })...)
	}
	// Where the disk cannot tell, a name without an ending may be that of a folder.
	if !w.isFolder(file) && (exists(w.Place.Folder(), file) || strings.Contains(path.Base(file)[1:], ".")) {
		return all, nil
	}
	inside, err := w.journal.MentionsUnder(file, w.entries)
	return append(all, inside...), err
}

// mentionsOf returns the mentions of a path. A text may give only its end, or all of it
// on some machine. That counts if it fits no other file, apart from those in sameFile.
func (w *Workspace) mentionsOf(name string, sameFile []string, within store.Filter) ([]store.Mention, error) {
	found, err := w.journal.Mentions(path.Base(name), within)
	rivals := sync.OnceValue(func() []string {
		return slices.DeleteFunc(w.namesakes(name, found), func(other string) bool { return slices.Contains(sameFile, other) })
	})
	fits := func(m store.Mention) bool {
		switch {
		case m.Path == name:
			return true
		case project.IsPath(m.Path):
			folder, ok := strings.CutSuffix(m.Path, "/"+name)
			return ok && (path.Base(folder) == w.Place.Name || folder == filepath.ToSlash(w.Place.Top) || strings.Contains(name, "/") &&
				!slices.ContainsFunc(rivals(), func(other string) bool { return len(other) > len(name) && endsWith(m.Path, other) }))
		}
		return m.InText && endsWith(name, m.Path) && !slices.ContainsFunc(rivals(), func(other string) bool { return endsWith(other, m.Path) })
	}
	return slices.DeleteFunc(slices.Clone(found), func(m store.Mention) bool { return !fits(m) }), err
}

// namesakes returns the project's files that end in the same element as name. Without git, the mentions must tell.
func (w *Workspace) namesakes(name string, mentions []store.Mention) (paths []string) {
	if repository, err := w.repository(); err == nil {
		if paths, err := repository.Named(path.Base(name)); err == nil {
			return paths
		}
	}
	for _, m := range mentions {
		if !project.IsPath(m.Path) && (!m.InText || !endsWith(name, m.Path)) && !slices.Contains(paths, m.Path) {
			paths = append(paths, m.Path)
		}
	}
	return paths
}
