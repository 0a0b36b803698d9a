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
			link.To = c
			if link.Evidence != NearInTime {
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
		copies := l.includedCopies(o.Commit)
		if len(copies) > 0 {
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
	repeatedIn := map[*git.Commit][]*git.Commit{}
	for o := range parts {
		repeating := map[*git.Commit]bool{}
		for _, part := range parts[o] {
			if _, known := repeatedIn[part]; !known {
				repeatedIn[part] = slices.DeleteFunc(slices.Clone(l.targets), func(target *git.Commit) bool { return !repeats(changes[target.Hash], changes[part.Hash]) })
			}
			for _, target := range repeatedIn[part] {
				repeating[target] = true
			}
		}
		became[o] = slices.DeleteFunc(became[o], func(target *git.Commit) bool { return !repeating[target] })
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
	var added, removed struct{ total, shared int }
	for change := range part {
		count := &removed
		if change.Added {
			count = &added
		}
		count.total++
		if whole[change] {
			count.shared++
		}
	}
	if added.total == 0 {
		added = removed
	}
	return 2*added.shared > added.total
}
