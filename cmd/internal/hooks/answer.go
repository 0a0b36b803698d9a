package hooks

import (
	"cmp"
	"encoding/json"
	"io"
)

// The clients that have hooks.
const (
	ClaudeCode = "claude-code"
	Codex      = "codex"
	Gemini     = "gemini"
	OpenCode   = "opencode"
	Cursor     = "cursor"
	Copilot    = "copilot"
	VSCode     = "vscode" // shares Copilot's hooks
)

// Clients returns the values of --client.
func Clients() []string {
	return []string{ClaudeCode, Codex, Gemini, OpenCode, Cursor, Copilot, VSCode}
}

// The subcommands of `thinklog hook`.
const (
	SessionStart  = "session-start"
	Prompt        = "prompt"
	PreEdit       = "pre-edit"
	PostCompact   = "post-compact"
	TurnEnd       = "turn-end"
	ToolFailed    = "tool-failed"
	SubagentStart = "subagent-start"
)

// A Binding says on which of a client's events a subcommand runs, and for which tools.
type Binding struct{ Subcommand, Event, Matcher string }

// Bindings returns the hooks that a client can take. Gemini CLI and Cursor pass text to the model only after a tool
// has run, and Cursor passes none with a prompt or to a subagent. Copilot denies a tool if a hook before it fails.
//
// The end of a session is often the only event after a turn that failed or was interrupted.
// No hook is async, because Claude Code and Codex kill such a hook when a headless run ends.
func Bindings(client string) []Binding {
	switch client {
	case ClaudeCode:
		return []Binding{
			{SessionStart, "SessionStart", ""},
			{Prompt, "UserPromptSubmit", ""},
			{PreEdit, "PreToolUse", "Edit|Write|MultiEdit|NotebookEdit"},
			{ToolFailed, "PostToolUseFailure", "Bash|PowerShell"},
			{SubagentStart, "SubagentStart", ""},
			{PostCompact, "PostCompact", ""},
			{TurnEnd, "Stop", ""}, {TurnEnd, "StopFailure", ""}, {TurnEnd, "Interrupt", ""}, {TurnEnd, "SessionEnd", ""},
		}
	case Codex:
		return []Binding{
			{SessionStart, "SessionStart", ""},
			{Prompt, "UserPromptSubmit", ""},
			{PreEdit, "PreToolUse", "apply_patch"},
			{ToolFailed, "PostToolUse", "Bash"},
			{SubagentStart, "SubagentStart", ""},
			{TurnEnd, "Stop", ""}, {TurnEnd, "Interrupt", ""}, {TurnEnd, "SessionEnd", ""},
		}
	case Gemini:
		return []Binding{
			{SessionStart, "SessionStart", ""},
			{Prompt, "BeforeAgent", ""},
			{PreEdit, "AfterTool", "^(write_file|replace)$"},
			{ToolFailed, "AfterTool", "^run_shell_command$"},
			{TurnEnd, "AfterAgent", ""}, {TurnEnd, "SessionEnd", ""},
		}
	case Cursor:
		return []Binding{
			{SessionStart, "sessionStart", ""},
			{PreEdit, "postToolUse", ""},
			{ToolFailed, "postToolUse", "Shell"}, {ToolFailed, "postToolUseFailure", "Shell"},
			{TurnEnd, "afterAgentResponse", ""}, {TurnEnd, "stop", ""},
		}
	case Copilot, VSCode:
		return []Binding{
			{SessionStart, "SessionStart", ""},
			{Prompt, "UserPromptSubmit", ""},
			{PreEdit, "PostToolUse", "Edit|Write|apply_patch"}, // VS Code's own agent ignores matchers
			{ToolFailed, "PostToolUse", "Bash|powershell"},
			{SubagentStart, "SubagentStart", ""},
			{TurnEnd, "Stop", ""}, {TurnEnd, "SessionEnd", ""},
		}
	}
	return nil // OpenCode has a plugin instead
}

// Answer writes text in the form that a client adds to its model's context. It writes nothing for no text.
func Answer(w io.Writer, client, subcommand string, e Event, text string) error {
	type context struct {
		Event string `json:"hookEventName"`
		Text  string `json:"additionalContext"`
	}
	var answer struct {
		Specific context `json:"hookSpecificOutput,omitzero"`
		Copilot  string  `json:"additionalContext,omitempty"`
		Cursor   string  `json:"additional_context,omitempty"`
	}
	switch {
	case text == "":
		return nil
	case client == "" || client == OpenCode:
		_, err := io.WriteString(w, text+"\n")
		return err
	case client == Cursor:
		answer.Cursor = text
	case client == Copilot || client == VSCode:
		answer.Copilot = text // VS Code's own agent runs the same command, and reads only the other field
		fallthrough
	default:
		answer.Specific = context{cmp.Or(e.Name, eventOf(client, subcommand), eventOf(ClaudeCode, subcommand)), text}
	}
	return json.NewEncoder(w).Encode(answer)
}

// eventOf returns "" if the client has no event for the subcommand.
func eventOf(client, subcommand string) string {
	for _, b := range Bindings(client) {
		if b.Subcommand == subcommand {
			return b.Event
		}
	}
	return ""
}

// UsesClaudesHook reports whether Cursor or Copilot, when it runs a hook of Claude Code's, passes the answer to its model.
func UsesClaudesHook(client, subcommand string) bool {
	switch subcommand {
	case SessionStart, ToolFailed:
		return true
	case Prompt, PreEdit, SubagentStart:
		return client == Copilot
	}
	return false
}
