package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
)

// The kinds of key that a project is recognised by.
const (
	pathKey   = "path:"
	remoteKey = "remote:"
	mirrorKey = "mirror:"
	markKey   = "mark:"
)

// candidateKey is a key to look up, and what must hold for the project that has it.
type candidateKey struct {
	key   string
	holds func(store.ProjectKey) (bool, error)
}

// Find returns the known project at a place, or the zero Project.
func Find(r *store.Reader, p Place) (store.Project, error) {
	if p.Root == "" {
		return r.ProjectNamed(p.Name)
	}
	for _, c := range candidateKeys(r, p) {
		keys, err := r.ProjectsWithKey(c.key)
		if err != nil {
			return store.Project{}, err
		}
		for _, k := range keys {
			if holds, err := c.holds(k); err != nil {
				return store.Project{}, err
			} else if holds {
				return r.Project(k.Project)
			}
		}
	}
	if p.Remote != "" {
		if known, err := withRemote(r, p.Remote, p.written); err != nil || !known.ID.IsZero() {
			return known, err
		}
	}
	// A project that is known only by its name, from an import or an argument, takes the first folder of that name.
	named, err := r.ProjectNamed(p.Name)
	if err != nil || named.ID.IsZero() {
		return named, err
	}
	if keys, err := r.KeysOfProject(named.ID); err != nil || len(keys) > 0 {
		return store.Project{}, err
	}
	return named, nil
}

// withRemote returns a project whose remote has one of these common forms, or the zero Project.
// It reads every project's keys, since the first release and its exports have each remote as it was written.
func withRemote(r *store.Reader, forms ...string) (store.Project, error) {
	projects, err := r.ProjectNames()
	for _, p := range projects {
		keys, err := r.KeysOfProject(p.ID)
		if err != nil || slices.ContainsFunc(keys, func(k store.ProjectKey) bool {
			remote, ok := strings.CutPrefix(k.Key, remoteKey)
			return ok && slices.Contains(forms, commonForm(remote))
		}) {
			return p, err
		}
	}
	return store.Project{}, err
}

// candidateKeys lists the keys by which a place's project may be known, the surest first.
func candidateKeys(r *store.Reader, p Place) []candidateKey {
	always := func(store.ProjectKey) (bool, error) { return true, nil }
	var stayed, moved []candidateKey
	for _, mark := range p.Marks {
		stayed = append(stayed, candidateKey{markKey + mark, func(k store.ProjectKey) (bool, error) { return k.Path == p.Root, nil }})
		moved = append(moved, candidateKey{markKey + mark, func(k store.ProjectKey) (bool, error) {
			_, err := os.Stat(k.Path)
			return errors.Is(err, fs.ErrNotExist), nil
		}})
	}
	cloned := []candidateKey{{remoteKey + p.Root, always}}
	for _, remote := range []string{p.Remote, p.mirror} {
		if remote != "" {
			cloned = append(cloned, candidateKey{remoteKey + remote, always}, candidateKey{mirrorKey + remote, always}, candidateKey{pathKey + remote, always})
		}
	}
	// The same folder is the same project, unless it now holds another remote's repository or the old one was moved elsewhere.
	sameFolder := candidateKey{pathKey + p.Root, func(k store.ProjectKey) (bool, error) {
		keys, err := r.KeysOfProject(k.Project)
		has := func(kind string, here bool) bool {
			return slices.ContainsFunc(keys, func(k store.ProjectKey) bool {
				return strings.HasPrefix(k.Key, kind) && (!here || k.Path == p.Root)
			})
		}
		return (p.Remote == "" || !has(remoteKey, false)) && (p.Marks == nil || has(markKey, true) || !has(markKey, false)), err
	}}
	return slices.Concat(stayed, cloned, moved, []candidateKey{sameFolder})
}

// Remote returns a remote that identifies a project on other machines too, or "".
func Remote(r *store.Reader, id store.ID) (string, error) {
	keys, err := r.KeysOfProject(id)
	for _, k := range keys {
		if remote, ok := strings.CutPrefix(k.Key, remoteKey); ok && !IsPath(remote) {
			return remote, err
		}
	}
	return "", err
}

// Register returns known, or a new project if that is zero, and records what it is recognised by.
func Register(tx *store.Tx, p Place, known store.Project) (store.Project, error) {
	if known.ID.IsZero() {
		var err error
		if known, err = add(tx, store.NewID(), p.Names()); err != nil {
			return known, err
		}
	}
	if p.Root == "" {
		return known, nil
	}
	keys := []string{pathKey + p.Root}
	if p.Remote != "" {
		keys = append(keys, remoteKey+p.Remote)
	}
	if p.mirror != "" {
		keys = append(keys, mirrorKey+p.mirror)
	}
	for _, mark := range p.Marks {
		keys = append(keys, markKey+mark)
	}
	return known, tx.SetProjectKeys(known.ID, p.Root, keys)
}

// add gives a new project the first of the names that is free, or else a numbered one.
func add(tx *store.Tx, id store.ID, names []string) (store.Project, error) {
	for i := 0; ; i++ {
		p := store.Project{ID: id, Name: fmt.Sprint(names[0], "-", i+1)}
		if i < len(names) {
			p.Name = names[i]
		}
		taken, err := tx.ProjectNamed(p.Name)
		if err != nil {
			return p, err
		}
		if taken.ID.IsZero() {
			return p, tx.AddProject(p)
		}
	}
}

// AtRemote returns the project that has this remote. Failing that, it gives the remote to the project of this name, or to a new one.
func AtRemote(tx *store.Tx, remote string, named store.Project) (store.ID, error) {
	if keys, err := tx.ProjectsWithKey(remoteKey + remote); err != nil {
		return store.ID{}, err
	} else if len(keys) > 0 {
		return keys[0].Project, nil
	}
	if known, err := withRemote(tx.Reader, commonForm(remote)); err != nil || !known.ID.IsZero() {
		return known.ID, err
	}
	p, err := tx.ProjectNamed(named.Name)
	if err != nil {
		return p.ID, err
	}
	// A project of that name with another remote is another codebase.
	other, err := Remote(tx.Reader, p.ID)
	if err == nil && (p.ID.IsZero() || other != "") {
		p, err = add(tx, cmp.Or(named.ID, store.NewID()), []string{named.Name})
	}
	if err != nil {
		return p.ID, err
	}
	return p.ID, tx.SetProjectKeys(p.ID, "", []string{remoteKey + remote})
}
