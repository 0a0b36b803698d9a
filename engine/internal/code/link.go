package code

import (
	"cmp"
	"slices"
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

// maxWait is how long after an entry its commit may come, if nothing but time, path and branch links the two.
const maxWait = 14 * 24 * time.Hour

// InRange returns the numbers of the entries that belong to the commits of a range, in order.
func (w *Workspace) InRange(text string) ([]int64, error) {
	links, err := w.rangeLinks(text)
	return numbers(links), err
}

// LedTo is InRange for one commit, without what came afterwards.
func (w *Workspace) LedTo(hash string) ([]int64, error) {
	links, err := w.rangeLinks(hash)
	return numbers(slices.DeleteFunc(links, func(l Link) bool { return l.Evidence == Afterwards })), err
}

func numbers(links []Link) (seqs []int64) {
	for _, l := range links {
		seqs = append(seqs, l.Seq)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs)
}

func (w *Workspace) rangeLinks(text string) ([]Link, error) {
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
	l, err := w.startLinker()
	if err != nil {
		return nil, err
	}
	defer l.log.Close()
	return l.link(hashes(commits))
}

// link returns the links to the commits with these hashes, which are in order, and of which one may be uncommitted.
func (l *linker) link(targets []string) (links []Link, err error) {
	if len(targets) == 0 {
		return nil, nil
	}
	heads, err := l.read(targets)
	if err != nil {
		return nil, err
	}
	var unplaced []store.Head
	for _, e := range heads {
		if found, decided := l.byParent(e); decided {
			links = append(links, found...)
		} else if l.file.paths == nil || e.Commit+e.Branch != "" {
			unplaced = append(unplaced, e)
		}
	}
	near, err := l.byTime(unplaced, links)
	if err = cmp.Or(err, l.err); err != nil {
		return nil, err
	}
	return l.toTargets(append(links, near...))
}

// byParent links an entry to the first commit that was made on top of the one that it was written on.
// That need not be a target. decided is false if the commits' parents cannot tell.
func (l *linker) byParent(e store.Head) (links []Link, decided bool) {
	children := l.children[e.Commit]
	if e.Commit == "" && e.Branch == "" {
		return nil, false
	}
	if e.Commit == "" { // either there was none yet, or the entry comes from a transcript that does not say
		first := l.firstAfter(e, children, maxWait, func(c *git.Commit) bool { return !l.git.IsCut(c.Hash) })
		return linksTo(first, e), first != nil
	}
	var first []*git.Commit
	if l.isTopic(e.Branch) {
		if first = l.firstAfter(e, children, 0, func(c *git.Commit) bool { return slices.Contains(l.madeOn[c], e.Branch) }); first == nil {
			if tips := l.tips[e.Branch]; len(tips) > 0 && !slices.ContainsFunc(tips, func(tip string) bool { return tip != e.Commit }) {
				return l.afterwards(e), true // the branch has not moved since
			}
			first = l.firstAfter(e, children, 0, func(c *git.Commit) bool { return !l.onTrunk[c] && l.madeOn[c] == nil && l.mayBeMadeFor(e, c) })
		}
	} else {
		// A workflow that began on an earlier commit is about that work, and not about the next branch.
		carriedOver := e.Branch != "" && !e.Workflow.IsZero() && l.workflowBase[e.Workflow] != e.Commit
		first = l.firstAfter(e, children, 0, func(c *git.Commit) bool { return (l.onTrunk[c] || !carriedOver) && l.mayBeMadeFor(e, c) })
		if first == nil && carriedOver {
			return l.afterwards(e), true
		}
	}
	if head := l.commits[e.Commit]; first == nil && head != nil && !l.included[head] && children == nil {
		return l.afterwards(e), true // its commit was amended, or its branch ended there
	}
	return linksTo(first, e), first != nil
}

// mayBeMadeFor rules out a merge other than a trunk's, a commit of another person, and one of a branch that was in use before the entry.
func (l *linker) mayBeMadeFor(e store.Head, c *git.Commit) bool {
	inUse := func(branch string) bool {
		start, known := l.branchStart[branch]
		return known && branch != e.Branch && start.Before(e.Time)
	}
	if len(c.Parents) > 1 && !l.onTrunk[c] || slices.ContainsFunc(l.madeOn[c], inUse) {
		return false
	}
	if user := l.git.User; !l.userCommits || user.Is(c.Author) || user.Is(c.Committer) {
		return true
	}
	// The journal does not know its authors' names in git, apart from the user's.
	if _, known := l.byUser[e.Session]; !known {
		written, err := l.journal.Entry(e.Seq)
		l.byUser[e.Session], l.err = written.Author == l.author, cmp.Or(l.err, err)
	}
	return !l.byUser[e.Session]
}

// afterwards links an entry to the commit that it was written on.
func (l *linker) afterwards(e store.Head) []Link {
	if head := l.commits[e.Commit]; head != nil {
		return []Link{{e, head, Afterwards}}
	}
	return nil
}

func linksTo(commits []*git.Commit, e store.Head) (links []Link) {
	for _, c := range commits {
		if links = append(links, Link{e, c, NearInTime}); firstParent(c) == e.Commit {
			links[len(links)-1].Evidence = OnParent
		}
	}
	return links
}
