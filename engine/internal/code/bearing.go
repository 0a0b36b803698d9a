package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

const (
	// namingWorth is what it counts that a thought names a changed file. A word that it shares with the change counts 1.
	namingWorth = 4
	// maxJudged bounds the entries that are read to tell what bears on a change, and maxChangedLines what is read of each change.
	maxJudged, maxChangedLines = 500, 2000
)

// judged is a link with how much its entry has in common with its commit.
type judged struct {
	Link
	entry store.Entry
	worth int
}

// isGeneral reports whether the entry is of a kind that is seldom written for the change at hand.
func (j *judged) isGeneral() bool {
	return j.entry.Standing.Role == store.Rule || j.entry.Standing.Role == store.Question
}

// bearing drops the links of entries that only happened to be written before their commit. A rule or a question must itself have
// something in common with the change. With strict, so must everything but a decision that was surely written for the commit.
func (l *linker) bearing(links []Link, strict bool) (kept []Link, err error) {
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Seq, a.Seq)) })
	kept = slices.Clone(links[min(len(links), maxJudged):])
	byCommit, doubted := map[*git.Commit][]judged{}, map[*git.Commit]bool{}
	for _, link := range links[:min(len(links), maxJudged)] {
		j := judged{Link: link}
		if j.entry, err = l.journal.Entry(link.Seq); err != nil {
			return nil, err
		}
		byCommit[link.To] = append(byCommit[link.To], j)
		if strict || j.isGeneral() || j.Session != byCommit[link.To][0].Session {
			doubted[link.To] = true
		}
	}
	if err := l.judge(byCommit, doubted); err != nil {
		return nil, err
	}
	for c, all := range byCommit {
		bears := bearingSessions(all)
		for _, j := range all {
			needsOwn := j.isGeneral() || strict && (!j.Decision || j.Evidence > Rewritten)
			if !doubted[c] || bears[j.Session] && (j.worth > 0 || !needsOwn) {
				kept = append(kept, j.Link)
			}
		}
	}
	return kept, nil
}

// bearingSessions takes the links to one commit, the latest first. It returns the conversations that have nearly as much in common with
// the change as any or, if none has anything, the last. If those have decided nothing, it adds the last that has, which may have planned the work.
func bearingSessions(all []judged) map[store.ID]bool {
	best, bears := 0, map[store.ID]bool{}
	for _, j := range all {
		best = max(best, j.worth)
	}
	for _, j := range all {
		if 2*j.worth > best || j.worth >= namingWorth || best == 0 && len(bears) == 0 && !j.isGeneral() {
			bears[j.Session] = true
		}
	}
	planned := slices.IndexFunc(all, func(j judged) bool { return j.Decision })
	if planned >= 0 && !slices.ContainsFunc(all, func(j judged) bool { return j.Decision && bears[j.Session] }) {
		bears[all[planned].Session] = true
	}
	return bears
}

// judge sets the worth of the links to the doubted commits.
func (l *linker) judge(byCommit map[*git.Commit][]judged, doubted map[*git.Commit]bool) error {
	var committed []string
	for c := range doubted {
		if IsCommitted(c) {
			committed = append(committed, c.Hash)
		}
	}
	changes, changesErr := l.git.Changes(committed, l.file.paths)
	paths, err := l.git.Paths(committed)
	for c := range doubted {
		changed := slices.Concat(paths[c.Hash], l.file.paths)
		var lines []string
		for change := range changes[c.Hash] {
			lines = append(lines, change.Line())
		}
		slices.Sort(lines)
		terms := search.Terms(strings.Join(slices.Concat([]string{c.Subject}, changed, lines[:min(len(lines), maxChangedLines)]), "\n"))
		slices.Sort(terms)
		for i := range byCommit[c] {
			j := &byCommit[c][i]
			for _, term := range search.Terms(j.entry.Thought) {
				if _, shared := slices.BinarySearch(terms, term); shared {
					j.worth++
				}
			}
			if slices.ContainsFunc(Files(&j.entry), func(f File) bool { return overlap([]string{f.Path}, changed) }) {
				j.worth += namingWorth
			}
		}
	}
	return cmp.Or(changesErr, err)
}

// Behind returns the links of the entries that were written for some commits, and that bear on what those changed.
func (w *Workspace) Behind(commits []*git.Commit) ([]Link, error) {
	l, links, err := w.linksTo(commits)
	if err != nil {
		return nil, err
	}
	return l.bearing(links, true)
}
