package share

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/code"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// outsidePath takes the place of a path in a text.
const outsidePath = "[a path outside the repository]"

var (
	// absolutePath matches one in quotes or backticks up to the closing one. Any other goes up to punctuation,
	// or to a space, unless that is within a folder's name such as My Clients.
	absolutePath = lazy.Regexp("(?:^|[^\\pL\\pN_.~/\\\\)\\]}`\"'-]|file://)(" + pathStart + "(?:(?:" + inPath + "*[/\\\\])?\\pL+(?: \\p{Lu}\\pL*)+[/\\\\])*" + inPath + "*" + endOfPath + ")" +
		"|`(" + pathStart + "[^`\\n]+)|\"(" + pathStart + "[^\"\\n]+)|'(" + pathStart + "[^'\\n]+)")
	// usersFolder matches a path in anyone's own folder. One such as ~/.config/app is about the program, and says nothing of the user.
	usersFolder = lazy.Regexp(`^(?:~/[^.]|/root/|/(?:home|Users)/[^/]+/|[A-Za-z]:/Users/[^/]+/)`)
)

const (
	pathStart = `(?:~|[A-Za-z]:)?[/\\]`
	inPath    = "[^\\s\"'`)\\]>,;:|”’]"
	endOfPath = "[^\\s\"'`)\\]>,;:|”’.!?*]"
)

// Paths takes out of entries the paths that are outside the folder of a target's project.
type Paths struct {
	inside  []string // the project's working copies
	private []string // the user's own folder, and those of other projects
}

// Paths returns nil if the target is in no project's folder, or is an archive, which must give back what was written.
func (r Rule) Paths(j *store.Reader) (*Paths, error) {
	if r.Holder.Root == "" || r.Kind == Archive {
		return nil, nil
	}
	own, err := project.Find(j, r.Holder)
	if err != nil {
		return nil, err
	}
	p := &Paths{inside: []string{r.Holder.Folder(), r.Holder.Root}}
	if home, err := os.UserHomeDir(); err == nil {
		p.private = []string{home, project.Resolve(home)}
	}
	copies, err := j.AllWorkingCopies()
	for _, w := range copies {
		if w.Project == own.ID {
			p.inside = append(p.inside, w.Path)
		} else {
			p.private = append(p.private, w.Path)
		}
	}
	return p, err
}

// Clean drops from e's files every path that is outside the project. In its texts, it replaces those that are
// in a user's folder or in another project, and keeps those of the system, such as /etc/hosts. A path inside the project becomes relative.
func (p *Paths) Clean(e *record.Entry) {
	if p == nil {
		return
	}
	var files []string
	for _, file := range e.Files {
		file, _ = within(p.inside, file)
		if !project.IsPath(file) && !strings.HasPrefix(file, "~/") && !strings.HasPrefix(file, "../") {
			files = append(files, file)
		}
	}
	e.FilesInText = slices.DeleteFunc(slices.Clone(e.FilesInText), func(file string) bool { return p.CleanText(file) == outsidePath })
	e.Files, e.Questions, e.Tags = files, slices.Clone(e.Questions), slices.Clone(e.Tags)
	e.Cues, e.NotedCues = slices.Clone(e.Cues), slices.Clone(e.NotedCues)
	texts := []*string{&e.Thought, &e.Request, &e.Answer, &e.Issue, &e.Reason, &e.Session}
	for _, list := range [][]string{e.Questions, e.Tags, e.Cues, e.NotedCues} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for _, text := range texts {
		*text = p.CleanText(*text)
	}
}

// CleanText is Clean for one text.
func (p *Paths) CleanText(text string) string {
	if p == nil || !strings.ContainsAny(text, `/\`) {
		return text
	}
	var b strings.Builder
	done := 0
	for _, m := range absolutePath().FindAllStringSubmatchIndex(text, -1) {
		start, end := max(m[2], m[4], m[6], m[8]), max(m[3], m[5], m[7], m[9]) // one group has matched, and the others are -1
		b.WriteString(text[done:start])
		continuesWord := start > 0 && strings.ContainsRune("@*>", rune(text[start-1])) // as in @/home/Main.vue and src/*/root/
		b.WriteString(p.cleanPath(text[start:end], continuesWord))
		done = end
	}
	return b.String() + text[done:]
}

func (p *Paths) cleanPath(written string, continuesWord bool) string {
	path := strings.ReplaceAll(written, `\`, "/")
	if rest, ok := strings.CutPrefix(path, "///"); ok { // the rest of a file: URL
		path = "/" + rest
	}
	_, private := within(p.private, path)
	relative, inside := within(p.inside, path)
	switch {
	case inside:
		return p.CleanText(relative)
	case private || !continuesWord && usersFolder().MatchString(path):
		return outsidePath
	}
	// What stands in quotes may be a command, with further paths.
	first, _, _ := strings.Cut(written, " ")
	return first + p.CleanText(written[len(first):])
}

// within returns a path relative to the first of the folders that has it, or else as it is.
func within(folders []string, path string) (relative string, ok bool) {
	for _, folder := range folders {
		folder = filepath.ToSlash(folder)
		if folder != "/" && (path == folder || code.IsAbove(folder, path)) {
			return cmp.Or(strings.TrimPrefix(path[len(folder):], "/"), "."), true
		}
	}
	return path, false
}
