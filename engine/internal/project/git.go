package project

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// gitDirs returns the git folder of the working copy at top, and the one that all its worktrees share. Both are "" if there is none.
func gitDirs(top string) (gitDir, common string) {
	gitDir = filepath.Join(top, ".git")
	if info, err := os.Stat(gitDir); err != nil {
		return "", ""
	} else if info.IsDir() {
		return gitDir, gitDir
	}
	target, ok := strings.CutPrefix(readStart(gitDir, 4096), "gitdir:") // a worktree or a submodule
	if !ok {
		return "", ""
	}
	if gitDir = follow(top, target); exists(filepath.Join(gitDir, "commondir")) {
		return gitDir, follow(gitDir, readStart(filepath.Join(gitDir, "commondir"), 4096))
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
func readRepository(top string) (Place, bool) {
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
	p := Place{Name: strings.TrimSuffix(filepath.Base(root), ".git"), Root: root, Top: top, GitDir: common, Marks: marks(common)}
	readConfig(gitDir, common).setRemote(&p)
	p.Branch, p.Commit = readHead(gitDir, common)
	return p, true
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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

// marks returns when the repository was made, and a hash of the first thing that happened in it.
// The first commit would not do: forks share it.
func marks(common string) []string {
	var found []string
	if info, err := os.Stat(filepath.Join(common, "description")); err == nil {
		found = append(found, fmt.Sprint("made-", info.ModTime().UnixNano()))
	}
	if first, _, ok := strings.Cut(readStart(filepath.Join(common, "logs", "HEAD"), 1024), "\n"); ok {
		sum := sha256.Sum256([]byte(first))
		found = append(found, fmt.Sprintf("log-%x", sum[:12]))
	}
	return found
}
