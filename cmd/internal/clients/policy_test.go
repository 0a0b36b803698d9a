package clients

import (
	"strings"
	"testing"
)

func TestGeminiPolicy(t *testing.T) {
	m := newMachine(t)
	m.vars["GEMINI_CLI_HOME"] = m.path("moved")
	path := m.path("moved/.gemini/policies/thinklog.toml")
	m.mustSetup("gemini")
	if read(t, path) != policy || !exists(m.path("moved/.gemini/settings.json")) || !strings.Contains(m.err.String(), "without asking") {
		t.Errorf("setup said:\n%s", &m.err)
	}
	m.Remove = true
	if m.mustSetup("gemini"); exists(path) || exists(path+backupSuffix) {
		t.Error("the policy is still there")
	}

	write(t, m.path("moved/.gemini/policies/mine.toml"), "[[rule]]\nmcpName = 'thinklog'\ndecision = 'deny'\npriority = 1\n")
	m.Remove = false
	if m.mustSetup("gemini"); exists(path) {
		t.Error("setup overruled the user's own policy")
	}
}
