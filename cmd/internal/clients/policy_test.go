package clients

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/store/disk"
)

func TestGeminiPolicy(t *testing.T) {
	m := newMachine(t)
	m.vars["GEMINI_CLI_HOME"] = m.path("moved")
	path := m.path("moved/.gemini/policies/thinklog.toml")
	m.Print = true
	if m.mustSetup("gemini"); !json.Valid(m.out.Bytes()) || !strings.Contains(m.err.String(), policy) {
		t.Errorf("--print wrote %s", &m.out)
	}
	m.Print = false
	m.mustSetup("gemini")
	if read(t, path) != policy || !disk.Exists(m.path("moved/.gemini/settings.json")) || !strings.Contains(m.err.String(), "without asking") {
		t.Errorf("setup said:\n%s", &m.err)
	}
	m.Remove = true
	if m.mustSetup("gemini"); disk.Exists(path) || disk.Exists(path+backupSuffix) {
		t.Error("the policy is still there")
	}

	write(t, path, strings.Replace(policy, "100", "50", 1))
	if m.setup("gemini") == nil || os.Remove(path) != nil {
		t.Error("an edited policy must stay, and be reported")
	}

	write(t, m.path("moved/.gemini/policies/mine.toml"), "[[rule]]\nmcpName = 'thinklog'\ndecision = 'deny'\npriority = 1\n")
	m.Remove = false
	if m.mustSetup("gemini"); disk.Exists(path) {
		t.Error("setup overruled the user's own policy")
	}
}
