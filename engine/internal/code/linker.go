package code

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// linker finds the entries that belong to some commits, the targets.
type linker struct {
	*Workspace
	*history
	git     *git.Repository
	log     *git.Log
	since   time.Time     // when the entries begin, apart from commits
	targets []*git.Commit // in order
	sorted  []*git.Commit // all that were read whole, in order
	// If a file is asked about, only what the targets did to it matters, and not what followed them.
	file askedFile

	isTarget     map[*git.Commit]bool
	userCommits  bool                    // the user's name or address is on any commit
	latestOn     map[string][]store.Head // by commit, each branch's latest entry on it
	byUser       map[store.ID]bool       // by session
	branchStart  map[string]time.Time    // of each branch's first entry
	workflowBase map[store.ID]string     // the commit that each workflow started on
	err          error                   // the first in reading the journal
}

// askedFile is the file whose commits are the targets. It is zero for a range.
type askedFile struct {
	paths []string            // all that it had
	named map[int64]time.Time // the entries that name it
}

// startLinker starts to read history, which takes about as long as finding the targets. The log must be closed.
func (w *Workspace) startLinker() (*linker, error) {
	repository, err := w.repository()
	if err != nil {
		return nil, err
	}
	since, err := w.firstTime(store.Commit)
	if err != nil {
		return nil, err
	}
	return &linker{Workspace: w, git: repository, since: since, log: repository.StartLog(since.Add(-longestTurn))}, nil
}

// read loads the history around the targets, whose hashes are in order, and returns the entries that may belong to them.
func (l *linker) read(targets []string) (heads []store.Head, err error) {
	commits, err := l.targetsAndParents(targets)
	if err != nil {
		return nil, err
	}
	periods := l.periods(commits, targets)
	var graph git.Graph
	var reading errgroup.Group
	reading.Go(func() (err error) {
		graph, err = l.readGraph(commits, periods)
		return err
	})
	heads, err = l.entriesOf(periods)
	if err = cmp.Or(reading.Wait(), err); err != nil {
		return nil, err
	}
	if slices.Contains(targets, uncommitted) {
		graph.Branches = append(graph.Branches, git.Branch{Name: l.Place.Branch, Tip: uncommitted})
	}
	l.history = newHistory(graph, l.Place.Branch, heads)
	l.prepare(targets, heads)
	return heads, nil
}

func (l *linker) targetsAndParents(targets []string) ([]*git.Commit, error) {
	committed := slices.DeleteFunc(slices.Clone(targets), func(hash string) bool { return hash == uncommitted })
	if len(committed) == len(targets) {
		return l.git.Commits(committed, true)
	}
	if l.Place.Commit != "" {
		committed = append(committed, l.Place.Commit)
	}
	commits, err := l.git.Commits(committed, true)
	return append(commits, &git.Commit{Hash: uncommitted, Parents: []string{l.Place.Commit}, Authored: l.now, Committed: l.now, Author: l.git.User}), err
}

// period is when the entries of a target can have been written. Unless it was rewritten, that is from onParent on.
type period struct{ since, onParent, until time.Time }

// periods returns one for each target of a file, and one for all those of a range. commits has the targets and their parents.
func (l *linker) periods(commits []*git.Commit, targets []string) (periods []period) {
	committed := map[string]time.Time{}
	for _, c := range commits {
		committed[c.Hash] = c.Committed
	}
	for _, c := range commits {
		if _, isTarget := slices.BinarySearch(targets, c.Hash); isTarget {
			// An amendment soon after the commit has entries of its own, and later entries show which branch it was made on.
			p := period{c.Authored.Add(-maxWait), c.Authored, c.Authored.Add(min(max(c.Committed.Sub(c.Authored), 0), sameDay) + time.Hour)}
			if parent, known := committed[firstParent(c)]; known {
				p.since, p.onParent = earlier(p.since, parent), earlier(p.onParent, parent)
			}
			periods = append(periods, p)
		}
	}
	if l.file.paths != nil {
		return periods
	}
	all := period{since: l.now, until: l.now.Add(sameDay)}
	for _, p := range periods {
		all.since = earlier(all.since, p.since)
	}
	all.onParent = all.since
	return []period{all}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// readGraph returns the known commits, and all others since the periods began. Only those that an entry of a period can belong to are read whole.
func (l *linker) readGraph(known []*git.Commit, periods []period) (git.Graph, error) {
	since := l.now
	for _, p := range periods {
		since = earlier(since, p.since)
	}
	graph, err := l.log.Since(since)
	if err != nil {
		return graph, err
	}
	var near []string
	for _, c := range graph.Commits {
		if slices.ContainsFunc(periods, func(p period) bool {
			return !c.Committed.Before(p.since) && c.Committed.Before(p.until.Add(maxGuessed/2))
		}) {
			near = append(near, c.Hash)
		}
	}
	whole, err := l.git.Commits(near, false)
	graph.Commits = slices.Concat(known, whole, graph.Commits)
	return graph, err
}

// maxEarlier bounds the entries from before a target's parent that are looked at, apart from those that name the file.
const maxEarlier = 400

// entriesOf returns the entries of the periods, the oldest first.
func (l *linker) entriesOf(periods []period) (heads []store.Head, err error) {
	named := []int64{}
	for seq, at := range l.file.named {
		if slices.ContainsFunc(periods, func(p period) bool { return !at.Before(p.since) && at.Before(p.onParent) }) {
			named = append(named, seq)
		}
	}
	filters := []store.Filter{{Seqs: named}}
	for _, p := range periods {
		filters = append(filters, store.Filter{Since: p.onParent, Until: p.until}, store.Filter{Since: p.since, Until: p.onParent, Limit: maxEarlier})
	}
	apart := []store.Kind{store.Commit} // see captured.go
	if l.file.paths != nil {
		apart = append(apart, store.Turn)
	}
	for _, f := range filters {
		f.Projects, f.NotKinds, f.Newest = l.entries.Projects, apart, true
		if f.Seqs == nil && f.Since.Before(l.since) { // which spares reading past the commits of that time
			f.Since = l.since
		}
		found, err := l.journal.Heads(f)
		if err != nil {
			return nil, err
		}
		heads = append(heads, found...)
	}
	if err := l.dateTurns(heads); err != nil {
		return nil, err
	}
	slices.SortFunc(heads, func(a, b store.Head) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq)) })
	return slices.Compact(heads), nil
}

func (l *linker) prepare(targets []string, heads []store.Head) {
	l.isTarget, l.byUser, l.branchStart, l.workflowBase = map[*git.Commit]bool{}, map[store.ID]bool{}, map[string]time.Time{}, map[store.ID]string{}
	l.latestOn = map[string][]store.Head{}
	l.include(l.Place.Commit)
	for _, hash := range targets {
		c := l.commits[hash]
		if c != nil {
			l.targets, l.isTarget[c] = append(l.targets, c), true
			l.include(hash)
		}
	}
	slices.SortStableFunc(l.targets, byAuthorTime)
	for _, c := range l.commits {
		if !c.Outline && !isStash(c) {
			l.sorted = append(l.sorted, c)
		}
		l.userCommits = l.userCommits || c.Hash != uncommitted && l.git.User.Is(c.Author)
	}
	slices.SortFunc(l.sorted, byAuthorTime)
	for _, e := range slices.Backward(heads) {
		l.branchStart[e.Branch], l.workflowBase[e.Workflow] = e.Time, e.Commit
		if !slices.ContainsFunc(l.latestOn[e.Commit], func(later store.Head) bool { return later.Branch == e.Branch }) {
			l.latestOn[e.Commit] = append(l.latestOn[e.Commit], e)
		}
	}
}
