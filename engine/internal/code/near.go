package code

import (
	"maps"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// sameDay is how long after an entry its commit may come, if only their times link the two.
const sameDay = 24 * time.Hour

// byTime links the entries whose commits' parents say nothing, which is what a rebase or a squash leaves.
// Each goes to the next commit of its branch or, if that is gone, to one on a trunk. placed is the links by parent.
func (l *linker) byTime(entries []store.Head, placed []Link) (links []Link, err error) {
	var lost []store.Head
	for _, e := range entries {
		own := l.own[e.Branch]
		switch next := l.firstAfter(e, own, 0, func(*git.Commit) bool { return true }); {
		case next != nil:
			links = append(links, linksTo(next, e)...)
		case own != nil && l.tips[e.Branch] != nil && l.commits[e.Commit] == nil:
			links = append(links, Link{e, own[len(own)-1], Afterwards})
		case own != nil && l.tips[e.Branch] != nil:
			links = append(links, l.afterwards(e)...)
		default:
			lost = append(lost, e)
		}
	}
	onTrunk, err := l.byPathAndTime(lost, placed)
	return append(links, onTrunk...), err
}

// work is the entries of one branch or, on a trunk, of one session. What any of them names counts for all.
type work struct {
	branch  string
	session store.ID
}

func (l *linker) workOf(e store.Head) work {
	if l.isTopic(e.Branch) {
		return work{branch: e.Branch}
	}
	return work{session: e.Session}
}

// byPathAndTime links each entry to the first commit after it that changed a path which its work names.
// If the work names none, the first commit after it must do.
func (l *linker) byPathAndTime(entries []store.Head, placed []Link) (links []Link, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	lane := slices.DeleteFunc(slices.Collect(maps.Values(l.commits)), func(c *git.Commit) bool {
		return !l.onTrunk[c] && (!l.isTarget[c] || l.madeOn[c] != nil)
	})
	slices.SortFunc(lane, byAuthorTime)
	entries = l.nearTargets(entries, lane)
	named, changed, err := l.readPaths(entries, lane)
	if err != nil {
		return nil, err
	}
	lastPlaced := map[*git.Commit]store.Head{}
	for _, link := range placed {
		if link.Evidence == OnParent {
			lastPlaced[link.To] = link.Head
		}
	}
	for _, e := range entries {
		paths := named[l.workOf(e)]
		first := l.firstAfter(e, lane, maxWait, func(c *git.Commit) bool { return overlap(paths, changed[c.Hash]) && l.mayBeMadeFor(e, c) })
		if first == nil && e.Commit+e.Branch != "" {
			limit := sameDay
			if l.isTopic(e.Branch) {
				limit = maxWait
			}
			first = slices.DeleteFunc(l.firstAfter(e, lane, limit, func(c *git.Commit) bool { return l.mayBeMadeFor(e, c) }), func(c *git.Commit) bool {
				// The work was given up if the commit was then thought out on another branch.
				last := lastPlaced[c]
				return last.Time.After(e.Time) && last.Branch != e.Branch || paths != nil && firstParent(c) != e.Commit
			})
		}
		if links = append(links, linksTo(first, e)...); first == nil {
			links = append(links, l.afterwards(e)...)
		}
	}
	return links, nil
}

// nearTargets drops the entries that cannot belong to a commit of the file that is asked about, so that they need not be read.
// What stays is each work that names the file, or whose next commit is a target.
func (l *linker) nearTargets(entries []store.Head, lane []*git.Commit) []store.Head {
	if l.file.paths == nil {
		return entries
	}
	near := map[work]bool{}
	for _, e := range entries {
		_, names := l.file.named[e.Seq]
		next := l.firstAfter(e, lane, maxWait, func(c *git.Commit) bool { return l.mayBeMadeFor(e, c) })
		if names || slices.ContainsFunc(next, func(c *git.Commit) bool { return l.isTarget[c] }) {
			near[l.workOf(e)] = true
		}
	}
	return slices.DeleteFunc(entries, func(e store.Head) bool { return !near[l.workOf(e)] })
}

// maxRead bounds the entries of one work whose paths are read.
const maxRead = 12

// readPaths returns the paths that each work names, and those that each commit changed which may be that work's.
// It passes over a work that can belong to no target.
func (l *linker) readPaths(entries []store.Head, lane []*git.Commit) (named map[work][]string, changed map[string][]string, err error) {
	named = map[work][]string{}
	read, candidates := map[work]int{}, map[*git.Commit]bool{}
	for _, e := range entries {
		w := l.workOf(e)
		if _, names := l.file.named[e.Seq]; read[w] >= maxRead && !names || l.firstAfter(e, l.targets, maxWait, func(c *git.Commit) bool { return l.mayBeMadeFor(e, c) }) == nil {
			continue
		}
		written, err := l.journal.Entry(e.Seq)
		if err != nil {
			return nil, nil, err
		}
		files := Files(&written)
		for _, file := range files {
			named[w] = append(named[w], file.Path)
		}
		if read[w]++; files != nil {
			// What came after the targets matters only if it could take an entry away from one that was made on its commit.
			limit := maxWait
			if !slices.ContainsFunc(l.children[e.Commit], func(c *git.Commit) bool { return l.isTarget[c] }) {
				limit = min(limit, l.targets[len(l.targets)-1].Authored.Sub(e.Time)+sameDay)
			}
			l.firstAfter(e, lane, limit, func(c *git.Commit) bool {
				candidates[c] = candidates[c] || l.mayBeMadeFor(e, c)
				return false
			})
		}
	}
	maps.DeleteFunc(candidates, func(c *git.Commit, may bool) bool { return !may || c.Hash == uncommitted })
	changed, err = l.git.Paths(hashes(slices.Collect(maps.Keys(candidates))))
	return named, changed, err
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
