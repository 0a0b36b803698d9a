package code

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
)

// original is a commit that is not in the history asked about, with the branch of the entries that belong to it.
type original struct {
	*git.Commit
	branch string
}

// toTargets keeps the links to the targets. A link to a commit that was rewritten moves to what that became.
func (l *linker) toTargets(links []Link) (kept []Link, err error) {
	became := map[original][]*git.Commit{}
	for _, link := range links {
		if !l.included[link.To] {
			became[original{link.To, link.Branch}] = nil
		}
	}
	err = l.findRewrites(became)
	for _, link := range links {
		if l.isTarget[link.To] && (l.file.paths == nil || link.Evidence != Afterwards) {
			kept = append(kept, link)
		}
		for _, c := range became[original{link.To, link.Branch}] {
			if link.To = c; link.Evidence != NearInTime {
				link.Evidence = Rewritten
			}
			kept = append(kept, link)
		}
	}
	return kept, err
}

// findRewrites fills in the targets that each commit became. A rebased one is known by its identity.
// A squashed or reworded one is known by its changes, or by those of the commits that followed it on its branch.
func (l *linker) findRewrites(became map[original][]*git.Commit) error {
	parts := map[original][]*git.Commit{}
	var compared []*git.Commit
	for o := range became {
		if copies := l.includedCopies(o.Commit); len(copies) > 0 {
			became[o] = slices.DeleteFunc(copies, func(c *git.Commit) bool { return !l.isTarget[c] || c.Committed.Before(o.Committed) })
			continue
		}
		became[o] = slices.DeleteFunc(slices.Clone(l.targets), func(c *git.Commit) bool {
			return c.Committed.Before(o.Authored) || c.Authored.Sub(o.Authored).Abs() > maxWait || c.Hash == uncommitted
		})
		if len(became[o]) > 0 {
			parts[o] = l.withFollowing(o)
			compared = append(append(compared, became[o]...), parts[o]...)
		}
	}
	changes, err := l.git.Changes(hashes(compared), l.file.paths)
	for o := range parts {
		became[o] = slices.DeleteFunc(became[o], func(target *git.Commit) bool {
			return !slices.ContainsFunc(parts[o], func(part *git.Commit) bool { return repeats(changes[target.Hash], changes[part.Hash]) })
		})
	}
	return err
}

func (l *linker) includedCopies(c *git.Commit) []*git.Commit {
	return slices.DeleteFunc(slices.Clone(l.copies[identityOf(c)]), func(c *git.Commit) bool { return !l.included[c] })
}

// withFollowing returns a commit and those that were made on top of it, apart from any that went their own way or are another branch's.
func (l *linker) withFollowing(o original) []*git.Commit {
	line := []*git.Commit{o.Commit}
	for i := 0; i < len(line) && !l.onTrunk[o.Commit]; i++ {
		for _, c := range l.children[line[i].Hash] {
			if len(l.includedCopies(c)) == 0 && (l.madeOn[c] == nil || !l.isTopic(o.branch) || slices.Contains(l.madeOn[c], o.branch)) {
				line = append(line, c)
			}
		}
	}
	return line
}

// repeats reports whether whole adds more than half of the lines that part adds. If part only removes lines, those count.
func repeats(whole, part map[git.Change]bool) bool {
	total, shared := map[bool]int{}, map[bool]int{}
	for change := range part {
		if total[change.Added]++; whole[change] {
			shared[change.Added]++
		}
	}
	adds := total[true] > 0
	return 2*shared[adds] > total[adds]
}
