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
	if err := tx.RenameProject(store.Project{ID: p.ID, Name: name}); err != nil {
		return err
	}
	return keepName(tx, p.Name, p.ID)
}

// keepName makes a name that is no longer used lead to a project. What is unfiled must not follow those that were.
func keepName(tx *store.Tx, name string, id store.ID) error {
	key := formerKey + strings.ToLower(name)
	earlier, err := tx.ProjectsWithKey(key)
	for _, holder := range earlier {
		if err := tx.RemoveProjectKey(holder, key); err != nil {
			return err
		}
	}
	if err != nil || strings.EqualFold(name, Unfiled) {
		return err
	}
	return tx.AddProjectKeys(id, key)
}

// Merge makes from a part of into. It returns the names of the tokens that reached only one of them.
func Merge(tx *store.Tx, from, into store.Project) (widened []string, err error) {
	if from.ID == into.ID {
		return nil, problem.Invalid("both name the project %q, so there is nothing to merge", into.Name)
	}
	widened, err = tokensOfOne(tx.Reader, from.ID, into.ID)
	if err != nil {
		return nil, err
	}
	if err := tx.MergeProject(from.ID, into.ID); err != nil {
		return nil, err
	}
	if err := keepName(tx, from.Name, into.ID); err != nil {
		return nil, err
	}
	k, err := keysOf(tx.Reader, into.ID)
	if err != nil {
		return nil, err
	}
	var joined []string
	for _, remote := range k.values(remoteKey) {
		joined = append(joined, joinedKey+commonForm(remote))
	}
	return widened, tx.AddProjectKeys(into.ID, joined...)
}

// tokensOfOne returns the names of the tokens that are limited to one of two projects, and do not reach the other.
func tokensOfOne(r *store.Reader, a, b store.ID) (names []string, err error) {
	tokens, err := r.Tokens()
	for _, t := range tokens {
		if slices.Contains(t.Projects, a) != slices.Contains(t.Projects, b) {
			names = append(names, t.Name)
		}
	}
	return names, err
}

// Detach makes a folder a new project, with all that was written in it. It returns the project that the folder was in, and the new one.
func Detach(tx *store.Tx, p Place) (was, own store.Project, err error) {
	found, err := Look(tx.Reader, p)
	if err != nil {
		return was, own, err
	}
	if p.Root == "" || found.ID.IsZero() && !found.Unsettled() {
		return was, own, problem.NotFound("this folder is in no project yet, so there is nothing to detach it from")
	}
	here, err := Register(tx, p, found)
	if err != nil {
		return was, own, err
	}
	was, w := here.Project, here.Copy
	others, _, err := tx.NotWrittenIn(w)
	if !others {
		return was, own, cmp.Or(err, problem.Denied("the project %q has no entries but this folder's, so there is nothing to detach it from", was.Name))
	}
	own, err = moveToNewProject(tx, w, p)
	if err != nil {
		return was, own, err
	}
	if err := dropRemote(tx, was.ID, w.Remote); err != nil {
		return was, own, err
	}
	w.Project, w.Detached = own.ID, true
	return was, own, saveCopy(tx, w, p)
}
