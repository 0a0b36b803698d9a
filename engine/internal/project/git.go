package project

import (
	"context"
	"io"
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
	if gitDir = follow(top, target); disk.Exists(filepath.Join(gitDir, "commondir")) {
		return gitDir, follow(gitDir, readStart(filepath.Join(gitDir, "commondir"), maxLine))
	}
	return gitDir, gitDir
}

// WorkingCopy returns the Top and the GitDir of a folder, which costs less than to Locate it.
func WorkingCopy(dir string) (top, common string) {
	for top = Resolve(dir); top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, common = gitDirs(top); common != "" {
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
	if common != gitDir {
		if root = common; strings.HasPrefix(filepath.Base(common), ".") {
			root = filepath.Dir(common)
		}
	}
	p := Place{Name: strings.TrimSuffix(filepath.Base(root), ".git"), Root: root, Top: top, GitDir: common, Mark: madeMark(common), Start: startMark(common), born: bornMark(common)}
	r, known := c.readRemote(root, gitDir, common)
	p.setRemote(r)
	h := c.readHead(gitDir, common)
	p.Branch, p.Commit, p.remoteUnknown, p.Cache = h.Branch, h.Commit, !known, c
	return p, true
}

// follow resolves a path that git wrote into a file in dir.
func follow(dir, target string) string {
	if target = strings.TrimSpace(target); !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return Resolve(target)
}

// openRegular returns a file and its size, or nil if it cannot be read or is not a regular file.
func openRegular(path string) (*os.File, int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return nil, 0
	}
	f, _ := os.Open(path)
	return f, info.Size()
}

// These bound what is read of a file that should hold one path or reference, and of any other.
const (
	maxLine = 4096
	maxFile = 1 << 20
)

// readStart returns the first bytes of a regular file, or "".
func readStart(path string, limit int64) string {
	f, size := openRegular(path)
	if f == nil {
		return ""
	}
	defer f.Close()
	b := make([]byte, min(limit, size))
	n, _ := io.ReadFull(f, b)
	return string(b[:n])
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
