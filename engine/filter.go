package engine

import (
	"time"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/timestamp"
)

// Filter confines what is read. Zero fields admit all.
type Filter struct {
	Project      string // a name or an absolute path
	Session, Tag string
	Since, Until time.Time // Until is excluded

	// These apply to the caller's project, unless Project names another.
	File    string // a path that the entries name, or a folder above those
	Branch  string // that they were written on
	Commits string // a git range that they belong to, such as main..HEAD; it needs a working copy
}

// SetPeriod sets Since and Until from what people type: a date, a timestamp, an age such as 7d, or a phrase
// such as "last week"; "" for no bound. A phrase is in the local zone, and a date or time without a zone is UTC.
// until includes the period that it names.
func (f *Filter) SetPeriod(since, until string) error {
	for _, bound := range []struct {
		name, text string
		time       *time.Time
	}{{"since", since, &f.Since}, {"until", until, &f.Until}} {
		if bound.text == "" {
			continue
		}
		from, to, err := timestamp.Bounds(bound.text, time.Now())
		if err != nil {
			return problem.Invalid("%s: %v; an age such as 7d or 12h works too, and so do today, yesterday, last week and 3 days ago", bound.name, err)
		}
		if *bound.time = from; bound.name == "until" {
			*bound.time = to
		}
	}
	return nil
}
