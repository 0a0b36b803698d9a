package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/lazy"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

var (
	// usualWorktree matches the usual places of a worktree, after the path of its repository.
	usualWorktree = lazy.Regexp(`^(.+?)(?:[/\\]\.\w+[/\\]worktrees|[/\\]\.trees|[/\\]?\.worktrees|([/\\_-]worktrees))[/\\][^/\\]+`)
	// commonBranches are in so many repositories that they show nothing.
	commonBranches = strings.Fields("HEAD main master trunk develop dev")
)

// InPlaceOfRemoved returns what a path in a worktree that has been removed is in that worktree's repository.
// branch is the one that was checked out there. It returns any other path as it is.
func InPlaceOfRemoved(name, branch string) string {
	if !filepath.IsAbs(name) || disk.Exists(name) {
		return name
	}
	usual := usualWorktree().FindStringSubmatch(name)
	// Without a dot, the folder may just as well hold the worktrees of many repositories.
	if usual != nil && !disk.Exists(usual[0]) && (usual[2] == "" || disk.Exists(filepath.Join(usual[1], ".git"))) {
		return usual[1] + name[len(usual[0]):]
	}
	name = filepath.Clean(name)
	gone := name
	for gone != filepath.Dir(gone) && !disk.Exists(filepath.Dir(gone)) {
		gone = filepath.Dir(gone)
	}
	var owners []string
	siblings, _ := os.ReadDir(filepath.Dir(gone))
	for _, sibling := range siblings {
		top := filepath.Join(filepath.Dir(gone), sibling.Name())
		if hadWorktree(top, gone, branch) {
			owners = append(owners, top)
		}
	}
	if len(owners) != 1 {
		return name
	}
	return owners[0] + name[len(gone):]
}

// hadWorktree reports whether gone was a worktree of the repository at top. Git forgets one that it has removed itself.
// Then two of three signs are needed: the repository has the branch, the folder is named after the repository, or after the branch.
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
	if branch == "" || slices.Contains(commonBranches, branch) {
		return false
	}
	ref := "refs/heads/" + branch
	hasBranch := readRef(common, ref) != "" || packedCommit(common, ref) != ""
	afterRepository, afterBranch := strings.HasPrefix(name, filepath.Base(top)), strings.HasSuffix(name, path.Base(branch))
	return hasBranch && (afterRepository || afterBranch) || afterRepository && afterBranch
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
