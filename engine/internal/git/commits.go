package git

import (
	"bufio"
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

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
}

const commitFormat = "--format=%H%x00%P%x00%at%x00%ct%x00%an%x00%ae%x00%cn%x00%ce%x00%<(200,trunc)%s"

// parseCommit returns nil for a line that is not in commitFormat.
func parseCommit(line string) *Commit {
	f := strings.Split(line, "\x00")
	if len(f) != 9 {
		return nil
	}
	return &Commit{f[0], strings.Fields(f[1]), unixTime(f[2]), unixTime(f[3]), Person{f[4], f[5]}, Person{f[6], f[7]}, strings.TrimSpace(f[8])}
}

func unixTime(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64) // git prints nothing for a damaged date, which then is long ago
	return time.Unix(seconds, 0)
}

func (r *Repository) list(stdin string, args ...string) (commits []*Commit, err error) {
	out, err := r.run(stdin, append([]string{"rev-list", commitFormat, "--no-walk"}, args...)...)
	for line := range strings.Lines(out) {
		if c := parseCommit(line); c != nil {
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
		if revisions.WriteString(hash + "\n"); withParents {
			revisions.WriteString(hash + "^@\n")
		}
	}
	if len(hashes) == 0 {
		return nil, nil
	}
	return r.list(revisions.String(), "--stdin")
}

// Branch is a local branch, or a remote's under the name that it has there.
type Branch struct {
	Name, Tip string
	Default   bool // it is the one that a new clone checks out
}

func (r *Repository) branches() (branches []Branch, err error) {
	out, err := r.run("", "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		name, local := strings.CutPrefix(fields[len(fields)-1], "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(name, "refs/remotes/"), "/")
		}
		branches = append(branches, Branch{name, fields[0], !local && len(fields) == 3})
	}
	return branches, err
}

// Log reads the branches and their commits in the background, the latest first, while its caller finds out how far back it needs them.
// They have only their hashes, their parents, and Committed as both times, which costs a fifth of reading them whole.
type Log struct {
	oldest   atomic.Int64 // in Unix seconds
	stop     context.CancelFunc
	done     chan struct{}
	commits  []*Commit
	branches []Branch
	err      error
}

// StartLog reads the commits of all branches from a time on, with those that only the reflogs remember. Close must be called.
func (r *Repository) StartLog(since time.Time) *Log {
	ctx, stop := context.WithCancel(r.ctx)
	l := &Log{stop: stop, done: make(chan struct{})}
	l.oldest.Store(since.Unix())
	go func() {
		defer close(l.done)
		var listing errgroup.Group
		listing.Go(func() (err error) {
			l.branches, err = r.branches()
			return err
		})
		l.err = cmp.Or(l.read(ctx, r), listing.Wait())
	}()
	return l
}

// maxOlder is how many commits in a row must be too old for a log to end, since a wrong clock can date one too early.
const maxOlder = 20

func (l *Log) read(ctx context.Context, r *Repository) error {
	cmd := r.command(ctx, "rev-list", "--timestamp", "--parents", "--ignore-missing", "--branches", "--remotes", "--reflog", "HEAD", "--")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	older := 0
	for lines := bufio.NewScanner(out); older < maxOlder && lines.Scan(); {
		if f := strings.Fields(lines.Text()); len(f) >= 2 {
			c := &Commit{Hash: f[1], Parents: f[2:], Authored: unixTime(f[0]), Committed: unixTime(f[0])}
			if l.commits, older = append(l.commits, c), older+1; c.Committed.Unix() >= l.oldest.Load() {
				older = 0
			}
		}
	}
	out.Close() // which ends git, if it has more to say
	if err := cmd.Wait(); older < maxOlder {
		return explain(cmd, "rev-list", err)
	}
	return nil
}

// Since waits for the commits from a time on. It may return earlier ones too.
func (l *Log) Since(t time.Time) ([]*Commit, []Branch, error) {
	l.oldest.Store(max(l.oldest.Load(), t.Unix()))
	<-l.done
	return l.commits, l.branches, l.err
}

// Close ends the reading.
func (l *Log) Close() {
	l.stop()
	<-l.done
}
