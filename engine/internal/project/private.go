package project

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// privateKey marks a project that only those may read who name it.
const privateKey = "private"

// SetPrivate makes a project private, or ends that.
func SetPrivate(tx *store.Tx, id store.ID, private bool) error {
	if private {
		return tx.AddProjectKeys(id, privateKey)
	}
	return tx.RemoveProjectKey(id, privateKey)
}

// Private returns the private projects.
func Private(r *store.Reader) ([]store.ID, error) { return r.ProjectsWithKey(privateKey) }

// WithoutPrivate takes from some projects, or from all for nil, the private ones that are not named. It returns those too.
func WithoutPrivate(r *store.Reader, ids, named []store.ID) (kept, withheld []store.ID, err error) {
	withheld, err = Private(r)
	withheld = slices.DeleteFunc(withheld, func(id store.ID) bool { return slices.Contains(named, id) || ids != nil && !slices.Contains(ids, id) })
	if len(withheld) == 0 {
		return ids, nil, err
	}
	kept = append([]store.ID{}, ids...)
	if ids == nil {
		all, err := r.AllProjects()
		if err != nil {
			return nil, nil, err
		}
		for _, p := range all {
			kept = append(kept, p.ID)
		}
	}
	return slices.DeleteFunc(kept, func(id store.ID) bool { return slices.Contains(withheld, id) }), withheld, nil
}
