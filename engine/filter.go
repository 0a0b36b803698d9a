package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/timestamp"
	"github.com/thinklog/thinklog/store"
)

// Filter confines what is read. Zero fields admit all.
type Filter struct {
	Project      string // a name or an absolute path
	Session, Tag string
	Since, Until time.Time // Until is excluded
}

// selection is a Filter as the journal knows it, within what the caller may see.
func (v *visit) selection(f Filter) (store.Filter, error) {
	s := store.Filter{Projects: v.Access.projects, Tag: strings.TrimSpace(f.Tag), Since: f.Since, Until: f.Until}
	if f.Project != "" {
		p, err := v.project(f.Project)
		if err != nil {
			return s, err
		}
		s.Projects = []store.ID{p.ID}
	}
	if f.Session == "" {
		return s, nil
	}
	name := strings.TrimPrefix(f.Session, "s:")
	found, err := v.r.Sessions(store.SessionFilter{Name: name, Projects: s.Projects})
	if err == nil && (len(found) == 0 || name == "") {
		err = refuse(ErrNotFound, "there is no session named %q: `thinklog log` lists the recent ones", plain.Line(name, maxName))
	}
	for _, session := range found {
		if !slices.Contains(s.Sessions, session.ID) {
			s.Sessions = append(s.Sessions, session.ID)
		}
	}
	return s, err
}

// project returns a project that must exist.
func (v *visit) project(value string) (store.Project, error) {
	p, err := findProject(v.r, v.engine.locate(value))
	if err == nil && (p.ID.IsZero() || !v.Access.allows(p.ID)) {
		err = refuse(ErrNotFound, "there is no project %q: `thinklog projects` lists them", plain.Line(value, maxName))
	}
	return p, err
}

// SetPeriod sets Since and Until from what people type: a date, a timestamp, or an
// age such as 7d; "" for no bound. Times without a zone are UTC, and until includes the day that it names.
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
			return refuse(ErrInvalid, "%s: %v; an age such as 7d or 12h works too", bound.name, err)
		}
		if *bound.time = from; bound.name == "until" {
			*bound.time = to
		}
	}
	return nil
}
