package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
	"github.com/thinklog/thinklog/store/lazy"
)

var (
	// usualWorktree matches the usual places of a worktree, after the path of its repository.
	usualWorktree = lazy.Regexp(`^(.+?)(?:[/\\]\.\w+[/\\]worktrees|[/\\]\.trees|[/\\]?\.worktrees|([/\\_-]worktrees))[/\\][^/\\]+`)
	// commonBranches are what a repository's first working copy has checked out.
	commonBranches = strings.Fields("HEAD main master trunk develop dev")
)

// Removed returns the topmost folder of an absolute path that does not exist, or "" if all of the path does.
func Removed(name string) (gone string) {
	for name = filepath.Clean(name); filepath.IsAbs(name) && name != gone && !disk.Exists(name); name = filepath.Dir(name) {
		gone = name
	}
	return gone
}

// HasRemote reports whether a URL is a form of the repository's remote.
func (p Place) HasRemote(url string) bool {
	return slices.Contains([]string{p.Remote, p.Written, p.Mirror}, newRemote(url, url, p.Root).Remote)
}

// InPlaceOfRemoved returns what a path in a worktree that has been removed is in that worktree's repository.
// branch is the one that was checked out there, and fits can rule out a repository beside it. It returns any other path as it is.
func InPlaceOfRemoved(name, branch string, fits func(top string) bool) string {
	gone := Removed(name)
	if gone == "" {
		return name
	}
	usual := usualWorktree().FindStringSubmatch(name)
	// Without a dot, the folder may just as well hold the worktrees of many repositories.
	if usual != nil && !disk.Exists(usual[0]) && (usual[2] == "" || disk.Exists(filepath.Join(usual[1], ".git"))) {
		return usual[1] + name[len(usual[0]):]
	}
	name = filepath.Clean(name)
	var owners []string
	siblings, _ := os.ReadDir(filepath.Dir(gone))
	for _, sibling := range siblings {
		top := filepath.Join(filepath.Dir(gone), sibling.Name())
		if hadWorktree(top, gone, branch) && fits(top) {
			owners = append(owners, top)
		}
	}
	if len(owners) != 1 {
		return name
	}
	return owners[0] + name[len(gone):]
}

// hadWorktree reports whether gone was a worktree of the repository at top. Git forgets one that it has removed itself.
// Then the folder must be named after the repository, or after a branch of it. A main branch shows a repository of its own, since only one worktree can have that.
func hadWorktree(top, gone, branch string) bool {
	gitDir, common := gitDirs(top)
	if gitDir == "" || gitDir != common {
		return false
	}
	name := filepath.Base(gone)
	recorded := strings.TrimSpace(readStart(filepath.Join(common, "worktrees", name, "gitdir"), maxLine))
	if recorded != "" && WithoutLinks(recorded) == WithoutLinks(filepath.Join(gone, ".git")) {
		return true
	}
	if slices.Contains(commonBranches, branch) {
		return false
	}
	rest, afterRepository := strings.CutPrefix(name, filepath.Base(top))
	if afterRepository && strings.IndexAny(rest, "-_.") == 0 {
		return true
	}
	ref := "refs/heads/" + branch
	hasBranch := branch != "" && (readRef(common, ref) != "" || packedCommit(common, ref) != "")
	return hasBranch && (afterRepository || strings.HasSuffix(name, path.Base(branch)))
}

// withWorktreeOf returns the project of another working copy that has the git folder of p, or the zero Project.
// If that folder is kept apart from its first working copy, it does not lead there.
func withWorktreeOf(r *store.Reader, p Place) (store.Project, error) {
	if p.Mark == "" || p.GitDir == "" {
		return store.Project{}, nil
	}
	alike, err := r.WorkingCopiesMarked(p.Mark)
	for _, w := range alike {
		_, common := gitDirs(w.Path)
		if w.Born == p.born && (common == p.GitDir || w.Path == p.GitDir) { // and not a copy in its place
			return r.Project(w.Project)
		}
	}
	return store.Project{}, err
}
