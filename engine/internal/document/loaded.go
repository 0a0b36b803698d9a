package document

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/thinklog/thinklog/store/lazy"
)

// A loader is what a client reads of the rules files in the folder that it starts in, and in those above that.
type loader struct {
	main     string // the file that the client is known by
	others   string // a pattern for the rest
	below    bool   // it also reads them in a deeper folder, once it works there
	includes bool   // @PATH in the main file takes in another
}

const copilotFiles = "{AGENTS.md,CLAUDE.md,.github/instructions/**/*.instructions.md}"

// loaders is by the clients' names. It has only what each loads whatever its version and settings, since
// a rule that is told twice costs less than one that is never told. So Claude Code's fallback to AGENTS.md is not here.
var loaders = map[string]loader{
	"claude-code": {main: "CLAUDE.md", others: "{CLAUDE.local.md,.claude/CLAUDE.md,.claude/rules/**/*.md}", below: true, includes: true},
	"codex":       {main: "AGENTS.md", others: "AGENTS.override.md"},
	"gemini":      {main: "GEMINI.md", below: true, includes: true},
	"opencode":    {main: "AGENTS.md"},
	"cursor":      {main: "AGENTS.md", others: "{.cursorrules,.cursor/rules/**/*.mdc}", below: true},
	"copilot":     {main: ".github/copilot-instructions.md", others: copilotFiles},
	"vscode":      {main: ".github/copilot-instructions.md", others: copilotFiles},
}

var include = lazy.Regexp(`(?:^|\s)@(\S+\.\w+)`)

// LoadedBy reports whether a client that starts in a folder of the working copy at top reads the file by itself.
// It also does if its own file beside this one is a link to it, is a copy of it, or includes it.
func (f RulesFile) LoadedBy(client, top, start string) bool {
	l, known := loaders[client]
	if !known || f.Text == "" || !Within(f.Folder, start) && (!l.below || !Within(start, f.Folder)) {
		return false
	}
	if f.Name == l.main || doublestar.MatchUnvalidated(l.others, f.Name) {
		return true
	}
	own, _ := Read(filepath.Join(top, f.Folder, l.main)) // one that cannot be read loads nothing
	namesFile := func(match []string) bool { return path.Clean(match[1]) == f.Name }
	return own == f.Text || l.includes && slices.ContainsFunc(include().FindAllStringSubmatch(own, -1), namesFile)
}
