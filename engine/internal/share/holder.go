package share

import (
	"path/filepath"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store"
)

// HolderOf returns the project whose folder has an absolute path in it: a repository, or a folder that the journal knows as a project.
// The result has no Root if there is none. The path need not exist.
func HolderOf(j *store.Reader, path string, current project.Place) (project.Place, error) {
	// A project can hold a link to anywhere, and that must not select more than a folder would.
	linked := project.WithoutLinks(path)
	paths := []string{project.Resolve(linked), linked}
	for _, inside := range []string{paths[0], filepath.Dir(linked)} {
		if at := current.Cache.Locate(inside); at.Top != "" {
			return at, nil
		}
	}
	if paths[0] == linked {
		paths = paths[:1]
	}
	for _, inside := range paths {
		if at, err := knownFolderAbove(j, inside, current); err != nil || at.Root != "" {
			return at, err
		}
	}
	if filepath.Base(linked) == project.SharedFolder {
		return current.Cache.Locate(filepath.Dir(linked)), nil
	}
	return project.Place{}, nil
}

// knownFolderAbove also finds the current folder if entries were written in its name, since those are its project's.
func knownFolderAbove(j *store.Reader, path string, current project.Place) (project.Place, error) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		copies, err := j.WorkingCopiesAt(dir)
		var named store.Project
		if err == nil && dir == current.Root {
			named, err = project.Find(j, current)
		}
		if err != nil || len(copies) > 0 || !named.ID.IsZero() {
			return current.Cache.Locate(dir), err
		}
	}
	return project.Place{}, nil
}
