package clients

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

func clientNamed(name string) client { return allClients()[slices.Index(Names(), name)] }

func TestCaptureNeedsConsent(t *testing.T) {
	t.Parallel()
	for _, name := range hooks.Clients() {
		m := newMachine(t)
		for i, step := range []struct{ hooks, noCapture, print, want bool }{
			{hooks: true, noCapture: true}, {}, {hooks: true, print: true},
			{hooks: true, want: true}, {want: true},
			{noCapture: true}, {hooks: true, want: true}, {hooks: true, noCapture: true},
		} {
			m.Hooks, m.NoCapture, m.Print = step.hooks, step.noCapture, step.print
			m.Home += "/moved"
			m.err.Reset()
			m.mustSetup(name)
			told := strings.Contains(m.err.String(), "stores your request")
			if HasHook(m.Env, name, hooks.TurnEnd) != step.want || !HasHook(m.Env, name, hooks.SessionStart) || told != (step.hooks && !step.noCapture) {
				t.Fatalf("%s, step %d: %s\n%s", name, i, &m.err, read(t, clientNamed(name).hooksFile(m.Env)))
			}
		}
	}
}

func TestDoctorSaysHowToGetCapture(t *testing.T) {
	t.Parallel()
	for _, name := range []string{hooks.ClaudeCode, hooks.OpenCode} {
		m := newMachine(t)
		m.Binary, m.Hooks = m.path("thinklog.exe"), true
		if err := os.WriteFile(m.Binary, nil, 0o700); err != nil {
			t.Fatal(err)
		}
		for _, m.NoCapture = range []bool{true, false} {
			m.mustSetup(name)
			got, _ := doctor{env: m.Env, home: m.Home}.checkHooks(clientNamed(name))
			if !got.OK || strings.Contains(got.Detail, "capture") != m.NoCapture || strings.Contains(got.Detail, "--hooks") != m.NoCapture {
				t.Errorf("%s, without capture %v: %+v", name, m.NoCapture, got)
			}
		}
	}
}

func TestCaptureInAScriptIsReported(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	write(t, m.path(".claude/settings.json"), `{"hooks":{"Stop":[{"hooks":[{"command":"nice thinklog hook turn-end"}]}]}}`)
	m.NoCapture = true
	m.mustSetup(hooks.ClaudeCode)
	if !strings.Contains(m.err.String(), "still recorded") {
		t.Errorf("setup said: %s", &m.err)
	}
}

func TestCopilotsHookMovesAfterTheTool(t *testing.T) {
	t.Parallel()
	const old = `{"hooks": {"PreToolUse": [{"type": "command", "command": "/old/thinklog hook pre-edit --no-redact --client vscode --home /old"}]}}`
	m := newMachine(t)
	path := m.path(".copilot/hooks/thinklog.json")
	write(t, path, old)
	if clientNamed(hooks.Copilot).installed(m.Env) {
		t.Error("VS Code's hooks were taken for Copilot CLI")
	}
	m.mustSetup(hooks.VSCode)
	got := read(t, path)
	if strings.Contains(got, "PreToolUse") || strings.Count(got, " hook ") != 1 || !strings.Contains(got, "pre-edit --no-redact --client vscode --home /data") {
		t.Errorf("after a plain setup: %s", got)
	}
	m.Hooks = true
	m.mustSetup(hooks.Copilot, hooks.VSCode)
	if got := read(t, path); strings.Count(got, " hook ") != len(hooks.Bindings(hooks.Copilot)) {
		t.Errorf("after a setup of both: %s", got)
	}
	write(t, path, old)
	m.Remove = true
	m.mustSetup(hooks.VSCode)
	if exists(path) {
		t.Errorf("after removal: %s", read(t, path))
	}
}

func TestPlainSetupKeepsCodexsTrust(t *testing.T) {
	t.Parallel()
	const old = `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"/bin/thinklog hook prompt --client codex --home /data"}]}]}}`
	m := newMachine(t)
	m.Binary = "/bin/thinklog"
	write(t, m.path(".codex/hooks.json"), old)
	m.mustSetup(hooks.Codex)
	if got := read(t, m.path(".codex/hooks.json")); got != old {
		t.Errorf("the hook became %s", got)
	}
}

func TestABrokenBinaryBlocksNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("it needs a POSIX shell")
	}
	m := newMachine(t)
	m.Binary, m.Hooks = m.path("moved away/thinklog"), true
	for _, name := range []string{hooks.ClaudeCode, hooks.Codex, hooks.Gemini, hooks.Cursor, hooks.Copilot} {
		m.mustSetup(name)
		c := clientNamed(name)
		d, err := parseJSON([]byte(read(t, c.hooksFile(m.Env))))
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range hooks.Bindings(name) {
			command := c.findHooks(d, b, m.Binary)[0].item.member("command").raw().text()
			out, err := exec.Command("sh", "-c", command).Output()
			if len(out) > 0 || err != nil && b.Subcommand != hooks.SessionStart {
				t.Errorf("%s: %v: %s", command, err, out)
			}
		}
	}
}

func TestRepairsAndTheOffSwitchAddNoCapture(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.Hooks = true
	m.mustSetup(hooks.ClaudeCode)
	write(t, m.path(".gemini/settings.json"), "{}")
	m.Hooks, m.NoCapture = false, true
	m.mustSetup()
	if HasHook(m.Env, hooks.ClaudeCode, hooks.TurnEnd) || read(t, m.path(".gemini/settings.json")) != "{}" {
		t.Errorf("setup --no-capture left: %v", m.files())
	}
	// The binary that the hooks name does not exist.
	got, _ := doctor{env: m.Env, home: m.Home}.checkHooks(clientNamed(hooks.ClaudeCode))
	if !strings.Contains(got.Fix, "--no-capture") {
		t.Errorf("doctor says: %+v", got)
	}
}

func TestDoctorFindsAHookThatCouldDenyTools(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.Binary, m.Hooks = m.path("thinklog.exe"), true
	if err := os.WriteFile(m.Binary, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	m.mustSetup(hooks.VSCode)
	path := m.path(".copilot/hooks/thinklog.json")
	write(t, path, strings.Replace(read(t, path), "PostToolUse", "PreToolUse", 1))
	got, _ := doctor{env: m.Env, home: m.Home}.checkHooks(clientNamed(hooks.VSCode))
	if got.OK || !strings.Contains(got.Detail, "deny") {
		t.Errorf("doctor says: %+v", got)
	}
}
