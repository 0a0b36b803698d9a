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
	Projects string
	Takes    string
	Merges   int64
	Known    string // a release that knows more words reads again what an earlier one left out
}

// selectProjects works out which projects come in and which go out.
func (r *run) selectProjects(ctx context.Context) (s selection, err error) {
	err = r.guarded.View(ctx, func(j *store.Reader) (err error) {
		if s.Merges, err = j.CountMerges(); err != nil {
			return err
		}
		if r.admission, err = r.admit(j); err != nil {
			return err
		}
		if err := r.selectOutgoing(j); err != nil {
			return err
		}
		return r.withholdPrivate(j)
	})
	var unknown []string
	for _, p := range r.admission.Unknown {
		unknown = append(unknown, store.IDOf(p.Name+"\x00"+p.Root).String()) // no name is kept where an erasure would miss it
	}
	s.Projects = fmt.Sprint(r.admission.Projects == nil, r.admission.Projects, unknown, r.outgoing, r.grant.ids()) + r.grant.Withheld
	s.Takes, s.Known = r.result.Takes, ingest.Vocabulary()
	return s, err
}

// holdersProject returns the id of the project whose folder has the target in it, or zero.
func (r *run) holdersProject(j *store.Reader) (store.ID, error) {
	if r.holder.Root == "" {
		return store.ID{}, nil
	}
	p, err := project.Find(j, r.holder)
	return p.ID, err
}

func (r *run) admit(j *store.Reader) (a ingest.Admission, err error) {
	if r.kept != nil {
		a.Projects, err = r.keptProjects(j)
	} else {
		a.Projects, a.Unknown, err = r.rule.Projects(j)
	}
	a.TrustNames = r.target.isURL || len(r.Projects) > 0
	if err != nil || r.holder.Root == "" {
		return a, err
	}
	own, err := r.holdersProject(j)
	if a.Admits(own) || slices.ContainsFunc(a.Unknown, func(p project.Place) bool { return p.Root == r.holder.Root }) {
		a.Holder = r.holder
	}
	return a, err
}

// hasOtherHolder reports whether the folder is now in another project than when it got its flags.
func (r *run) hasOtherHolder(j *store.Reader, k *kept) (bool, error) {
	now, err := r.holdersProject(j)
	if err != nil {
		return false, err
	}
	was, err := j.MergedInto(store.IDOf(k.Repository))
	if was.IsZero() && len(k.Projects) == 1 && r.holder.Root != "" && err == nil { // it was kept before its folder counted as a project's
		was, err = j.MergedInto(store.IDOf(k.Projects[0]))
	}
	return now != was || was.IsZero() && r.holder.Root != "", err
}

// keptProjects returns the projects that were kept, or nil for all. It returns none if they have been erased, or if the
// folder is now in another project, which other people may read. Erasures still reach what the target holds.
func (r *run) keptProjects(j *store.Reader) (ids []store.ID, err error) {
	anyLeft := r.kept.Projects == nil
	for _, text := range r.kept.Projects {
		p, err := j.Project(store.IDOf(text))
		if err != nil {
			return nil, err
		}
		ids, anyLeft = append(ids, cmp.Or(p.ID, store.IDOf(text))), anyLeft || p.Name != ""
	}
	moved, err := r.hasOtherHolder(j, r.kept)
	switch {
	case err != nil:
		return nil, err
	case !anyLeft:
		r.noteTrouble(fmt.Errorf("%s was kept for projects that have been erased, %s", r.target.name, keepAgain))
	case moved:
		r.noteTrouble(fmt.Errorf("%s has gone, or is in another project than when it was kept, %s", r.target.name, keepAgain))
	default:
		return ids, nil
	}
	return []store.ID{}, nil
}

const keepAgain = "so only erasures are sent: use --forget, and if you still want to share there, keep it again with the flags for what it should take"

// selectOutgoing leaves out the projects that a token does not cover, so that they never reach the server.
func (r *run) selectOutgoing(j *store.Reader) error {
	r.outgoing = r.admission.Projects
	if r.grant.Projects == nil {
		return nil
	}
	r.outgoing, r.onServer = []store.ID{}, map[store.ID]store.ID{}
	for _, theirs := range r.grant.Projects {
		p, err := j.Project(store.IDOf(theirs.ID))
		if err == nil && p.ID.IsZero() {
			p, err = j.Project(r.paired[theirs.ID])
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

// withholdPrivate leaves out the private projects, unless the user has named them since they became so. It says so if the sync was for no others.
func (r *run) withholdPrivate(j *store.Reader) (err error) {
	if len(r.Projects) > 0 {
		return nil
	}
	var named, withheld []store.ID
	for _, id := range cmp.Or(r.kept, new(kept)).Private {
		named = append(named, store.IDOf(id))
	}
	r.outgoing, withheld, err = project.WithoutPrivate(j, r.outgoing, named)
	if len(withheld) > 0 && len(r.outgoing) == 0 && !r.warnedOf[withheld[0]] {
		r.warn("nothing is sent of a private project, unless --project names it")
		r.warnedOf[withheld[0]] = true
	}
	return err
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
