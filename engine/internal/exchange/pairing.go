package exchange

import (
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// pairProjects records which project of this journal each one is that a limited token covers.
func (c client) pairProjects(ctx context.Context) error {
	c.paired = map[string]store.ID{}
	err := c.Importer.View(ctx, func(j *store.Reader) error {
		for _, theirs := range c.grant.Projects {
			ours, err := c.counterpart(j, theirs)
			if err != nil {
				return err
			}
			if !ours.IsZero() {
				c.paired[theirs.ID] = ours
			}
		}
		return nil
	})
	if err != nil || len(c.paired) == 0 || c.DryRun {
		return err
	}
	return c.Importer.Update(ctx, func(tx *store.Tx) error {
		for theirs, ours := range c.paired {
			if err := project.Pair(tx, store.IDOf(theirs), ours); err != nil {
				return err
			}
		}
		return nil
	})
}

// counterpart returns the project that is to be paired with a server's, or zero if there is none or it has been paired.
// A server often knows a project only by its name, which two clients' repositories may share. So a repository
// counts only if the user has named it, or is working in it.
func (c client) counterpart(j *store.Reader, theirs grantedProject) (store.ID, error) {
	known, err := j.Project(store.IDOf(theirs.ID))
	if err != nil || !known.ID.IsZero() {
		return store.ID{}, err
	}
	if theirs.Remote != "" {
		p, err := project.Match(j, project.Origin{Project: store.Project{Name: theirs.Name}, Remote: theirs.Remote}, true)
		return p.ID, err
	}
	called, err := project.Called(j, theirs.Name)
	if err != nil {
		return store.ID{}, err
	}
	selected, err := c.selected(j)
	if err != nil {
		return store.ID{}, err
	}
	if selected != nil {
		called = slices.DeleteFunc(called, func(id store.ID) bool { return !slices.Contains(selected, id) })
	}
	if len(called) == 0 {
		return store.ID{}, nil
	}
	here, err := project.Find(j, c.here)
	if err != nil || slices.Contains(called, here.ID) && !c.repeated {
		return here.ID, err
	}
	isRepository, err := project.IsRepository(j, called[0])
	if err != nil || len(called) == 1 && (selected != nil || c.kept != nil || !isRepository) {
		return called[0], err
	}
	return store.ID{}, problem.Invalid("the token is for a project %q, and a name does not tell which of your repositories that is: give its folder with --project",
		plain.Line(theirs.Name, input.MaxName))
}

// selected returns the projects that the user has named, or nil.
func (c client) selected(j *store.Reader) (ids []store.ID, err error) {
	if c.kept == nil {
		ids, _, err = c.rule.Projects(j)
		return ids, err
	}
	for _, id := range c.kept.Projects {
		now, err := j.MergedInto(store.IDOf(id))
		if err != nil {
			return nil, err
		}
		ids = append(ids, now)
	}
	return ids, nil
}
