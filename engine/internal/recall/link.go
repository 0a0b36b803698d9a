package recall

import (
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/plain"
)

// Link says how a hit is linked to the file or the commit that was asked about.
type Link struct {
	FoundBy      string `json:"found_by,omitempty"`      // one of the constants below
	FoundBecause string `json:"found_because,omitempty"` // the same, in a sentence
}

const (
	byCommit      = "commit"
	byName        = "name"
	byTime        = "time"
	byReplacement = "replacement"
)

// strength orders what links a thought to code, the strongest first. Those before namesFile are surely about the code.
type strength int

const (
	committedAndNamed strength = iota
	committed
	namesLine
	nearAndNamed
	namesFile
	committedForOthers // it belongs to the commit, but was given other files
	nearOnly
	namesFolder
	unrelated
)

// weigh sets the strength and the Link.
func (r *reason) weigh(subject *Subject) {
	named, naming := r.naming(subject)
	near, isNamed := r.link.Evidence == code.NearInTime, len(r.mentioned) > 0
	switch {
	case r.link.Evidence == 0, near && naming <= namesLine:
		r.strength = naming
	case near && isNamed:
		r.strength = nearAndNamed
	case near && len(r.Files) > 0:
		r.strength = unrelated
	case near:
		r.strength = nearOnly
	case isNamed:
		r.strength = committedAndNamed
	case len(r.Files) > 0:
		r.strength = committedForOthers
	default:
		r.strength = committed
	}
	names := "names " + plain.Line(named.String(), 120)
	switch {
	case r.link.Evidence == 0:
		r.Link = Link{byName, "Linked by name: it " + names + "."}
	case near && isNamed:
		r.Link = Link{byName, "Linked by name and time: it " + names + ", and was " + r.written(subject) + "."}
	case near:
		r.Link = Link{byTime, "Linked only by being near in time: it was " + r.written(subject) + "."}
	default:
		r.Link = Link{byCommit, "Linked by commit: it was " + r.written(subject) + "."}
		if isNamed {
			r.FoundBecause += " It " + names + "."
		} else if len(r.Files) > 0 {
			r.FoundBecause += " It names only other files."
		}
	}
}

// naming returns the closest of the ways in which the thought names the file.
func (r *reason) naming(subject *Subject) (named code.File, best strength) {
	best = unrelated
	for _, file := range code.Files(r.Entry) {
		this := unrelated
		switch {
		case !slices.Contains(r.mentioned, file.Path):
			continue
		case code.IsAbove(file.Path, subject.Path):
			this = namesFolder
		case subject.From == 0, file.From == 0:
			this = namesFile
		case file.Overlaps(subject.File) || slices.ContainsFunc(subject.FirstAt, file.Overlaps):
			// A number from before the line was written was that of another line, or of an earlier form of it.
			this = namesLine
			if len(subject.Commits) > 0 && r.link.Evidence == 0 && r.Time().Before(subject.Commits[len(subject.Commits)-1].Authored) {
				this = namesFile
			}
		}
		if this < best || named.Path == "" {
			named, best = file, this
		}
	}
	if subject.From == 0 && best == namesFile {
		best = committedAndNamed // it names all that was asked about, so a commit adds nothing
	}
	return named, best
}

// change says what a commit that is linked with s did to it.
func (s *Subject) change() string {
	switch {
	case s.From == 0:
		return "changed this file"
	case s.To > s.From:
		return "wrote some of these lines"
	}
	return "wrote this line"
}

// written says when the thought was written, beside its commit.
func (r *reason) written(subject *Subject) string {
	on := ""
	if r.Branch != "" {
		on = " on " + plain.Line(r.Branch, 60)
	}
	commit := fmt.Sprintf("%.7s, which %s", r.link.To.Hash, subject.change())
	switch {
	case !code.IsCommitted(r.link.To) && r.link.Evidence == code.OnParent:
		return "written" + on + " since the last commit, and the change here is not committed yet"
	case !code.IsCommitted(r.link.To):
		return "written" + on + " before the change here, which is not committed yet"
	case r.link.Evidence == code.OnParent:
		return "written" + on + " just before " + commit
	case r.link.Evidence == code.Rewritten:
		return "written" + on + " for a commit that was rebased or squashed into " + commit
	}
	return "written" + on + " before " + commit
}
