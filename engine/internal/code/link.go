package code

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Evidence says how an entry is known to belong to a commit, the surest first.
type Evidence int

// The kinds of evidence.
const (
	OnParent  Evidence = iota + 1 // it was written on the commit's parent
	Rewritten                     // it was written for a commit that was rebased, amended or squashed into this one
	NearInTime
	Afterwards // it was written on the commit itself, and led to no other
)

// Link says that an entry belongs to a commit.
type Link struct {
	store.Head
	To       *git.Commit
	Evidence Evidence
}

// How long after an entry its commit may come, if it is not made on top of the entry's own.
const (
	maxWait    = 30 * 24 * time.Hour // with paths or changes that agree
	maxGuessed = 14 * 24 * time.Hour // with nothing but a branch that was merged
	sameDay    = 24 * time.Hour      // with nothing but time
)

// InRange returns, in order, the numbers of the entries that belong to the commits of a range. It passes over some kinds of evidence.
func (w *Workspace) InRange(text string, without ...Evidence) ([]int64, error) {
	repository, err := w.repository()
	if err != nil {
		return nil, problem.NotFound("commits: %v", err)
	}
	commits, err := repository.Range(text)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(commits, func(c *git.Commit) bool { return repository.IsCut(c.Hash) }) {
		return nil, problem.NotFound("commits: this clone is shallow, and its history ends within that range: run `git fetch --unshallow` first")
	}
	_, links, err := w.linksTo(commits)
	if err != nil {
		return nil, err
	}
	messages, err := w.messagesOf(repository, strings.Fields(text))
	seqs := slices.Collect(maps.Values(messages))
	for _, link := range links {
		if !slices.Contains(without, link.Evidence) {
			seqs = append(seqs, link.Seq)
		}
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), err
}

// linksTo returns the links to some commits, and the linker that made them, whose log is closed.
func (w *Workspace) linksTo(commits []*git.Commit) (*linker, []Link, error) {
	l, err := w.startLinker()
	if err != nil {
		return nil, nil, err
	}
	defer l.log.Close()
	links, err := l.link(hashes(commits))
	return l, links, err
}

// link returns the links to the commits with these hashes, which are in order, and of which one may be uncommitted.
func (l *linker) link(targets []string) (links []Link, err error) {
	if len(targets) == 0 {
		return nil, nil
	}
	heads, err := l.read(targets)
	if err != nil || len(l.targets) == 0 {
		return nil, err
	}
	var open []options
	for _, e := range heads {
		o := l.optionsFor(e)
		if o.byPath == nil {
			links = append(links, l.linksTo(o.usual, e)...)
		} else {
			open = append(open, o)
		}
	}
	chosen, err := l.chooseByPath(open)
	if err = cmp.Or(err, l.err); err != nil {
		return nil, err
	}
	return l.toTargets(append(links, chosen...))
}

// linksTo links an entry to some commits. Without any, it takes the one that the entry was written on or, if a rebase has lost that, its branch's last.
func (l *linker) linksTo(commits []*git.Commit, e store.Head) (links []Link) {
	head := l.commits[e.Commit]
	own := l.own[e.Branch]
	if head == nil && own != nil && !own[len(own)-1].Authored.After(e.Time) {
		head = own[len(own)-1]
	}
	if len(commits) == 0 && head != nil {
		return []Link{{e, head, Afterwards}}
	}
	for _, c := range commits {
		if firstParent(c) == e.Commit {
			links = append(links, Link{e, c, OnParent})
		} else {
			links = append(links, Link{e, c, NearInTime})
		}
	}
	return links
}
