package agent

import (
	"slices"
	"strings"
	"unicode"

	"github.com/thinklog/thinklog/store/lazy"
)

// notices start a message that the user wrote no part of.
var notices = []string{
	"[SYSTEM NOTIFICATION", "[SCHEDULED TASK", "<cross-session-message", "<teammate-message", "<task-notification", "Another Claude session sent a message",
	"Stop hook feedback:", "System: Please continue.", "# AGENTS.md instructions",
}

// addedTags enclose what clients and memory tools are known to add to a user's message.
var addedTags = strings.Fields(`hook_context hook_prompt session_context system-reminder environment_context user_instructions
	ide_opened_file ide_selection ide_diagnostics local-command-stdout local-command-stderr local-command-caveat bash-input bash-stdout bash-stderr
	command-message task-notification cross-session-message turn_aborted user_shell_command
	relevant-memories relevant_memories claude-mem-context supermemory supermemory-context mem0`)

const (
	opening      = `<([\w-]+)(?:\s[^<>]*)?>`
	codexHeading = "My request for Codex:"
)

var (
	codeOrTag = lazy.Regexp("(?s)```.*?```|`[^`\n]+`|" + opening)
	firstTag  = lazy.Regexp(`^\s*` + opening)
	// addedName guesses the names under which other tools and hooks add a block.
	addedName = lazy.Regexp(`(?i)memories|memory$|^recall|(?:mem|memory|session|hook|additional|injected|retrieved)[_-]context$|[_-](?:reminder|notification|hook)$`)
	// commandTags enclose the parts of a slash command that the user typed.
	commandTags = strings.NewReplacer("<command-name>", "", "</command-name>", "", "<command-args>", "", "</command-args>", "")
	// codexRequest follows the open files that Codex's editor extension lists.
	codexRequest = lazy.Regexp(`(?m)(?:^|## )` + codexHeading)
)

// Request returns a user's message without what the client, a hook or another tool added to it.
func Request(message string) string {
	rest := withoutGuessedEnds(withoutKnownBlocks(message))
	for _, notice := range notices {
		if strings.HasPrefix(rest, notice) || strings.HasPrefix(strings.TrimSpace(message), notice) {
			return ""
		}
	}
	if strings.Contains(rest, codexHeading) {
		parts := codexRequest().Split(rest, 2)
		rest = parts[len(parts)-1]
	}
	if steering, ok := strings.CutPrefix(rest, "User steering update:\n<user_input>"); ok { // typed while Gemini CLI works
		rest, _, _ = strings.Cut(steering, "</user_input>")
	}
	rest, _, _ = strings.Cut(rest, "--- Content from referenced files ---") // Gemini CLI appends the files that were named with @
	if strings.HasPrefix(rest, "<command-") {
		rest = commandTags.Replace(rest)
	}
	return strings.TrimSpace(rest)
}

// withoutKnownBlocks drops the blocks of addedTags, except within backticks.
func withoutKnownBlocks(message string) string {
	var kept strings.Builder
	unclosed := map[string]bool{}
	for {
		plain := strings.IndexAny(message, "`<") // the expression is slow to pass over a pasted log
		if plain < 0 {
			return kept.String() + message
		}
		kept.WriteString(message[:plain])
		message = message[plain:]
		m := codeOrTag().FindStringSubmatchIndex(message)
		if m == nil {
			return kept.String() + message
		}
		name := message[max(m[2], 0):max(m[3], 0)] // code has none
		end, rest := m[1], message[m[1]:]
		if slices.Contains(addedTags, name) && !unclosed[name] {
			_, after, closed := strings.Cut(rest, "</"+name+">")
			if closed {
				end, rest = m[0], after
			}
			unclosed[name] = !closed
		}
		kept.WriteString(message[:end])
		message = rest
	}
}

// withoutGuessedEnds drops those with an addedName from the blocks that a message starts or ends with.
func withoutGuessedEnds(message string) string {
	var kept strings.Builder
	for m := firstTag().FindStringSubmatch(message); m != nil; m = firstTag().FindStringSubmatch(message) {
		_, after, closed := strings.Cut(message, "</"+m[1]+">")
		if !closed {
			break
		}
		if !addedName().MatchString(m[1]) {
			kept.WriteString(message[:len(message)-len(after)])
		}
		message = after
	}
	for {
		message = strings.TrimRightFunc(message, unicode.IsSpace)
		name, isTag := strings.CutSuffix(message[max(strings.LastIndex(message, "</"), 0):], ">")
		name = strings.TrimPrefix(name, "</")
		start := strings.LastIndex(message, "<"+name)
		if !isTag || start < 0 || !addedName().MatchString(name) {
			return strings.TrimSpace(kept.String() + message)
		}
		message = message[:start]
	}
}

// Summary returns what Claude Code kept of a compacted conversation, without the model's notes before it and the tags around it.
func Summary(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<analysis>") {
		if _, rest, ok := strings.Cut(text, "</analysis>"); ok && strings.TrimSpace(rest) != "" {
			text = strings.TrimSpace(rest)
		}
	}
	if within, ok := strings.CutPrefix(text, "<summary>"); ok {
		return strings.TrimSpace(strings.TrimSuffix(within, "</summary>"))
	}
	return text
}
