package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestHooks(t *testing.T) {
	const theirs = `{"hooks":{"SessionStart":[{"matcher":"startup","hooks":[{"type":"command","command":"other hook session-start"}]}]}}`
	group := func(matcher, subcommand string) string {
		return `[{` + matcher + `"hooks":[{"type":"command","command":"'/my apps/thinklog' hook ` + subcommand + ` --client claude-code --home /data || true"}]}]`
	}
	want := `{"hooks":{"SessionStart":[{"matcher":"startup","hooks":[{"type":"command","command":"other hook session-start"}]},` +
		`{"hooks":[{"type":"command","command":"'/my apps/thinklog' hook session-start --client claude-code --home /data"}]}],` +
		`"UserPromptSubmit":` + group("", "prompt") +
		`,"PreToolUse":` + group(`"matcher":"Edit|Write|MultiEdit|NotebookEdit",`, "pre-edit") +
		`,"PostToolUseFailure":` + group(`"matcher":"Bash|PowerShell",`, "tool-failed") +
		`,"SubagentStart":` + group("", "subagent-start") + `,"PostCompact":` + group("", "post-compact") +
		`,"Stop":` + group("", "turn-end") + `,"StopFailure":` + group("", "turn-end") + `,"Interrupt":` + group("", "turn-end") +
		`,"SessionEnd":` + group("", "turn-end") + `}}`
	m := newMachine(t)
	path := m.path(".claude/settings.json")
	write(t, path, theirs)
	m.Binary, m.Hooks = "/my apps/thinklog", true
	for range 2 {
		m.mustSetup("claude-code")
		if diff := cmp.Diff(want, read(t, path)); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
	}

	write(t, path, strings.Replace(want, "post-compact", "post-compact --no-redact", 1))
	m.Binary, m.Home, m.Hooks = "/bin/thinklog", "/new data", false
	m.mustSetup("claude-code")
	if got := read(t, path); !strings.Contains(got, `"/bin/thinklog hook post-compact --no-redact --client claude-code --home '/new data' || true"`) || strings.Contains(got, "my apps") {
		t.Errorf("the hooks did not follow the entry: %s", got)
	}

	m.Remove = true
	m.mustSetup("claude-code")
	if got := read(t, path); got != theirs {
		t.Errorf("after removal: %s", got)
	}
}

func TestScriptedHookIsLeftAlone(t *testing.T) {
	const script = "cd /src && thinklog hook session-start | head"
	m := newMachine(t)
	path := m.path(".claude/settings.json")
	write(t, path, `{"hooks":{"SessionStart":[{"hooks":[{"command":"`+script+`"}]}]}}`)
	m.Hooks = true
	for _, m.Remove = range []bool{false, true} {
		m.mustSetup("claude-code")
		if got := read(t, path); !strings.Contains(got, script) || strings.Count(got, "session-start") != 1 {
			t.Errorf("remove=%v: %s", m.Remove, got)
		}
	}
}

func TestBrokenHooksFileMattersOnlyForHooks(t *testing.T) {
	for _, content := range []string{"{", `{"hooks":{"PostCompact":{}}}`} {
		m := newMachine(t)
		path := m.path(".claude/settings.json")
		write(t, path, content)
		m.mustSetup("claude-code")
		m.Hooks = true
		if m.setup("claude-code") == nil || read(t, path) != content || !strings.Contains(m.err.String(), "hook session-start") {
			t.Errorf("%s became %s; the report was:\n%s", content, read(t, path), &m.err)
		}
	}
}

func TestShellQuoting(t *testing.T) {
	tests := []struct{ path, goos, quoted string }{
		{"/usr/bin/thinklog", "linux", "/usr/bin/thinklog"},
		{"/it's $HOME; ok", "linux", `'/it'\''s $HOME; ok'`},
		{`C:\Program Files\thinklog.exe`, "windows", `'C:/Program Files/thinklog.exe'`},
	}
	for _, tt := range tests {
		quoted := QuoteShell(tt.path, tt.goos)
		words, compound := splitShell(quoted + ` "a \" b"`)
		diff := cmp.Diff([]string{strings.ReplaceAll(tt.path, `\`, "/"), `a " b`}, textsOf(words))
		if quoted != tt.quoted || compound || diff != "" {
			t.Errorf("%s became %s, compound %v\n%s", tt.path, quoted, compound, diff)
		}
	}
}

func TestHooksOfEveryClient(t *testing.T) {
	for name, tt := range map[string]struct{ theirs, want string }{
		"claude-code": {`{"hooks": {"PreToolUse": [{"hooks": [{"command": "lint"}]}]}}`, "hook prompt --client claude-code"},
		"codex":       {`{"hooks": {"Stop": []}}`, `"matcher":"apply_patch"`},
		"gemini":      {"{\n  // mine\n  \"theme\": \"dark\"\n}\n", `"BeforeAgent"`},
		"cursor":      {`{"version": 1, "hooks": {"sessionStart": [{"command": "lint"}]}}`, `{"command": "lint"},{"type":"command","command":"`},
		"vscode":      {"", "hook pre-edit --client copilot"},
		"copilot":     {"", "hook turn-end --client copilot"},
		"opencode":    {"", `, "/data"]`},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			c := allClients()[slices.Index(Names(), name)]
			path := c.hooksFile(m.Env)
			if tt.theirs != "" {
				write(t, path, tt.theirs)
			}
			m.Binary, m.Hooks = m.path("thinklog.exe"), true
			if err := os.WriteFile(m.Binary, nil, 0o700); err != nil {
				t.Fatal(err)
			}
			m.mustSetup(name)
			before := m.files()
			if m.mustSetup(name); !strings.Contains(read(t, path), tt.want) || !cmp.Equal(before, m.files()) {
				t.Errorf("after two runs: %s", read(t, path))
			}
			got, found := doctor{env: m.Env, home: m.Home}.checkHooks(c)
			if untrusted := name == "codex"; !found || got.OK == untrusted || strings.Contains(m.err.String()+got.Fix, "enter /hooks") != untrusted {
				t.Errorf("got %+v after:\n%s", got, &m.err)
			}
			if got, _ := (doctor{env: m.Env, home: "/other"}).checkHooks(c); !strings.Contains(got.Detail, "another journal") {
				t.Errorf("with another home: %+v", got)
			}

			m.Remove, m.Hooks, m.Yes = true, false, true
			m.mustSetup()
			if left, _ := os.ReadDir(filepath.Dir(path)); tt.theirs == "" && len(left) > 0 || tt.theirs != "" && read(t, path) != tt.theirs {
				t.Errorf("after removal: %v", m.files())
			}
		})
	}
}

func TestHookWithArgs(t *testing.T) {
	m := newMachine(t)
	path := m.path(".claude/settings.json")
	write(t, path, `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"/old/thinklog","args":["hook","session-start","--home","/old"]}]}]}}`)
	m.Binary = "/my apps/thinklog"
	for _, m.Hooks = range []bool{false, true} {
		m.mustSetup("claude-code")
		if got := read(t, path); strings.Count(got, "session-start") != 1 || !strings.Contains(got, `"/my apps/thinklog","args":["hook","session-start","--home","/data"`) {
			t.Errorf("hooks=%v: %s", m.Hooks, got)
		}
	}
	m.Remove = true
	if m.mustSetup("claude-code"); read(t, path) != "{}" {
		t.Errorf("after removal: %s", read(t, path))
	}
}

func TestForeignPluginIsLeftAlone(t *testing.T) {
	m := newMachine(t)
	path := m.path(".config/opencode/plugins/thinklog.js")
	write(t, path, "// mine")
	m.Hooks = true
	if m.setup("opencode") == nil || read(t, path) != "// mine" {
		t.Errorf("the file became %s", read(t, path))
	}
}
