package scope

import (
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Filter is engine.Filter. Select turns it into a store.Filter, which alone decides what passes;
// the filters for workflows, sessions and the index are all made from that, in this file.
type Filter struct {
	Project               string
	Session, Tag          string
	Since, Until          time.Time
	File, Branch, Commits string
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
	if f.OnCode() {
		if selected, err = s.selectCode(r, f, selected); err != nil {
			return selected, err
		}
	}
	if f.Session == "" {
		return selected, nil
	}
	name := strings.TrimPrefix(f.Session, "s:")
	found, err := r.Sessions(store.SessionFilter{Name: name, Projects: selected.Projects})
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

// ForWorkflows confines f to a selection of entries.
func ForWorkflows(selected store.Filter, f store.WorkflowFilter) store.WorkflowFilter {
	f.Projects, f.Sessions, f.Tag, f.Since, f.Until = selected.Projects, selected.Sessions, selected.Tag, selected.Since, selected.Until
	f.Seqs = selected.Seqs
	return f
}

// ForSessions returns the filter for the sessions within a selection of entries.
func ForSessions(selected store.Filter) store.SessionFilter {
	return store.SessionFilter{
		IDs: selected.Sessions, Projects: selected.Projects, Seqs: selected.Seqs,
		Tag: selected.Tag, Since: selected.Since, Until: selected.Until, Named: true,
	}
}

// ForIndex returns a selection of entries as the index takes it.
func ForIndex(selected store.Filter) search.Filter {
	return search.Filter{
		Projects: idStrings(selected.Projects), Sessions: idStrings(selected.Sessions), Seqs: selected.Seqs,
		Tag: selected.Tag, Since: selected.Since, Until: selected.Until, Decisions: selected.Decisions,
	}
}

func idStrings(ids []store.ID) []string {
	if ids == nil {
		return nil
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return names
}
