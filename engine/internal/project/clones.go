package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/lazy"
	"github.com/thinklog/thinklog/store"
)

// maxClones bounds the other working copies that one call reads.
const maxClones = 8

// clonesOf returns the working copies of a project that still exist and have a remote of their own, which is not another of its folders.
// The one that the project is named after comes first.
func clonesOf(known store.Project, keys []store.ProjectKey) (clones []Place) {
	folders, names := valuesOf(keys, pathKey), append(valuesOf(keys, formerKey), strings.ToLower(known.Name))
	rank := func(folder string) int {
		if slices.Contains(names, strings.ToLower(filepath.Base(folder))) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(folders, func(a, b string) int { return rank(a) - rank(b) })
	for _, folder := range folders {
		p, ok := readRepository(folder)
		same := slices.ContainsFunc(p.Marks, func(mark string) bool { return slices.Contains(valuesOf(keys, markKey), mark) })
		if ok && (same || p.Marks == nil) && p.Remote != "" && !slices.Contains(folders, p.Remote) {
			if clones = append(clones, p); len(clones) == maxClones {
				break
			}
		}
	}
	return clones
}

// hasLeft reports whether a folder has become another codebase than the project that it is recognised as. That is so if it and the
// project's first clone each have a remote of their own, and the project once had a third: both were made from a starter.
func hasLeft(r *store.Reader, known store.Project, p Place) (bool, error) {
	if p.Remote == "" || known.ID.IsZero() {
		return false, nil
	}
	keys, err := r.KeysOfProject(known.ID)
	others := slices.DeleteFunc(valuesOf(keys, remoteKey), p.hasRemote)
	if len(others) == 0 || slices.Contains(valuesOf(keys, joinedKey), p.Remote) || slices.Contains(valuesOf(keys, pathKey), p.Remote) {
		return false, err
	}
	clones := clonesOf(known, keys)
	if len(clones) == 0 || clones[0].Root == p.Root || clones[0].hasRemote(p.Remote) || p.hasRemote(clones[0].Remote) {
		return false, err
	}
	return slices.ContainsFunc(others, func(remote string) bool {
		return !clones[0].hasRemote(remote) && !slices.ContainsFunc(clones, func(c Place) bool { return c.Root == remote })
	}), err
}

func (p Place) hasRemote(remote string) bool {
	return slices.Contains([]string{p.Remote, p.written, p.mirror}, commonForm(remote))
}

// release takes a folder from the project that it is recognised as, unless that is keep. Its remote goes too, unless another clone has it.
func release(tx *store.Tx, p Place, keep store.Project) error {
	was, err := recognise(tx.Reader, p)
	if err != nil || was.ID.IsZero() || was.ID == keep.ID {
		return err
	}
	keys, err := tx.KeysOfProject(was.ID)
	if err != nil {
		return err
	}
	shared := slices.ContainsFunc(clonesOf(was, keys), func(c Place) bool { return c.Root != p.Root && c.hasRemote(p.Remote) })
	for _, k := range keys {
		goes := k.Path == p.Root
		if kind, value, _ := strings.Cut(k.Key, ":"); kind+":" == remoteKey || kind+":" == mirrorKey {
			goes = goes && !shared && p.hasRemote(value)
		}
		if goes {
			if err := tx.RemoveProjectKey(was.ID, k.Key); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsNamedLike reports whether a remote is p's, or differs from that only in its host or owner.
func (p Place) IsNamedLike(remote string) bool {
	name := func(remote string) string { return strings.TrimSuffix(path.Base(portable(remote)), ".git") }
	return name(remote) == name(p.Remote) || p.hasRemote(remote)
}

// Namesakes returns the projects, other than except, that have a remote which differs from p's only in its host or owner.
func Namesakes(r *store.Reader, p Place, except store.ID) (found []store.Project, err error) {
	if p.Remote == "" {
		return nil, nil
	}
	projects, err := r.AllProjects()
	for _, other := range projects {
		keys, err := r.KeysOfProject(other.ID)
		if err != nil {
			return nil, err
		}
		remotes := valuesOf(keys, remoteKey)
		if other.ID != except && slices.ContainsFunc(remotes, p.IsNamedLike) && !slices.ContainsFunc(remotes, p.hasRemote) {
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
	for _, m := range submodulePath().FindAllStringSubmatch(readStart(filepath.Join(top, ".gitmodules"), 1<<20), -1) {
		if filepath.Join(top, m[1]) == p.Top {
			return Locate(top), true
		}
	}
	return Place{}, false
}
