package transcripts

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// Source names the client that wrote a transcript.
type Source string

// The clients whose transcripts can be read.
const (
	ClaudeCode Source = "claude-code"
	Codex      Source = "codex"
	Gemini     Source = "gemini"
	OpenCode   Source = "opencode"
	VSCode     Source = "vscode"
	Copilot    Source = "copilot"
	Cursor     Source = "cursor"
)

// A format knows one client's records, and reports what they say to a conversation.
//
// A reading may resume at the record that began a turn. The format is then new, and the conversation has the Place of that moment.
// So from such a record on, a format must need nothing earlier but the Place.
// A format that holds a message back has a method flush, which is called at the end.
type format interface {
	// wants reports, without decoding, whether line could matter.
	wants(line []byte) bool
	// decode reports the line with the given number.
	decode(line []byte, number int) error
}

// A database is a format whose records are not the lines of a file.
type database interface {
	// records yields those of f.Session in order, from the one with this offset on.
	records(ctx context.Context, f File, offset int64) iter.Seq2[record, error]
}

// A record is a JSON object, and where it is in its transcript. The offset of the first may be anything, and later ones are greater.
type record struct {
	line   []byte
	offset int64
}

// A client is all that is known of one Source.
type client struct {
	source Source
	// name is the one that it gives itself when it calls a server.
	name string
	// folders returns where it keeps its transcripts, the main one first.
	folders func(userHome string, getenv func(string) string) []string
	// wrote reports whether a line near the start of a transcript is one that only this client writes.
	wrote  func(line []byte) bool
	format func(c *conversation, f File) format
}

var clients = []client{
	{ClaudeCode, "claude-code", claudeFolders, isClaudes, newClaudeFormat},
	{Codex, "codex-mcp-client", codexFolders, isCodexs, newCodexFormat},
	{Gemini, "gemini-cli-mcp-client", geminiFolders, isGeminis, newGeminiFormat},
	{OpenCode, "opencode", openCodeFolders, func([]byte) bool { return false }, newOpenCodeFormat},
	{VSCode, "Visual Studio Code", vsCodeFolders, isVSCodes, newVSCodeFormat}, // before Copilot, whose first line it shares
	{Copilot, "copilot-cli", copilotFolders, isCopilots, newCopilotFormat},
	{Cursor, "cursor-vscode", cursorFolders, isCursors, newCursorFormat},
}

func claudeFolders(userHome string, getenv func(string) string) []string {
	return []string{filepath.Join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(userHome, ".claude")), "projects")}
}

func codexFolders(userHome string, getenv func(string) string) []string {
	root := cmp.Or(getenv("CODEX_HOME"), filepath.Join(userHome, ".codex"))
	return []string{filepath.Join(root, "sessions"), filepath.Join(root, "archived_sessions")}
}

// geminiFolders has the one for the macOS sandbox second.
func geminiFolders(userHome string, getenv func(string) string) []string {
	root := cmp.Or(getenv("GEMINI_CLI_HOME"), userHome)
	return []string{filepath.Join(root, ".gemini", "tmp"), filepath.Join(root, ".cache", ".gemini", "tmp")}
}

// Sources returns them all.
func Sources() (all []Source) {
	for _, c := range clients {
		all = append(all, c.source)
	}
	return all
}

func (s Source) client() (client, error) {
	i := slices.IndexFunc(clients, func(c client) bool { return c.source == s })
	if i < 0 {
		return client{}, fmt.Errorf("unknown transcript source %q: use one of %s", s, Sources())
	}
	return clients[i], nil
}

// Client returns the name that the source gives itself when it calls a server.
func (s Source) Client() string {
	c, _ := s.client()
	return cmp.Or(c.name, string(s))
}

// rewindsByCutting reports whether the client takes turns back by deleting them. The others note that in their transcripts.
func (s Source) rewindsByCutting() bool { return s != ClaudeCode && s != Codex && s != Gemini }

// SourceOf tells from a transcript's first lines which client wrote it. It returns "" if they do not show that.
func SourceOf(path string) Source {
	const firstLines = 100
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	r, err := unpacked(path, file)
	if err != nil {
		return ""
	}
	defer r.Close()
	lines := newLineReader(r)
	for first := range lines.records(path) {
		i := slices.IndexFunc(clients, func(c client) bool { return c.wrote(first.line) })
		if i >= 0 {
			return clients[i].source
		}
		if lines.stats.Lines > firstLines {
			break
		}
	}
	return ""
}
