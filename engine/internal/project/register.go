package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
)

// Register returns known, or a new project if that is zero, and records what it is recognised by.
func Register(tx *store.Tx, p Place, known store.Project) (store.Project, error) {
	had, err := tx.KeysOfProject(known.ID)
	if err == nil && p.Root != "" && !slices.Contains(valuesOf(had, pathKey), p.Root) {
		err = release(tx, p, known)
	}
	if err == nil && known.ID.IsZero() {
		known, err = add(tx, store.NewID(), p.Names())
	}
	if err != nil || p.Root == "" {
		return known, err
	}
	keys := []string{pathKey + p.Root}
	for _, mark := range p.Marks {
		keys = append(keys, markKey+mark)
	}
	if slices.ContainsFunc(had, func(k store.ProjectKey) bool { return slices.Contains(p.detachedKeys(), k.Key) }) {
		keys = append(keys, p.detachedKeys()...)
		// Other clones must not follow it.
		if other, err := withRemote(tx.Reader, known.ID, p.Remote); err != nil || !other.ID.IsZero() {
			return known, cmp.Or(err, tx.SetProjectKeys(known.ID, p.Root, keys))
		}
	}
	if p.Remote != "" {
		keys = append(keys, remoteKey+p.Remote)
	}
	if p.mirror != "" {
		keys = append(keys, mirrorKey+p.mirror)
	}
	var earlier []string // remotes that this folder no longer has
	for _, k := range had {
		if k.Path == p.Root && strings.HasPrefix(k.Key, remoteKey) && !slices.Contains(keys, k.Key) {
			earlier = append(earlier, k.Key)
		}
	}
	return known, cmp.Or(tx.SetProjectKeys(known.ID, "", earlier), tx.SetProjectKeys(known.ID, p.Root, keys))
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

// Match returns the project that another journal means by a remote and a name, or the zero Project. remote may be "".
func Match(r *store.Reader, remote, name string) (store.Project, error) {
	if remote == "" {
		return named(r, name)
	}
	if keys, err := r.ProjectsWithKey(remoteKey + remote); err != nil {
		return store.Project{}, err
	} else if len(keys) > 0 {
		return r.Project(keys[0].Project)
	}
	if known, err := withRemote(r, store.ID{}, commonForm(remote)); err != nil || !known.ID.IsZero() {
		return known, err
	}
	p, err := named(r, name)
	if err != nil {
		return p, err
	}
	// A project of that name with another remote is another codebase.
	if other, err := Remote(r, p.ID); err != nil || other != "" {
		return store.Project{}, err
	}
	return p, nil
}

// AtRemote returns the project that Match finds, or else a new one, and sees that it has the remote.
func AtRemote(tx *store.Tx, remote string, said store.Project) (store.ID, error) {
	p, err := Match(tx.Reader, remote, said.Name)
	if err == nil && p.ID.IsZero() {
		p, err = add(tx, cmp.Or(said.ID, store.NewID()), []string{said.Name})
	}
	if err != nil {
		return p.ID, err
	}
	if has, err := Remote(tx.Reader, p.ID); err != nil || has != "" {
		return p.ID, err
	}
	return p.ID, tx.SetProjectKeys(p.ID, "", []string{remoteKey + remote})
}
