// Package agent holds what hooks and transcripts both need to know of coding agents:
// which tool calls change files, and which part of a message the user wrote.
package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// editTools has the tools that change files, in lower case and without underscores.
var editTools = strings.Fields(`edit write multiedit notebookedit applypatch patch writefile replace strreplace editfile editfiles
	create delete createfile replacestringinfile multireplacestringinfile inserteditintofile editnotebookfile`)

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
	if !slices.Contains(editTools, plainName(tool)) {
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
	for _, m := range patchedFile().FindAllStringSubmatch(a.Command+"\n"+a.Input+"\n"+a.PatchText, -1) {
		files = append(files, strings.TrimSpace(m[1]))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

var patchedFile = lazy.Regexp(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)

func plainName(tool string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(tool), "_", ""), "copilot")
}

var clientsOwn = lazy.Regexp(`/\.claude[^/]*/(?:plans|agent-memory[^/]*|projects/[^/]+/memory)/|/\.codex/memories/|/\.gemini/(?:tmp/|GEMINI\.md$)|/\.copilot/session-state/`)

// IsClientsOwn reports whether a file is one in which a client keeps its plans or its memory.
func IsClientsOwn(file string) bool { return clientsOwn().MatchString(filepath.ToSlash(file)) }

var shellTools = strings.Fields(`bash powershell shell shellcommand execcommand localshell runshellcommand runinterminal runterminalcmd`)

// Command returns the command line that a call runs. A call of another tool has none.
func Command(tool string, raw json.RawMessage) string {
	if !slices.Contains(shellTools, plainName(tool)) {
		return ""
	}
	var encoded string
	if json.Unmarshal(raw, &encoded) == nil {
		raw = json.RawMessage(encoded)
	}
	var a struct{ Command, Cmd CommandLine }
	_ = json.Unmarshal(raw, &a) // the fields that fit are still read
	return string(cmp.Or(a.Command, a.Cmd))
}

// A CommandLine reads a string, or a list of arguments. Of a shell that is given a script, it keeps the script.
type CommandLine string

// UnmarshalJSON implements json.Unmarshaler.
func (c *CommandLine) UnmarshalJSON(data []byte) error {
	var args []string
	if json.Unmarshal(data, &args) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	if len(args) == 3 && strings.HasSuffix(args[0], "sh") && strings.HasPrefix(args[1], "-") {
		args = args[2:]
	}
	*c = CommandLine(strings.Join(args, " "))
	return nil
}

var todoTools = strings.Fields(`todowrite todoread writetodos updatetodo managetodolist updateplan taskcreate taskupdate tasklist reportintent`)

// KeepsTodos reports whether a tool only keeps the agent's list of things to do.
func KeepsTodos(tool string) bool { return slices.Contains(todoTools, plainName(tool)) }

var questionTools = strings.Fields(`askuserquestion askuser requestuserinput question askquestion askquestions`)

// AsksUser reports whether a tool puts a question to the user, so that its result is the user's answer.
func AsksUser(tool string) bool { return slices.Contains(questionTools, plainName(tool)) }
