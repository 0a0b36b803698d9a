package scope

import (
	"github.com/thinklog/thinklog/engine/internal/checkout"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// Fitted returns the scope of the same caller with a Checkout. One goroutine at a time may use it.
func (s *Scope) Fitted() *Scope {
	fitted := *s
	fitted.Checkout = checkout.New(s.Host.Surveys, s.Location.Place, s.Here.ID)
	return &fitted
}

// WithinNamed is Within for the project with a name or a path, or for "" the caller's own.
func (s *Scope) WithinNamed(r *store.Reader, named string) (*Scope, error) {
	if named == "" && s.Location.Name == project.Unfiled {
		return nil, problem.Invalid("this folder is no project: run this in one, or name one with --project")
	}
	if named == "" {
		return s, nil
	}
	p, err := s.Project(r, named)
	if err != nil {
		return nil, err
	}
	return s.Within(r, p)
}

// Within returns the scope of the same caller as if it were in a project. That is in the host's working copy
// if this is one of the project's, and otherwise in the project's only one on this machine, if there is just one.
func (s *Scope) Within(r *store.Reader, p store.Project) (*Scope, error) {
	if p.ID == s.Here.ID && s.Location.Top != "" {
		return s, nil
	}
	within := *s
	within.Here, within.Found, within.Location, within.WorkingCopy = p, project.Found{Project: p}, Location{Place: project.Place{Name: p.Name}}, store.ID{}
	if s.Host.Remote && !s.Host.OwnDisk {
		return &within, nil
	}
	copies, err := r.WorkingCopiesOf(p.ID)
	if err != nil {
		return nil, err
	}
	folders, places := []string{s.Host.Dir}, map[string]Scope{}
	for _, w := range copies {
		folders = append(folders, w.Path)
	}
	for i, folder := range folders {
		at := s.Host.Cache.Locate(folder)
		found, err := project.Look(r, at)
		if err != nil {
			return nil, err
		}
		if found.ID != p.ID || at.Top == "" || found.Unsettled() {
			continue
		}
		there := within
		there.Found, there.Location, there.WorkingCopy = found, Location{Place: at}, found.Copy.ID
		if i == 0 {
			return &there, nil
		}
		places[at.Top] = there
	}
	for _, there := range places {
		if len(places) == 1 {
			return &there, nil
		}
	}
	return &within, nil
}
