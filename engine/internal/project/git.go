package project

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// readRepository describes the repository whose working copy is top, if it is one.
func readRepository(top string) (Place, bool) {
	gitDir := filepath.Join(top, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return Place{}, false
	}
	common, root := gitDir, top
	if !info.IsDir() { // a worktree or a submodule
		target, ok := strings.CutPrefix(readStart(gitDir, 4096), "gitdir:")
		if !ok {
			return Place{}, false
		}
		gitDir = follow(top, target)
		if common = gitDir; exists(filepath.Join(gitDir, "commondir")) {
			common = follow(gitDir, readStart(filepath.Join(gitDir, "commondir"), 4096))
			if root = common; strings.HasPrefix(filepath.Base(common), ".") {
				root = filepath.Dir(common)
			}
		}
	}
	p := Place{Name: strings.TrimSuffix(filepath.Base(root), ".git"), Root: root, Marks: marks(common)}
	p.Remote = normalRemote(remoteURL(readStart(filepath.Join(common, "config"), 1<<20)), root)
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
	return resolve(target)
}

// readStart returns the first bytes of a regular file, or "".
func readStart(path string, limit int64) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	b := make([]byte, min(limit, info.Size()))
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

// remoteURL returns the URL of origin in a git config, or else that of the first remote.
func remoteURL(config string) (url string) {
	section := ""
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			section = line
		case !strings.HasPrefix(section, "[remote ") || strings.TrimSpace(key) != "url":
		case strings.HasPrefix(section, `[remote "origin"]`):
			return strings.Trim(value, "\t \"")
		case url == "":
			url = strings.Trim(value, "\t \"")
		}
	}
	return url
}

// networkURL matches scheme://user@host:port/path and user@host:path.
var networkURL = regexp.MustCompile(`^(?:[\w+]+://(?:.*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]{2,}):)([^?#]*)`)

// normalRemote gives the ssh and https URLs of a repository the same form.
func normalRemote(url, root string) string {
	if url == "" {
		return ""
	}
	local, isFile := strings.CutPrefix(url, "file://")
	if m := networkURL.FindStringSubmatch(url); m != nil && !isFile {
		return strings.ToLower(m[1] + m[2] + "/" + strings.TrimSuffix(strings.Trim(m[3], "/"), ".git"))
	}
	return strings.TrimSuffix(follow(root, local), string(filepath.Separator)+".git")
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

func readHead(gitDir, common string) (branch, commit string) {
	commit = strings.TrimSpace(readStart(filepath.Join(gitDir, "HEAD"), 1024))
	if ref, ok := strings.CutPrefix(commit, "ref: "); ok && filepath.IsLocal(ref) {
		branch = strings.TrimPrefix(ref, "refs/heads/")
		if commit = strings.TrimSpace(readStart(filepath.Join(common, ref), 128)); commit == "" {
			if before, _, found := strings.Cut(readStart(filepath.Join(common, "packed-refs"), 1<<20), " "+ref+"\n"); found {
				commit = before[strings.LastIndexByte(before, '\n')+1:]
			}
		}
	}
	if !commitHash.MatchString(commit) {
		commit = ""
	}
	return branch, commit
}
