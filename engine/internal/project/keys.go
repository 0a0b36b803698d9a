package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store"
)

// The kinds of key that a project has.
const (
	// remoteKey and mirrorKey lead every clone of that remote to the project.
	remoteKey = "remote:"
	mirrorKey = "mirror:"
	// joinedKey is a remote that a merge has brought together with others.
	joinedKey = "joined:"
	// formerKey is a name that the project had before a rename or a merge, in lower case.
	formerKey = "former:"
	// leftKey is the id of a project that this one was a part of, until it got another remote.
	leftKey = "left:"
	// originKey says what the project is in a journal that it came from. Its value is Origin.Basis.
	originKey = "origin:"
)

// keys is all those of one project.
type keys []string

func keysOf(r *store.Reader, id store.ID) (keys, error) { return r.KeysOfProject(id) }

// values returns what the keys of some kinds hold.
func (k keys) values(kinds ...string) (values []string) {
	for _, key := range k {
		for _, kind := range kinds {
			if value, ok := strings.CutPrefix(key, kind); ok {
				values = append(values, value)
			}
		}
	}
	return values
}

// networkRemotes returns the remotes that mean the same on every machine.
func (k keys) networkRemotes() []string { return slices.DeleteFunc(k.values(remoteKey), IsPath) }

// withKey returns the first project that has a key, or the zero Project.
func withKey(r *store.Reader, key string) (store.Project, error) {
	ids, err := r.ProjectsWithKey(key)
	if len(ids) == 0 {
		return store.Project{}, err
	}
	return r.Project(ids[0])
}

// named returns the project that has this name, or else had it.
func named(r *store.Reader, name string) (store.Project, error) {
	if p, err := r.ProjectNamed(name); err != nil || !p.ID.IsZero() {
		return p, err
	}
	return withKey(r, formerKey+strings.ToLower(name))
}

// withRemote returns a project, other than except, that has one of these remotes, or the zero Project. Unless a key has the first
// of them exactly, it reads every project's keys, since the first release and its exports have each remote as it was written.
func withRemote(r *store.Reader, except store.ID, forms ...string) (store.Project, error) {
	exact, err := withKey(r, remoteKey+forms[0])
	if err != nil || !exact.ID.IsZero() && exact.ID != except {
		return exact, err
	}
	projects, err := r.AllProjects()
	for _, p := range projects {
		k, err := keysOf(r, p.ID)
		if err != nil || p.ID != except && anyAlike(k.values(remoteKey, mirrorKey), forms...) {
			return p, err
		}
	}
	return store.Project{}, err
}

// Remote returns a remote that identifies a project on other machines too, or "". One that a working copy has comes first.
func Remote(r *store.Reader, id store.ID) (string, error) {
	k, err := keysOf(r, id)
	remotes := k.networkRemotes()
	if len(remotes) < 2 {
		return cmp.Or(remotes...), err
	}
	copies, err := r.WorkingCopiesOf(id)
	for _, w := range copies {
		if slices.Contains(remotes, w.Remote) {
			return w.Remote, err
		}
	}
	return remotes[0], err
}
