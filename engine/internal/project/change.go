package project

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Rename gives p another name, and keeps the old one as a key.
func Rename(tx *store.Tx, p store.Project, name string) error {
	taken, err := tx.ProjectNamed(name)
	switch {
	case err != nil:
		return err
	case Named(name).Name != name || strings.ContainsFunc(name, unicode.IsControl) || strings.EqualFold(name, Unfiled):
		return problem.Invalid("%q cannot be a project's name: choose one such as billing-api", name)
	case !taken.ID.IsZero() && taken.ID != p.ID:
		return problem.Denied("there is a project %q already: choose another name, or join the two with `thinklog projects merge`", taken.Name)
	}
	return cmp.Or(tx.RenameProject(store.Project{ID: p.ID, Name: name}), keepName(tx, p.Name, p.ID))
}

// keepName makes a name that is no longer used lead to a project. What is unfiled must not follow those that were.
func keepName(tx *store.Tx, name string, id store.ID) error {
	key := formerKey + strings.ToLower(name)
	earlier, err := tx.ProjectsWithKey(key)
	for _, k := range earlier {
		err = cmp.Or(err, tx.RemoveProjectKey(k.Project, key))
	}
	if err != nil || strings.EqualFold(name, Unfiled) {
		return err
	}
	return tx.SetProjectKeys(id, "", []string{key})
}

// Merge makes from a part of into. It returns the names of the tokens that reached only one of them.
func Merge(tx *store.Tx, from, into store.Project) (widened []string, err error) {
	if from.ID == into.ID {
		return nil, problem.Invalid("both name the project %q, so there is nothing to merge", into.Name)
	}
	tokens, err := tx.Tokens()
	for _, t := range tokens {
		if slices.Contains(t.Projects, from.ID) != slices.Contains(t.Projects, into.ID) {
			widened = append(widened, t.Name)
		}
	}
	if err = cmp.Or(err, tx.MergeProject(from.ID, into.ID), keepName(tx, from.Name, into.ID)); err != nil {
		return nil, err
	}
	keys, err := tx.KeysOfProject(into.ID)
	var joined []string
	for _, remote := range valuesOf(keys, remoteKey) {
		joined = append(joined, joinedKey+commonForm(remote))
	}
	return widened, cmp.Or(err, tx.SetProjectKeys(into.ID, "", joined))
}

// Detach makes a folder of the project known into a new project.
func Detach(tx *store.Tx, p Place, known store.Project) (store.Project, error) {
	if p.Root == "" || known.ID.IsZero() {
		return known, problem.NotFound("this folder is in no project yet, so there is nothing to detach it from")
	}
	if written, err := tx.Seqs(store.Filter{Projects: []store.ID{known.ID}, Limit: 1}); len(written) == 0 {
		return known, cmp.Or(err, problem.Denied("this folder's project, %q, has no entries, so there is nothing to detach it from", known.Name))
	}
	if err := release(tx, p, store.Project{}); err != nil {
		return known, err
	}
	own, err := add(tx, store.NewID(), p.Names())
	if err != nil {
		return own, err
	}
	if err := tx.SetProjectKeys(own.ID, p.Root, append(p.detachedKeys(), pathKey+p.Root)); err != nil {
		return own, err
	}
	return Register(tx, p, own)
}

func (p Place) detachedKeys() (keys []string) {
	for _, mark := range p.Marks {
		keys = append(keys, detachedKey+mark)
	}
	if keys == nil {
		return []string{detachedKey + p.Root}
	}
	return keys
}
