package code

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Clues is all that links entries to a file, or to some of its lines.
type Clues struct {
	Mentions []store.Mention
	Links    []Link // to the commits that wrote it
	// Commits is those commits, the latest first.
	Commits []*git.Commit
	FirstAt []File // where the lines were in those commits
	// Gap says why history could not be followed, or not all the way. It is "" if it could.
	Gap string
}

// IsCommitted is false for the commit that stands for the changes on disk.
func IsCommitted(c *git.Commit) bool { return c.Hash != uncommitted }

// maxEdits bounds the commits of one file whose entries are looked for.
const maxEdits = 100

// Clues goes by the paths that entries name alone if there is no git or no repository. It fails for a path that nothing knows.
func (w *Workspace) Clues(f File) (c Clues, err error) {
	top := w.Place.Folder()
	if f.Path == "." || top != "" && project.IsPath(f.Path) {
		return c, problem.NotFound("%s is not a file within %s: give the path of one", plain.Line(f.Path, 200), plain.Line(top, 200))
	}
	onDisk := exists(top, f.Path)
	if onDisk && f.From != 0 {
		if f.To, err = lastLine(filepath.Join(top, f.Path), f); err != nil {
			return c, err
		}
	}
	var edits []git.Edit
	if !w.isFolder(f.Path) {
		if edits, err = w.followHistory(f, onDisk, &c); err != nil {
			c.Gap = "Only thoughts that name it were looked for, because " + err.Error() + "."
		}
	}
	if c.Mentions, err = w.mentions(f.Path, edits); err == nil && top != "" && !onDisk && edits == nil &&
		!slices.ContainsFunc(c.Mentions, func(m store.Mention) bool { return !IsAbove(m.Path, f.Path) }) {
		return c, problem.NotFound("there is no file %s in %s, and no thought names it: check the path", plain.Line(f.Path, 200), plain.Line(top, 200))
	}
	return c, err
}

// lastLine returns the last of f's lines that the file has, and fails if it has none of them.
func lastLine(name string, f File) (int, error) {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return 0, problem.Invalid("%s is not a plain file, so it has no lines: leave the line out", plain.Line(f.Path, 200))
	}
	text, err := os.ReadFile(name)
	lines := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		lines++
	}
	if err == nil && f.From > lines {
		return 0, problem.NotFound("%s has only %s: give one of those, or none", plain.Line(f.Path, 200), plain.Count(lines, "line"))
	}
	return min(f.To, lines), err
}

// followHistory puts the commits that wrote f, and their entries, in c. It returns the edits that it found, even if it then fails.
func (w *Workspace) followHistory(f File, onDisk bool, c *Clues) (edits []git.Edit, err error) {
	l, err := w.startLinker()
	if err != nil {
		return nil, err
	}
	defer l.log.Close()
	if onDisk {
		if edits, err = l.blame(f); err != nil {
			return nil, err
		}
	}
	// For some lines, the whole file's history is read only if it is known to hold other names, since it can cost far more than the blame.
	var ofFile []git.Edit
	whole := f.From == 0 || !onDisk
	if whole || slices.ContainsFunc(edits, func(e git.Edit) bool { return e.Paths != nil && e.Paths[len(e.Paths)-1] != f.Path }) {
		if ofFile, err = w.edits(f.Path); err != nil {
			return edits, err
		}
	}
	if whole {
		edits, ofFile = append(edits, ofFile...), nil
	}
	slices.SortStableFunc(edits, func(a, b git.Edit) int { return b.Time.Compare(a.Time) })
	targets, paths := []string{}, []string{f.Path}
	for _, edit := range edits {
		for _, lines := range edit.Lines {
			c.FirstAt = append(c.FirstAt, File{From: lines[0], To: lines[1]})
		}
		switch paths = append(paths, edit.Paths...); {
		case l.git.IsCut(edit.Commit):
			c.Gap = fmt.Sprintf("This clone is shallow, and its history ends at %.7s. After `git fetch --unshallow`, earlier commits are looked at too.", edit.Commit)
		case edit.Commit == "":
			targets = append(targets, uncommitted)
		case len(targets) < maxEdits && !slices.Contains(targets, edit.Commit):
			targets = append(targets, edit.Commit)
		}
	}
	slices.Sort(targets)
	slices.Sort(paths)
	c.Links, err = l.link(targets, slices.Compact(paths))
	c.Commits = slices.Clone(l.targets)
	slices.Reverse(c.Commits)
	return append(edits, ofFile...), err
}

// blame also knows a file that git does not track yet.
func (l *linker) blame(f File) ([]git.Edit, error) {
	untracked := []git.Edit{{Time: l.now}}
	if l.Place.Commit == "" {
		return untracked, nil
	}
	edits, err := l.git.Blame(f.Path, f.From, f.To)
	if err != nil {
		if tracked, listErr := l.git.Named(path.Base(f.Path)); listErr == nil && !slices.Contains(tracked, f.Path) {
			return untracked, nil
		}
	}
	return edits, err
}
