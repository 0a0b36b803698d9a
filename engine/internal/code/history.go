package code

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/store"
)

// uncommitted is the hash of a commit that stands for the changes on disk.
const uncommitted = "uncommitted"

// history is the recent commits, with the branches that they were made on. Git does not
// record that, so it is worked out from the branches' tips, the messages of merges and the journal.
type history struct {
	commits  map[string]*git.Commit
	children map[string][]*git.Commit // by first parent, or "" for none

	trunks   map[string]bool          // the names of the branches that work is merged into
	onTrunk  map[*git.Commit]bool     // by first parents
	own      map[string][]*git.Commit // the commits of each other branch that are on no trunk
	madeOn   map[*git.Commit][]string // the reverse of own
	tips     map[string][]string      // of each branch that exists, or that a merge names
	included map[*git.Commit]bool     // the ancestors of the commits that are asked about, or of HEAD
}

// usualTrunks count besides a remote's default branch.
var usualTrunks = []string{"main", "master", "trunk", "develop", "dev"}

// mergedBranch matches the subjects that git, GitHub and Bitbucket give a merge.
var mergedBranch = regexp.MustCompile(`^Merge (?:branch '(\S+)'|remote-tracking branch '[^/]+/(\S+)'|pull request #\d+ from [^/]+/(\S+))|^Merged in (\S+)`)

// newHistory takes the first of the commits that have one hash. It takes the current branch for the trunk if no other is.
func newHistory(commits []*git.Commit, branches []git.Branch, current string, heads []store.Head) *history {
	h := &history{
		commits: make(map[string]*git.Commit, len(commits)), children: make(map[string][]*git.Commit, len(commits)),
		trunks: map[string]bool{}, onTrunk: make(map[*git.Commit]bool, len(commits)), included: make(map[*git.Commit]bool, len(commits)),
		own: map[string][]*git.Commit{}, madeOn: map[*git.Commit][]string{}, tips: map[string][]string{},
	}
	for _, c := range commits {
		if h.commits[c.Hash] != nil {
			continue
		}
		if h.commits[c.Hash] = c; isStash(c) {
			continue
		}
		siblings := append(h.children[firstParent(c)], c)
		slices.SortStableFunc(siblings, byAuthorTime)
		h.children[firstParent(c)] = siblings
		if len(c.Parents) == 2 {
			if m := mergedBranch.FindStringSubmatch(c.Subject); m != nil {
				name := cmp.Or(m[1:]...)
				h.tips[name] = append(h.tips[name], c.Parents[1])
			}
		}
	}
	for _, b := range branches {
		if h.tips[b.Name] = append(h.tips[b.Name], b.Tip); b.Default || slices.Contains(usualTrunks, b.Name) {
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
	for _, head := range heads {
		h.addLine(head.Branch, head.Commit)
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
		h.own[branch], h.madeOn[c] = append(h.own[branch], c), append(h.madeOn[c], branch)
	}
}

// isTopic reports whether a branch is one for a piece of work: not a trunk, and not a detached HEAD.
// The first release recorded every branch of a reftable repository as .invalid.
func (h *history) isTopic(branch string) bool {
	return branch != "" && branch != ".invalid" && !h.trunks[branch]
}

// include marks a commit and its ancestors as included.
func (h *history) include(hash string) {
	for queue := []string{hash}; len(queue) > 0; queue = queue[1:] {
		if c := h.commits[queue[0]]; c != nil && !h.included[c] {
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

// firstAfter returns the first commit of a list, which is in order, that was authored after an entry and that fits.
// Git's times are whole seconds, so there are several if the order cannot be told. A limit of 0 means none.
func (h *history) firstAfter(e store.Head, list []*git.Commit, limit time.Duration, fits func(*git.Commit) bool) (first []*git.Commit) {
	start, _ := slices.BinarySearchFunc(list, e.Time.Truncate(time.Second), func(c *git.Commit, t time.Time) int { return c.Authored.Compare(t) })
	for _, c := range list[start:] {
		if n := len(first); limit != 0 && c.Authored.Sub(e.Time) > limit || n > 0 && first[n-1].Authored.After(e.Time) && c.Authored.After(first[n-1].Authored) {
			break
		}
		if fits(c) && !h.precedes(c, e.Commit) {
			first = append(first, c)
		}
	}
	return first
}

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
