package code

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/git"
)

// toTargets keeps the links to the targets. A link to a commit that was rewritten moves to what that became.
func (l *linker) toTargets(links []Link) (kept []Link, err error) {
	var replaced []*git.Commit
	seen := map[*git.Commit]bool{}
	for _, link := range links {
		if !l.included[link.To] && !seen[link.To] {
			seen[link.To], replaced = true, append(replaced, link.To)
		}
	}
	became, err := l.rewrites(replaced)
	for _, link := range links {
		if l.isTarget[link.To] && (l.file.paths == nil || link.Evidence != Afterwards) {
			kept = append(kept, link)
		}
		for _, c := range became[link.To] {
			if link.To = c; link.Evidence != NearInTime {
				link.Evidence = Rewritten
			}
			kept = append(kept, link)
		}
	}
	return kept, err
}

// identity is what a rebase keeps of a commit.
type identity struct {
	authored int64
	author   git.Person
	subject  string
}

func identityOf(c *git.Commit) identity { return identity{c.Authored.Unix(), c.Author, c.Subject} }

// rewrites returns the targets that each commit became. A rebased one is known by its identity.
// A squashed or reworded one is known by its changes, or by those of the commits that were made on top of it.
func (l *linker) rewrites(commits []*git.Commit) (map[*git.Commit][]*git.Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	copies := map[identity][]*git.Commit{}
	for c := range l.included {
		copies[identityOf(c)] = append(copies[identityOf(c)], c)
	}
	became, candidates, lines := map[*git.Commit][]*git.Commit{}, map[*git.Commit][]*git.Commit{}, map[*git.Commit][]*git.Commit{}
	var compared []*git.Commit
	for _, c := range commits {
		if same := copies[identityOf(c)]; same != nil {
			became[c] = slices.DeleteFunc(slices.Clone(same), func(c *git.Commit) bool { return !l.isTarget[c] })
			continue
		}
		for _, target := range l.targets {
			if wait := target.Authored.Sub(c.Authored); wait >= 0 && wait <= maxWait && target.Hash != uncommitted {
				candidates[c] = append(candidates[c], target)
			}
		}
		if candidates[c] != nil {
			lines[c] = l.withDescendants(c)
			compared = append(append(compared, candidates[c]...), lines[c]...)
		}
	}
	changes, err := l.git.Changes(hashes(compared), l.file.paths)
	for c, targets := range candidates {
		became[c] = slices.DeleteFunc(targets, func(target *git.Commit) bool {
			return !slices.ContainsFunc(lines[c], func(part *git.Commit) bool { return repeats(changes[target.Hash], changes[part.Hash]) })
		})
	}
	return became, err
}

// withDescendants returns c and the commits that were made on top of it on its branch.
func (l *linker) withDescendants(c *git.Commit) []*git.Commit {
	line := []*git.Commit{c}
	for i := 0; i < len(line) && !l.onTrunk[c]; i++ {
		line = append(line, l.children[line[i].Hash]...)
	}
	return line
}

// repeats reports whether whole has more than half of the changes of part.
func repeats(whole, part map[git.Change]bool) bool {
	shared := 0
	for change := range part {
		if whole[change] {
			shared++
		}
	}
	return 2*shared > len(part)
}
