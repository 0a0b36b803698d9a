package headless

import (
	"os/exec"
	"regexp"
	"slices"
)

// Variable is set for every call, so that thinklog's hooks know to do nothing in it.
const Variable = "THINKLOG_DISTILLING"

// parentsVariable matches what a client tells its MCP servers, hooks and shells about its own session, project and editor.
// It matches no login and no choice of a model.
const parentsVariable = `^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|PROJECT_DIR|ENV_FILE)` +
	`|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_(ID|ATTENDED)|(CHILD|LAUNCHED_BY|MESSAGING|STARTER)_\w+)` +
	`|CODEX_(THREAD|SESSION)_ID` +
	`|COPILOT_(CLI|CLI_BINARY_VERSION|CLI_RESOLVED_DIST_DIR|LOADER_PID|AGENT_SESSION_ID|PROJECT_DIR|HOOK_DIR)` +
	`|GEMINI_(CLI|CLI_IDE_\w+|SESSION_ID|PROJECT_DIR|PLANS_DIR|CWD)` +
	`|OPENCODE|OPENCODE_PID)=`

// environment returns the variables for cmd, whose Dir must be set: ours without those of a parent client, and then more.
func environment(cmd *exec.Cmd, more ...string) []string {
	own := slices.DeleteFunc(cmd.Environ(), regexp.MustCompile(parentsVariable).MatchString)
	return slices.Concat(own, more, []string{Variable + "=1"})
}
