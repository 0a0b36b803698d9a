package project

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// Found is what the journal knows of a place.
type Found struct {
	store.Project // zero if the place is of no known project
	// Copy is the place as it was last recorded. Its ID is zero if nothing was written there yet.
	Copy store.WorkingCopy
	// changed is the working copies that bear on the answer, and that have changed since they were recorded.
	changed []change
}

// Unsettled reports whether the answer may change once Settle has recorded some new remotes.
func (f Found) Unsettled() bool { return len(f.changed) > 0 }

// Find returns the known project at a place, or the zero Project.
func Find(r *store.Reader, p Place) (store.Project, error) {
	found, err := Look(r, p)
	return found.Project, err
}

// Look is Find with all that it learns on the way. For a folder that is known, it costs two look-ups.
func Look(r *store.Reader, p Place) (f Found, err error) {
	switch {
	case p.Root == "" && p.Caller != "":
		return lookForCaller(r, p)
	case p.Root == "":
		f.Project, err = named(r, p.Name)
		return f, err
	}
	f.Copy, err = knownCopy(r, p)
	if err != nil {
		return f, err
	}
	if f.Copy.ID.IsZero() {
		return lookForNewFolder(r, p)
	}
	return lookAtCopy(r, p, f.Copy, p.hasChangedFrom(f.Copy))
}

// lookAtCopy finds the project of the known folder w, unless it has changed so that it must leave that.
func lookAtCopy(r *store.Reader, p Place, w store.WorkingCopy, hasChanged bool) (f Found, err error) {
	f.Copy, p = w, p.knownAs(w)
	if hasChanged {
		f.changed = []change{{w, p}}
		if leaves, err := mustLeave(r, w, p); err != nil || leaves {
			return f, err
		}
	}
	f.Project, err = r.Project(w.Project)
	return f, err
}

// knownCopy returns the record of the very folder at p, wherever that was when it was last seen, or the zero WorkingCopy.
func knownCopy(r *store.Reader, p Place) (store.WorkingCopy, error) {
	here, err := r.WorkingCopiesAt(p.Root)
	i := slices.IndexFunc(here, p.is)
	if i >= 0 {
		return here[i], nil
	}
	if err != nil || p.Top == "" || p.Mark == "" {
		return store.WorkingCopy{}, err
	}
	alike, err := r.WorkingCopiesMarked(p.Mark)
	for _, w := range alike {
		if _, stillThere := p.Cache.onDisk(w); !stillThere && p.is(w) {
			return w, nil
		}
	}
	return store.WorkingCopy{}, err
}

// lookForNewFolder goes by the folder's remote, then by what the folder was before, and then by its name.
func lookForNewFolder(r *store.Reader, p Place) (f Found, err error) {
	f.Project, err = withWorktreeOf(r, p)
	if err == nil && f.ID.IsZero() {
		f, err = lookByRemote(r, p)
	}
	if err != nil || !f.ID.IsZero() || f.Unsettled() {
		return f, err
	}
	f.Copy, err = earlierFolder(r, p)
	if err != nil {
		return f, err
	}
	if !f.Copy.ID.IsZero() {
		return lookAtCopy(r, p, f.Copy, p.Top != "")
	}
	known, err := named(r, p.Name)
	if err != nil || known.ID.IsZero() {
		return f, err
	}
	if takes, err := mayTakeOver(r, p, known.ID); err != nil || !takes {
		return f, err
	}
	return Found{Project: known}, nil
}

// maxClones bounds the other working copies that one call reads.
const maxClones = 8

// lookByRemote finds the project that p is a clone of, or has a clone in.
func lookByRemote(r *store.Reader, p Place) (f Found, err error) {
	if origin, ok := p.localOrigin(); ok {
		w, err := knownCopy(r, origin)
		if err != nil {
			return f, err
		}
		if !w.ID.IsZero() {
			f, err = Look(r, origin)
			f.Copy = store.WorkingCopy{}
			return f, err
		}
	}
	if p.Remote == "" {
		f.Project, err = withCloneOf(r, p)
		return f, err
	}
	known, err := withRemote(r, store.ID{}, p.forms()...)
	if err == nil && known.ID.IsZero() {
		known, err = withCloneOf(r, p)
	}
	if err != nil || known.ID.IsZero() {
		return f, err
	}
	// The clones that gave the project this remote may have their own by now, as those of a starter do.
	copies, err := r.WorkingCopiesOf(known.ID)
	copies = slices.DeleteFunc(copies, func(w store.WorkingCopy) bool { return !p.hasRemote(w.Remote) })
	for _, w := range copies[:min(len(copies), maxClones)] {
		if now, ok := p.Cache.onDisk(w); ok && now.hasChangedFrom(w) {
			f.changed = append(f.changed, change{w, now})
		}
	}
	if !f.Unsettled() {
		f.Project = known
	}
	return f, err
}

// localOrigin returns the working copy on this machine that p was cloned from, if there is one.
func (p Place) localOrigin() (Place, bool) {
	if !IsPath(p.Remote) {
		return Place{}, false
	}
	return p.Cache.readRepository(p.Remote)
}

// withCloneOf returns the project that has a clone of the repository p, or the zero Project.
func withCloneOf(r *store.Reader, p Place) (store.Project, error) {
	known, err := withKey(r, remoteKey+p.Root)
	if err != nil || known.ID.IsZero() || p.Top == "" {
		return store.Project{}, err
	}
	copies, err := r.WorkingCopiesOf(known.ID)
	for _, w := range copies {
		// A clone that is older than p is one of another repository, which had this path before.
		if w.Remote == p.Root && !madeAt(w.Mark).Before(madeAt(p.Mark)) {
			return known, nil
		}
	}
	return store.Project{}, err
}

// earlierFolder returns the record of the folder at p from before it became a repository or had a mark, or the zero WorkingCopy.
// If the folder is gone, that is whatever was last known there.
func earlierFolder(r *store.Reader, p Place) (store.WorkingCopy, error) {
	here, err := r.WorkingCopiesAt(p.Root)
	here = slices.DeleteFunc(here, func(w store.WorkingCopy) bool { return !isOnThisMachine(w) })
	if len(here) > 0 && !disk.Exists(p.Root) && !slices.ContainsFunc(here, func(w store.WorkingCopy) bool { return w.Project != here[0].Project }) {
		return here[0], nil
	}
	born := bornMark(p.Root)
	for _, w := range here {
		if born != "" && w.Mark == born {
			return w, nil
		}
		if w.Mark != "" || isRepository(w) {
			continue
		}
		// Format 2 also left such a record where a repository had been before it moved.
		others, err := r.WorkingCopiesOf(w.Project)
		if err != nil || p.Top == "" || !slices.ContainsFunc(others, isRepository) {
			return w, err
		}
	}
	return store.WorkingCopy{}, err
}

// mayTakeOver reports whether a folder is the first of a project that has its name.
// That is so if the project is known only by that name, or if it came from a journal where it was the same thing.
func mayTakeOver(r *store.Reader, p Place, id store.ID) (bool, error) {
	k, copies, err := describe(r, id)
	switch {
	case err != nil || len(copies) > 0 || len(k.values(remoteKey)) > 0:
		return false, err
	case p.Top == "":
		return !slices.ContainsFunc(k.bases(), Basis.isOfRepository), nil
	}
	return len(k.bases()) == 0 || slices.ContainsFunc(k.bases(), p.isRepositoryOf), nil
}

// describe returns a project's keys, and its working copies on this machine.
func describe(r *store.Reader, id store.ID) (keys, []store.WorkingCopy, error) {
	k, err := keysOf(r, id)
	if err != nil {
		return nil, nil, err
	}
	copies, err := r.WorkingCopiesOf(id)
	return k, slices.DeleteFunc(copies, func(w store.WorkingCopy) bool { return !isOnThisMachine(w) }), err
}

// lookForCaller finds the project of a path on another machine. People keep one codebase at different paths, so its last element
// names the project. But one caller's second path that ends alike is another codebase, and from then on that element names neither.
func lookForCaller(r *store.Reader, p Place) (f Found, err error) {
	path, mark := p.pathAndMark()
	there, err := r.WorkingCopiesAt(path)
	if err != nil {
		return f, err
	}
	there = slices.DeleteFunc(there, isOnThisMachine)
	i := slices.IndexFunc(there, func(w store.WorkingCopy) bool { return w.Mark == mark })
	if i >= 0 {
		f.Copy = there[i]
		f.Project, err = r.Project(f.Copy.Project)
		return f, err
	}
	if len(there) > 0 {
		f.Project, err = r.Project(there[0].Project)
		return f, err
	}
	known, err := named(r, p.Name)
	if err != nil || known.ID.IsZero() {
		return f, err
	}
	copies, err := r.AllWorkingCopies()
	if !slices.ContainsFunc(copies, func(w store.WorkingCopy) bool {
		return !isOnThisMachine(w) && strings.EqualFold(Named(w.Path).Name, p.Name) && (w.Mark == mark || w.Project != known.ID)
	}) {
		f.Project = known
	}
	return f, err
}
