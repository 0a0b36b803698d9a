package git

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/store/lazy"
)

// Graph is a repository's recent history.
type Graph struct {
	Commits  []*Commit // outlines, which cost a fifth of reading them whole
	Branches []Branch
	// MadeOn gives the branch of each commit that this working copy remembers making. For a detached HEAD, that is whatever was checked out.
	MadeOn map[string]string
}

// Branch is a local branch, or a remote's under the name that it has there.
type Branch struct {
	Name, Tip string
	Local     bool
	Default   bool // it is the one that a new clone checks out
}

// Branches returns the local branches and those of the remotes.
func (r *Repository) Branches() (branches []Branch, err error) {
	out, err := r.run("", "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		name, local := strings.CutPrefix(fields[len(fields)-1], "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(name, "refs/remotes/"), "/")
		}
		branches = append(branches, Branch{name, fields[0], local, !local && len(fields) == 3})
	}
	return branches, err
}

var (
	// switched matches a reflog's entry for a change of branch: the old one, if it says, and the new one.
	switched  = lazy.Regexp(`^(?:(?:checkout: moving from |Branch: renamed refs/heads/)(\S+)|.*\(finish\): returning) to (?:refs/heads/)?(\S+)`)
	committed = lazy.Regexp(`^(?:commit(?: \(\w+\))?|cherry-pick|revert): `)
)

// madeOn reads the latest entries of HEAD's reflog. Without a reflog, it finds nothing.
func (r *Repository) madeOn() map[string]string {
	out, _ := r.run("", "log", "--walk-reflogs", "--max-count=2000", "--format=%H %gs", "HEAD", "--")
	branches, before := map[string]string{}, r.branch
	var since []string // the commits since the next older change of branch
	assign := func(branch string) {
		for _, hash := range since {
			branches[hash] = branch
		}
		since = nil
	}
	for line := range strings.Lines(out) {
		hash, action, _ := strings.Cut(line, " ")
		m := switched().FindStringSubmatch(action)
		if committed().MatchString(action) {
			since = append(since, hash)
		} else if m != nil {
			assign(m[2])
			before = cmp.Or(m[1], m[2])
		}
	}
	assign(before)
	return branches
}

// MadeOnBranches returns the branch of each commit that the reflogs of the present branches remember being made.
func (r *Repository) MadeOnBranches() map[string]string {
	out, _ := r.run("", "log", "--walk-reflogs", "--max-count=2000", "--format=%H %gD %gs", "--branches", "--") // there may be no reflog
	branches := map[string]string{}
	for line := range strings.Lines(out) {
		f := strings.SplitN(line, " ", 3)
		if len(f) == 3 && committed().MatchString(f[2]) {
			branches[f[0]], _, _ = strings.Cut(strings.TrimPrefix(f[1], "refs/heads/"), "@{")
		}
	}
	return branches
}

// Log reads a Graph in the background, the latest first, while its caller finds out how far back it needs them.
type Log struct {
	oldest atomic.Int64 // in Unix seconds
	stop   context.CancelFunc
	done   chan struct{}
	graph  Graph
	err    error
}

// StartLog reads the commits of all branches from a time on, with those that only the reflogs remember, and
// those of any branches that are gone. Close must be called.
func (r *Repository) StartLog(since time.Time, gone ...Branch) *Log {
	ctx, stop := context.WithCancel(r.ctx)
	l := &Log{stop: stop, done: make(chan struct{})}
	l.oldest.Store(since.Unix())
	go func() {
		defer close(l.done)
		var listing errgroup.Group
		listing.Go(func() (err error) {
			l.graph.Branches, err = r.Branches()
			l.graph.Branches, l.graph.MadeOn = append(l.graph.Branches, gone...), r.madeOn()
			return err
		})
		l.err = cmp.Or(l.read(ctx, r, gone), listing.Wait())
	}()
	return l
}

// maxOlder is how many commits in a row must be too old for a log to end, since a wrong clock can date one too early.
const maxOlder = 20

func (l *Log) read(ctx context.Context, r *Repository, gone []Branch) error {
	var tips []string
	for _, b := range gone {
		tips = append(tips, b.Tip)
	}
	cmd := r.command(ctx, slices.Concat([]string{"rev-list", "--timestamp", "--parents", "--ignore-missing", "--branches", "--remotes", "--reflog", "HEAD"}, onlyFull(tips), []string{"--"})...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	older := 0
	for lines := bufio.NewScanner(out); older < maxOlder && lines.Scan(); {
		f := strings.Fields(lines.Text())
		if len(f) >= 2 {
			c := parseOutline(f)
			l.graph.Commits = append(l.graph.Commits, c)
			older++
			if c.Committed.Unix() >= l.oldest.Load() {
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
func (l *Log) Since(t time.Time) (Graph, error) {
	l.oldest.Store(max(l.oldest.Load(), t.Unix()))
	<-l.done
	return l.graph, l.err
}

// Close ends the reading.
func (l *Log) Close() {
	l.stop()
	<-l.done
}
