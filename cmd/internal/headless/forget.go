package headless

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
)

// forgetGemini removes the folders that Gemini CLI keeps for a project, which it names after the project's own.
func forgetGemini(_ context.Context, c *call) {
	userHome, _ := os.UserHomeDir()
	for _, kind := range []string{"tmp", "history"} {
		_ = os.RemoveAll(filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), userHome), ".gemini", kind, filepath.Base(c.dir)))
	}
}

// forgetOpenCode has OpenCode delete the session. A database of our own would be simpler, but the user's may hold their login.
func forgetOpenCode(ctx context.Context, c *call) {
	if c.session != "" {
		_, _ = c.run(ctx, "", "session", "delete", c.session)
	}
}

// forgetCopilot removes the session that names the call's folder, since a call that is stopped has not told its id.
// Copilot has no command that would also remove it from its search index.
func forgetCopilot(_ context.Context, c *call) {
	userHome, _ := os.UserHomeDir()
	all := filepath.Join(cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(userHome, ".copilot")), "session-state")
	sessions, _ := os.ReadDir(all)
	isOurs := regexp.MustCompile(`(?m)^cwd: .*` + regexp.QuoteMeta(filepath.Base(c.dir)) + `\b`)
	for _, session := range sessions {
		about, _ := os.ReadFile(filepath.Join(all, session.Name(), "workspace.yaml"))
		if isOurs.Match(about) {
			_ = os.RemoveAll(filepath.Join(all, session.Name()))
		}
	}
}
