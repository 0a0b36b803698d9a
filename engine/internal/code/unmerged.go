package code

import (
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// Unmerged returns the numbers of those entries whose branch is not known to have reached what is checked out. Unlike a link
// to a commit, this makes no guesses: without git, only the current branch and the main ones count as having reached it.
func (w *Workspace) Unmerged(heads []store.Head) (seqs []int64, err error) {
	heads = slices.DeleteFunc(slices.Clone(heads), func(e store.Head) bool {
		return w.Place.Top == "" || e.Branch+e.Commit == "" || e.Branch == w.Place.Branch && (e.Branch != "" || e.Commit == w.Place.Commit)
	})
	if len(heads) == 0 {
		return nil, nil
	}
	merged := func(e store.Head) bool { return slices.Contains(git.UsualTrunks, e.Branch) }
	if repository, err := w.repository(); err == nil && w.Place.Commit != "" {
		merged, err = w.mergedBy(repository, heads)
		if err != nil {
			return nil, err
		}
	}
	for _, e := range heads {
		if !merged(e) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs, nil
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
	commitOf := map[int64]*git.Commit{}
	for _, e := range heads {
		commitOf[e.Seq] = h.nextOnBranch(e)
	}
	repeated, err := h.repeated(repository, slices.Collect(maps.Values(commitOf)))
	return func(e store.Head) bool {
		if onTrunk(e) || e.Branch != w.Place.Branch && h.trunks[e.Branch] {
			return inHistory[e.Commit]
		}
		return h.included[commitOf[e.Seq]] || repeated[commitOf[e.Seq]]
	}, err
}

// historyFor reads the commits since shortly before the first of the entries.
func (w *Workspace) historyFor(repository *git.Repository, heads []store.Head) (*history, error) {
	since := slices.MinFunc(heads, func(a, b store.Head) int { return a.Time.Compare(b.Time) }).Time.Add(-maxWait)
	l := &linker{Workspace: w, git: repository, log: repository.StartLog(since)}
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

// nextOnBranch returns the next commit of an entry's own branch or, if there was none, the one that the entry was written on.
// It is nil if that is not the branch's own either.
func (h *history) nextOnBranch(e store.Head) *git.Commit {
	for c := range h.after(e, h.own[e.Branch], anyTime, func(*git.Commit) bool { return true }) {
		return c
	}
	if c := h.commits[e.Commit]; slices.Equal(h.madeOn[c], []string{e.Branch}) {
		return c
	}
	return nil
}

// repeated returns which of the commits that HEAD lacks were rebased or squashed into one that it has.
func (h *history) repeated(repository *git.Repository, commits []*git.Commit) (map[*git.Commit]bool, error) {
	commits = slices.DeleteFunc(commits, func(c *git.Commit) bool { return c == nil || h.included[c] })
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
