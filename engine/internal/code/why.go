package code

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Clues is all that links entries to a file, or to some of its lines.
type Clues struct {
	File                     // without the lines that are not on disk
	Mentions []store.Mention // by entries other than turns and commits
	// Turns and Messages is the turns and commits that changed it, the latest first.
	Turns, Messages []Captured
	Links           []Link // to the commits that wrote it
	// Commits is those commits, the latest first.
	Commits []*git.Commit
	FirstAt []File // where the lines were in those commits
	// HistoryNote says why history could not be followed, or not all the way. It is "" if it could.
	HistoryNote string
}

// IsCommitted is false for the commit that stands for the changes on disk.
func IsCommitted(c *git.Commit) bool { return c.Hash != uncommitted }

// maxEdits bounds the commits of one file whose entries are looked for.
const maxEdits = 100

// Clues returns what links entries to a file. Without git or a repository, it uses only the paths that entries name.
// It fails if neither the disk, git nor any entry knows the path.
func (w *Workspace) Clues(named string) (c Clues, err error) {
	f, top := Resolve(w.Place, named), w.Place.Folder()
	if f.Path == "." || top != "" && project.IsPath(f.Path) {
		return c, problem.NotFound("%s is not a file within %s: give the path of one", plain.Line(f.Path, 200), plain.Line(top, 200))
	}
	onDisk := exists(top, f.Path)
	if onDisk && f.From != 0 {
		if f.To, err = lastLine(filepath.Join(top, f.Path), f); err != nil {
			return c, err
		}
	} else if top != "" {
		f.From, f.To = 0, 0
	}
	c.File = f
	var l *linker
	var ofLines, ofFile []git.Edit
	var gap error
	if !w.isFolder(f.Path) {
		l, gap = w.startLinker()
		if gap == nil {
			defer l.log.Close()
			ofLines, ofFile, gap = l.findEdits(f, onDisk)
		}
	}
	edits := slices.Concat(ofLines, ofFile)
	if c.Mentions, err = w.mentions(f.Path, edits); err != nil {
		return c, err
	}
	if top != "" && !onDisk && len(edits) == 0 && !slices.ContainsFunc(c.Mentions, func(m store.Mention) bool { return !IsAbove(m.Path, f.Path) }) {
		return c, problem.NotFound("there is no file %s in %s, and no thought names it: check the path", plain.Line(f.Path, 200), plain.Line(top, 200))
	}
	turns := c.takeCaptured()
	if l != nil && gap == nil {
		l.file = newAskedFile(f.Path, edits, c.Mentions)
		if f.From != 0 {
			edits = ofLines
		}
		if gap = l.linkEdits(edits, &c); gap == nil {
			gap = l.linkCaptured(&c, turns)
		}
	}
	if gap != nil {
		c.HistoryNote = "Only thoughts that name it were looked for, because " + gap.Error() + "."
	}
	return c, nil
}

func newAskedFile(path string, edits []git.Edit, mentions []store.Mention) askedFile {
	f := askedFile{[]string{path}, map[int64]time.Time{}}
	for _, edit := range edits {
		f.paths = append(f.paths, edit.Paths...)
	}
	f.paths = slices.Compact(slices.Sorted(slices.Values(f.paths)))
	for _, m := range mentions {
		f.named[m.Seq] = m.Time
	}
	return f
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

// findEdits returns the edits that wrote f, and those of the whole file. For some lines, it reads
// the latter only if the file has had another name, since they can cost far more than the former.
func (l *linker) findEdits(f File, onDisk bool) (ofLines, ofFile []git.Edit, err error) {
	var blaming errgroup.Group
	if onDisk {
		blaming.Go(func() (err error) {
			ofLines, err = l.blame(f)
			return err
		})
	}
	if f.From == 0 {
		ofFile, err = l.edits(f.Path)
	}
	if err = cmp.Or(blaming.Wait(), err); err != nil {
		return nil, nil, err
	}
	hadOtherName := func(e git.Edit) bool { return e.Paths != nil && e.Paths[len(e.Paths)-1] != f.Path }
	if f.From != 0 && slices.ContainsFunc(ofLines, hadOtherName) {
		ofFile, err = l.edits(f.Path)
	}
	return ofLines, ofFile, err
}

// linkEdits puts the commits of the latest edits in c, with their entries.
func (l *linker) linkEdits(edits []git.Edit, c *Clues) (err error) {
	slices.SortStableFunc(edits, func(a, b git.Edit) int { return b.Time.Compare(a.Time) })
	var targets []string
	for _, edit := range edits {
		for _, lines := range edit.Lines {
			c.FirstAt = append(c.FirstAt, File{From: lines[0], To: lines[1]})
		}
		hash := cmp.Or(edit.Commit, uncommitted)
		if l.git.IsCut(hash) {
			c.HistoryNote = fmt.Sprintf("This clone is shallow, and its history ends at %.7s. After `git fetch --unshallow`, earlier commits are looked at too.", hash)
		} else if len(targets) < maxEdits && !slices.Contains(targets, hash) {
			targets = append(targets, hash)
		}
	}
	slices.Sort(targets)
	if c.Links, err = l.link(targets); err == nil {
		c.Links, err = l.bearing(c.Links, false)
	}
	c.Commits = slices.Clone(l.targets)
	slices.Reverse(c.Commits)
	return err
}

// blame also knows a file that git does not track yet.
func (l *linker) blame(f File) ([]git.Edit, error) {
	holder, _ := project.WorkingCopy(filepath.Join(l.Place.Top, path.Dir(f.Path)))
	if holder != l.Place.Top {
		return nil, errors.New("the file is in a submodule or another repository: ask from there")
	}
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
