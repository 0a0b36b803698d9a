package code

import (
	"maps"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// work is the entries of one branch or, on a trunk, those of one session on one commit. What any of them names counts for all.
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

// named is the paths that a work names.
type named struct {
	paths []string
	given bool // some are from files, and not only from a text
	read  int  // entries
}

// decides reports whether the paths can choose among an entry's options.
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
	changed, err := l.readChanged(open, works)
	for _, o := range open {
		w := works[l.workOf(o.Head)]
		chosen := first(o.Head, func(yield func(*git.Commit) bool) {
			for c := range o.byPath {
				if !w.decides(o) || overlap(w.paths, changed[c.Hash]) && !yield(c) {
					return
				}
			}
		})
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

// readChanged returns the paths that each commit changed, for those that a work with paths may belong to.
func (l *linker) readChanged(open []options, works map[work]named) (map[string][]string, error) {
	wanted, horizon := map[*git.Commit]bool{}, l.targets[len(l.targets)-1].Committed.Add(sameDay)
	for _, o := range open {
		if !works[l.workOf(o.Head)].decides(o) {
			continue
		}
		// What came long after the targets matters only if it could take an entry away from one.
		contested := slices.ContainsFunc(o.usual, func(c *git.Commit) bool { return l.isTarget[c] }) && !works[l.workOf(o.Head)].given
		for c := range o.byPath {
			if c.Hash != uncommitted && (contested || c.Authored.Before(horizon)) {
				wanted[c] = true
			}
		}
	}
	changed, err := l.git.Paths(hashes(slices.Collect(maps.Keys(wanted))))
	changed[uncommitted] = l.file.paths
	return changed, err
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
