package code

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

const anyTime = time.Duration(math.MaxInt64)

// options holds the commits that an entry may belong to. They need not be among the commits that are asked about.
type options struct {
	store.Head
	// byPath lists possible commits. The entry belongs to the first of them that changed a path which its work names.
	// It is nil if usual is certain.
	byPath iter.Seq[*git.Commit]
	// outOfOrder says that byPath is not in order of time.
	outOfOrder bool
	// usual is where the entry belongs otherwise. Without any, it stays with the commit that it was written on.
	usual []*git.Commit
	// weak says that usual is only a guess, and wrong if the work is about other files.
	weak bool
	// onlyGiven says that the paths in a text, which may be mere background, are not enough to overrule usual.
	onlyGiven bool
}

// optionsFor returns the commits that an entry may belong to, going by the branch and the commit that it was written on.
func (l *linker) optionsFor(e store.Head) options {
	head := l.commits[e.Commit]
	switch {
	case e.Commit == "" && e.Branch == "": // it was written without a working copy
		if l.file.paths != nil {
			return options{Head: e} // the paths that it names link it already
		}
		return options{Head: e, byPath: l.candidates(e, maxWait, l.isCurrent)}
	case head != nil && !l.included[head] && l.children[e.Commit] == nil: // its commit was amended, or its branch ended there
		return options{Head: e}
	case l.isTopic(e.Branch):
		return l.onTopicBranch(e)
	}
	return l.onTrunkOrDetached(e)
}

// candidates returns the commits of any branch that came within limit after an entry, that fit, and that may be for it.
func (l *linker) candidates(e store.Head, limit time.Duration, fits func(*git.Commit) bool) iter.Seq[*git.Commit] {
	return l.after(e, l.sorted, limit, func(c *git.Commit) bool { return fits(c) && l.mayBeMadeFor(e, c) })
}

// childrenFor returns the commits that were made on top of an entry's own, after it, and that may be for it.
func (l *linker) childrenFor(e store.Head) []*git.Commit {
	limit := anyTime
	if e.Commit == "" { // either there was no commit yet, or the entry comes from a transcript that does not say
		limit = maxWait
	}
	return slices.Collect(l.after(e, l.children[e.Commit], limit, func(c *git.Commit) bool { return !l.git.IsCut(c.Hash) && l.mayBeMadeFor(e, c) }))
}

// onTrunkOrDetached returns the options of an entry that was written on a trunk or a detached HEAD.
// It usually belongs to the next commit on top of its own, on whichever branch that was made.
func (l *linker) onTrunkOrDetached(e store.Head) options {
	children := l.childrenFor(e)
	if e.Branch != "" && l.isCarriedOver(e) { // it is not about the next branch
		return options{Head: e, usual: first(e, slices.Values(slices.DeleteFunc(children, func(c *git.Commit) bool { return !l.onTrunk[c] })))}
	}
	startsBranch := func(c *git.Commit) bool {
		parent := l.commits[firstParent(c)]
		return !l.onTrunk[c] && l.isCurrent(c) && (parent == nil || l.onTrunk[parent])
	}
	if len(children) == 0 { // the trunk moved before the change was committed, or the change was rebased
		return options{
			Head: e, weak: true,
			usual:  first(e, l.candidates(e, sameDay, l.isLanded)),
			byPath: l.candidates(e, maxWait, func(c *git.Commit) bool { return l.isLanded(c) || startsBranch(c) }),
		}
	}
	// A branch that was begun first, and then rebased on that child, is a rival too.
	o := options{Head: e, usual: first(e, slices.Values(children))}
	rivals := slices.AppendSeq(children, l.candidates(e, children[0].Authored.Sub(e.Time), func(c *git.Commit) bool {
		return firstParent(c) != e.Commit && startsBranch(c)
	}))
	// So is a later commit that has no entries of its own, since something unrelated may have been committed first.
	o.onlyGiven = len(rivals) == 1
	rivals = slices.AppendSeq(rivals, l.candidates(e, sameDay, func(c *git.Commit) bool {
		return l.latestOn[firstParent(c)] == nil && (l.onTrunk[c] || startsBranch(c))
	}))
	if len(rivals) > 1 {
		o.byPath = slices.Values(slices.SortedStableFunc(slices.Values(rivals), byAuthorTime))
	}
	return o
}

// onTopicBranch returns the options of an entry that was written on a branch for one piece of work.
// It usually belongs to that branch's next commit. But the branch may since have been rebased, renamed, merged, deleted or made anew.
func (l *linker) onTopicBranch(e store.Head) options {
	own, tips := l.own[e.Branch], l.tips[e.Branch]
	for _, c := range l.children[e.Commit] {
		if slices.Equal(l.madeOn[c], []string{e.Branch}) && c.Authored.Before(e.Time.Truncate(time.Second)) && c.Committed.After(e.Time) {
			return options{Head: e, usual: []*git.Commit{c}} // it was cherry-picked
		}
	}
	later := l.after(e, own, anyTime, func(c *git.Commit) bool { return !isMerge(c) })
	next := first(e, later)
	if next != nil {
		children := slices.DeleteFunc(slices.Clone(next), func(c *git.Commit) bool { return firstParent(c) != e.Commit })
		if len(children) > 0 {
			return options{Head: e, usual: children}
		}
		// Either the branch was rebased, or an earlier one of that name was merged.
		landed := l.candidates(e, min(next[0].Authored.Sub(e.Time), maxWait), func(c *git.Commit) bool { return l.onTrunk[c] })
		if wasRebased(next[0]) {
			return options{Head: e, usual: next, byPath: concat(later, landed), outOfOrder: true}
		}
		if l.isCarriedOver(e) {
			return options{Head: e}
		}
		merged := slices.DeleteFunc(l.childrenFor(e), func(c *git.Commit) bool { return l.madeOn[c] != nil })
		return options{Head: e, usual: first(e, slices.Values(append(merged, next...))), byPath: concat(landed, later), outOfOrder: true}
	}
	children := l.childrenFor(e)
	if len(tips) > 0 && (own != nil || !slices.ContainsFunc(tips, func(tip string) bool { return tip != e.Commit })) {
		// The branch has had no commit since, but the work may have moved to a new one.
		return options{Head: e, byPath: slices.Values(slices.DeleteFunc(children, func(c *git.Commit) bool { return l.onTrunk[c] }))}
	}
	for _, c := range children {
		if slices.ContainsFunc(l.latestOn[c.Hash], func(later store.Head) bool { return later.Branch == e.Branch }) || slices.Contains(tips, c.Hash) { // the trunk was fast-forwarded over the branch
			return options{Head: e, usual: []*git.Commit{c}}
		}
	}
	unclaimed := first(e, slices.Values(slices.DeleteFunc(slices.Clone(children), func(c *git.Commit) bool { return l.madeOn[c] != nil })))
	remembered := slices.DeleteFunc(unclaimed, func(c *git.Commit) bool { return l.onTrunk[c] })
	if len(remembered) > 0 {
		return options{Head: e, usual: remembered} // a commit of no other branch, which the reflog or a merge has kept
	}
	o := options{Head: e, weak: true, byPath: l.candidates(e, maxWait, func(c *git.Commit) bool {
		return l.isLanded(c) || l.isCurrent(c) && (wasRebased(c) || firstParent(c) == e.Commit)
	})}
	o.usual = l.mayHaveMerged(e)
	if o.usual == nil {
		o.usual = first(e, slices.Values(children)) // the branch was renamed
	}
	return o
}

// mayHaveMerged returns the commits on a trunk that an entry's branch may have become, going by time alone. That is the first one
// for which no other branch has newer entries. Unless a rebase has kept its time, that commit may be unrelated.
// So the commits that follow it on the same day count too, until one has entries of its own.
func (l *linker) mayHaveMerged(e store.Head) (commits []*git.Commit) {
	hasOwnEntries := func(c *git.Commit) bool {
		return slices.ContainsFunc(l.latestOn[firstParent(c)], func(other store.Head) bool {
			return other.Branch != e.Branch && other.Time.After(e.Time) && other.Time.Truncate(time.Second).Compare(c.Authored) <= 0
		})
	}
	next := first(e, l.candidates(e, maxGuessed, l.isLanded))
	commits = slices.DeleteFunc(slices.Clone(next), hasOwnEntries)
	for c := range l.candidates(e, sameDay, l.isLanded) {
		if len(commits) > 0 && (wasRebased(commits[0]) || hasOwnEntries(c)) {
			break
		}
		if !slices.Contains(next, c) && !hasOwnEntries(c) {
			commits = append(commits, c)
		}
	}
	return commits
}

func concat(a, b iter.Seq[*git.Commit]) iter.Seq[*git.Commit] {
	return slices.Values(slices.AppendSeq(slices.Collect(a), b))
}

// isCarriedOver reports whether an entry is a step of a workflow that began on another commit, as one does that ends after its work is committed.
func (l *linker) isCarriedOver(e store.Head) bool {
	return !e.Workflow.IsZero() && l.workflowBase[e.Workflow] != e.Commit
}

// isCurrent rules out a commit that only a reflog has.
func (l *linker) isCurrent(c *git.Commit) bool {
	return l.onTrunk[c] || l.included[c] || l.madeOn[c] != nil
}

// isLanded reports whether c is on a trunk, or is a target on no known branch, as in CI.
func (l *linker) isLanded(c *git.Commit) bool {
	return l.onTrunk[c] || l.isTarget[c] && l.madeOn[c] == nil
}

// mayBeMadeFor rules out a merge other than a trunk's, a commit of another person, and one of a branch that was in use before the entry.
func (l *linker) mayBeMadeFor(e store.Head, c *git.Commit) bool {
	inUse := func(branch string) bool {
		start, known := l.branchStart[branch]
		return known && branch != e.Branch && start.Before(e.Time) && e.Commit+e.Branch != ""
	}
	if isMerge(c) && !l.onTrunk[c] || slices.ContainsFunc(l.madeOn[c], inUse) {
		return false
	}
	user := l.git.User
	if !l.userCommits || user.Is(c.Author) || user.Is(c.Committer) {
		return true
	}
	// The journal does not know its authors' names in git, apart from the user's.
	if _, known := l.byUser[e.Session]; !known {
		written, err := l.journal.Entry(e.Seq)
		l.byUser[e.Session], l.err = cmp.Or(written.Author, l.author) == l.author, cmp.Or(l.err, err)
	}
	return !l.byUser[e.Session]
}
