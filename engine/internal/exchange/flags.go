package exchange

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/share"
	"github.com/thinklog/thinklog/store"
)

// A target remembers the flags that it was given, so that a forgotten flag cannot share more than was chosen.
// --all-projects is for one sync, unless the target is kept, and --branch always is.

func depthOf(decisionsOnly, everything bool) share.Depth {
	switch {
	case decisionsOnly:
		return share.Decisions
	case everything:
		return share.Everything
	}
	return ""
}

// wish returns the flags other than those for projects.
func (k *kept) wish() share.Wish {
	return share.Wish{Depth: depthOf(k.DecisionsOnly, k.Everything), Private: k.Turns}
}

// describe says how much of its projects a rule sends.
func describe(rule share.Rule) string {
	if rule.Private && rule.Depth != share.Decisions {
		return string(rule.Depth) + ", with turns"
	}
	return string(rule.Depth)
}

// lastFlags returns those of the last sync with a target that is not kept, or nil.
func (t target) lastFlags() (*kept, error) {
	last, err := t.readFlags(lastFile)
	if last != nil || err != nil {
		return last, err
	}
	// Format 2 noted --decisions-only in its state alone.
	content, err := os.ReadFile(filepath.Join(t.dir, stateFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // to go on could share more than was chosen
		return nil, err
	}
	if bytes.Contains(content, []byte(`"DecisionsOnly":true`)) {
		return &kept{Target: t.name, DecisionsOnly: true, DefaultProjects: true}, nil
	}
	return nil, nil
}

// decide works out the rule from the request's flags, and from the earlier ones where it gives none. isKept has those of a kept target.
func (r *run) decide(ctx context.Context, isKept *kept) (err error) {
	r.wish = share.Wish{AllProjects: r.AllProjects, Depth: depthOf(r.DecisionsOnly, r.Everything), Private: r.Turns, Branches: r.Branches}
	for _, value := range r.Projects {
		r.wish.Projects = append(r.wish.Projects, r.Importer.Host.Cache.Locate(value))
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	earlier := isKept
	if earlier == nil {
		earlier, err = r.applicableFlags(ctx)
	}
	if err != nil {
		return err
	}
	if earlier != nil {
		r.wish.Depth = cmp.Or(r.wish.Depth, earlier.wish().Depth)
		r.wish.Private = r.wish.Private || earlier.Turns && !r.DecisionsOnly
		if len(r.Projects) == 0 && !r.AllProjects && !earlier.DefaultProjects {
			r.kept = earlier
		}
	}
	r.rule = share.Decide(share.Target{Kind: share.Sync, Holder: r.holder}, r.wish)
	r.result.Takes = describe(r.rule)
	return nil
}

// applicableFlags returns the flags of the last sync. If the folder is in another project now, it keeps only those that narrow.
func (r *run) applicableFlags(ctx context.Context) (*kept, error) {
	last, err := r.target.lastFlags()
	if last == nil {
		return nil, err
	}
	err = r.Importer.View(ctx, func(j *store.Reader) error {
		moved, err := r.hasOtherHolder(j, last)
		if moved {
			last = &kept{DecisionsOnly: last.DecisionsOnly, DefaultProjects: true}
		}
		return err
	})
	return last, err
}

// settle records any new remote of the folders that the sync is about, since that may have made one a project of its own.
func (r *run) settle(ctx context.Context) error {
	places := append([]project.Place{r.holder}, r.wish.Projects...)
	if !r.repeated && r.here.Root != r.holder.Root {
		places = append(places, r.here)
	}
	for _, place := range places {
		note, err := project.SettleIfNeeded(ctx, r.Importer.View, r.Importer.Update, place)
		if err != nil {
			return err
		}
		if note != "" {
			r.warn("%s", note)
		}
	}
	return nil
}

// flags returns those of this sync. A kept target has its projects as they are now, so that nothing which happens to the folder later can select more.
func (r *run) flags(ctx context.Context, toKeep bool) (kept, error) {
	k := kept{
		Target: r.target.name, DecisionsOnly: r.wish.Depth == share.Decisions, Everything: r.wish.Depth == share.Everything, Turns: r.wish.Private,
		DefaultProjects: !toKeep && r.kept == nil && len(r.Projects) == 0,
	}
	if r.kept != nil {
		k.Projects, k.Private, k.Repository = r.kept.Projects, r.kept.Private, r.kept.Repository
		return k, nil
	}
	var err error
	for i := 0; i < len(r.rule.Places) && !k.DefaultProjects && err == nil; i++ {
		var id string
		id, err = r.idToKeep(ctx, r.rule.Places[i])
		k.Projects = append(k.Projects, id)
	}
	if len(r.Projects) > 0 && err == nil {
		k.Private, err = r.privateAmong(ctx, k.Projects)
	}
	widens := k.Everything || k.Turns || !k.DefaultProjects
	if r.holder.Root != "" && widens && err == nil {
		k.Repository, err = r.idToKeep(ctx, r.holder)
	}
	return k, err
}

func (r *run) privateAmong(ctx context.Context, ids []string) (found []string, err error) {
	err = r.Importer.View(ctx, func(j *store.Reader) error {
		private, err := j.PrivateProjects()
		for _, id := range private {
			if slices.Contains(ids, id.String()) {
				found = append(found, id.String())
			}
		}
		return err
	})
	return found, err
}

// idToKeep returns the id of the project at a place. A folder is recorded, so that it is known as that project's from anywhere.
func (r *run) idToKeep(ctx context.Context, place project.Place) (string, error) {
	var found project.Found
	err := r.Importer.View(ctx, func(j *store.Reader) (err error) {
		found, err = project.Look(j, place)
		return err
	})
	p := found.Project
	if err != nil || !p.ID.IsZero() && (place.Root == "" || !found.Copy.ID.IsZero()) {
		return p.ID.String(), err
	}
	if place.Root == "" {
		return "", problem.NotFound("there is no project %q, so the target was not kept", plain.Line(place.Name, input.MaxName))
	}
	err = r.Importer.Update(ctx, func(tx *store.Tx) error {
		registered, err := project.Ensure(tx, place)
		p = registered.Project
		return err
	})
	return p.ID.String(), err
}

// keep lets running servers repeat the sync.
func (r *run) keep(ctx context.Context) error {
	k, err := r.flags(ctx, true)
	if err != nil {
		return err
	}
	if r.target.isURL {
		k.Token = r.Token
	}
	return r.target.writeFlags(keptFile, k)
}

// remember stores the flags for the next sync with a target that is not kept, if they are not those that it has.
func (r *run) remember(ctx context.Context) error {
	k, err := r.flags(ctx, false)
	if errors.Is(err, problem.ErrNotFound) { // the sync has passed on the erasure of a project, which no later one can select
		return nil
	}
	if err != nil {
		return err
	}
	last, err := r.target.readFlags(lastFile)
	if last == nil {
		last = &kept{Target: k.Target, DefaultProjects: true}
	}
	if err != nil || reflect.DeepEqual(*last, k) {
		return err
	}
	return r.target.writeFlags(lastFile, k)
}
