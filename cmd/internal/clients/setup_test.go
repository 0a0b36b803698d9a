package clients

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/thinklog/thinklog/store/disk"
)

// A machine is a scratch home folder with an environment of its own.
type machine struct {
	Options
	t        *testing.T
	vars     map[string]string
	out, err bytes.Buffer
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, vars: map[string]string{}}
	m.Options = Options{
		Env:    Env{UserHome: t.TempDir(), GOOS: "linux", Getenv: func(k string) string { return m.vars[k] }},
		Binary: "/bin/thinklog", Home: "/data", Out: &m.out, Err: &m.err,
	}
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.Env.UserHome, name) }

func (m *machine) setup(clients ...string) error {
	m.Clients = clients
	return Setup(m.Options)
}

func (m *machine) mustSetup(clients ...string) {
	m.t.Helper()
	if err := m.setup(clients...); err != nil {
		m.t.Fatalf("%v\n%s", err, &m.err)
	}
}

// files returns each file's time of change and content.
func (m *machine) files() map[string]string {
	m.t.Helper()
	files := map[string]string{}
	err := filepath.Walk(m.Env.UserHome, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path] = info.ModTime().String() + read(m.t, path)
		}
		return err
	})
	if err != nil {
		m.t.Fatal(err)
	}
	return files
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestLocations(t *testing.T) {
	const oldCline = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"
	const store = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/"
	tests := []struct{ client, goos, variable, existing, want string }{
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", "", "moved/.claude.json"},
		{"claude-desktop", "darwin", "", "", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "APPDATA", "", "moved/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "", store + "log", store + "claude_desktop_config.json"},
		{"cline", "linux", "", oldCline, oldCline},
		{"opencode", "darwin", "", ".config/opencode/opencode.jsonc", ".config/opencode/opencode.jsonc"},
		{"vscode", "linux", "XDG_CONFIG_HOME", "", "moved/Code/User/mcp.json"},
		{"codex", "linux", "CODEX_HOME", "", "moved/config.toml"},
	}
	for _, tt := range tests {
		m := newMachine(t)
		m.Env.GOOS, m.vars[tt.variable] = tt.goos, m.path("moved")
		if tt.existing != "" {
			write(t, m.path(tt.existing), "")
		}
		m.mustSetup(tt.client)
		if !strings.Contains(read(t, m.path(tt.want)), m.Binary) {
			t.Errorf("%s has no entry: %s", tt.want, &m.out)
		}
	}
}

func TestAsking(t *testing.T) {
	tests := []struct {
		answer          string
		yes, registered bool
		err             string
	}{
		{answer: "y\n", registered: true},
		{answer: "what?\r\nYES", registered: true},
		{answer: "\n"},
		{answer: "n\n"},
		{err: "--yes"},
		{yes: true, registered: true},
	}
	for _, tt := range tests {
		m := newMachine(t)
		write(t, m.path(".cursor/extensions"), "")
		m.In, m.Yes = strings.NewReader(tt.answer), tt.yes
		err := m.setup()
		if (err != nil) != (tt.err != "") || err != nil && !strings.Contains(err.Error(), tt.err) {
			t.Errorf("%+v: error %v", tt, err)
		}
		if disk.Exists(m.path(".cursor/mcp.json")) != tt.registered || len(m.files()) > 2 {
			t.Errorf("%+v: files are %v", tt, m.files())
		}
	}
}

func TestRefusals(t *testing.T) {
	tests := []struct {
		clients, binary string
		hooks, usage    bool
		want            string
	}{
		{clients: "cursor emacs", usage: true, want: "choose from claude-code"},
		{clients: "cline", hooks: true, usage: true, want: "claude-code --hooks"},
		{want: "found no installed client"},
		{clients: "cursor", binary: "bin/thinklog", want: "absolute"},
		{clients: "cursor", binary: "/bin/\xff", want: "UTF-8"},
		{clients: "cursor", binary: "/tmp/go-build123/b001/exe/thinklog", want: "go install"},
		{clients: "cursor", binary: `C:\Temp\go-build123\b001\exe\thinklog.exe`, want: "go install"},
		{clients: "cursor", binary: "/c/ab/" + strings.Repeat("ab", 32) + "-d/thinklog", want: "go install"},
		{clients: "cursor", binary: "/cache/thinklog", want: "go install"},
	}
	for _, tt := range tests {
		m := newMachine(t)
		m.Hooks, m.vars["GOCACHE"] = tt.hooks, "/cache"
		if tt.binary != "" {
			m.Binary = tt.binary
		}
		err := m.setup(strings.Fields(tt.clients)...)
		if err == nil || !strings.Contains(err.Error(), tt.want) || errors.Is(err, ErrUsage) != tt.usage || len(m.files()) > 0 {
			t.Errorf("%+v: error %v, files %v", tt, err, m.files())
		}
	}
}

func TestPrintWritesNothing(t *testing.T) {
	m := newMachine(t)
	m.mustSetup("cursor")
	write(t, m.path(".config/opencode/opencode.json"), `{"mcp": {"servers": {}}}`)
	before := m.files()
	m.Print, m.Hooks = true, true
	m.mustSetup(Names()...)
	m.Remove = true
	m.mustSetup()
	if diff := cmp.Diff(before, m.files()); diff != "" {
		t.Error(diff)
	}
	for _, want := range []string{"[mcp_servers.thinklog]", "hook post-compact", `"mcp": {` + "\n" + `    "servers"`, "cursor: would be removed"} {
		if !strings.Contains(m.out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &m.out)
		}
	}
}

func TestGoesOnPastAFailure(t *testing.T) {
	m := newMachine(t)
	write(t, m.path(".cursor/mcp.json"), `{"thinklog"`)
	if err := m.setup("cursor", "gemini"); err == nil || !strings.Contains(err.Error(), "cursor") || !disk.Exists(m.path(".gemini/settings.json")) {
		t.Errorf("error %v, files %v", err, m.files())
	}
	m.Remove, m.Yes = true, true
	if err := m.setup(); err == nil || read(t, m.path(".gemini/settings.json")) != "{}\n" {
		t.Errorf("removal: error %v, files %v", err, m.files())
	}
}

func TestRemovalKeepsLaterEdits(t *testing.T) {
	m := newMachine(t)
	path := m.path(".claude.json")
	write(t, path, `{"starts":1}`)
	m.mustSetup("claude-code")
	write(t, path, strings.Replace(read(t, path), "1", "2", 1))
	m.Remove = true
	m.mustSetup("claude-code")
	if got := read(t, path); got != `{"starts":2}` {
		t.Errorf("got %s", got)
	}
}

func TestLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	m := newMachine(t)
	write(t, m.path("dotfiles/cursor/keep"), "")
	write(t, m.path("dotfiles/shared.json"), "{}")
	write(t, m.path(".gemini/settings.json"), "{}")
	write(t, m.path(".codex/keep"), "")
	err := errors.Join(
		os.Chmod(m.path("dotfiles/shared.json"), 0o664),
		os.Chmod(m.path(".gemini/settings.json"), 0o444),
		os.Symlink("dotfiles/cursor", m.path(".cursor")),
		os.Symlink("../shared.json", m.path(".cursor/mcp.json")),
		os.Symlink("dotfiles/new/claude.json", m.path(".claude.json")),
		os.Symlink("config.toml", m.path(".codex/config.toml")),
	)
	if err != nil {
		t.Fatal(err)
	}
	m.mustSetup("cursor", "claude-code")
	for name, want := range map[string]fs.FileMode{
		"dotfiles/shared.json": 0o664, ".cursor/mcp.json" + backupSuffix: 0o664, "dotfiles/new/claude.json": 0o600,
	} {
		if info, err := os.Lstat(m.path(name)); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v; want mode %v", name, info, err, want)
		}
	}
	for _, link := range []string{".cursor/mcp.json", ".claude.json"} {
		if _, err := os.Readlink(m.path(link)); err != nil || !strings.Contains(read(t, m.path(link)), m.Binary) {
			t.Errorf("%s is no longer a link to the entry: %v", link, err)
		}
	}
	if m.setup("gemini", "codex") == nil || !strings.Contains(m.err.String(), "read-only") || !strings.Contains(m.err.String(), "loop") {
		t.Errorf("a read-only file and a loop gave:\n%s", &m.err)
	}
}

func TestRewriteRepeatsAfterAnotherWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings")
	write(t, path, "old")
	_, _, err := rewrite(path, func(data []byte) ([]byte, error) {
		if string(data) == "old" {
			write(t, path, "theirs")
		}
		return []byte(string(data) + " and ours"), nil
	})
	if got := read(t, path); err != nil || got != "theirs and ours" || read(t, path+backupSuffix) != "theirs" {
		t.Errorf("got %q, error %v", got, err)
	}
}
