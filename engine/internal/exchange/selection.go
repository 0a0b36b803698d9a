package exchange

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// selection sums up what a sync takes. If it differs from the last one's, everything is looked at again.
type selection struct {
	Projects      string
	DecisionsOnly bool
	Merges        int64
	Known         string // a release that knows more words reads again what an earlier one left out
}

// places returns the projects that the request asks for, or nil for all.
func (r *run) places() (places []project.Place) {
	for _, value := range r.Projects {
		places = append(places, project.Locate(value))
	}
	if places == nil && !r.AllProjects && r.around.Top != "" {
		return []project.Place{r.around}
	}
	return places
}

// selectProjects works out which projects come in and which go out.
func (r *run) selectProjects(ctx context.Context) (s selection, err error) {
	places := r.places()
	err = r.guarded.View(ctx, func(j *store.Reader) (err error) {
		if s.Merges, err = j.CountMerges(); err != nil {
			return err
		}
		if r.admission, err = r.admit(j, places); err != nil {
			return err
		}
		return r.selectOutgoing(j)
	})
	var unknown []string
	for _, p := range r.admission.Unknown {
		unknown = append(unknown, store.IDOf(p.Name+"\x00"+p.Root).String()) // no name is kept where an erasure would miss it
	}
	s.Projects = fmt.Sprint(r.admission.Projects == nil, r.admission.Projects, unknown, r.outgoing, r.grant.ids())
	s.DecisionsOnly = r.DecisionsOnly
	return s, err
}

func (r *run) admit(j *store.Reader, places []project.Place) (a ingest.Admission, err error) {
	var own store.Project
	if r.around.Top != "" {
		if own, err = project.Find(j, r.around); err != nil {
			return a, err
		}
	}
	if r.kept != nil {
		places = nil
		if a.Projects, err = r.keptProjects(j, own.ID); err != nil {
			return a, err
		}
	} else if places != nil {
		a.Projects = []store.ID{}
	}
	for _, place := range places {
		switch p, err := project.Find(j, place); {
		case err != nil:
			return a, err
		case p.ID.IsZero():
			a.Unknown = append(a.Unknown, place)
		default:
			a.Projects = append(a.Projects, p.ID)
		}
	}
	if r.around.Top == "" {
		return a, nil
	}
	if a.Admits(own.ID) || slices.ContainsFunc(a.Unknown, func(p project.Place) bool { return p.Root == r.around.Root }) {
		a.Repository = r.around
	}
	return a, nil
}

// keptProjects returns the projects that were kept, or nil for all. It returns none if they have been erased, or if the
// folder is now in another repository, which other people may read. Erasures still reach what the target holds.
// now is the project of the repository that holds the folder, if it has one.
func (r *run) keptProjects(j *store.Reader, now store.ID) (ids []store.ID, err error) {
	anyLeft := r.kept.Projects == nil
	for _, text := range r.kept.Projects {
		p, err := j.Project(store.IDOf(text))
		if err != nil {
			return nil, err
		}
		ids, anyLeft = append(ids, cmp.Or(p.ID, store.IDOf(text))), anyLeft || p.Name != ""
	}
	was, err := j.MergedInto(store.IDOf(r.kept.Repository))
	switch {
	case err != nil:
		return nil, err
	case !anyLeft:
		r.noteTrouble(fmt.Errorf("%s was kept for projects that have been erased, %s", r.target.name, keepAgain))
	case now != was || was.IsZero() && r.around.Top != "":
		r.noteTrouble(fmt.Errorf("%s has gone, or is in another project than when it was kept, %s", r.target.name, keepAgain))
	default:
		return ids, nil
	}
	return []store.ID{}, nil
}

const keepAgain = "so only erasures are sent: use --forget, and keep it again if you still want to share there"

// selectOutgoing leaves out the projects that a token does not cover, so that they never reach the server.
func (r *run) selectOutgoing(j *store.Reader) error {
	if r.outgoing = r.admission.Projects; r.grant.Projects == nil {
		return nil
	}
	r.outgoing, r.onServer = []store.ID{}, map[store.ID]store.ID{}
	for _, theirs := range r.grant.Projects {
		p, err := j.Project(store.IDOf(theirs.ID))
		if err == nil && p.ID.IsZero() {
			p, err = project.Match(j, theirs.Remote, theirs.Name)
		}
		if err != nil {
			return err
		}
		if !p.ID.IsZero() && r.admission.Admits(p.ID) {
			r.outgoing, r.onServer[p.ID] = append(r.outgoing, p.ID), store.IDOf(theirs.ID)
		}
	}
	for _, id := range r.admission.Projects {
		if p, err := j.Project(id); err != nil {
			return err
		} else if !slices.Contains(r.outgoing, id) && p.Name != "" && !r.warnedOf[id] {
			r.warn("the token does not cover the project %s, so nothing of it is sent", plain.Line(p.Name, input.MaxName))
			r.warnedOf[id] = true
		}
	}
	return nil
}

// unknownProject fails if a name that the request gave is still no project's. A folder may be one that has no entries yet.
func (r *run) unknownProject() error {
	var names []string
	for _, p := range r.admission.Unknown {
		if p.Root == "" {
			names = append(names, fmt.Sprintf("%q", plain.Line(p.Name, input.MaxName)))
		}
	}
	if names == nil {
		return nil
	}
	return problem.NotFound("there is no project %s here or at the target: `thinklog projects` lists them", strings.Join(names, " or "))
}

// keep remembers the target with its projects as they are now, so that nothing which happens to the folder later can select more.
func (r *run) keep(ctx context.Context) error {
	k := kept{Target: r.target.name, DecisionsOnly: r.DecisionsOnly}
	if r.target.isURL {
		k.Token = r.Token
	}
	if r.kept != nil {
		k.Projects, k.Repository = r.kept.Projects, r.kept.Repository
		return r.target.writeKept(k)
	}
	err := r.Importer.Update(ctx, func(tx *store.Tx) (err error) {
		for _, place := range r.places() {
			id, err := idToKeep(tx, place)
			if k.Projects = append(k.Projects, id); err != nil {
				return err
			}
		}
		if r.around.Top != "" {
			k.Repository, err = idToKeep(tx, r.around)
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.target.writeKept(k)
}

// idToKeep returns the id of the project at a place. A folder that has none yet gets one.
func idToKeep(tx *store.Tx, place project.Place) (string, error) {
	p, err := project.Find(tx.Reader, place)
	if err == nil && p.ID.IsZero() && place.Root == "" {
		return "", problem.NotFound("there is no project %q, so the target was not kept", plain.Line(place.Name, input.MaxName))
	}
	if err == nil {
		p, err = project.Register(tx, place, p)
	}
	return p.ID.String(), err
}
