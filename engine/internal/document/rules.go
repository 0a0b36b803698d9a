package document

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/thinklog/thinklog/store/lazy"
)

var rulesName = lazy.Regexp(`(?i)/(?:(?:agents|claude|gemini)(?:\.\w+)?\.md|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules)$` +
	`|/\.(?:cursor|claude|windsurf)/rules/|/\.clinerules/|/\.github/instructions/`)

// HasRules reports whether a file is one from which a coding client takes standing instructions.
func HasRules(path string) bool { return rulesName().MatchString("/" + filepath.ToSlash(path)) }

// A RulesFile is a file of a project that HasRules. Its paths have slashes.
type RulesFile struct {
	// Folder is the one that it governs, relative to the project's top, and Name is its path from there, such as .claude/rules/api.md.
	Folder, Name string
	Text         string   // "" if the working copy lacks it
	Globs        []string // the files that its front matter confines it to, if any, relative to the project's top
}

// RulesFolder returns the folder that a rules file governs: the one that holds it, or holds the hidden folder that it is in.
func RulesFolder(file string) string {
	if !filepath.IsLocal(file) {
		return "."
	}
	folder, _, _ := strings.Cut("/"+path.Dir(file), "/.")
	return path.Join(".", folder)
}

// ReadRules reads a rules file from the working copy at top, which may be "". So what it applies to follows the branch that is checked out.
func ReadRules(top, file string) RulesFile {
	f := RulesFile{Folder: RulesFolder(file)}
	f.Name = strings.TrimPrefix(file, f.Folder+"/")
	if top != "" && filepath.IsLocal(file) {
		f.Text, _ = Read(filepath.Join(top, file)) // without it, the path alone decides
	}
	for _, glob := range globsIn(f.Text) {
		if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") { // as in .gitignore, *.ts matches at any depth
			glob = "**/" + glob
		}
		f.Globs = append(f.Globs, path.Join(f.Folder, strings.TrimPrefix(glob, f.Folder+"/")))
	}
	return f
}

// Front matter is not read as YAML, because Cursor's is none: it has globs: *.ts,*.tsx without quotes.
var (
	globsField  = lazy.Regexp(`(?im)^["']?(?:paths?|globs?|applyTo)["']? *[:=](.*(?:\n(?:[ \t#\]-].*)?$)*)`)
	alwaysField = lazy.Regexp(`(?im)^(?:alwaysApply *: *["']?true|trigger *: *["']?always_on)`)
	// globNoise matches a comment, the dash before an item, and the mark of a block.
	globNoise = lazy.Regexp(`(?m)(?:^|\s)#.*|^\s*- |^ *[|>][+-]?$`)
	globItem  = lazy.Regexp(`(?:\{[^{}\n]*\}|[^,\n"'])+`)
)

// globsIn returns the valid patterns in a file's front matter. It returns none if the file applies to everything.
func globsIn(text string) (globs []string) {
	front, _ := cutFrontMatter(text)
	if alwaysField().MatchString(front) {
		return nil
	}
	for _, field := range globsField().FindAllStringSubmatch(front, -1) {
		list := strings.TrimSpace(globNoise().ReplaceAllString(field[1], ""))
		if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
			list = list[1 : len(list)-1]
		}
		for _, glob := range globItem().FindAllString(list, -1) {
			glob = strings.TrimSpace(glob)
			if slices.Contains([]string{"*", "**", "**/*", "**/*.*"}, glob) {
				return nil
			}
			if glob != "" && glob != "null" && glob[0] != '!' && doublestar.ValidatePattern(glob) {
				globs = append(globs, glob)
			}
		}
	}
	return globs
}

// Within reports whether a path is a folder, or lies in it. All paths lie in ".".
func Within(folder, path string) bool {
	return folder == "." || strings.HasPrefix(path+"/", folder+"/")
}

// Scope says what the rules are confined to. It is "" if they hold in the whole project.
func (f RulesFile) Scope() string {
	if f.Globs == nil && f.Folder != "." {
		return f.Folder + "/"
	}
	return strings.Join(f.Globs, ", ")
}

// AppliesTo reports whether the rules hold for a file.
func (f RulesFile) AppliesTo(file string) bool {
	if f.Globs == nil {
		return Within(f.Folder, file)
	}
	return slices.ContainsFunc(f.Globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}

// Covers reports whether the rules are meant for a folder: whether it, or one above it, is where they or one of their patterns begin.
func (f RulesFile) Covers(folder string) bool {
	return f.AppliesTo(folder) || slices.ContainsFunc(f.Globs, func(glob string) bool {
		base, _ := doublestar.SplitPattern(glob)
		return base != "." && Within(base, folder)
	})
}
