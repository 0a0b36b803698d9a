package git

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
)

// Commit is a commit without its content. Its times are whole seconds. A rebase keeps Authored.
type Commit struct {
	Hash                string
	Parents             []string
	Authored, Committed time.Time
	Author, Committer   Person
	Subject             string
	// Outline says that it has only its hash, its parents, and Committed as both times.
	Outline bool
}

const commitFormat = "--format=%H%x00%P%x00%at%x00%ct%x00%an%x00%ae%x00%cn%x00%ce%x00%<(200,trunc)%s"

// parseCommit returns nil for a line that is not in commitFormat.
func parseCommit(line string) *Commit {
	f := strings.Split(line, "\x00")
	if len(f) != 9 {
		return nil
	}
	return &Commit{f[0], strings.Fields(f[1]), unixTime(f[2]), unixTime(f[3]), Person{f[4], f[5]}, Person{f[6], f[7]}, strings.TrimSpace(f[8]), false}
}

func unixTime(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64) // git prints nothing for a damaged date, which then is long ago
	return time.Unix(seconds, 0)
}

func (r *Repository) list(stdin string, args ...string) (commits []*Commit, err error) {
	out, err := r.run(stdin, append([]string{"rev-list", commitFormat, "--no-walk"}, args...)...)
	for line := range strings.Lines(out) {
		c := parseCommit(line)
		if c != nil {
			commits = append(commits, c)
		}
	}
	return commits, err
}

// Range returns the commits of a range such as main..HEAD. A single revision means that one commit.
func (r *Repository) Range(text string) ([]*Commit, error) {
	revisions := strings.Fields(text)
	if len(revisions) == 0 || strings.Contains(" "+strings.Join(revisions, " "), " -") || strings.Contains(text, "\x00") {
		return nil, problem.Invalid("commits: %q is not a range: give one such as main..HEAD", plain.Line(text, 80))
	}
	commits, err := r.list("", append(revisions, "--")...)
	if err == nil && commits == nil && !strings.Contains(text, "..") && !strings.Contains(text, "^") {
		err = errors.New("it names no commit")
	}
	if err != nil {
		fix := "give one such as main..HEAD, of branches or commits that this clone has"
		if r.IsShallow() {
			fix = "this clone is shallow, so run `git fetch --unshallow` first"
		}
		return nil, problem.Invalid("commits: %q is not a range here (%v): %s", plain.Line(text, 80), err, fix)
	}
	return commits, nil
}

// Commits returns the commits that have these full hashes and, if asked, their parents.
func (r *Repository) Commits(hashes []string, withParents bool) ([]*Commit, error) {
	var revisions strings.Builder
	for _, hash := range hashes {
		revisions.WriteString(hash + "\n")
		if withParents {
			revisions.WriteString(hash + "^@\n")
		}
	}
	if len(hashes) == 0 {
		return nil, nil
	}
	return r.list(revisions.String(), "--stdin")
}

// Has reports whether the repository has the commit with this full hash.
func (r *Repository) Has(hash string) bool {
	out, _ := r.run(hash+"\n", "cat-file", "--batch-check=%(objecttype)") // after a failure, it is not known to have it
	return out == "commit\n"
}

// FirstCommit returns the hash of the commit that HEAD's history begins with, or "".
func (r *Repository) FirstCommit() string {
	out, _ := r.run("", "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") // it fails before the first commit
	return strings.TrimSpace(out)
}

// onlyFull leaves out what is not a full hash, since an imported entry may name anything as its commit.
func onlyFull(hashes []string) []string {
	return slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return len(hash) < 40 || strings.Trim(hash, "0123456789abcdef") != "" })
}

// InHistory returns which of the commits with these full hashes HEAD is, or was built on.
func (r *Repository) InHistory(hashes []string) (map[string]bool, error) {
	hashes = onlyFull(hashes)
	known, err := r.run(strings.Join(hashes, "\n")+"\n", "cat-file", "--batch-check=%(objectname) %(objecttype)")
	if err != nil {
		return nil, err
	}
	in, revisions := map[string]bool{}, "^HEAD\n"
	for line := range strings.Lines(known) {
		if hash, ok := strings.CutSuffix(line, " commit\n"); ok {
			in[hash] = true
			revisions += hash + "\n"
		}
	}
	outside, err := r.run(revisions, "rev-list", "--stdin")
	for hash := range strings.FieldsSeq(outside) {
		delete(in, hash)
	}
	return in, err
}
