package ingest

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// destination is where a line of a sync goes. In a dry run, its project is zero if that would be new.
type destination struct {
	project, workingCopy store.ID
	admitted             bool
}

func (d *delivery) destinationOf(l *line) (to destination, err error) {
	to.project, err = d.projectOfWorkflow(l)
	if err != nil || !to.project.IsZero() {
		return destination{project: to.project, admitted: d.Admits(to.project)}, err
	}
	to, known := d.destinations[l.projectKey()]
	switch {
	case known:
		return to, nil
	case d.ByToken:
		to.project, err = d.r.MergedInto(l.Project)
		to.admitted = d.Admits(to.project)
	case l.ofRepository && d.Holder.Root != "":
		to, err = d.toHolder()
	default:
		to, err = d.toMatch(l.origin())
	}
	d.destinations[l.projectKey()] = to
	return to, err
}

// toHolder gives a line to the project whose folder it was found in, whatever that is called here.
// The line's own id does not become this project's, since the folder may have been copied from another repository.
func (d *delivery) toHolder() (destination, error) {
	if d.DryRun {
		p, err := project.Find(d.r, d.Holder)
		return destination{project: p.ID, admitted: true}, err
	}
	p, err := d.register(d.Holder)
	return destination{p.ID, p.Copy.ID, true}, err
}

// toMatch finds a line's project, or creates it if such a project is admitted.
func (d *delivery) toMatch(from project.Origin) (to destination, err error) {
	i := slices.IndexFunc(d.Unknown, func(p project.Place) bool {
		return strings.EqualFold(p.Name, from.Name) || p.Remote != "" && p.Remote == from.Remote
	})
	if i >= 0 && d.DryRun {
		return destination{admitted: true}, nil
	}
	wanted := i >= 0 && d.Unknown[i].Root == ""
	if i >= 0 && !wanted { // whether the line is of that folder can be told only once the journal knows the folder
		if _, err := d.register(d.Unknown[i]); err != nil {
			return to, err
		}
	}
	found, err := project.Match(d.r, from, d.TrustNames)
	to = destination{project: found.ID, admitted: d.Admits(found.ID) || wanted && found.ID.IsZero()}
	if err != nil || d.DryRun || !to.admitted {
		return to, err
	}
	to.project, err = d.join(from, found, d.TrustNames)
	if wanted {
		d.Unknown = slices.Delete(slices.Clone(d.Unknown), i, i+1)
		d.admit(to.project)
	}
	return to, err
}

// register makes sure that an admitted folder has a project.
func (d *delivery) register(place project.Place) (project.Registered, error) {
	p, err := project.Ensure(d.tx, place)
	if err != nil {
		return p, err
	}
	if p.ApartFrom != "" {
		d.warn("%s", project.ApartNote(p.Name, p.ApartFrom))
	}
	d.admit(p.ID)
	return p, nil
}

func (a *Admission) admit(id store.ID) {
	if !a.Admits(id) {
		a.Projects = append(slices.Clip(a.Projects), id)
	}
}
