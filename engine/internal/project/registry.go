package project

import (
	"cmp"
	"errors"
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
	// formerKey is a name that the project had before a rename or a merge, in lower case.
	formerKey = "former:"
	// joinedKey is a remote that a merge has brought together with others, so that its clones never leave.
	joinedKey = "joined:"
	// detachedKey is a mark of a folder that was detached or, if it has none, its path.
	detachedKey = "detached:"
)

// candidateKey is a key to look up, and what must hold for the project that has it.
type candidateKey struct {
	key   string
	holds func(store.ProjectKey) (bool, error)
}

// Find returns the known project at a place, or the zero Project.
func Find(r *store.Reader, p Place) (store.Project, error) {
	if p.Root == "" {
		return named(r, p.Name)
	}
	known, err := recognise(r, p)
	if err != nil {
		return known, err
	}
	if left, err := hasLeft(r, known, p); err != nil || !left {
		return known, err
	}
	return withRemote(r, known.ID, p.Remote)
}

// named returns the project that has this name, or else had it.
func named(r *store.Reader, name string) (store.Project, error) {
	if p, err := r.ProjectNamed(name); err != nil || !p.ID.IsZero() {
		return p, err
	}
	keys, err := r.ProjectsWithKey(formerKey + strings.ToLower(name))
	if len(keys) == 0 {
		return store.Project{}, err
	}
	return r.Project(keys[0].Project)
}

// recognise returns the project whose keys fit a folder best, or the zero Project.
func recognise(r *store.Reader, p Place) (store.Project, error) {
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
		if known, err := withRemote(r, store.ID{}, p.Remote, p.written); err != nil || !known.ID.IsZero() {
			return known, err
		}
	}
	// A project that is known only by its name, from an import or an argument, takes the first folder of that name.
	known, err := named(r, p.Name)
	if err != nil || known.ID.IsZero() {
		return known, err
	}
	if keys, err := r.KeysOfProject(known.ID); err != nil || len(keys) > len(valuesOf(keys, formerKey)) {
		return store.Project{}, err
	}
	return known, nil
}

// valuesOf returns what the keys of one kind hold.
func valuesOf(keys []store.ProjectKey, kind string) (values []string) {
	for _, k := range keys {
		if value, ok := strings.CutPrefix(k.Key, kind); ok {
			values = append(values, value)
		}
	}
	return values
}

// withRemote returns a project, other than except, whose remote has one of these common forms, or the zero Project.
// It reads every project's keys, since the first release and its exports have each remote as it was written.
func withRemote(r *store.Reader, except store.ID, forms ...string) (store.Project, error) {
	projects, err := r.AllProjects()
	for _, p := range projects {
		keys, err := r.KeysOfProject(p.ID)
		fits := slices.ContainsFunc(valuesOf(keys, remoteKey), func(remote string) bool { return slices.Contains(forms, commonForm(remote)) })
		if err != nil || fits && p.ID != except {
			return p, err
		}
	}
	return store.Project{}, err
}

// candidateKeys lists the keys by which a place's project may be known, the surest first.
func candidateKeys(r *store.Reader, p Place) []candidateKey {
	always := func(store.ProjectKey) (bool, error) { return true, nil }
	isHere := func(k store.ProjectKey) (bool, error) { return k.Path == p.Root, nil }
	isGone := func(k store.ProjectKey) (bool, error) {
		_, err := os.Stat(k.Path)
		return errors.Is(err, fs.ErrNotExist), nil
	}
	var stayed, detached, moved []candidateKey
	for _, mark := range p.Marks {
		stayed, moved = append(stayed, candidateKey{markKey + mark, isHere}), append(moved, candidateKey{markKey + mark, isGone})
	}
	// A detached folder may share its remote with the project that it left.
	for _, key := range p.detachedKeys() {
		detached = append(detached, candidateKey{key, isHere}, candidateKey{key, isGone})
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
	return slices.Concat(stayed, detached, cloned, moved, []candidateKey{sameFolder})
}

// Remote returns a remote that identifies a project on other machines too, or "". One that a folder still had comes first.
func Remote(r *store.Reader, id store.ID) (string, error) {
	keys, err := r.KeysOfProject(id)
	slices.SortStableFunc(keys, func(a, b store.ProjectKey) int { return cmp.Compare(min(len(b.Path), 1), min(len(a.Path), 1)) })
	for _, k := range keys {
		if remote, ok := strings.CutPrefix(k.Key, remoteKey); ok && !IsPath(remote) {
			return remote, err
		}
	}
	return "", err
}
