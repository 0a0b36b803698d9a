package code

import (
	"errors"
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Unmerged returns those entries whose branch is not known to have reached what is checked out. Unlike a link
// to a commit, this makes no guesses: without git, only the current branch and the main ones count as having reached it.
func (w *Workspace) Unmerged(heads []store.Head) ([]store.Head, error) {
	heads = slices.DeleteFunc(slices.Clone(heads), func(e store.Head) bool {
		sameBranch := e.Branch == w.Place.Branch && e.Branch != git.UnknownBranch
		return w.Place.Top == "" || e.Branch+e.Commit == "" || sameBranch && (e.Branch != "" || e.Commit == w.Place.Commit)
	})
	if len(heads) == 0 {
		return nil, nil
	}
	merged := func(e store.Head) bool { return slices.Contains(git.UsualTrunks, e.Branch) }
	repository, err := w.repository()
	switch {
	case errors.Is(err, problem.ErrNotFound): // there is no git
	case err != nil:
		return nil, err
	case w.Place.Commit == "": // a branch without a commit has none of another's
		merged = func(e store.Head) bool { return e.Commit == "" && slices.Contains(git.UsualTrunks, e.Branch) }
	default:
		merged, err = w.mergedBy(repository, heads)
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(heads, merged), nil
}

// mergedBy returns a test for each of the entries. One from a main branch or a detached HEAD passes if HEAD has the commit
// that it was written on. One from any other passes if HEAD has the work that its branch did next, even rebased or squashed.
func (w *Workspace) mergedBy(repository *git.Repository, heads []store.Head) (func(store.Head) bool, error) {
	writtenOn := map[string]bool{}
	for _, e := range heads {
		writtenOn[e.Commit] = true
	}
	inHistory, err := repository.InHistory(slices.Collect(maps.Keys(writtenOn)))
	if err != nil {
		return nil, err
	}
	inHistory[""] = true // before the first commit
	onTrunk := func(e store.Head) bool { return e.Branch == "" || slices.Contains(git.UsualTrunks, e.Branch) }
	heads = slices.DeleteFunc(slices.Clone(heads), onTrunk)
	if len(heads) == 0 {
		return func(e store.Head) bool { return inHistory[e.Commit] }, nil
	}
	h, err := w.historyFor(repository, heads)
	if err != nil {
		return nil, err
	}
	merged, err := h.merged(repository, heads)
	return func(e store.Head) bool {
		if onTrunk(e) || e.Branch != w.Place.Branch && h.trunks[e.Branch] {
			return inHistory[e.Commit]
		}
		return merged[e.Seq]
	}, err
}

// Merged says of entries from a detached HEAD or any branch but a main one whether HEAD has the work that their branch did next, by their numbers.
// It leaves out those for which git knows of no such work. gone has the last tips of branches that git may have forgotten.
func (w *Workspace) Merged(heads []store.Head, gone []git.Branch) (map[int64]bool, error) {
	repository, err := w.repository()
	if err != nil || len(heads) == 0 {
		return nil, err
	}
	h, err := w.historyFor(repository, heads, gone...)
	if err != nil {
		return nil, err
	}
	return h.merged(repository, heads)
}

func (h *history) merged(repository *git.Repository, heads []store.Head) (map[int64]bool, error) {
	workOf := map[int64][]*git.Commit{}
	for _, e := range heads {
		if work := h.workAfter(e); work != nil {
			workOf[e.Seq] = work
		}
	}
	repeated, err := h.repeated(repository, slices.Concat(slices.Collect(maps.Values(workOf))...))
	merged := map[int64]bool{}
	for seq, work := range workOf {
		merged[seq] = slices.ContainsFunc(work, func(c *git.Commit) bool { return h.included[c] || repeated[c] })
	}
	return merged, err
}

// historyFor reads the commits since shortly before the first of the entries.
func (w *Workspace) historyFor(repository *git.Repository, heads []store.Head, gone ...git.Branch) (*history, error) {
	since := slices.MinFunc(heads, func(a, b store.Head) int { return a.Time.Compare(b.Time) }).Time.Add(-maxWait)
	l := &linker{Workspace: w, git: repository, log: repository.StartLog(since, gone...)}
	defer l.log.Close()
	graph, err := l.readGraph(nil, []period{{since: since, until: w.now}})
	if err != nil {
		return nil, err
	}
	maps.Copy(graph.MadeOn, repository.MadeOnBranches()) // HEAD's own reflog lacks what other worktrees did
	h := newHistory(graph, w.Place.Branch, heads)
	h.include(w.Place.Commit)
	return h, nil
}

// workAfter returns the next commit of an entry's own branch, and its last, since a review may have rewritten the next.
// If there was none, it returns the one that the entry was written on, if that is the branch's own. It takes none from a later branch of the same name.
func (h *history) workAfter(e store.Head) (work []*git.Commit) {
	if e.Branch == "" {
		return h.workAfterDetached(e)
	}
	own, head := h.own[e.Branch], h.commits[e.Commit]
	isOwn := slices.Equal(h.madeOn[head], []string{e.Branch})
	for next := range h.after(e, own, anyTime, func(c *git.Commit) bool { return !isOwn || h.goesOnFrom(c, head, e.Branch) }) {
		work = []*git.Commit{next}
		if last := own[len(own)-1]; h.goesOnFrom(last, next, e.Branch) {
			work = append(work, last)
		}
		return work
	}
	if isOwn {
		return []*git.Commit{head}
	}
	return nil
}

// goesOnFrom reports whether c was built on an earlier commit of its branch, on a rewrite of that, or on one that the branch had even before.
func (h *history) goesOnFrom(c, earlier *git.Commit, branch string) bool {
	for ; slices.Contains(h.madeOn[c], branch); c = h.commits[firstParent(c)] {
		isAmended := c.Authored.Equal(earlier.Authored) && wasRebased(c)
		if identityOf(c) == identityOf(earlier) || isAmended || c.Authored.Before(earlier.Authored) {
			return true
		}
	}
	return false
}

// workAfterDetached returns the commits that were made on top of a detached HEAD after an entry, other than on a main branch.
// If there was none, it returns the one that the entry was written on, unless that is a main branch's.
func (h *history) workAfterDetached(e store.Head) []*git.Commit {
	work := slices.Collect(h.after(e, h.children[e.Commit], maxWait, func(c *git.Commit) bool { return !h.madeOnTrunk[c] }))
	if c := h.commits[e.Commit]; work == nil && c != nil && !h.onTrunk[c] {
		return []*git.Commit{c}
	}
	return work
}

// repeated returns which of the commits that HEAD lacks were rebased or squashed into one that it has.
func (h *history) repeated(repository *git.Repository, commits []*git.Commit) (map[*git.Commit]bool, error) {
	seen := maps.Clone(h.included)
	commits = slices.DeleteFunc(commits, func(c *git.Commit) (was bool) {
		was, seen[c] = seen[c], true
		return was
	})
	mayRepeat := func(target, c *git.Commit) bool {
		return !target.Committed.Before(c.Authored) && target.Authored.Sub(c.Authored).Abs() <= maxWait
	}
	var targets []*git.Commit
	for target := range h.included {
		if slices.ContainsFunc(commits, func(c *git.Commit) bool { return mayRepeat(target, c) }) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return nil, nil
	}
	changed, err := repository.Paths(hashes(commits))
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(changed))...))))
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	const maxPaths = 200 // as arguments of git; with more, all files are compared
	if len(paths) > maxPaths {
		paths = nil
	}
	changes, err := repository.Changes(hashes(append(targets, commits...)), paths)
	repeated := map[*git.Commit]bool{}
	for _, c := range commits {
		repeated[c] = slices.ContainsFunc(targets, func(target *git.Commit) bool {
			return mayRepeat(target, c) && repeats(changes[target.Hash], changes[c.Hash])
		})
	}
	return repeated, err
}
