package main_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine"
)

// realClient is a coding client that is installed under THINKLOG_CLIENTS.
type realClient struct {
	name    string
	command []string // which the prompt follows
	events  func(move, string) []args
	// configure points the client at the model and switches off all that would use a network. It returns the client's variables.
	configure func(h home, url string) []string
}

func realClients() []realClient {
	platform := "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	claude := "@anthropic-ai/claude-code-" + platform + "/claude"
	return []realClient{
		{"claude-code", []string{claude, "--allowedTools", "mcp__thinklog,Write,Bash,Agent", "--permission-mode", "acceptEdits", "-p"}, claudeEvents, configureClaude},
		{"codex", []string{".bin/codex", "exec"}, codexEvents, configureCodex},
		{"copilot", []string{"@github/copilot-" + platform + "/copilot", "--allow-all-tools", "-p"}, copilotEvents, configureCopilot},
		{"gemini", []string{".bin/gemini", "--approval-mode", "yolo", "-p"}, geminiEvents, configureGemini},
		{"opencode", []string{"opencode-" + platform + "/bin/opencode", "run"}, openCodeEvents, configureOpenCode},
	}
}

func TestRealClients(t *testing.T) {
	t.Parallel()
	installed := os.Getenv("THINKLOG_CLIENTS")
	if installed == "" {
		t.Skip("the real coding clients are not installed; .ci/clients runs them")
	}
	interfaces, err := net.Interfaces()
	check(t, err)
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("%s is up, and a real client may run only where there is just loopback; use .ci/clients", i.Name)
		}
	}
	for _, c := range realClients() {
		c.command[0] = filepath.Join(installed, c.command[0])
		t.Run(c.name+"/talk", c.testTalk)
		t.Run(c.name+"/work", c.testWork)
		t.Run(c.name+"/distill", c.testDistill)
	}
}

// A clientUser has a repository, a real client with a scripted model, and has run `thinklog setup CLIENT --hooks`.
type clientUser struct {
	home
	command, env []string
	model        *scriptedModel
}

func (c realClient) setUp(t *testing.T) clientUser {
	h, model := newHome(t).in("shop"), newScriptedModel(t, c.events)
	h.repository("shop", "https://example.com/acme/shop.git")
	env := append(c.configure(h, model.URL), "HOME="+h.User, "PATH="+os.Getenv("PATH"))
	h.run("setup", c.name, "--hooks")
	if c.name == "codex" {
		out, _ := h.Run("doctor")
		contains(t, out, "FAIL  codex hooks", "not trusted", "/hooks")
		h.trustCodexHooks(h.client(env, c.command[0], "app-server"))
	}
	return clientUser{h, c.command, env, model}
}

// converse holds a new conversation of one turn, and returns the request that preceded each move.
func (u clientUser) converse(prompt string, moves ...move) []string {
	u.t.Helper()
	u.model.play(moves...)
	out, err := u.client(u.env, slices.Concat(u.command, []string{prompt})...).CombinedOutput()
	requests := u.model.play()
	if err != nil || len(requests) != len(moves) {
		u.t.Fatalf("%v, after %d requests with thinklog's tools for %d moves:\n%s", err, len(requests), len(moves), out)
	}
	return requests
}

// testTalk shows that what is said in one conversation, with no tool call, reaches the model in the next.
func (c realClient) testTalk(t *testing.T) {
	t.Parallel()
	u := c.setUp(t)
	const decision, reason = "A refund for a cancelled order must become store credit", "the processor charges 40 cents for each reversal"
	u.converse(decision+", and never go back to the card.", move{answer: "Agreed: refunds become store credit, because " + reason + "."})
	contains(t, u.run("log"), "A refund for a cancelled order") // no later hook has had the chance to catch up

	requests := u.converse("Send the refund for a cancelled order back to the card", move{answer: "That was ruled out."})
	contains(t, requests[0], decision, reason)

	if c.name == "copilot" { // it denies a tool if a hook before it fails
		const hooks = ".copilot/hooks/thinklog.json"
		u.file(hooks, strings.ReplaceAll(u.read(hooks), binary, binary+"-moved"))
		u.converse("Add the ledger", move{file: filepath.Join(u.Work, "ledger.go")}, move{command: "cp ledger.go copy.go"}, move{answer: "Added."})
		contains(t, u.read("shop/copy.go"), "new")
	}
}

// testWork uses the tools, and finds the text of each hook in a request to the model.
func (c realClient) testWork(t *testing.T) {
	t.Parallel()
	u := c.setUp(t)
	contains(t, u.run("doctor"), "ok    "+c.name+": registered", "ok    "+c.name+" hooks")
	const brief, fix = "thinklog has these records for project shop", "Running make migrate created the missing ledger table."
	failing := move{command: "sh check.sh"}
	u.file("shop/check.sh", "echo 'error: relation ledger_entries does not exist' >&2; exit 3")

	requests := u.converse("Get the database check to pass",
		move{tool: "think", arguments: args{"thought": "## Decision\nKeep invoice totals in Redis"}},
		move{tool: "think", arguments: args{"thought": "## Decision\nMemoize invoice totals in process", "supersedes": []int{1}}},
		move{tool: "think", arguments: args{"thought": "Amounts are whole cents", "tags": []string{"rule"}, "files": []string{"money.go"}}},
		move{tool: occam, arguments: step(1, "context_analysis", "Payments exist", "user_request", "Add refunds")},
		move{tool: occam, arguments: step(2, "outcome_definition", "One refund an order")},
		failing,
		move{file: filepath.Join(u.Work, "Makefile")},
		move{answer: fix})
	lacks(t, requests[0], "thinklog has these records", "thinklog records on")
	contains(t, requests[5], "Thought #1 recorded", "Supersedes: #1", "w4")

	moves := []move{
		{tool: "recall", arguments: args{"query": "invoice totals"}},
		{tool: occam, arguments: step(3, "solution_exploration", "A flag or a table", "workflow", "w4")},
		{tool: occam, arguments: step(4, "simplicity_evaluation", "A flag")},
		{file: filepath.Join(u.Work, "money.go")},
		{tool: occam, arguments: step(5, "implementation", "Added and tested", "next_thought_needed", false)},
		failing,
	}
	files := []string{"money.go"}
	hasSubagent := c.name != "codex" && c.name != "gemini"
	if hasSubagent {
		moves = append(moves, move{delegate: "Apply step 2"}, move{file: filepath.Join(u.Work, "refund.go")}, move{answer: "Step 2 applied."})
		files = append(files, "refund.go")
	}
	requests = u.converse("Where do we memoize invoice totals?", append(moves, move{answer: "Refunds now set a flag."})...)
	contains(t, requests[0], brief, "thinklog records on this request", ", decision) \\\"Memoize invoice totals")
	lacks(t, requests[0], "Redis")
	contains(t, requests[1], "### Thought #2")
	lacks(t, requests[3], "the code being changed")
	contains(t, requests[4], "thinklog records on the code being changed", ", rule) \\\"Amounts are whole cents")
	lacks(t, requests[5], fix)
	contains(t, requests[6], fix)
	if hasSubagent {
		contains(t, requests[7], "Apply step 2", brief)
		lacks(t, requests[7], "Where do we memoize")
	}

	live := u.entries()
	if len(live) != 10 || live[0].Project != "shop" || live[0].Session != live[4].Session || live[4].Session == live[6].Session || live[8].Status != "COMPLETED" {
		t.Fatalf("want eight entries and two turns of shop in two sessions, with a completed workflow; got %+v", live)
	}
	contains(t, live[9].Thought, "Where do we memoize invoice totals?", "Refunds now set a flag.", "sh check.sh", "ledger_entries does not exist")
	lacks(t, live[9].Thought, "tep 2", "thinklog")
	if !slices.Equal(live[9].Files, files) {
		t.Errorf("the turn changed %q, want %q", live[9].Files, files)
	}
	c.testImport(u.home, live)

	u.run("setup", c.name, "--remove")
	contains(t, u.run("doctor"), "thinklog is not registered")
	lacks(t, u.run("doctor"), c.name+" hooks")
}

// testImport reads the transcripts that the client wrote, into the live journal and into a new one.
func (c realClient) testImport(h home, live []engine.Entry) {
	t := h.t
	contains(t, h.run("import", "--from", c.name, "--conclusions"), "Imported 0 entries", "10 were in the journal already.")
	h.Dir += "-new"
	h.Work = h.User
	contains(t, h.run("import", "--from", c.name, "--conclusions"), "Imported 10 entries")
	contains(t, h.run("import", "--from", c.name, "--conclusions"), "Imported 0 entries")
	describe := func(entries []engine.Entry) (lines []string) {
		for _, e := range entries {
			lines = append(lines, fmt.Sprint(e.Kind, e.Thought, e.Project, e.Client, e.Workflow, e.Status, e.Tags, e.Files, len(e.Supersedes)))
		}
		return lines
	}
	if diff := cmp.Diff(describe(live), describe(h.entries())); diff != "" {
		t.Errorf("(-live +imported):\n%s", diff)
	}
	if c.name == "gemini" {
		h.run("import", "--from", c.name, "--reasoning")
		contains(t, h.run("recall", "--tag", "reasoning", "weighing"), "One step at a time")
	}
}

// client returns a command with only these variables, no stdin and a time limit.
func (h home) client(env []string, command ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(h.t.Context(), 3*time.Minute)
	h.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay, cmd.SysProcAttr = env, h.Work, 5*time.Second, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func configureClaude(_ home, url string) []string {
	return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

func configureCopilot(_ home, url string) []string {
	return []string{"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=mock", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false"}
}

func configureCodex(h home, url string) []string {
	// Codex offers apply_patch only to a model that its catalogue lists.
	catalogue := h.file("models.json", `{"models": [{"slug": "mock", "display_name": "mock", "supported_reasoning_levels": [], "shell_type": "unified_exec",
		"visibility": "list", "supported_in_api": true, "priority": 1, "base_instructions": "Follow the script.", "support_verbosity": false,
		"apply_patch_tool_type": "freeform", "truncation_policy": {"mode": "tokens", "limit": 10000}, "experimental_supported_tools": []}]}`)
	h.file(".codex/config.toml", fmt.Sprintf(`model = "mock"
model_provider = "mock"
model_catalog_json = %q
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
web_search = "disabled"
model_providers.mock = {name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses"}
analytics.enabled = false
feedback.enabled = false
otel = {exporter = "none", trace_exporter = "none", metrics_exporter = "none"}
features = {plugins = false, remote_plugin = false, apps = false, api_key_model_discovery = false, daemon_auto_start = false}
`, catalogue, url))
	return []string{"MOCK_KEY=dummy"}
}

// trustCodexHooks does in the scratch settings what a user does in /hooks, with the hashes that Codex itself gives.
func (h home) trustCodexHooks(server *exec.Cmd) {
	in, err := server.StdinPipe()
	check(h.t, err)
	out, err := server.StdoutPipe()
	check(h.t, err)
	check(h.t, server.Start())
	var reply struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	replies := json.NewDecoder(bufio.NewReader(out))
	for i, method := range []string{"initialize", "hooks/list"} {
		fmt.Fprintln(in, encode(args{"id": i + 1, "method": method, "params": args{"clientInfo": args{"name": "test", "version": "1"}}}))
		for reply.ID != i+1 {
			check(h.t, replies.Decode(&reply))
		}
	}
	check(h.t, in.Close())
	check(h.t, server.Wait())
	settings := h.read(".codex/config.toml")
	for _, hook := range reply.Result.Data[0].Hooks {
		settings += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
	}
	h.file(".codex/config.toml", settings)
}

func configureGemini(h home, url string) []string {
	h.file(".gemini/settings.json", `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "tools": {"useRipgrep": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-2.5-flash"}
}`)
	return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"}
}

func configureOpenCode(h home, url string) []string {
	provider := args{"npm": "@ai-sdk/openai-compatible", "options": args{"baseURL": url + "/v1", "apiKey": "dummy"}, "models": args{"mock": args{}}}
	h.file(".config/opencode/opencode.json", encode(args{"model": "mock/mock", "provider": args{"mock": provider}}))
	// With these it takes its plugins' library for installed.
	h.file(".config/opencode/node_modules/.keep", "")
	h.file(".config/opencode/package-lock.json", `{"lockfileVersion": 3, "packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
	env := []string{"npm_config_offline=true"}
	for name := range strings.FieldsSeq("AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD SHARE CLAUDE_CODE EXTERNAL_SKILLS") {
		env = append(env, "OPENCODE_DISABLE_"+name+"=1")
	}
	return env
}
