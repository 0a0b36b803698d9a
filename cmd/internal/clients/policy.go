package clients

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

// policy is needed because Gemini CLI hides a tool that it would have to ask about when it cannot ask.
const policy = `# Written by "thinklog setup gemini". Without it, "gemini -p" and plan mode list none of thinklog's tools.
[[rule]]
mcpName = "thinklog"
toolName = "*"
decision = "allow"
priority = 100
`

func (e Env) policyFile() string { return filepath.Join(e.geminiDir(), "policies", "thinklog.toml") }

// policyChange leaves the file alone once the user has edited it.
func policyChange(env Env) change {
	return change{
		label: hooks.Gemini + " policy", path: env.policyFile(), snippet: []byte(policy), ownFile: true, aside: true,
		notice: "this lets Gemini CLI call thinklog's four tools without asking. `thinklog setup gemini --remove` takes it out.",
		add: func(old []byte) ([]byte, error) {
			if len(bytes.TrimSpace(old)) > 0 {
				return old, nil
			}
			return []byte(policy), nil
		},
		remove: func(old []byte) ([]byte, error) {
			rest := bytes.TrimPrefix(old, []byte(policy))
			if bytes.Contains(rest, []byte(serverName)) {
				return nil, errors.New("it has your own edits")
			}
			return rest, nil
		},
	}
}

// hasPolicy reports whether any of Gemini CLI's policy files has a rule for thinklog, whatever that decides.
func hasPolicy(env Env) bool {
	type rule struct{ McpName string }
	folder := filepath.Dir(env.policyFile())
	files, _ := os.ReadDir(folder) // without the folder there is none
	return slices.ContainsFunc(files, func(f os.DirEntry) bool {
		var content struct{ Rule []rule }
		s, err := readSnapshot(filepath.Join(folder, f.Name()))
		return err == nil && strings.HasSuffix(f.Name(), ".toml") && toml.Unmarshal(s.data, &content) == nil && slices.Contains(content.Rule, rule{serverName})
	})
}
