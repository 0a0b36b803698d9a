package transcripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/lazy"
)

// cursorFormat reads Cursor's transcripts, which have neither ids, nor the results of tools, nor the times of answers.
type cursorFormat struct {
	*conversation
	written   time.Time // when the file last changed
	blocks    int       // since the last request
	subagents func() map[string][]string
}

func newCursorFormat(c *conversation, f File) format {
	form := &cursorFormat{conversation: c, subagents: subagentsByPrompt(filepath.Dir(f.Path))}
	info, err := os.Stat(f.Path)
	if err == nil {
		form.written = info.ModTime().UTC()
	}
	c.subagent = filepath.Base(filepath.Dir(f.Path)) == "subagents"
	if c.place.Dir == "" {
		c.place.Dir = cursorWorkspace(f.Path)
	}
	return form
}

func cursorProjects(userHome string) string { return filepath.Join(userHome, ".cursor", "projects") }

func cursorFolders(userHome string, _ func(string) string) []string {
	return foldersLike(cursorProjects(userHome), "*/agent-transcripts")
}

// cursorWorkspace returns the folder in which a conversation was held. Only Cursor's CLI notes that. Otherwise it is
// the one that the transcript's project is named after, or "" unless exactly one has that name.
func cursorWorkspace(transcript string) string {
	abs, _ := filepath.Abs(transcript)
	project, _, ok := strings.Cut(filepath.ToSlash(abs), "/agent-transcripts/")
	if !ok {
		return ""
	}
	var trusted struct{ WorkspacePath string }
	content, _ := os.ReadFile(project + "/.workspace-trusted")
	if json.Unmarshal(content, &trusted) == nil && trusted.WorkspacePath != "" {
		return trusted.WorkspacePath
	}
	root, name := "/", slug(filepath.Base(project))
	if filepath.VolumeName(abs) != "" {
		drive, rest, _ := strings.Cut(name, "-")
		root, name = drive+`:\`, rest
	}
	found := foldersWithSlug(root, name)
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

var notInSlug = lazy.Regexp(`[^A-Za-z0-9]+`)

// slug returns the letters and digits of a path, with a dash after each run of them.
func slug(path string) string {
	return strings.TrimPrefix(notInSlug().ReplaceAllString(path+"-", "-"), "-")
}

// foldersWithSlug returns the folders below dir whose path from there has this slug.
func foldersWithSlug(dir, want string) (found []string) {
	if want == "" {
		found = []string{dir}
	}
	entries, _ := os.ReadDir(dir) // a file has none
	for _, e := range entries {
		rest, fits := strings.CutPrefix(want, slug(e.Name()))
		isLink := e.Type()&os.ModeSymlink != 0 && rest != want // one whose name adds nothing to the slug could lead in a circle
		if fits && (e.IsDir() || isLink) {
			found = append(found, foldersWithSlug(filepath.Join(dir, e.Name()), rest)...)
		}
	}
	return found
}

type cursorLine struct {
	Role    string
	Message struct{ Content json.RawMessage }
}

func isCursors(line []byte) bool {
	var l cursorLine
	return unmarshal(line, &l) == nil && l.Role != "" && l.Message.Content != nil
}

func (f *cursorFormat) wants([]byte) bool { return true }

func (f *cursorFormat) decode(line []byte, _ int) error {
	var l cursorLine
	if err := unmarshal(line, &l); err != nil {
		return err
	}
	switch l.Role {
	case "user":
		f.fromUser(textOf(l.Message.Content))
	case "assistant":
		f.place.Time = f.written
		var blocks claudeBlocks
		_ = unmarshal(l.Message.Content, &blocks) // a message may have no content
		for _, b := range blocks {
			f.fromModel(&b)
		}
	}
	return nil
}

var (
	cursorQuery = lazy.Regexp(`(?s)<user_query>(.*)</user_query>`)
	cursorTime  = lazy.Regexp(`<timestamp>([^<]*) \(UTC(?:([+-]\d+)(?::(\d+))?)?\)</timestamp>`)
)

// fromUser dates a turn by its request, if that has a time. The last turn, and any without a time, ended when the file was written.
func (f *cursorFormat) fromUser(message string) {
	f.turn.ended.Time, f.place.Time, f.blocks = f.turn.began.Time, f.written, 0
	stamp := cursorTime().FindStringSubmatch(message)
	if stamp != nil {
		local, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", stamp[1])
		offset, _ := time.ParseDuration(cmp.Or(stamp[2], "0") + "h" + cmp.Or(stamp[3], "0") + "m") // the pattern admits only numbers
		if err == nil {
			f.place.Time = local.Add(-offset)
		}
	}
	f.ask("", cursorRequest(message))
}

// cursorRequest returns a user's message without what Cursor puts around it.
func cursorRequest(message string) string {
	query := cursorQuery().FindStringSubmatch(message)
	if query != nil {
		message = query[1]
	}
	return strings.TrimSpace(message)
}

func (f *cursorFormat) fromModel(b *claudeBlock) {
	f.blocks++
	id := fmt.Sprint(f.current().id, ":", f.blocks)
	f.say(id, strings.TrimSuffix(strings.TrimSpace(b.Text), "[REDACTED]")) // which stands for the model's reasoning
	if b.Type != "tool_use" {
		return
	}
	var input struct {
		ToolName, Prompt string
		Arguments        json.RawMessage
	}
	_ = unmarshal(b.Input, &input) // a patch is a string
	_, isThinking := thinkingTool(input.ToolName)
	if isThinking {
		b.Name, b.Input = input.ToolName, input.Arguments
	}
	f.call(id, b.Name, b.Input)
	if input.Prompt != "" {
		f.delegate(f.subagents()[strings.TrimSpace(input.Prompt)]...)
	}
}
