package scope

import (
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/timestamp"
	"github.com/thinklog/thinklog/store"
)

// Filter is what a caller gives to confine what is read, in names and paths. Zero fields admit all.
// Select looks those up and returns a store.Filter, which the journal and the index both take.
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
		*bound.time = from
		if bound.name == "until" {
			*bound.time = to
		}
	}
	return nil
}

// Select returns the entries that f admits, within what the caller may see.
// A filter on code applies to the caller's own project, unless f names another.
func (s *Scope) Select(r *store.Reader, f Filter) (store.Filter, error) {
	if f.OnCode() {
		return s.SelectFrom(r, s.Own(), f)
	}
	return s.SelectFrom(r, s.Visible(), f)
}

// SelectFrom is Select with the projects to read if f names none. The caller must be allowed to see them.
func (s *Scope) SelectFrom(r *store.Reader, projects []store.ID, f Filter) (selected store.Filter, err error) {
	selected = store.Filter{Projects: projects, Tag: strings.TrimSpace(f.Tag), Since: f.Since, Until: f.Until}
	if f.Project != "" {
		p, err := s.Project(r, f.Project)
		if err != nil {
			return selected, err
		}
		selected.Projects = []store.ID{p.ID}
	}
	if role := store.RoleOfTag(selected.Tag); role != "" { // a replacement that was linked afterwards has the role, and not the tag
		tagged, err := r.Tagged(role)
		if err != nil {
			return selected, err
		}
		selected = Among(selected, tagged)
		selected.Tag = ""
	}
	if f.OnCode() {
		if selected, err = s.selectCode(r, f, selected); err != nil {
			return selected, err
		}
	}
	if f.Session == "" {
		return selected, nil
	}
	name := strings.TrimPrefix(f.Session, "s:")
	found, err := r.Sessions(store.SessionFilter{Within: store.Filter{Projects: selected.Projects}, Name: name})
	if err == nil && (len(found) == 0 || name == "") {
		err = problem.NotFound("there is no session named %q: `thinklog log` lists the recent ones", plain.Line(name, input.MaxName))
	}
	for _, session := range found {
		if !slices.Contains(selected.Sessions, session.ID) {
			selected.Sessions = append(selected.Sessions, session.ID)
		}
	}
	return selected, err
}

// Project returns the project with this name or path, which must exist.
func (s *Scope) Project(r *store.Reader, value string) (store.Project, error) {
	p, err := project.Find(r, s.Host.LocateFor(s.Caller, value))
	if err == nil && (p.ID.IsZero() || !s.Sees(p.ID)) {
		err = problem.NotFound("there is no project %q: `thinklog projects` lists them", plain.Line(value, input.MaxName))
	}
	return p, err
}

// Only narrows f to the entry with this number.
func Only(f store.Filter, seq int64) store.Filter {
	f.After, f.Before = seq-1, seq+1
	return f
}

// Among narrows f to the entries with these numbers, which are in order.
func Among(f store.Filter, seqs []int64) store.Filter {
	kept := []int64{}
	for _, seq := range seqs {
		if _, selected := slices.BinarySearch(f.Seqs, seq); selected || f.Seqs == nil {
			kept = append(kept, seq)
		}
	}
	f.Seqs = kept
	return f
}
