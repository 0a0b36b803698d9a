package headless

import (
	"context"
	"strings"
)

// systemPrompt replaces a client's own, which is about coding and costs thousands of tokens a call.
const systemPrompt = "Answer the request in the form that it asks for. You have no tools."

// A client is all that is needed to run one headless, with the user's login and model but with nothing else of theirs.
type client struct {
	subject
	program   string
	args, env []string
	// prepare, if set, adds what depends on the folder or on the user's settings.
	prepare func(context.Context, *call) error
	// read takes in one line of the client's output.
	read func(*reply, []byte)
	// forget, if set, deletes the conversation that the client has saved. It may fail, since no import takes such a conversation.
	forget func(context.Context, *call)
}

// The clients' own retries are cut short where that is possible, since each sends the whole prompt and the caller tries again later.
var clients = []client{
	{
		subject: subject{"claude-code", "run `claude auth login`"},
		program: "claude",
		args: []string{
			"-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--system-prompt", systemPrompt,
			"--safe-mode", "--tools=", "--strict-mcp-config", "--disable-slash-commands",
		},
		// With attachments, an @ before a path in the prompt would send that file to the model.
		env:  []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES=2"},
		read: readClaude,
	},
	{
		subject: subject{"codex", "run `codex login`"},
		program: "codex",
		// Nothing removes the tool apply_patch, but the sandbox refuses it and nobody is asked to approve.
		args:    strings.Fields("exec --json --ephemeral --skip-git-repo-check --sandbox read-only"),
		prepare: prepareCodex,
		read:    readCodex,
	},
	{
		subject: subject{"gemini", "run `gemini` and sign in"},
		program: "gemini",
		args:    strings.Fields("--output-format stream-json --approval-mode default --extensions none --allowed-mcp-server-names none"),
		// It reads the folder's settings only if it trusts the folder.
		env:     []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_SANDBOX=false"},
		prepare: prepareGemini,
		read:    readGemini,
		forget:  forgetGemini,
	},
	{
		subject: subject{"opencode", "run `opencode auth login`"},
		program: "opencode",
		// Without a title, it would ask the model for one.
		args:    strings.Fields("run --format json --agent " + openCodeAgent + " --title thinklog"),
		env:     []string{"OPENCODE_PURE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		prepare: prepareOpenCode,
		read:    readOpenCode,
		forget:  forgetOpenCode,
	},
	{
		subject: subject{"copilot", "run `copilot login`"},
		program: "copilot",
		// It reads the folder's settings only if it trusts the folder.
		args:    strings.Fields("--output-format json --trust-folder --available-tools=none --disable-builtin-mcps --no-custom-instructions --no-remote-export"),
		prepare: prepareCopilot,
		read:    readCopilot,
		forget:  forgetCopilot,
	},
}
