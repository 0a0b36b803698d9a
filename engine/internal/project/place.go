// Package project works out which codebase a folder belongs to, and which of the journal's projects
// that is. It asks git what a repository's settings say, and keeps the answer in a Cache, because running git costs more than a write.
//
// Two folders are one project only if something shows that: the same remote, or the same repository.
// A name, a path or a common commit is not enough for a repository. Two projects can be merged later, but text that has leaked cannot be called back.
package project

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// Unfiled is the project of thoughts whose codebase is not known.
const Unfiled = "unfiled"

// SharedFolder is where a team usually keeps its journal within a repository.
const SharedFolder = ".thinklog"

// Place is a folder or a name, with all that a project can be recognised by.
type Place struct {
	Name string // what to call the project if it is new
	// Root is the top folder of the repository (the main one, for a worktree), or a
	// folder outside any. It is "" for a bare name.
	Root string
	// Caller is the name of the token that gave Dir, if that is a path on another machine.
	Caller string
	// Dir is the folder that was located, and Top is the top of the working copy that holds it. Outside a repository, Top is "".
	Dir, Top string
	GitDir   string // the one that all worktrees share
	settings
	head
	// Mark and Start tell one folder from another, even at the same path, and born tells a repository from a copy of it. Each may be "".
	Mark, Start, born string
	// Cache is the one that a repository was read through. It also serves for the repositories that this one leads to.
	Cache Cache
}

var (
	unexpanded  = lazy.Regexp(`\$\{|^\$\w+|^%\w+%`)
	windowsPath = lazy.Regexp(`^(?:[A-Za-z]:[\\/]|\\\\)`)
	homeLike    = lazy.Regexp(`^(?:/(?:home|users)/[^/]+|/root|/var/root)$`)
	// Nothing under these is a project, unless it is a repository.
	unixTree    = lazy.Regexp(`^/(?:bin|sbin|dev|proc|sys|etc|usr/(?:local/)?(?:s?bin|lib\w*|share)|system|library|applications)(?:/|$)`)
	windowsTree = lazy.Regexp(`^/(?:windows|program files[^/]*)(?:/|$)|/appdata/local/programs/`)
	// These folders hold projects, but are not projects themselves.
	systemFolders = strings.Fields("/ /home /users /tmp /var /var/tmp /private/tmp /private/var /usr /usr/local /opt /mnt /media /srv /volumes")
)

// IsPath reports whether value is an absolute path on any system.
func IsPath(value string) bool {
	return strings.HasPrefix(value, "/") || windowsPath().MatchString(value)
}

// portable returns an absolute path of any system with slashes and without a drive.
func portable(dir string) string {
	if windowsPath().MatchString(dir) {
		dir = strings.ReplaceAll(dir[strings.IndexAny(dir, `\/`):], `\`, "/")
	}
	return path.Clean(dir)
}

// isContainer reports whether dir is a home or another folder that only holds projects.
func isContainer(dir, userHome string) bool {
	lower := strings.ToLower(portable(dir))
	return dir == userHome || homeLike().MatchString(lower) || slices.Contains(systemFolders, lower)
}

func inSystemTree(dir string) bool {
	lower := strings.ToLower(portable(dir))
	return windowsTree().MatchString(lower) || !windowsPath().MatchString(dir) && unixTree().MatchString(lower)
}

// Named reads a name, or a path on another machine, without looking at the disk.
func Named(value string) Place {
	value = strings.TrimSpace(value)
	switch {
	case value == "" || value == "~" || value == "." || value == ".." || unexpanded().MatchString(value):
		return Place{Name: Unfiled}
	case strings.HasPrefix(value, "./"), strings.HasPrefix(value, "../"): // we do not know which folder this is relative to
		name := path.Base(value)
		if name != "." && name != ".." {
			return Place{Name: name}
		}
		return Place{Name: Unfiled}
	case !IsPath(value):
		return Place{Name: value}
	case isContainer(value, "") || inSystemTree(value):
		return Place{Name: Unfiled}
	}
	return Place{Name: path.Base(portable(value)), Dir: portable(value)}
}

// Locate reads a name, or a path on this machine. It never fails: it leaves out whatever it cannot read.
func (c Cache) Locate(value string) Place {
	value = strings.TrimSpace(value)
	userHome, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(value, "~/"); ok && userHome != "" {
		value = filepath.Join(userHome, rest)
	}
	if !filepath.IsAbs(value) || unexpanded().MatchString(value) {
		return Named(value)
	}
	dir, userHome := Resolve(value), Resolve(userHome)
	for top := dir; !isContainer(top, userHome) && top != filepath.Dir(top); top = filepath.Dir(top) {
		if place, ok := c.readRepository(top); ok {
			place.Dir = dir
			return place
		}
	}
	place := Named(dir)
	if isContainer(dir, userHome) || dir == filepath.Clean(os.TempDir()) {
		return Place{Name: Unfiled}
	}
	if place.Name != Unfiled {
		place.Root, place.Dir = dir, dir // even if it is gone: its name alone could be that of another project
		place.Mark = bornMark(dir)
	}
	return place
}

// Folder returns the folder that the project's paths are relative to, or "" if it has none on this machine.
func (p Place) Folder() string { return cmp.Or(p.Top, p.Root) }

// Names returns what a new project at this place may be called, best first.
func (p Place) Names() []string {
	names := []string{p.Name}
	parent := path.Base(path.Dir(portable(cmp.Or(p.Root, p.Dir))))
	if parent != "/" && parent != "." {
		names = append(names, parent+"-"+p.Name)
	}
	return names
}
