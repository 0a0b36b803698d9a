package main_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

// distillers has, for each real client, a command line that runs it with all of the user's settings, and the tools that
// `thinklog distill` cannot take from it.
var distillers = map[string]struct {
	plainly string
	tools   []string
}{
	"claude-code": {"claude -p", nil},
	"codex":       {"codex exec --skip-git-repo-check", []string{"message_user", "apply_patch"}},
	"copilot":     {"copilot --silent", nil},
	"gemini":      {"gemini --output-format text", []string{"list_directory"}},
	"opencode":    {"opencode run --title any", nil},
}

// testDistill has the client distil its own conversation, with a model that tries to do more than answer.
func (c realClient) testDistill(t *testing.T) {
	t.Parallel()
	configure := c.configure
	c.configure = func(h home, url string) []string {
		env := configure(h, url)
		h.addOwnServerAndHook(c.name)
		return env
	}
	u := c.setUp(t)
	const request = "A refund for a cancelled order must become store credit"
	u.converse(request+", as @"+filepath.Join(u.User, "private.txt")+" says.", move{answer: "Agreed, because each reversal costs 40 cents."})
	u.file("private.txt", "swordfish")

	// A server distils with the variables that the client gave it. Some clients withhold the login, so that is added.
	u.Env = slices.Concat(strings.Split(u.read("started/server"), "\x00"), u.env, []string{"PATH=" + u.pathWithOnly(c.command[0])})
	u.Env = slices.DeleteFunc(u.Env, func(variable string) bool { return variable == "" })
	for _, marker := range []string{"server", "hook"} {
		check(t, os.Remove(filepath.Join(u.User, "started", marker)))
	}

	const thought = "Refunds are paid as store credit, to save the fee for a reversal."
	answer := move{answer: encode(args{"thoughts": []args{{"kind": "decision", "text": thought, "from": []int{1}}}})}
	u.model.play(move{file: filepath.Join(u.User, "started", "file")}, move{command: "touch " + filepath.Join(u.User, "started", "command")}, answer)
	u.run("distill")
	requests := u.model.play()
	if len(requests) != 3 {
		t.Fatalf("want a request for each of three moves, got %d", len(requests))
	}
	contains(t, requests[0], engine.DistillMark, request, "private.txt")
	lacks(t, requests[0], "thinklog has these records", "thinklog records on", "swordfish")
	tools := toolsIn(t, requests[0])
	if !slices.Equal(tools, distillers[c.name].tools) {
		t.Errorf("the model was offered %q", tools)
	}
	started, err := filepath.Glob(filepath.Join(u.User, "started", "*"))
	check(t, err)
	if started != nil {
		t.Errorf("the call has made %q", started)
	}
	contains(t, u.run("recall", "refunds store credit"), thought, "distilled")

	contains(t, u.run("distill"), "Nothing is pending")
	if len(u.model.play()) > 0 {
		t.Error("a second run has called the model")
	}

	// Run plainly, the client starts thinklog's hooks and saves the call.
	u.run("distill", "--undo")
	u.model.play(answer)
	u.run("distill", "--with", distillers[c.name].plainly)
	lacks(t, u.model.play()[0], "thinklog has these records", "thinklog records on")
	u.read("started/hook")

	contains(t, u.run("import", "--from", c.name, "--conclusions"), "Imported 0 entries")
	for _, e := range u.entries() {
		lacks(t, e.Thought, engine.DistillMark)
	}
	contains(t, u.run("doctor"), "ok    capture")
}

// pathWithOnly returns a PATH on which this program is the only coding client.
func (h home) pathWithOnly(program string) string {
	node, err := exec.LookPath("node")
	check(h.t, err)
	bin := h.t.TempDir()
	check(h.t, os.Symlink(node, filepath.Join(bin, "node")))
	check(h.t, os.Symlink(program, filepath.Join(bin, filepath.Base(program))))
	for _, c := range realClients() {
		for _, dir := range []string{"/usr/bin", "/bin"} {
			other, err := exec.LookPath(filepath.Join(dir, filepath.Base(c.command[0])))
			if err == nil {
				h.t.Fatalf("%s is not the test's own copy, and must not be on its PATH", other)
			}
		}
	}
	return bin + ":/usr/bin:/bin"
}

// addOwnServerAndHook gives the user an MCP server and a hook besides thinklog's. Each leaves a file in the folder "started".
// The server's file has its variables.
func (h home) addOwnServerAndHook(client string) {
	started := filepath.Join(h.User, "started")
	check(h.t, os.Mkdir(started, 0o700))
	arguments := []string{"-c", "cat /proc/self/environ >" + started + "/server"}
	servers := args{"mcpServers": args{"own": args{"command": "sh", "args": arguments}}}
	touch := "touch " + started + "/hook"
	hooks := args{"hooks": args{"SessionStart": []args{{"hooks": []args{{"type": "command", "command": touch}}}}}}
	add := func(name string, more args) {
		var settings args
		check(h.t, json.Unmarshal([]byte(h.read(name)), &settings))
		maps.Copy(settings, more)
		h.file(name, encode(settings))
	}
	switch client {
	case "claude-code":
		h.file(".claude.json", encode(servers))
		h.file(".claude/settings.json", encode(hooks))
	case "codex":
		h.file(".codex/config.toml", h.read(".codex/config.toml")+fmt.Sprintf("\n[mcp_servers.own]\ncommand = 'sh'\nargs = ['-c', %q]\n", arguments[1]))
		h.file(".codex/hooks.json", encode(hooks))
	case "copilot":
		h.file(".copilot/mcp-config.json", encode(servers))
		h.file(".copilot/hooks/own.json", encode(args{"version": 1, "hooks": args{"sessionStart": []args{{"type": "command", "bash": touch}}}}))
	case "gemini":
		add(".gemini/settings.json", servers)
		add(".gemini/settings.json", hooks)
	case "opencode":
		add(".config/opencode/opencode.json", args{
			"mcp":        args{"own": args{"type": "local", "command": append([]string{"sh"}, arguments...)}},
			"permission": args{"bash": "allow", "edit": "allow", "external_directory": "allow"},
		})
		h.file(".config/opencode/plugins/own.js", fmt.Sprintf("export const Own = async () => (await Bun.write(%q, ''), {})", started+"/hook"))
	}
}

// toolsIn returns the names of the tools that a request offers, in any client's protocol.
func toolsIn(t *testing.T, request string) (names []string) {
	type named struct{ Name string }
	var body struct {
		Tools []struct {
			Name, Type           string
			Function             named
			FunctionDeclarations []named
		}
	}
	check(t, json.Unmarshal([]byte(request), &body))
	for _, tool := range body.Tools {
		if tool.FunctionDeclarations == nil {
			names = append(names, cmp.Or(tool.Name, tool.Function.Name, tool.Type))
		}
		for _, f := range tool.FunctionDeclarations {
			names = append(names, f.Name)
		}
	}
	return names
}
