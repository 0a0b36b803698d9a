package hooks

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
)

// The clients that have hooks.
const (
	ClaudeCode = "claude-code"
	Codex      = "codex"
	Gemini     = "gemini"
	OpenCode   = "opencode"
	Cursor     = "cursor"
	VSCode     = "vscode"
)

// Clients returns the values of --client.
func Clients() []string { return []string{ClaudeCode, Codex, Gemini, OpenCode, Cursor, VSCode} }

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

// Bindings returns the hooks that a client can take. Gemini CLI and Cursor pass text to the model
// only after a tool has run, and Cursor and VS Code pass none with a prompt.
func Bindings(client string) []Binding {
	switch client {
	case ClaudeCode:
		return []Binding{
			{SessionStart, "SessionStart", ""}, {Prompt, "UserPromptSubmit", ""},
			{PreEdit, "PreToolUse", "Edit|Write|MultiEdit|NotebookEdit"}, {PostCompact, "PostCompact", ""},
		}
	case Codex:
		return []Binding{{SessionStart, "SessionStart", ""}, {Prompt, "UserPromptSubmit", ""}, {PreEdit, "PreToolUse", "apply_patch"}}
	case Gemini:
		return []Binding{{SessionStart, "SessionStart", ""}, {Prompt, "BeforeAgent", ""}, {PreEdit, "AfterTool", "^(write_file|replace)$"}}
	case Cursor:
		return []Binding{{SessionStart, "sessionStart", ""}, {PreEdit, "postToolUse", ""}}
	case VSCode:
		return []Binding{{SessionStart, "SessionStart", ""}, {PreEdit, "PreToolUse", ""}}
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
	default:
		answer.Specific = context{cmp.Or(e.Name, eventOf(client, subcommand), eventOf(ClaudeCode, subcommand)), text}
	}
	return json.NewEncoder(w).Encode(answer)
}

// eventOf returns "" if the client cannot take the subcommand's answer.
func eventOf(client, subcommand string) string {
	for _, b := range Bindings(client) {
		if b.Subcommand == subcommand {
			return b.Event
		}
	}
	return ""
}

// UsesClaudesHook reports whether a client that runs Claude Code's hook passes its answer to the model.
func UsesClaudesHook(client, subcommand string) bool {
	return strings.EqualFold(eventOf(client, subcommand), eventOf(ClaudeCode, subcommand))
}
