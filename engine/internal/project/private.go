package project

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// WithoutPrivate takes from some projects, or from all for nil, the private ones that are not named. It returns those too.
func WithoutPrivate(r *store.Reader, ids, named []store.ID) (kept, withheld []store.ID, err error) {
	withheld, err = r.PrivateProjects()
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
