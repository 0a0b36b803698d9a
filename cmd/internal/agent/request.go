package agent

import (
	"regexp"
	"slices"
	"strings"
)

// notices start a message that the user wrote no part of.
var notices = []string{
	"[SYSTEM NOTIFICATION", "[SCHEDULED TASK", "<cross-session-message", "<teammate-message", "<task-notification", "Another Claude session sent a message",
	"Stop hook feedback:", "System: Please continue.", "# AGENTS.md instructions",
}

// addedTags enclose what clients add to a user's message.
var addedTags = strings.Fields(`hook_context hook_prompt session_context system-reminder environment_context user_instructions
	ide_opened_file ide_selection ide_diagnostics local-command-stdout local-command-stderr local-command-caveat bash-input bash-stdout bash-stderr
	command-message task-notification cross-session-message turn_aborted user_shell_command`)

var (
	openingTag = regexp.MustCompile(`<([\w-]+)(?:\s[^<>]*)?>`)
	// addedName matches the names under which other tools and hooks add a block. A user's own markup seldom has such a name.
	addedName = regexp.MustCompile(`(?i)memories|[_-]memory|memory[_-]|^recall|[_-](?:context|reminder|notification|hook)$`)
	// commandTags enclose the parts of a slash command that the user typed.
	commandTags = strings.NewReplacer("<command-name>", "", "</command-name>", "", "<command-args>", "", "</command-args>", "")
)

// Request returns a user's message without what the client, a hook or another tool added to it.
func Request(message string) string {
	rest := strings.TrimSpace(withoutAddedBlocks(message))
	for _, notice := range notices {
		if strings.HasPrefix(rest, notice) || strings.HasPrefix(strings.TrimSpace(message), notice) {
			return ""
		}
	}
	if _, own, ok := strings.Cut(rest, "## My request for Codex:"); ok { // its editor extension lists the open files first
		rest = own
	}
	if steering, ok := strings.CutPrefix(rest, "User steering update:\n<user_input>"); ok { // typed while Gemini CLI works
		rest, _, _ = strings.Cut(steering, "</user_input>")
	}
	rest, _, _ = strings.Cut(rest, "--- Content from referenced files ---") // Gemini CLI appends the files that were named with @
	return strings.TrimSpace(commandTags.Replace(rest))
}

// withoutAddedBlocks drops the blocks of addedTags, and those of an addedName that start a line outside a code fence.
func withoutAddedBlocks(message string) string {
	var kept strings.Builder
	unclosed, fences := map[string]bool{}, 0
	for {
		m := openingTag.FindStringSubmatchIndex(message)
		if m == nil {
			return kept.String() + message
		}
		before, tag, name := message[:m[0]], message[m[0]:m[1]], message[m[2]:m[3]]
		message = message[m[1]:]
		kept.WriteString(before)
		fences += strings.Count(before, "```")
		startsLine := kept.Len() == 0 || strings.HasSuffix(kept.String(), "\n")
		isAdded := slices.Contains(addedTags, name) || startsLine && fences%2 == 0 && addedName.MatchString(name)
		if isAdded && !unclosed[name] {
			_, after, closed := strings.Cut(message, "</"+name+">")
			if closed {
				message = after
				continue
			}
			unclosed[name] = true
		}
		kept.WriteString(tag)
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
