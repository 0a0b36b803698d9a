package scope

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// OnCode reports whether f has a filter that means something only within a project.
func (f Filter) OnCode() bool { return f.File+f.Branch+f.Commits != "" }

// Own returns the caller's project as a selection or, if the caller is in none, all that it may see.
func (s *Scope) Own() []store.ID {
	if s.Location.Name == project.Unfiled {
		return s.Visible()
	}
	return []store.ID{s.Here.ID}
}

// Workspace returns the entries of some projects, with their working copy. named is the name or path that chose them, or "".
func (s *Scope) Workspace(r *store.Reader, projects []store.ID, named string) *code.Workspace {
	at := s.Location.Place
	if named != "" {
		// A clone that the journal does not know, as in CI, is taken for one of the project that is named.
		other := s.Host.Locate(named)
		if other.Root != "" || at.Root == "" || !s.Here.ID.IsZero() && !slices.Contains(projects, s.Here.ID) {
			at = other
		}
	}
	w := code.NewWorkspace(s.ctx, r, projects, at, s.Caller.Author, s.Now)
	w.Histories = s.histories
	if s.Checkout != nil && len(projects) == 1 && s.Checkout.Covers(projects[0]) && at.Top == s.Location.Top {
		w.Moves = s.Checkout
	}
	return w
}

// SelectExactly is Select for an erasure. A filter on code then takes no entry that is only near the file, or near the commits in time.
func (s *Scope) SelectExactly(r *store.Reader, f Filter) (store.Filter, error) {
	exact := *s
	exact.exact = true
	return exact.Select(r, f)
}

// selectCode narrows a selection to the entries that pass the filters on code.
func (s *Scope) selectCode(r *store.Reader, f Filter, selected store.Filter) (store.Filter, error) {
	in := input.New(nil)
	in.Length("file", f.File, input.MaxPath)
	in.Length("branch", f.Branch, input.MaxName)
	in.Length("commits", f.Commits, input.MaxPath)
	if in.Err() != nil {
		return selected, in.Err()
	}
	w := s.Workspace(r, selected.Projects, f.Project)
	naming := w.Naming
	var without []code.Evidence
	if s.exact {
		naming, without = w.NamingExactly, []code.Evidence{code.NearInTime}
	}
	inRange := func(text string) ([]int64, error) { return w.InRange(text, without...) }
	for _, filter := range []struct {
		value string
		find  func(string) ([]int64, error)
	}{{f.File, naming}, {f.Branch, r.OnBranch}, {f.Commits, inRange}} {
		if filter.value == "" {
			continue
		}
		found, err := filter.find(filter.value)
		if err != nil {
			return selected, err
		}
		selected = Among(selected, found)
	}
	return selected, nil
}
