package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// The kinds of key that a project is recognised by.
const (
	pathKey   = "path:"
	remoteKey = "remote:"
	markKey   = "mark:"
)

// clue is a key to look up, and what must hold for the project that has it.
type clue struct {
	key   string
	holds func(store.ProjectKey) (bool, error)
}

// findProject returns the known project at a place, or the zero Project.
func findProject(r *store.Reader, p project.Place) (store.Project, error) {
	if p.Root == "" {
		return r.ProjectNamed(p.Name)
	}
	for _, c := range clues(r, p) {
		keys, err := r.ProjectsWithKey(c.key)
		if err != nil {
			return store.Project{}, err
		}
		for _, k := range keys {
			if holds, err := c.holds(k); err != nil {
				return store.Project{}, err
			} else if holds {
				return r.Project(k.Project)
			}
		}
	}
	// A project that is known only by its name, from an import or an argument, takes the first folder of that name.
	named, err := r.ProjectNamed(p.Name)
	if err != nil || named.ID.IsZero() {
		return named, err
	}
	if keys, err := r.KeysOfProject(named.ID); err != nil || len(keys) > 0 {
		return store.Project{}, err
	}
	return named, nil
}

// clues lists the evidence for a place's project, the strongest first.
func clues(r *store.Reader, p project.Place) []clue {
	always := func(store.ProjectKey) (bool, error) { return true, nil }
	var stayed, moved []clue
	for _, mark := range p.Marks {
		stayed = append(stayed, clue{markKey + mark, func(k store.ProjectKey) (bool, error) { return k.Path == p.Root, nil }})
		moved = append(moved, clue{markKey + mark, func(k store.ProjectKey) (bool, error) {
			_, err := os.Stat(k.Path)
			return errors.Is(err, fs.ErrNotExist), nil
		}})
	}
	cloned := []clue{{remoteKey + p.Root, always}}
	if p.Remote != "" {
		cloned = append(cloned, clue{remoteKey + p.Remote, always}, clue{pathKey + p.Remote, always})
	}
	// The same folder is the same project, unless it now holds another remote's repository or the old one has moved on.
	sameFolder := clue{pathKey + p.Root, func(k store.ProjectKey) (bool, error) {
		keys, err := r.KeysOfProject(k.Project)
		has := func(kind string, here bool) bool {
			return slices.ContainsFunc(keys, func(k store.ProjectKey) bool {
				return strings.HasPrefix(k.Key, kind) && (!here || k.Path == p.Root)
			})
		}
		return (p.Remote == "" || !has(remoteKey, false)) && (p.Marks == nil || has(markKey, true) || !has(markKey, false)), err
	}}
	return slices.Concat(stayed, cloned, moved, []clue{sameFolder})
}

// remoteOf returns a remote that identifies a project on other machines too, or "".
func remoteOf(r *store.Reader, id store.ID) (string, error) {
	keys, err := r.KeysOfProject(id)
	for _, k := range keys {
		if remote, ok := strings.CutPrefix(k.Key, remoteKey); ok && !project.IsPath(remote) {
			return remote, err
		}
	}
	return "", err
}

// registerProject returns known, or a new project if that is zero, and records what it is recognised by.
func registerProject(tx *store.Tx, p project.Place, known store.Project) (store.Project, error) {
	if known.ID.IsZero() {
		var err error
		if known, err = addProject(tx, store.NewID(), p.Names()); err != nil {
			return known, err
		}
	}
	if p.Root == "" {
		return known, nil
	}
	keys := []string{pathKey + p.Root}
	if p.Remote != "" {
		keys = append(keys, remoteKey+p.Remote)
	}
	for _, mark := range p.Marks {
		keys = append(keys, markKey+mark)
	}
	return known, tx.SetProjectKeys(known.ID, p.Root, keys)
}

// addProject gives a new project the first of the names that is free, or else a numbered one.
func addProject(tx *store.Tx, id store.ID, names []string) (store.Project, error) {
	for i := 0; ; i++ {
		p := store.Project{ID: id, Name: fmt.Sprint(names[0], "-", i+1)}
		if i < len(names) {
			p.Name = names[i]
		}
		taken, err := tx.ProjectNamed(p.Name)
		if err != nil {
			return p, err
		}
		if taken.ID.IsZero() {
			return p, tx.AddProject(p)
		}
	}
}

// Project is a codebase, with the size of its part of the journal.
type Project struct {
	Name      string    `json:"project"`
	Entries   int       `json:"entries"`
	Decisions int       `json:"decisions"`
	Sessions  int       `json:"sessions"`
	Workflows int       `json:"workflows"`
	Time      time.Time `json:"time,omitzero"` // of its latest entry
}

// Projects returns the projects that c may see, the most recently active first.
func (e *Engine) Projects(ctx context.Context, c Caller) ([]Project, error) {
	projects := []Project{}
	err := e.view(ctx, c, func(v *visit) error {
		found, err := v.r.Projects(v.Access.projects)
		for _, p := range found {
			projects = append(projects, Project{p.Name, p.Entries, p.Decisions, p.Sessions, p.Workflows, p.LastTime})
		}
		return err
	})
	return projects, err
}

// CurrentProject returns the name of the project that c is in. It need not have entries yet.
func (e *Engine) CurrentProject(ctx context.Context, c Caller) (name string, err error) {
	err = e.view(ctx, c, func(v *visit) error {
		name = cmp.Or(v.here.Name, v.place.Name)
		return nil
	})
	return name, err
}

// Activity returns how many entries a project has for each of the UTC days from start on.
func (e *Engine) Activity(ctx context.Context, c Caller, name string, start time.Time, days int) (counts []int, err error) {
	err = e.view(ctx, c, func(v *visit) error {
		p, err := v.project(name)
		if err == nil {
			counts, err = v.r.Activity(p.ID, start.UTC().Truncate(24*time.Hour), days)
		}
		return err
	})
	return counts, err
}
