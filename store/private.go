package store

import (
	"cmp"
	"fmt"
	"slices"
)

// privateKey marks a project that only those may read who name it.
const privateKey = "private"

// wasPrivateKey stays when a private project is gone, so that the next one of its name is private too. It has only a checksum of the name.
func wasPrivateKey(name string) string { return fmt.Sprint("was-private:", checksum(fold(name))) }

// PrivateProjects returns their ids, in order.
func (r *Reader) PrivateProjects() ([]ID, error) { return r.ProjectsWithKey(privateKey) }

// IsPrivate reports whether a project is.
func (r *Reader) IsPrivate(id ID) (bool, error) {
	private, err := r.PrivateProjects()
	return slices.Contains(private, id), err
}

// SetPrivate makes a project private, or ends that.
func (tx *Tx) SetPrivate(id ID, private bool) error {
	if private {
		return tx.AddProjectKeys(id, privateKey)
	}
	return tx.RemoveProjectKey(id, privateKey)
}

// keepPrivate makes p private or, if the journal lacks it, the next project of its name.
func (tx *Tx) keepPrivate(p Project) error {
	now, err := tx.Project(p.ID)
	if err != nil {
		return err
	}
	if !now.ID.IsZero() {
		return tx.SetPrivate(now.ID, true)
	}
	return tx.AddProjectKeys(p.ID, wasPrivateKey(p.Name))
}

// inheritPrivacy makes a new project private if the last one of its name was.
func (tx *Tx) inheritPrivacy(p Project) error {
	gone, err := tx.ProjectsWithKey(wasPrivateKey(p.Name))
	if len(gone) == 0 {
		return err
	}
	if err := tx.c.Exec("DELETE FROM project_keys WHERE key = ?", wasPrivateKey(p.Name)); err != nil {
		return err
	}
	return tx.SetPrivate(p.ID, true)
}

// privateProjects returns them with their names.
func (r *Reader) privateProjects() ([]Project, error) {
	ids, idsErr := r.PrivateProjects()
	all, err := r.AllProjects()
	return slices.DeleteFunc(all, func(p Project) bool { return !slices.Contains(ids, p.ID) }), cmp.Or(idsErr, err)
}
