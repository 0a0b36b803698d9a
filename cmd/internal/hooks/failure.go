package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/thinklog/thinklog/store/lazy"
)

// interrupted is the exit code of a command that the user stopped with Ctrl+C.
const interrupted = 130

// failure returns a command that failed and its output. It returns "" for a command that succeeded, or that the user stopped or refused, and for other tools.
func (in input) failure() (command, output string) {
	var call struct{ Command string }
	_ = json.Unmarshal(in.Arguments, &call) // another tool has no command
	if call.Command == "" || in.Interrupted || in.CursorCause == "permission_denied" {
		return "", ""
	}
	code, output := in.outcome()
	if code == 0 || code == interrupted {
		return "", ""
	}
	return call.Command, output
}

var (
	// exitHeading matches how Claude Code starts the output of a command that failed.
	exitHeading = lazy.Regexp(`^Exit code (\d+)\n?`)
	// exitNote matches how Gemini CLI, Copilot and VS Code end it. The same words earlier in the output are the command's own.
	exitNote = lazy.Regexp(`(?:^|\n)(?:Exit Code:|<.* exit code|Command exited with code) (-?\d+)>?` +
		`(?:\n(?:Background PIDs: .*|Process Group PGID: .*|</untrusted_context>))*\s*$`)
	geminiHeading = lazy.Regexp(`^(?:<untrusted_context>\n)?Output: `)
)

// outcome returns a command's exit code, or 0 if the client does not tell it, and its output without the client's notes.
func (in input) outcome() (code int, output string) {
	output = cmp.Or(in.Error, in.CursorError)
	if heading := exitHeading().FindStringSubmatch(output); heading != nil {
		code, _ = strconv.Atoi(heading[1])
		return code, output[len(heading[0]):]
	}
	if output != "" {
		return 1, output
	}
	if in.CursorResult != "" {
		var result struct {
			ExitCode               int
			Output, Stdout, Stderr string
		}
		_ = json.Unmarshal([]byte(in.CursorResult), &result) // plain text has no exit code
		return result.ExitCode, cmp.Or(result.Output, result.Stdout+"\n"+result.Stderr)
	}
	var gemini struct{ LLMContent string }
	if json.Unmarshal(in.Response, &gemini) != nil {
		_ = json.Unmarshal(in.Response, &output) // Codex and VS Code give a string
	}
	if in.CodexTurn != "" && output != "" {
		return codexExitCode(in.Transcript, in.Call), output
	}
	output = cmp.Or(output, in.CopilotResult.Text, geminiHeading().ReplaceAllString(gemini.LLMContent, ""))
	const noteSize = 500 // a long output is not searched whole
	end := output[max(0, len(output)-noteSize):]
	note := exitNote().FindStringSubmatch(end)
	if note == nil {
		return 0, ""
	}
	code, _ = strconv.Atoi(note[1])
	return code, output[:len(output)-len(note[0])]
}

// codexExitCode looks for a call near the end of the transcript, which is the only place where Codex tells how a command ended.
func codexExitCode(transcript, call string) int {
	const tailSize = 2 << 20 // the call's line holds its output, of which Codex keeps a megabyte
	f, err := os.Open(transcript)
	if err != nil {
		return 0
	}
	defer f.Close()
	_, _ = f.Seek(-tailSize, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(f)
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		var record struct {
			Payload struct {
				Item struct {
					ID       string
					ExitCode int `json:"exit_code"`
				}
			}
		}
		if bytes.Contains(line, []byte(call)) && json.Unmarshal(line, &record) == nil && record.Payload.Item.ID == call {
			return record.Payload.Item.ExitCode
		}
	}
	return 0
}
