package clients

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for a server. The behaviour comes in
// a variable, so every handshake also proves that the entry's env is passed on.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		fakeServer(os.Getenv("FAKE"))
		return
	}
	os.Exit(m.Run())
}

func fakeServer(behaviour string) {
	switch behaviour {
	case "crash":
		fmt.Fprintln(os.Stderr, "journal is locked")
		os.Exit(3)
	case "hang":
		time.Sleep(time.Minute)
	case "banner":
		fmt.Println("Welcome!")
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil {
			os.Exit(4)
		}
		switch {
		case behaviour == "refuse":
			fmt.Printf(`{"id":%s,"error":{"message":"no"}}`+"\n", request.ID)
		case request.Method == "initialize":
			fmt.Println(`{"method":"notifications/message"}`)
			fmt.Printf(`{"id":%s,"result":{"protocolVersion":"2025-06-18"}}`+"\n", request.ID)
		case request.Method == "tools/list":
			fmt.Printf(`{"id":%s,"result":{"tools":[{"name":%q}]}}`+"\n", request.ID, behaviour)
		}
	}
}

func TestDiagnose(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	const cursor, settings = ".cursor/mcp.json", ".claude/settings.json"
	server := func(fields string) string { return `{"mcpServers":{"thinklog":{` + fields + `}}}` }
	fake := func(behaviour string) string {
		return server(`"command":SELF,"args":["serve","--home","/data"],"env":{"FAKE":"` + behaviour + `"}`)
	}
	hook := func(command string) string {
		return `{"hooks":{"PostCompact":[{"hooks":[{"command":` + string(stringValue(command)) + `}]}]}}`
	}
	tests := []struct {
		name, file, content string
		ok                  bool
		detail              string
	}{
		{"sound", cursor, fake("think"), true, "offers think"},
		{"TOML", ".codex/config.toml", "[mcp_servers.thinklog]\ncommand = SELF\nargs = ['serve']\nenv = {FAKE = 'think', THINKLOG_HOME = '/data/'}", true, "offers think"},
		{"OpenCode", ".config/opencode/opencode.json", `{"mcp":{"thinklog":{"command":[SELF,"serve","--home=/data"],"environment":{"FAKE":"think"}}}}`, true, "offers think"},
		{"no entry", cursor, "{}", true, "thinklog setup cursor"},
		{"remote", cursor, server(`"url":"http://localhost/mcp"`), true, "not contacted"},
		{"unparsable", cursor, "{", false, "not valid JSON"},
		{"disabled", cursor, server(`"command":SELF,"disabled":true`), false, "disabled"},
		{"not enabled", ".codex/config.toml", "mcp_servers.thinklog.enabled = false", false, "disabled"},
		{"no command", cursor, server(""), false, "no command"},
		{"missing binary", cursor, server(`"command":"/gone/thinklog"`), false, "does not exist"},
		{"bare name", cursor, server(`"command":"thinklog"`), false, "not on the PATH"},
		{"other home", cursor, server(`"command":SELF,"args":["serve"]`), false, "another journal"},
		{"other tools", cursor, fake("ponder"), false, "does not offer"},
		{"crash", cursor, fake("crash"), false, "journal is locked"},
		{"banner", cursor, fake("banner"), false, "Welcome!"},
		{"refusal", cursor, fake("refuse"), false, "refused initialize"},
		{"hang", cursor, fake("hang"), false, "in time"},
		{"no policy", ".gemini/settings.json", fake("think"), false, "gemini -p"},
		{"needs a folder", ".config/Code/User/mcp.json", `{"servers":{"thinklog":{"args":["--project=${workspaceFolder}"]}}}`, false, "no folder"},
		{"hooks off", settings, `{"disableAllHooks":true,` + hook(`~/thinklog.exe hook post-compact --home /data`)[1:], false, "switched off"},
		{"hook for another client", settings, hook(`~/thinklog.exe hook post-compact --home /data --client cursor`), false, "lacks --client claude-code"},
		{"sound hook", settings, hook(`~/thinklog.exe hook post-compact --home /data`), true, "PostCompact"},
		{"hook with another home", settings, hook(`"$HOME/thinklog.exe" hook post-compact`), false, "another journal"},
		{"hook without a binary", settings, hook(`'/long gone/thinklog' hook post-compact`), false, "/long gone/thinklog does not exist"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m := newMachine(t)
			write(t, m.path(tt.file), strings.ReplaceAll(tt.content, "SELF", string(stringValue(self))))
			write(t, m.path("thinklog.exe"), "")
			if err := os.Chmod(m.path("thinklog.exe"), 0o700); err != nil {
				t.Fatal(err)
			}
			ctx := t.Context()
			if tt.name == "hang" {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, 200*time.Millisecond)
				defer cancel()
			}
			checks := Diagnose(ctx, m.Env, m.Home)
			if len(checks) == 0 {
				t.Fatal("no checks")
			}
			got := checks[len(checks)-1]
			if got.OK != tt.ok || !strings.Contains(got.Detail, tt.detail) || (got.Fix == "") != tt.ok {
				t.Errorf("got %+v, want OK=%v and %q", got, tt.ok, tt.detail)
			}
		})
	}
}

func TestDiagnoseSkipsClientsThatAreNotInstalled(t *testing.T) {
	if checks := Diagnose(t.Context(), Env{UserHome: t.TempDir()}, "/data"); len(checks) > 0 {
		t.Errorf("got %+v", checks)
	}
}
