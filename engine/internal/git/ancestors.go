package git

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

func (r *Repository) outlines(args ...string) (commits []*Commit, err error) {
	out, err := r.run("", slices.Concat([]string{"rev-list", "--timestamp", "--parents"}, args, []string{"--"})...)
	for line := range strings.Lines(out) {
		commits = append(commits, parseOutline(strings.Fields(line)))
	}
	return commits, err
}

// parseOutline reads the fields of a line of rev-list: a time, a hash and the parents.
func parseOutline(f []string) *Commit {
	return &Commit{Hash: f[1], Parents: f[2:], Authored: unixTime(f[0]), Committed: unixTime(f[0]), Outline: true}
}

// Ancestors returns outlines of a commit and all that it was built on. Each comes before its parents.
func (r *Repository) Ancestors(commit string) ([]*Commit, error) {
	return r.outlines("--date-order", commit)
}

// Lacking returns outlines of the commits that some branch has, and that a commit was not built on.
func (r *Repository) Lacking(commit string) ([]*Commit, error) {
	return r.outlines("--branches", "--remotes", "^"+commit)
}

// Created returns when the branch that is checked out was made in this clone, or zero if git does not remember.
func (r *Repository) Created() time.Time {
	out, _ := r.run("", "log", "--walk-reflogs", "--date=unix", "--format=%gd %gs", "refs/heads/"+r.branch, "--") // there may be no reflog
	lines := strings.Split(strings.TrimSpace(out), "\n")
	_, oldest, _ := strings.Cut(lines[len(lines)-1], "@{")
	seconds, _, found := strings.Cut(oldest, "} branch: Created from")
	if !found {
		return time.Time{}
	}
	return unixTime(seconds)
}

// Renames returns the present name of each branch that the reflogs remember being renamed, by its earlier one.
func (r *Repository) Renames() map[string]string {
	out, _ := r.run("", "log", "--walk-reflogs", "--grep-reflog=^Branch: renamed", "--format=%gs", "--branches", "HEAD", "--") // there may be no reflog
	names := map[string]string{}
	for line := range strings.Lines(out) { // the latest first
		var from, to string
		if _, err := fmt.Sscanf(line, "Branch: renamed refs/heads/%s to refs/heads/%s", &from, &to); err == nil && names[from] == "" {
			names[from] = cmp.Or(names[to], to)
		}
	}
	return names
}

// Revert says that the commit By took back the commit Of.
type Revert struct{ By, Of string }

// Reverts returns those of a commit's history since a time that are still in force, the latest first.
func (r *Repository) Reverts(commit string, since time.Time) (reverts []Revert, err error) {
	note := regexp.MustCompile(`This reverts commit ([0-9a-f]{40,64})`)
	err = r.Messages([]string{"--date-order", "--grep=This reverts commit", fmt.Sprint("--max-age=", max(since.Unix(), 0)), commit}, func(m Message) error {
		for _, of := range note.FindAllStringSubmatch(m.Text, -1) {
			reverts = append(reverts, Revert{m.Hash, of[1]})
		}
		return nil
	})
	slices.Reverse(reverts)
	undone := map[string]bool{}
	return slices.DeleteFunc(reverts, func(v Revert) bool {
		undone[v.Of] = undone[v.Of] || !undone[v.By]
		return undone[v.By]
	}), err
}
