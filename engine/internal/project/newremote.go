package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/disk"
)

// change is a working copy that has got another remote, or a folder that has become a repository.
type change struct {
	was store.WorkingCopy
	now Place
}

func (p Place) hasChangedFrom(w store.WorkingCopy) bool {
	return p.Top != "" && !p.unknown && p.Remote != w.Remote && !p.hasRemote(w.Remote)
}

// mustLeave reports whether the working copy w has to leave its project, now that it is as p describes it. Nothing tells a repository
// that has moved from a clone of a starter that has become another codebase. So it stays only if all in its project is its own.
func mustLeave(r *store.Reader, w store.WorkingCopy, p Place) (bool, error) {
	k, others, err := describe(r, w.Project)
	if err != nil {
		return false, err
	}
	others = slices.DeleteFunc(others, func(other store.WorkingCopy) bool { return other.ID == w.ID })
	switch {
	case w.Detached, slices.ContainsFunc(k.values(remoteKey, mirrorKey, joinedKey), p.hasRemote):
		return false, nil
	case w.Remote == "" && len(k.networkRemotes()) == 0: // it is the first to be more than a name, which other journals' folders may share
		_, copied, err := r.NotWrittenIn(w)
		return copied && !isRepository(w), err
	case len(others) > 0:
		return !slices.ContainsFunc(others, func(other store.WorkingCopy) bool { return other.Path == p.Remote }), nil
	}
	some, copied, err := r.NotWrittenIn(w)
	if err != nil || copied {
		return true, err
	}
	// What format 2 wrote names no working copy. It is this one's, unless the project has had others.
	gone, err := r.ProjectsWithKey(leftKey + w.Project.String())
	return some && len(gone) > 0, err
}

// recordChange records that the working copy w is now as p describes it. If that makes it leave its project, it returns that project's name.
func recordChange(tx *store.Tx, w store.WorkingCopy, p Place) (left string, err error) {
	leaves, err := mustLeave(tx.Reader, w, p)
	if err != nil {
		return "", err
	}
	before := w.Remote
	if leaves {
		left, err = leave(tx, &w, p)
	}
	if err != nil {
		return "", err
	}
	w.Path, w.Mark, w.Start, w.Born, w.Remote = p.Root, p.Mark, p.Start, p.born, p.Remote
	if err := tx.SaveWorkingCopy(w); err != nil {
		return "", err
	}
	if err := dropRemote(tx, w.Project, before); err != nil {
		return "", err
	}
	if err := saveCopy(tx, w, p); err != nil {
		return "", err
	}
	if joined, err := joinClones(tx, w); err != nil || joined {
		return "", err
	}
	return left, nil
}

// leave moves w to a new project, and returns the name of the old one. If that was named after w, the name goes along.
func leave(tx *store.Tx, w *store.WorkingCopy, p Place) (string, error) {
	old, err := tx.Project(w.Project)
	if err != nil {
		return "", err
	}
	if strings.EqualFold(old.Name, p.Name) {
		old.Name, err = nameWithout(tx.Reader, *w, old.Name)
		if err == nil {
			err = tx.RenameProject(old)
		}
		if err != nil {
			return "", err
		}
	}
	own, err := moveToNewProject(tx, *w, p)
	if err != nil {
		return "", err
	}
	w.Project = own.ID
	return old.Name, tx.AddProjectKeys(own.ID, leftKey+old.ID.String())
}

// moveToNewProject makes a project for the working copy w, which is at p, with all that was written there.
func moveToNewProject(tx *store.Tx, w store.WorkingCopy, p Place) (store.Project, error) {
	own, err := add(tx, store.NewID(), p.Names())
	if err != nil {
		return own, err
	}
	private, err := tx.IsPrivate(w.Project)
	if private {
		err = tx.SetPrivate(own.ID, true)
	}
	if err != nil {
		return own, err
	}
	return own, tx.MoveWorkingCopy(w, own.ID)
}

// nameWithout returns a free name for what remains of a project once w has left: that of another of its folders, or of its remote.
func nameWithout(r *store.Reader, w store.WorkingCopy, present string) (string, error) {
	_, copies, err := describe(r, w.Project)
	if err != nil {
		return "", err
	}
	var names []string
	for _, other := range copies {
		if other.ID != w.ID && disk.Exists(other.Path) {
			names = append(names, Place{Name: filepath.Base(other.Path), Root: other.Path}.Names()...)
		}
	}
	if w.Remote != "" {
		names = append(names, repositoryName(w.Remote))
	}
	return freeName(r, append(names, present))
}

// dropRemote sees that a remote no longer leads to a project, unless one of its working copies has it.
func dropRemote(tx *store.Tx, id store.ID, remote string) error {
	k, copies, err := describe(tx.Reader, id)
	if err != nil || slices.ContainsFunc(copies, func(w store.WorkingCopy) bool { return alike(w.Remote, remote) }) {
		return err
	}
	for _, key := range k {
		// Nothing says which remote a mirror is of. A working copy that still has one brings it back.
		other, isRemote := strings.CutPrefix(key, remoteKey)
		if isRemote && alike(other, remote) || strings.HasPrefix(key, mirrorKey) {
			if err := tx.RemoveProjectKey(id, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// joinClones merges w's project into another that has w's remote, if all its working copies have that remote and no token would reach further.
func joinClones(tx *store.Tx, w store.WorkingCopy) (joined bool, err error) {
	if w.Remote == "" || w.Detached {
		return false, nil
	}
	other, err := withRemote(tx.Reader, w.Project, w.Remote)
	if err != nil || other.ID.IsZero() {
		return false, err
	}
	copies, err := tx.WorkingCopiesOf(w.Project)
	if err != nil || slices.ContainsFunc(copies, func(c store.WorkingCopy) bool { return c.Remote != w.Remote }) {
		return false, err
	}
	own, err := tx.Project(w.Project)
	if err != nil {
		return false, err
	}
	return mergeIfNoTokenWidens(tx, own, other)
}

// gainRemote gives a project its first remote, which a clone here may have brought into the journal already.
func gainRemote(tx *store.Tx, id store.ID, remote string) error {
	clones, err := withRemote(tx.Reader, id, remote)
	if err != nil {
		return err
	}
	if clones.ID.IsZero() {
		return tx.AddProjectKeys(id, remoteKey+remote)
	}
	own, err := tx.Project(id)
	if err == nil {
		_, err = mergeIfNoTokenWidens(tx, clones, own)
	}
	return err
}

func mergeIfNoTokenWidens(tx *store.Tx, from, into store.Project) (merged bool, err error) {
	if widened, err := tokensOfOne(tx.Reader, from.ID, into.ID); err != nil || len(widened) > 0 {
		return false, err
	}
	_, err = Merge(tx, from, into)
	return true, err
}
