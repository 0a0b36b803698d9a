package code

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// uncommitted is the hash of a commit that stands for the changes on disk.
const uncommitted = "uncommitted"

// history is the recent commits, with the branches that they were made on. Git does not
// record that, so it is worked out from the reflog, the branches' tips, the messages of merges and the journal.
type history struct {
	commits  map[string]*git.Commit
	children map[string][]*git.Commit // by first parent, or "" for none

	trunks      map[string]bool            // the names of the branches that work is merged into
	onTrunk     map[*git.Commit]bool       // by first parents
	madeOnTrunk map[*git.Commit]bool       // as far as the reflog says
	own         map[string][]*git.Commit   // the commits that were made on each other branch, in order
	madeOn      map[*git.Commit][]string   // the reverse of own
	tips        map[string][]string        // of each branch that exists, or that a merge names
	copies      map[identity][]*git.Commit // a commit and what rebases made of it
	included    map[*git.Commit]bool       // the ancestors of the commits that are asked about, or of HEAD
}

// mergedBranch matches the subjects that git, GitHub and Bitbucket give a merge.
var mergedBranch = lazy.Regexp(`^Merge (?:branch '(\S+)'|remote-tracking branch '[^/]+/(\S+)'|pull request #\d+ from [^/]+/(\S+))|^Merged in (\S+)`)

// newHistory takes the first of the commits that have one hash. It takes the current branch for the trunk if no other is.
func newHistory(graph git.Graph, current string, heads []store.Head) *history {
	commits, branches := graph.Commits, graph.Branches
	h := &history{
		commits: make(map[string]*git.Commit, len(commits)), children: make(map[string][]*git.Commit, len(commits)),
		trunks: map[string]bool{}, onTrunk: make(map[*git.Commit]bool, len(commits)), included: make(map[*git.Commit]bool, len(commits)),
		own: map[string][]*git.Commit{}, madeOn: map[*git.Commit][]string{}, tips: map[string][]string{}, madeOnTrunk: map[*git.Commit]bool{},
	}
	for _, c := range commits {
		if h.commits[c.Hash] != nil {
			continue
		}
		h.commits[c.Hash] = c
		if isStash(c) {
			continue
		}
		parent := firstParent(c)
		h.children[parent] = append(h.children[parent], c)
		slices.SortStableFunc(h.children[parent], byAuthorTime)
		if len(c.Parents) == 2 {
			m := mergedBranch().FindStringSubmatch(c.Subject)
			if m != nil {
				name := cmp.Or(m[1:]...)
				h.tips[name] = append(h.tips[name], c.Parents[1])
			}
		}
	}
	for _, b := range branches {
		h.tips[b.Name] = append(h.tips[b.Name], b.Tip)
		if b.Default || slices.Contains(git.UsualTrunks, b.Name) {
			h.trunks[b.Name] = true
		}
	}
	if len(h.trunks) == 0 {
		h.trunks[current] = true
	}
	for _, b := range branches {
		for c := h.commits[b.Tip]; c != nil && h.trunks[b.Name] && !h.onTrunk[c]; c = h.commits[firstParent(c)] {
			h.onTrunk[c] = true
		}
	}
	for name, tips := range h.tips {
		for _, tip := range tips {
			h.addLine(name, tip)
		}
	}
	known := map[string]bool{} // the branches of entries
	for _, head := range heads {
		known[head.Branch] = true
		h.addLine(head.Branch, head.Commit)
	}
	for hash, branch := range graph.MadeOn {
		c := h.commits[hash]
		h.madeOnTrunk[c] = h.trunks[branch]
		if c != nil && h.isTopic(branch) && (known[branch] || h.tips[branch] != nil) {
			h.madeOn[c] = []string{branch}
		}
	}
	h.addOriginals()
	for c, branches := range h.madeOn {
		for _, branch := range branches {
			h.own[branch] = append(h.own[branch], c)
		}
	}
	for _, own := range h.own {
		slices.SortStableFunc(own, byAuthorTime)
	}
	return h
}

// addLine gives a branch the commits from tip back to a trunk.
func (h *history) addLine(branch, tip string) {
	if !h.isTopic(branch) {
		return
	}
	for c := h.commits[tip]; c != nil && !h.onTrunk[c] && !slices.Contains(h.madeOn[c], branch); c = h.commits[firstParent(c)] {
		h.madeOn[c] = append(h.madeOn[c], branch)
	}
}

// identity is what a rebase keeps of a commit.
type identity struct {
	authored int64
	author   git.Person
	subject  string
}

func identityOf(c *git.Commit) identity { return identity{c.Authored.Unix(), c.Author, c.Subject} }

// addOriginals gives each branch the commits that its own were rebased from.
func (h *history) addOriginals() {
	h.copies = map[identity][]*git.Commit{}
	for _, c := range h.commits {
		if !c.Outline {
			h.copies[identityOf(c)] = append(h.copies[identityOf(c)], c)
		}
	}
	for _, same := range h.copies {
		claimed := slices.MaxFunc(same, func(a, b *git.Commit) int { return cmp.Compare(len(h.madeOn[a]), len(h.madeOn[b])) })
		for _, c := range same {
			if h.madeOn[c] == nil && !h.onTrunk[c] {
				h.madeOn[c] = h.madeOn[claimed]
			}
		}
	}
}

// isTopic reports whether a branch is one for a piece of work: not a trunk, and not a detached HEAD.
func (h *history) isTopic(branch string) bool {
	return branch != "" && branch != git.UnknownBranch && !h.trunks[branch]
}

// include marks a commit and its ancestors as included.
func (h *history) include(hash string) {
	for queue := []string{hash}; len(queue) > 0; queue = queue[1:] {
		c := h.commits[queue[0]]
		if c != nil && !h.included[c] {
			h.included[c], queue = true, append(queue, c.Parents...)
		}
	}
}

// precedes reports whether c is the commit with this hash, or one that it was built on by first parents.
func (h *history) precedes(c *git.Commit, hash string) bool {
	for at := h.commits[hash]; at != nil && !at.Committed.Before(c.Committed); at = h.commits[firstParent(at)] {
		if at == c {
			return true
		}
	}
	return false
}

// after returns the commits of a list, which is in order, that were authored within limit after an entry, and that fit.
// It reads only as far as its caller does.
func (h *history) after(e store.Head, list []*git.Commit, limit time.Duration, fits func(*git.Commit) bool) iter.Seq[*git.Commit] {
	start, _ := slices.BinarySearchFunc(list, e.Time.Truncate(time.Second), func(c *git.Commit, t time.Time) int { return c.Authored.Compare(t) })
	return func(yield func(*git.Commit) bool) {
		for _, c := range list[start:] {
			if c.Authored.Sub(e.Time) > limit || fits(c) && !h.precedes(c, e.Commit) && !yield(c) {
				return
			}
		}
	}
}

// first returns the first of some commits that came after an entry. Git's times are whole seconds, so there are several if the order cannot be told.
func first(e store.Head, commits iter.Seq[*git.Commit]) (found []*git.Commit) {
	for c := range commits {
		n := len(found)
		if n > 0 && found[n-1].Authored.After(e.Time) && !c.Authored.Equal(found[n-1].Authored) {
			break
		}
		found = append(found, c)
	}
	return found
}

func isMerge(c *git.Commit) bool { return len(c.Parents) > 1 }

func wasRebased(c *git.Commit) bool { return c.Committed.After(c.Authored) }

func byAuthorTime(a, b *git.Commit) int { return a.Authored.Compare(b.Authored) }

func firstParent(c *git.Commit) string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// isStash reports whether c is one of the plain commits that hold a stash. The stash itself is a merge of those.
func isStash(c *git.Commit) bool {
	return strings.HasPrefix(c.Subject, "index on ") || strings.HasPrefix(c.Subject, "untracked files on ")
}

func hashes(commits []*git.Commit) []string {
	list := make([]string, len(commits))
	for i, c := range commits {
		list[i] = c.Hash
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
