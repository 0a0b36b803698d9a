package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store/disk"
)

// gitDirs returns the git folder of the working copy at top, and the one that all its worktrees share. Both are "" if there is none.
func gitDirs(top string) (gitDir, common string) {
	gitDir = filepath.Join(top, ".git")
	if info, err := os.Stat(gitDir); err != nil {
		return "", ""
	} else if info.IsDir() {
		return gitDir, gitDir
	}
	target, ok := strings.CutPrefix(readStart(gitDir, maxLine), "gitdir:") // a worktree or a submodule
	if !ok {
		return "", ""
	}
	gitDir = follow(top, target)
	if disk.Exists(filepath.Join(gitDir, "commondir")) {
		return gitDir, follow(gitDir, readStart(filepath.Join(gitDir, "commondir"), maxLine))
	}
	return gitDir, gitDir
}

// WorkingCopy returns the Top and the GitDir of a folder, which costs less than to Locate it.
func WorkingCopy(dir string) (top, common string) {
	for top = Resolve(dir); top != filepath.Dir(top); top = filepath.Dir(top) {
		_, common = gitDirs(top)
		if common != "" {
			return top, common
		}
	}
	return "", ""
}

// readRepository describes the repository whose working copy is top, if it is one.
func (c Cache) readRepository(top string) (Place, bool) {
	gitDir, common := gitDirs(top)
	if gitDir == "" {
		return Place{}, false
	}
	root := top
	if common != gitDir { // a worktree belongs to the folder that holds .git or .bare, or else to the bare repository itself
		root = common
		if strings.HasPrefix(filepath.Base(common), ".") {
			root = filepath.Dir(common)
		}
	}
	return Place{
		Name: strings.TrimSuffix(filepath.Base(root), ".git"), Root: root, Top: top, GitDir: common,
		Mark: madeMark(common), Start: startMark(common), born: bornMark(common),
		settings: c.readSettings(root, gitDir, common), head: c.readHead(gitDir, common), Cache: c,
	}, true
}

// Repository opens the working copy with git.
func (p Place) Repository(ctx context.Context) (*git.Repository, error) {
	return git.Open(ctx, p.Top, p.GitDir, p.Branch)
}

// hasCommit reports whether the repository is known to have a commit. It runs git only if the reflog does not show that.
func (p Place) hasCommit(hash string) bool {
	if p.Top == "" || !commitHash().MatchString(hash) {
		return false
	}
	if hash == p.Commit || strings.Contains(readStart(filepath.Join(p.GitDir, "logs", "HEAD"), maxFile), " "+hash+" ") {
		return true
	}
	repository, err := p.Repository(context.Background())
	return err == nil && repository.Has(hash)
}
