package code

import (
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// work identifies the entries that are about one piece of work: those of one branch or, on a trunk, those of one session on one commit.
// A path that any of them names counts for all of them.
type work struct {
	branch, commit string
	session        store.ID
}

func (l *linker) workOf(e store.Head) work {
	if l.isTopic(e.Branch) {
		return work{branch: e.Branch}
	}
	return work{commit: e.Commit, session: e.Session}
}

// named holds the paths that the entries of one work name.
type named struct {
	paths []string
	given bool // some are from files, and not only from a text
	read  int  // how many of the entries were read
}

// decides reports whether these paths are good enough evidence to choose among an entry's options.
func (n named) decides(o options) bool { return n.given || n.paths != nil && !o.onlyGiven }

// maxRead bounds the entries of one work whose paths are read.
const maxRead = 12

// chooseByPath links each entry to the first of its options that changed a path which its work names, or else to the usual one.
func (l *linker) chooseByPath(open []options) (links []Link, err error) {
	open = l.nearTargets(open)
	works, err := l.readPaths(open)
	if err != nil {
		return nil, err
	}
	byPath, err := l.firstByPath(open, works)
	for _, o := range open {
		w, chosen := works[l.workOf(o.Head)], byPath[o.Seq]
		isGuess := chosen == nil && o.weak
		if chosen == nil {
			chosen = slices.DeleteFunc(o.usual, func(c *git.Commit) bool { return o.weak && (w.given || w.paths != nil && firstParent(c) != o.Commit) })
		}
		for _, link := range l.linksTo(chosen, o.Head) {
			if isGuess && len(chosen) > 1 { // the trunk's next commit has the entry's as its parent, whatever it is about
				link.Evidence = NearInTime
			}
			links = append(links, link)
		}
	}
	return links, err
}

// nearTargets drops the entries that cannot belong to a commit of the file that is asked about, so that they need not be read.
// What stays is each work that names the file, or whose usual commit is a target or was rewritten.
func (l *linker) nearTargets(open []options) []options {
	if l.file.paths == nil {
		return open
	}
	near := map[work]bool{}
	for _, o := range open {
		if _, names := l.file.named[o.Seq]; names || slices.ContainsFunc(o.usual, func(c *git.Commit) bool { return l.isTarget[c] || !l.included[c] }) {
			near[l.workOf(o.Head)] = true
		}
	}
	return slices.DeleteFunc(open, func(o options) bool { return !near[l.workOf(o.Head)] })
}

// readPaths returns the paths that each work names.
func (l *linker) readPaths(open []options) (map[work]named, error) {
	works := map[work]named{}
	for _, o := range open {
		w := works[l.workOf(o.Head)]
		if _, names := l.file.named[o.Seq]; w.read >= maxRead && !names {
			continue
		}
		written, err := l.journal.Entry(o.Seq)
		if err != nil {
			return nil, err
		}
		for _, file := range Files(&written) {
			w.paths = append(w.paths, file.Path)
		}
		works[l.workOf(o.Head)] = named{w.paths, w.given || written.Files != nil, w.read + 1}
	}
	return works, nil
}

// Most entries belong to one of their next few commits, of perhaps hundreds. So git is asked
// about firstReach commits for each entry, and then about reachGrowth times as many for those that are left.
const firstReach, reachGrowth = 8, 16

// firstByPath returns, by entry, the first of its options that changed a path which its work names.
func (l *linker) firstByPath(open []options, works map[work]named) (map[int64][]*git.Commit, error) {
	chosen, changed := map[int64][]*git.Commit{}, map[string][]string{uncommitted: l.file.paths}
	open = slices.DeleteFunc(slices.Clone(open), func(o options) bool { return !works[l.workOf(o.Head)].decides(o) })
	for reach := firstReach; len(open) > 0; reach *= reachGrowth {
		reached := make([][]*git.Commit, len(open))
		for i, o := range open {
			reached[i] = l.firstOptions(o, works[l.workOf(o.Head)], reach)
		}
		if err := l.readChanged(slices.Concat(reached...), changed); err != nil {
			return nil, err
		}
		var left []options
		for i, o := range open {
			paths := works[l.workOf(o.Head)].paths
			fitting := slices.DeleteFunc(slices.Clone(reached[i]), func(c *git.Commit) bool { return !overlap(paths, changed[c.Hash]) })
			chosen[o.Seq] = first(o.Head, slices.Values(fitting))
			if len(reached[i]) == reach && !isFinal(chosen[o.Seq], o, reached[i][reach-1]) {
				left = append(left, o)
			}
		}
		open = left
	}
	return chosen, nil
}

// isFinal reports whether the options that come after the commit last cannot add to those that were chosen.
func isFinal(chosen []*git.Commit, o options, last *git.Commit) bool {
	if chosen == nil || o.outOfOrder {
		return false
	}
	latest := chosen[len(chosen)-1].Authored
	return latest.After(o.Time) && last.Authored.After(latest)
}

// firstOptions returns up to n commits of o.byPath. What came long after the targets counts only if it could take the entry away from one.
func (l *linker) firstOptions(o options, w named, n int) (commits []*git.Commit) {
	horizon := l.targets[len(l.targets)-1].Committed.Add(sameDay)
	contested := !w.given && slices.ContainsFunc(o.usual, func(c *git.Commit) bool { return l.isTarget[c] })
	for c := range o.byPath {
		if contested || c.Authored.Before(horizon) || c.Hash == uncommitted {
			commits = append(commits, c)
		}
		if len(commits) == n {
			break
		}
	}
	return commits
}

// readChanged adds to changed the paths that each of the commits changed, unless it has them.
func (l *linker) readChanged(commits []*git.Commit, changed map[string][]string) error {
	var unknown []string
	for _, c := range commits {
		if _, known := changed[c.Hash]; !known {
			unknown = append(unknown, c.Hash)
			changed[c.Hash] = nil // which stays for a merge
		}
	}
	found, err := l.git.Paths(unknown)
	maps.Copy(changed, found)
	return err
}

// Files returns the files that an entry was given, and then those that its text names.
func Files(e *store.Entry) (files []File) {
	for _, text := range slices.Concat(e.Files, e.PathsInText()) {
		files = append(files, ParseFile(text))
	}
	return files
}

// overlap reports whether any path that was named may mean one that was changed, or a folder above it.
func overlap(named, changed []string) bool {
	return slices.ContainsFunc(changed, func(file string) bool {
		return slices.ContainsFunc(named, func(name string) bool {
			return endsWith(file, name) || endsWith(name, file) || IsAbove(name, file)
		})
	})
}
