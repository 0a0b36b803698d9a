// Package agent holds what hooks and transcripts both need to know of coding agents:
// which tool calls change files, and which part of a message the user wrote.
package agent

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// editTools has the tools that change files, in lower case and without underscores.
var editTools = strings.Fields(`edit write multiedit notebookedit applypatch patch writefile replace strreplace editfile editfiles
	createfile replacestringinfile multireplacestringinfile inserteditintofile editnotebookfile`)

// arguments has the names under which those tools take their files.
type arguments struct {
	FilePath, Path string
	SnakePath      string `json:"file_path"`
	NotebookPath   string `json:"notebook_path"`
	Files          []string
	Replacements   []struct{ FilePath string }
	// A patch is in one of these.
	Command, Input, PatchText string
}

// Files returns the files that a call changes, as the call names them. A call of another tool has none.
func Files(tool string, raw json.RawMessage) []string {
	name := strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(tool), "_", ""), "copilot")
	if !slices.Contains(editTools, name) {
		return nil
	}
	var a arguments
	if json.Unmarshal(raw, &a.Input) == nil { // a patch, or an object within a string
		raw = json.RawMessage(a.Input)
	}
	_ = json.Unmarshal(raw, &a) // the fields that fit are still read
	files := append([]string{a.FilePath, a.Path, a.SnakePath, a.NotebookPath}, a.Files...)
	for _, r := range a.Replacements {
		files = append(files, r.FilePath)
	}
	for _, m := range patchedFile.FindAllStringSubmatch(a.Command+"\n"+a.Input+"\n"+a.PatchText, -1) {
		files = append(files, strings.TrimSpace(m[1]))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

var patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)

// addedTags enclose what clients add to a user's message.
var addedTags = strings.Fields(`hook_context session_context system-reminder environment_context user_instructions
	ide_opened_file ide_selection local-command-stdout local-command-caveat bash-input bash-stdout bash-stderr command-message task-notification turn_aborted`)

// commandTags enclose the parts of a slash command that the user typed.
var commandTags = strings.NewReplacer("<command-name>", "", "</command-name>", "", "<command-args>", "", "</command-args>", "")

// Request returns a user's message without what the client added to it.
func Request(message string) string {
	for _, tag := range addedTags {
		var kept strings.Builder
		for {
			before, rest, _ := strings.Cut(message, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !closed {
				break
			}
			kept.WriteString(before)
			message = after
		}
		message = kept.String() + message
	}
	message, _, _ = strings.Cut(message, "--- Content from referenced files ---") // Gemini CLI appends the files that were named with @
	return strings.TrimSpace(commandTags.Replace(message))
}
