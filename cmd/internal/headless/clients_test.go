//go:build unix

package headless_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/headless"
)

// recorded has what each real client printed for an answer and for the statuses 401 and 429, without the fields that are not read.
var recorded = map[string]struct{ servers, answer, loggedOut, overQuota string }{
	"claude-code": {
		answer:    `{"type":"system","subtype":"init"}` + "\n" + `{"type":"result","is_error":false,"api_error_status":null,"result":"yes"}`,
		loggedOut: `{"type":"result","subtype":"success","is_error":true,"api_error_status":401,"result":"Failed to authenticate. API Error: 401 swordfish"}`,
		overQuota: `{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"API Error: Request rejected (429) · swordfish"}`,
	},
	"codex": {
		servers:   `[{"name":"other"}]`,
		answer:    `{"type":"error","message":"Reconnecting... 1/5"}` + "\n" + `{"type":"item.completed","item":{"type":"agent_message","text":"yes"}}`,
		loggedOut: `{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized: swordfish"}}`,
		overQuota: `{"type":"turn.failed","error":{"message":"exceeded retry limit, last status: 429 Too Many Requests"}}`,
	},
	"gemini": {
		answer: `{"type":"message","role":"user","content":"swordfish"}` + "\n" + `{"type":"message","role":"assistant","content":"y"}` + "\n" +
			`{"type":"message","role":"assistant","content":"es"}` + "\n" + `{"type":"result","status":"success"}`,
		loggedOut: `{"type":"result","status":"error","error":{"message":"[API Error: API key not valid: swordfish]"}}`,
		overQuota: `{"type":"result","status":"error","error":{"message":"[API Error: swordfish]\nrequest a quota increase, or switch to another /auth method"}}`,
	},
	"opencode": {
		servers:   `{"mcp":{"other":{"type":"local"}}}`,
		answer:    `{"type":"step_start","sessionID":"s"}` + "\n" + `{"type":"text","part":{"text":"yes"}}`,
		loggedOut: `{"type":"error","error":{"name":"APIError","data":{"message":"swordfish","statusCode":401}}}`,
		overQuota: `{"type":"error","error":{"name":"APIError","data":{"message":"swordfish","statusCode":429}}}`,
	},
	"copilot": {
		servers:   `{"mcpServers":{"other":{"type":"local"}}}`,
		answer:    `{"type":"user.message","data":{"content":"swordfish"}}` + "\n" + `{"type":"assistant.message","data":{"content":"yes"}}`,
		loggedOut: `{"type":"session.error","data":{"message":"Authentication failed with provider (HTTP 401).","statusCode":401}}`,
		overQuota: `{"type":"session.error","data":{"message":"swordfish","statusCode":429}}`,
	},
}

// A script stands in for each client, and always exits 0. PATH has nothing else, so no real client can be found.
func TestClientsOutput(t *testing.T) {
	for _, name := range headless.Clients() {
		t.Run(name, func(t *testing.T) {
			dir, c := t.TempDir(), recorded[name]
			for _, variable := range []string{"PATH", "HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"} {
				t.Setenv(variable, dir)
			}
			wantFailure(t, name, "it is not installed", "")

			const script = "#!/bin/sh\ncase $1 in mcp | debug) printf '%s\\n' \"$SERVERS\" ;; *) printf '%s\\n' \"$EVENTS\" ;; esac\n"
			must(t, os.WriteFile(filepath.Join(dir, strings.TrimSuffix(name, "-code")), []byte(script), 0o700))
			t.Setenv("SERVERS", c.servers)
			t.Setenv("EVENTS", c.answer)
			wantAnswer(t, name, "yes")
			t.Setenv("EVENTS", c.answer+"\n"+c.loggedOut)
			wantFailure(t, name, "it is logged out: run `", "")
			t.Setenv("EVENTS", c.overQuota)
			wantFailure(t, name, "it is over its quota", "")
			t.Setenv("EVENTS", "not an event")
			wantFailure(t, name, "empty answer", "")
			if c.servers != "" {
				t.Setenv("SERVERS", "swordfish")
				wantFailure(t, name, "did not list its MCP servers", "")
			}
		})
	}
}
