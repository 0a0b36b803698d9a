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
	merged := func(e store.Head) bool { return slices.Contains(usualTrunks, e.Branch) }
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
	onTrunk := func(e store.Head) bool { return e.Branch == "" || slices.Contains(usualTrunks, e.Branch) }
	heads = slices.DeleteFunc(slices.Clone(heads), onTrunk)
	if len(heads) == 0 {
		return func(e store.Head) bool { return inHistory[e.Commit] }, nil
	}
	l, err := w.linkerSince(repository, heads)
	if err != nil {
		return nil, err
	}
	commitOf, became := map[int64]*git.Commit{}, map[original][]*git.Commit{}
	for _, e := range heads {
		c := l.nextWork(e)
		commitOf[e.Seq] = c
		if c != nil && !l.included[c] {
			became[original{c, e.Branch}] = nil
		}
	}
	return func(e store.Head) bool {
		if onTrunk(e) || e.Branch != w.Place.Branch && l.trunks[e.Branch] {
			return inHistory[e.Commit]
		}
		return l.included[commitOf[e.Seq]] || len(became[original{commitOf[e.Seq], e.Branch}]) > 0
	}, l.findRewritesOfPaths(became)
}

// linkerSince returns a linker whose targets are HEAD's commits since the first of the entries.
func (w *Workspace) linkerSince(repository *git.Repository, heads []store.Head) (*linker, error) {
	since := slices.MinFunc(heads, func(a, b store.Head) int { return a.Time.Compare(b.Time) }).Time.Add(-maxWait)
	l := &linker{Workspace: w, git: repository, log: repository.StartLog(since)}
	defer l.log.Close()
	graph, err := l.readGraph(nil, []period{{since: since, until: w.now}})
	if err != nil {
		return nil, err
	}
	l.history = newHistory(graph, w.Place.Branch, heads)
	l.include(w.Place.Commit)
	l.prepare(hashes(slices.Collect(maps.Keys(l.included))), nil)
	return l, nil
}

// nextWork returns the next commit of an entry's own branch or, if there was none, the last. It is nil if the branch has none of its own.
func (l *linker) nextWork(e store.Head) *git.Commit {
	own := l.own[e.Branch]
	if next := first(e, l.after(e, own, anyTime, func(*git.Commit) bool { return true })); next != nil {
		return next[len(next)-1]
	}
	if len(own) > 0 && len(l.madeOn[own[len(own)-1]]) == 1 {
		return own[len(own)-1]
	}
	return nil
}

// findRewritesOfPaths is findRewrites, and compares only the files that the commits changed.
func (l *linker) findRewritesOfPaths(became map[original][]*git.Commit) error {
	var commits []*git.Commit
	for o := range became {
		commits = append(commits, l.withFollowing(o)...)
	}
	changed, err := l.git.Paths(hashes(commits))
	if err != nil {
		return err
	}
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(changed))...))))
	const maxPaths = 200 // they are arguments of git, and a part of them is enough to know a commit by
	l.file.paths = paths[:min(len(paths), maxPaths)]
	return l.findRewrites(became)
}
