package project

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// Left returns the project that this one was a part of until it got another remote, or the zero Project.
func Left(r *store.Reader, id store.ID) (store.Project, error) {
	k, err := keysOf(r, id)
	for _, value := range k.values(leftKey) {
		if p, err := r.Project(store.IDOf(value)); err != nil || !p.ID.IsZero() && p.ID != id {
			return p, err
		}
	}
	return store.Project{}, err
}

// Relatives returns the projects that the repository p, which is of the project own, may be the same as:
// the one that it has left, and those with a remote which differs from p's only in its host or owner.
func Relatives(r *store.Reader, p Place, own store.ID) (found []store.Project, err error) {
	if p.Remote == "" {
		return nil, nil
	}
	left, err := Left(r, own)
	if err != nil {
		return nil, err
	}
	if !left.ID.IsZero() {
		found = append(found, left)
	}
	namedAlike := func(remote string) bool { return NamedAlike(remote, p.Remote) }
	projects, err := r.AllProjects()
	for _, other := range projects {
		k, err := keysOf(r, other.ID)
		if err != nil {
			return nil, err
		}
		remotes := k.values(remoteKey)
		if other.ID != own && slices.ContainsFunc(remotes, namedAlike) && !slices.ContainsFunc(remotes, p.hasRemote) {
			found = append(found, other)
		}
	}
	return found, err
}

var submodulePath = lazy.Regexp(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// Parent returns the repository that has p as a submodule, if there is one.
func (p Place) Parent() (Place, bool) {
	if p.Top == "" {
		return Place{}, false
	}
	top, _ := WorkingCopy(filepath.Dir(p.Top))
	if top == "" {
		return Place{}, false
	}
	for _, m := range submodulePath().FindAllStringSubmatch(readStart(filepath.Join(top, ".gitmodules"), maxFile), -1) {
		if filepath.Join(top, m[1]) == p.Top {
			return p.Cache.Locate(top), true
		}
	}
	return Place{}, false
}

// ApartNote tells the user that a project was kept apart from another, and how to undo that.
func ApartNote(own, other string) string {
	return fmt.Sprintf("Nothing shows that this is the same codebase as the project %q, so it is kept apart, as %q. If they are one, `thinklog projects merge` joins their entries",
		plain.Line(other, 60), plain.Line(own, 60))
}
