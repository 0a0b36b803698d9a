// Package code links entries to the code that they are about: to files by the paths that they name,
// and to commits by what was checked out when they were written. docs/code.md has the rules.
package code

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/store/lazy"
)

// File is a file or a folder, or some lines of a file.
type File struct {
	Path     string // with slashes
	From, To int    // 0 for no lines
}

// lineSuffix matches :3, :3-9 and :3,9, the :3:14 of a compiler's message, and the #L3-L9 of a link.
var lineSuffix = lazy.Regexp(`(?::L?|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?$`)

// ParseFile reads PATH, PATH:LINE or PATH:FROM-TO.
func ParseFile(text string) File {
	text = strings.TrimPrefix(strings.Trim(text, "` \t\r\n"), "file://")
	text, _, _ = strings.Cut(text, "::") // a test or a function within the file
	f := File{Path: strings.ReplaceAll(text, `\`, "/")}
	m := lineSuffix().FindStringSubmatch(f.Path)
	if m != nil && m[0] != f.Path {
		from, _ := strconv.Atoi(m[1])
		to, err := strconv.Atoi(m[2])
		if err != nil {
			to = from
		}
		f = File{strings.TrimSuffix(f.Path, m[0]), max(min(from, to), 1), max(from, to, 1)}
	}
	return f
}

func (f File) String() string {
	switch f.From {
	case 0:
		return f.Path
	case f.To:
		return fmt.Sprint(f.Path, ":", f.From)
	}
	return fmt.Sprint(f.Path, ":", f.From, "-", f.To)
}

// Overlaps reports whether the two have a line in common, whatever their paths.
func (f File) Overlaps(other File) bool { return f.From <= other.To && other.From <= f.To }

// Resolve reads a file that a caller at a place names, and makes its path relative to the project's top folder.
// A path that is outside the project stays absolute.
func Resolve(at project.Place, text string) File {
	f := ParseFile(text)
	f.Path = relative(at, f.Path)
	return f
}

// ResolveAll is Resolve for the files of an entry.
func ResolveAll(at project.Place, texts []string) (files []string) {
	for _, text := range texts {
		file := Resolve(at, text).String()
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

func relative(at project.Place, name string) string {
	top := at.Folder()
	if !project.IsPath(name) {
		if top == "" {
			return path.Clean(name)
		}
		// Agents in a subfolder name files from there or from the top, so the one that has the file's first folder decides.
		first, _, _ := strings.Cut(name, "/")
		base := at.Dir
		if !exists(base, name) && (exists(top, name) || !exists(base, first) && exists(top, first)) {
			base = top
		}
		name = filepath.ToSlash(filepath.Join(base, name))
	}
	name = path.Clean(name)
	if top == "" { // the path is on another machine, in the folder that the caller gave or in one with the project's name
		for _, folder := range []string{at.Dir, "/" + at.Name} {
			if _, within, found := strings.Cut(name, folder+"/"); found && folder != "" {
				return within
			}
		}
		return name
	}
	if holder, gitDir := project.WorkingCopy(filepath.Dir(name)); holder != "" && gitDir == at.GitDir { // it may be another worktree
		top = holder
	}
	for _, form := range []string{name, project.WithoutLinks(name)} {
		if within, err := filepath.Rel(top, form); err == nil && filepath.IsLocal(within) {
			return filepath.ToSlash(within)
		}
	}
	return name
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return dir != "" && err == nil
}

// endsWith reports whether short is the whole of a path, or its last elements.
func endsWith(long, short string) bool {
	rest, ok := strings.CutSuffix(long, short)
	return ok && (rest == "" || strings.HasSuffix(rest, "/"))
}

// IsAbove reports whether file is within folder.
func IsAbove(folder, file string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return ok && strings.HasPrefix(rest, "/")
}
