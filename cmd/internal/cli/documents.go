package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/lazy"
)

// The values of --from that name documents.
const (
	fromRecords  = "adr"
	fromMarkdown = "markdown"
)

func (a *app) importDocuments(ctx context.Context, e *engine.Engine, o importOptions, paths []string) error {
	if len(paths) == 0 {
		paths = usualDocuments(o.from, a.config.Dir)
	}
	files, err := markdownFiles(paths)
	if err != nil {
		return err
	}
	c := caller()
	if o.namesProject {
		c.Project = a.config.Project
	}
	counts, err := e.ImportDocuments(ctx, c, engine.Documents{Paths: files, DecisionRecords: o.from == fromRecords, DryRun: o.dryRun, Warn: a.warn})
	if len(files) == 0 && counts.Added == 0 && err == nil { // not even a deleted file was left to end
		return foundNoDocuments(o.from, paths)
	}
	if counts.Added > 0 && !o.dryRun {
		defer a.noteBacklog(ctx, e)
		a.finish(ctx, e)
	}
	return cmp.Or(a.printImported(imported{Imported: counts}, o.dryRun), err)
}

func foundNoDocuments(from string, paths []string) error {
	if len(paths) > 0 {
		return fmt.Errorf("found no Markdown file in %s: name a folder that holds some", strings.Join(paths, ", "))
	}
	example := map[string]string{fromRecords: "docs/adr", fromMarkdown: "AGENTS.md"}[from]
	return fmt.Errorf("found nothing in the usual places here: name the files or their folder, as in `thinklog import --from %s %s`", from, example)
}

var (
	markdownName  = lazy.Regexp(`(?i)\.(?:md|mdc|mdx|markdown)$`)
	recordsFolder = lazy.Regexp(`(?i)^(?:adrs?|(?:architectur(?:e|al)[-_])?decision(?:s|[-_]records))$`)
)

// markdownFiles lists the files among paths, and the Markdown files in the folders among them. A file that has two names is listed once.
func markdownFiles(paths []string) (files []string, err error) {
	seen := map[string]bool{}
	add := func(path string) {
		target, _ := filepath.EvalSymlinks(path) // a link that leads nowhere is reported when it is read
		key, _ := filepath.Abs(cmp.Or(target, path))
		if !seen[key] {
			seen[key], files = true, append(files, path)
		}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil {
			return nil, fmt.Errorf("%w: name a Markdown file, or a folder that holds some", err)
		} else if !info.IsDir() {
			add(root)
			continue
		}
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && d.IsDir() && name != "." && isForeign(d.Name()) {
				return fs.SkipDir
			}
			// A link within a folder is left out, since a cloned repository could point it at any file of the user's.
			if err == nil && d.Type().IsRegular() && markdownName().MatchString(name) {
				add(filepath.Join(root, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", root, err)
		}
	}
	return files, nil
}

// isForeign reports whether a folder is hidden, or holds the work of others.
func isForeign(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"node_modules", "vendor", "third_party", "target", "venv"}, name)
}

// usualDocuments returns the folders of decision records, or the rules files, of the repository that holds dir.
func usualDocuments(from, dir string) (found []string) {
	top := engine.ProjectFolder(dir)
	if top == "" {
		return nil
	}
	if from == fromRecords {
		return recordFolders(top, 3)
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil
	}
	defer root.Close()
	return rulesFiles(root, ".", rulesDepth)
}

// rulesDepth is how many levels of folders are searched for rules files. It keeps the search short in a folder that is no repository.
const rulesDepth = 8

// rulesPlaces are where clients look for rules, in any folder of a repository.
var rulesPlaces = []string{
	"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".claude/rules", ".cursor/rules", ".github/copilot-instructions.md", ".github/instructions",
}

// rulesFiles returns the rulesPlaces that exist in a folder of root, and in those below it that are no repositories of their own.
func rulesFiles(root *os.Root, dir string, depth int) (found []string) {
	entries, _ := os.ReadDir(filepath.Join(root.Name(), dir)) // what cannot be read holds none
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if dir != "." && has(".git") {
		return nil
	}
	for _, place := range rulesPlaces {
		first, _, _ := strings.Cut(place, "/")
		if dir != "." && !has(first) { // at the top, a file system that ignores case also finds agents.md
			continue
		}
		if _, err := root.Stat(filepath.Join(dir, place)); err == nil { // which follows no link out of the repository
			found = append(found, filepath.Join(root.Name(), dir, place))
		}
	}
	for _, e := range entries {
		if e.IsDir() && !isForeign(e.Name()) && depth > 1 {
			found = append(found, rulesFiles(root, filepath.Join(dir, e.Name()), depth-1)...)
		}
	}
	return found
}

func recordFolders(dir string, depth int) (found []string) {
	entries, _ := os.ReadDir(dir) // what cannot be read holds none
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch {
		case !e.IsDir() || isForeign(e.Name()):
		case recordsFolder().MatchString(e.Name()):
			found = append(found, path)
		case depth > 1:
			found = append(found, recordFolders(path, depth-1)...)
		}
	}
	return found
}
