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
		if other := s.Host.Locate(named); other.Root != "" || at.Root == "" || !s.Here.ID.IsZero() && !slices.Contains(projects, s.Here.ID) {
			at = other
		}
	}
	return code.NewWorkspace(s.ctx, r, projects, at, s.Caller.Author, s.Now)
}

// selectCode returns the numbers of the entries in some projects that pass the filters on code, in order.
func (s *Scope) selectCode(r *store.Reader, f Filter, projects []store.ID) (seqs []int64, err error) {
	in := input.New(nil)
	in.Length("file", f.File, input.MaxPath)
	in.Length("branch", f.Branch, input.MaxName)
	if in.Length("commits", f.Commits, input.MaxPath); in.Err() != nil {
		return nil, in.Err()
	}
	w := s.Workspace(r, projects, f.Project)
	for _, filter := range []struct {
		value string
		find  func(string) ([]int64, error)
	}{{f.File, w.Naming}, {f.Branch, r.OnBranch}, {f.Commits, w.InRange}} {
		if filter.value == "" {
			continue
		}
		found, err := filter.find(filter.value)
		if err != nil {
			return nil, err
		}
		if seqs == nil {
			seqs = append([]int64{}, found...)
		}
		seqs = slices.DeleteFunc(seqs, func(seq int64) bool {
			_, passes := slices.BinarySearch(found, seq)
			return !passes
		})
	}
	return seqs, nil
}
