package scope

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/project"
)

// Host holds the settings of engine.Config that apply to every caller.
type Host struct {
	Project, Dir     string
	Remote, Confined bool
	Shared           bool // the journal is in a database, which several people may use
	Cache            project.Cache
	Surveys          string // the folder for package checkout
	// OwnDisk lets a Remote host look at the working copies that the journal knows, since its user is on this machine.
	OwnDisk bool
}

// Locate reads a project's name or path.
func (h Host) Locate(value string) project.Place {
	if h.Remote {
		return project.Named(value)
	}
	return h.Cache.Locate(value)
}

// LocateFor is Locate for a value that a caller gave. Over HTTP, a path means something only together with whose it is.
func (h Host) LocateFor(c Caller, value string) project.Place {
	at := h.Locate(value)
	if h.Remote && at.Dir != "" {
		at.Caller = cmp.Or(c.Author, "anyone")
	}
	return at
}

// Location is where a caller works.
type Location struct {
	project.Place
	// Around is the host's own working copy, if Place is only a name.
	Around    project.Place
	Overruled bool // the caller named another project than the one that the host is confined to
}

// LocationOf reads the disk, so call it before a transaction begins.
func (h Host) LocationOf(c Caller) Location {
	at := h.placeOf(c)
	if at.Root == "" && at.Name != project.Unfiled {
		at.Around = h.Locate(h.Project)
		if at.Around.Top == "" {
			at.Around = h.Locate(h.Dir)
		}
	}
	// An agent that gives its own folder's name means that folder, although an unrelated project may have had the name first.
	if c.Project != "" && project.IsPath(h.Project) && at.Around.Top != "" && strings.EqualFold(at.Name, at.Around.Name) {
		return Location{Place: at.Around}
	}
	return at
}

// WorkingCopyOf returns the top of the working copy that holds a file, and the file with its absolute path.
// Both are "" if there is no such file, or if the host is remote, is confined or was given its project by name.
func (h Host) WorkingCopyOf(named string) (top, file string) {
	if named == "" || h.Remote || h.Confined || !project.IsPath(h.Project) {
		return "", ""
	}
	f := code.ParseFile(named)
	if !filepath.IsAbs(f.Path) {
		f.Path = filepath.Join(h.Dir, f.Path)
	}
	if _, err := os.Lstat(f.Path); err != nil {
		return "", ""
	}
	top = h.Locate(filepath.Dir(f.Path)).Top
	if top == "" {
		return "", ""
	}
	return top, f.String()
}

func (h Host) placeOf(c Caller) Location {
	if c.Project == "" {
		return Location{Place: h.Locate(h.Project)}
	}
	named := h.LocateFor(c, c.Project)
	if h.Confined {
		own := h.Locate(h.Project)
		if own.Name != project.Unfiled {
			return Location{Place: own, Overruled: !strings.EqualFold(own.Name, named.Name)}
		}
	}
	return Location{Place: named}
}
