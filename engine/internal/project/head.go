package project

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store/lazy"
)

var commitHash = lazy.Regexp(`^[0-9a-f]{40,64}$`)

// head is what is checked out. Branch is "" for a detached HEAD, and Commit is "" before the first commit.
type head struct {
	Branch, Commit string
	// Moved is when the branch got that commit, or zero if that is not known.
	Moved time.Time `json:"-"`
}

// maxSymbolic is how many references may lead to one another, as in git.
const maxSymbolic = 5

// readHead returns what is checked out. HEAD and its branch are usually files of one line each, which are quicker
// to read than a cached answer. Git is asked only if the branch has no file: it is packed, in a table, or has no commit yet.
func (c Cache) readHead(gitDir, common string) head {
	value, ref := readRef(gitDir, "HEAD"), ""
	for range maxSymbolic {
		if next, ok := strings.CutPrefix(value, "ref: "); ok && filepath.IsLocal(next) {
			value, ref = readRef(common, next), next
		}
	}
	h := head{Branch: strings.TrimPrefix(ref, "refs/heads/")}
	if ref == "" {
		h.Branch = rebasedBranch(gitDir)
	}
	if commitHash().MatchString(value) {
		h.Commit = value
		if info, err := os.Stat(filepath.Join(common, ref)); err == nil && ref != "" {
			h.Moved = info.ModTime()
		}
		return h
	}
	asked, err := c.askHead(gitDir, common, h.Branch)
	if err != nil {
		h.Commit = packedCommit(common, ref)
		return h
	}
	if h.Branch == git.UnknownBranch {
		return asked
	}
	h.Commit = asked.Commit
	return h
}

// rebasedBranch returns the branch that is in the middle of a rebase, for which git detaches HEAD, or "".
func rebasedBranch(gitDir string) string {
	for _, folder := range []string{"rebase-merge", "rebase-apply"} {
		if branch, ok := strings.CutPrefix(strings.TrimSpace(readStart(filepath.Join(gitDir, folder, "head-name"), maxLine)), "refs/heads/"); ok {
			return branch
		}
	}
	return ""
}

// readRef returns a commit's hash, or "ref: " and the name of another reference, or "".
func readRef(gitDir, name string) string {
	path := filepath.Join(gitDir, name)
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(target, "refs/") { // core.preferSymlinkRefs
		return "ref: " + target
	}
	return strings.TrimSpace(readStart(path, maxLine))
}

// askHead asks git for the commit, and for the branch too if that is unknown.
func (c Cache) askHead(gitDir, common, branch string) (h head, err error) {
	question, state := "head "+gitDir, branch
	if info, err := os.Stat(filepath.Join(common, "packed-refs")); err == nil { // it can be too large to read each time
		state = fmt.Sprint(branch, " ", info.Size(), " ", info.ModTime().UnixNano())
	}
	now := stamp(question+" "+state, []string{tableList(gitDir), tableList(common)})
	known := loadAnswer[head](c, question)
	if known.Stamp == now {
		return known.Value, nil
	}
	h.Commit, err = git.Dir(gitDir).Commit()
	if err == nil && branch == git.UnknownBranch {
		h.Branch, err = git.Dir(gitDir).Branch()
	}
	if err == nil {
		answer[head]{Value: h, Stamp: now}.save(c, question)
	}
	return h, err
}

// tableList returns the file that changes with every reference, if a repository keeps those in tables.
func tableList(gitDir string) string { return filepath.Join(gitDir, "reftable", "tables.list") }

// packedCommit finds a packed reference when git cannot be asked. An entry without its commit would count as part of every branch.
func packedCommit(common, ref string) string {
	f, _ := openRegular(filepath.Join(common, "packed-refs"))
	if f == nil {
		return ""
	}
	defer f.Close()
	for lines := bufio.NewScanner(f); lines.Scan(); {
		commit, name, _ := strings.Cut(lines.Text(), " ")
		if name == ref && commitHash().MatchString(commit) {
			return commit
		}
	}
	return ""
}
