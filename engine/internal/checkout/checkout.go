// Package checkout says how a project's entries fit what a working copy has checked out: whether it has
// their branch, where their code has moved, and what of that code is gone.
//
// A survey works that out with git, once for each HEAD, and keeps it in a file. A Checkout only reads that file, so it is cheap
// enough for a hook. Until the survey is there, it goes by an earlier one and by what needs no git.
package checkout

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/git"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Reach says whether a checkout has the branch on which an entry was written.
type Reach string

// The reaches.
const (
	Here    Reach = "here"
	Away    Reach = "away"
	Unknown Reach = "unknown"
)

// Checkout is one working copy as it is now. One goroutine at a time may use it.
type Checkout struct {
	dir     string // has the surveys of all projects
	at      project.Place
	project store.ID

	loaded bool
	survey table // the best that there is, or nil
	exact  bool  // it is of this HEAD
	// These say that it is of this branch, and of this commit.
	ofBranch, ofCommit bool
	failure            string
	heads              map[[2]string]verdict
	stale              bool
}

// New reads nothing until it is asked. dir is the folder for surveys, which may be deleted at any time.
func New(dir string, at project.Place, project store.ID) *Checkout {
	return &Checkout{dir: dir, at: at, project: project, heads: map[[2]string]verdict{}}
}

// Covers reports whether it is a working copy of this project. If not, it can say nothing of that project's entries.
func (c *Checkout) Covers(project store.ID) bool {
	return c.at.Top != "" && c.at.Commit != "" && c.at.Branch != git.UnknownBranch && project == c.project && !project.IsZero()
}

// NeedsSurvey reports whether a survey could improve on an answer that it has given.
func (c *Checkout) NeedsSurvey() bool {
	if !c.stale || c.failure != "" {
		return false
	}
	_, err := exec.LookPath("git")
	return err == nil
}

// IsSurveyed reports whether there is a survey of this HEAD.
func (c *Checkout) IsSurveyed() bool {
	c.load()
	return c.exact
}

// Failure says why the survey of this HEAD is not whole, or is "".
func (c *Checkout) Failure() string {
	c.load()
	return c.failure
}

// folder has the surveys of all worktrees of the repository.
func (c *Checkout) folder() string {
	return filepath.Join(c.dir, c.project.String(), store.IDOf("survey 1:"+c.at.GitDir).String())
}

func (c *Checkout) file(branch string) string {
	return filepath.Join(c.folder(), store.IDOf("branch:"+cmp.Or(branch, c.at.Top)).String()+surveySuffix)
}

const surveySuffix = ".survey"

// stamp changes when a shallow clone gets more of its history.
func (c *Checkout) stamp() string {
	shallow, _ := os.ReadFile(filepath.Join(c.at.GitDir, "shallow")) // most clones have none
	return store.IDOf("shallow:" + string(shallow)).String()
}

// surveyedIn returns the commit that a file is the survey of, or "". It reads only the start.
func surveyedIn(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	start := make([]byte, 128)
	n, _ := f.Read(start) // what cannot be read names no commit
	return append(table(start[:n]).row(keyAbout), "")[0]
}

// load takes the survey of this HEAD, or else another of this commit, the last of this branch, or that of a main one.
func (c *Checkout) load() {
	if c.loaded || !c.Covers(c.project) {
		return
	}
	c.loaded = true
	own := c.file(c.at.Branch)
	files := []string{own}
	if surveyedIn(own) != c.at.Commit {
		files = append(slices.DeleteFunc(c.surveys(), func(file string) bool { return surveyedIn(file) != c.at.Commit }), own)
	}
	for _, trunk := range git.UsualTrunks {
		files = append(files, c.file(trunk))
	}
	for _, file := range files {
		content, _ := os.ReadFile(file) // without it, a survey is due
		about := table(content).row(keyAbout)
		if about == nil {
			continue
		}
		c.survey, c.ofBranch, c.ofCommit = content, file == own, about[0] == c.at.Commit
		if c.exact = c.ofBranch && c.ofCommit && about[1] == c.stamp(); c.exact {
			c.failure = about[2]
		}
		return
	}
}

// ofCode reports whether the survey is near enough to this HEAD to say what has changed.
func (c *Checkout) ofCode() bool { return c.ofBranch || c.ofCommit }

// verdict is what a survey says of the entries that were written on one commit of one branch.
type verdict struct {
	reach Reach     // "" if it says nothing
	until time.Time // unless this is zero, the entries after it have the reach later
	later Reach
	place int // of the commit, or 0 if HEAD's history lacks it
	// settled says that their work is in the history of the commit that was surveyed, and so in that of all later ones.
	settled bool
}

// values leaves out what is usual, since most of a survey is these lines, and every hook reads it.
func (v verdict) values() []string {
	values := []string{string(v.reach), fmt.Sprint(v.place)}
	switch {
	case !v.until.IsZero():
		return append(values, fmt.Sprint(v.settled), fmt.Sprint(v.until.UnixMicro()), string(v.later))
	case v.settled:
		return append(values, "true")
	}
	return values
}

// verdictIn returns what a survey says of a head.
func verdictIn(t table, commit, branch string) (v verdict) {
	values := t.row(keyHead + headID(commit, branch))
	if values == nil {
		return v
	}
	v = verdict{reach: Reach(values[0]), place: int(number(values[1])), settled: values[2] == "true", later: Reach(values[4])}
	if until := number(values[3]); until != 0 {
		v.until = time.UnixMicro(until)
	}
	return v
}

// of returns the reach of an entry that was written at a time.
func (v verdict) of(written time.Time) Reach {
	if !v.until.IsZero() && written.After(v.until) {
		return v.later
	}
	return v.reach
}

func headID(commit, branch string) string {
	return store.IDOf("head:" + commit + " " + branch).String()[:12]
}

func (c *Checkout) verdict(commit, branch string) verdict {
	v, known := c.heads[[2]string{commit, branch}]
	if known {
		return v
	}
	c.load()
	v = verdictIn(c.survey, commit, branch)
	c.stale = c.stale || !c.exact || v.reach == "" && commit+branch != ""
	c.heads[[2]string{commit, branch}] = v
	return v
}

// Reach says whether the checkout has the branch on which an entry was written. One without a branch and a commit holds everywhere.
func (c *Checkout) Reach(e store.Head) Reach {
	if isOwn(c.at, e) {
		return Here
	}
	v := c.verdict(e.Commit, e.Branch)
	switch {
	case e.Kind == store.Commit && v.place != 0 && c.ofCode():
		return Here
	case v.reach != "" && (c.exact || c.ofBranch && v.of(e.Time) == Here):
		return v.of(e.Time)
	case e.Branch == c.at.Branch:
		return Here
	case !c.at.Moved.IsZero() && e.Time.After(c.at.Moved): // the branch has gained nothing since
		return Away
	case c.ofCommit && v.reach != "":
		return v.of(e.Time)
	case v.settled, IsTrunk(e.Branch):
		return Here
	}
	return Unknown
}

// isOwn reports whether an entry needs no survey to be Here. The name of a branch is enough only for a main one, since others are used again.
func isOwn(at project.Place, e store.Head) bool {
	return e.Commit+e.Branch == "" || e.Branch == git.UnknownBranch || e.Branch == at.Branch && (e.Commit == at.Commit || e.Branch != "" && IsTrunk(e.Branch))
}

// IsTrunk reports whether a branch has the name of a main one, or none that is known.
func IsTrunk(branch string) bool {
	return branch == "" || branch == git.UnknownBranch || slices.Contains(git.UsualTrunks, branch)
}
