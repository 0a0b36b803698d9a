package headless

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Codex, OpenCode and Copilot can switch off an MCP server only by its name, so each is first asked which ones it has.

// list decodes what one of the client's subcommands prints. That may hold keys, so it is not passed on.
func (c *call) list(ctx context.Context, into any, args ...string) error {
	out, err := c.run(ctx, "", args...)
	if err != nil {
		return c.explain(err, out.stderr)
	}
	if json.Unmarshal([]byte(out.stdout), into) != nil {
		return c.fail("did not list its MCP servers, so they cannot be switched off", "upgrade it or thinklog", out.stderr)
	}
	return nil
}

// codexSettings has the features as settings, since --disable fails for one that a release does not know.
const codexSettings = `approval_policy=never web_search=disabled notify=[] developer_instructions='' project_doc_max_bytes=0 skills.include_instructions=false
	features.hooks=false features.plugins=false features.apps=false features.memories=false features.daemon_auto_start=false
	features.shell_tool=false features.shell_snapshot=false features.multi_agent=false features.goals=false features.view_image=false
	features.image_generation=false features.browser_use=false features.computer_use=false features.unbounded_connection_retries=false`

func prepareCodex(ctx context.Context, c *call) error {
	var settings []string
	for setting := range strings.FieldsSeq(codexSettings) {
		settings = append(settings, "-c", setting)
	}
	var servers []struct{ Name string }
	if err := c.list(ctx, &servers, append([]string{"mcp", "list", "--json"}, settings...)...); err != nil {
		return err
	}
	var off []string
	for _, s := range servers {
		off = append(off, "'"+s.Name+"'={enabled=false}")
	}
	c.args = append(append(c.args, settings...), "-c", "mcp_servers={"+strings.Join(off, ",")+"}")
	return nil
}

// One tool is left, because Gemini CLI would otherwise send a tool without any function, which the API may refuse.
// The policy denies it. A rule with a pattern does that without hiding the tool.
const (
	geminiSettings = `{
		"hooksConfig": {"enabled": false}, "skills": {"enabled": false}, "ide": {"enabled": false},
		"tools": {"core": ["list_directory"], "discoveryCommand": ""}, "experimental": {"enableAgents": false, "autoMemory": false},
		"general": {"maxAttempts": 2}, "advanced": {"ignoreLocalEnv": true}}`
	geminiPolicy = "[[rule]]\ntoolName = '*'\nargsPattern = '.*'\ndecision = 'deny'\npriority = 999\n"
)

func prepareGemini(_ context.Context, c *call) error {
	c.args = append(c.args, "--policy", filepath.Join(c.dir, "policy.toml"))
	c.env = append(c.env, "GEMINI_SYSTEM_MD="+filepath.Join(c.dir, "system.md"))
	return cmp.Or(c.write(".gemini/settings.json", geminiSettings), c.write("policy.toml", geminiPolicy), c.write("system.md", systemPrompt))
}

// openCodeAgent is an agent of our own, because an agent's permissions overrule the user's general ones.
const openCodeAgent = "thinklog-distill"

func prepareOpenCode(ctx context.Context, c *call) error {
	type object = map[string]any
	var current struct {
		MCP   map[string]struct{}
		Agent struct{ Build struct{ Model string } }
	}
	if err := c.list(ctx, &current, "debug", "config"); err != nil {
		return err
	}
	off := object{}
	for name := range current.MCP {
		off[name] = object{"enabled": false}
	}
	agent := object{"mode": "primary", "prompt": systemPrompt, "permission": object{"*": "deny"}}
	if current.Agent.Build.Model != "" { // that of the default agent
		agent["model"] = current.Agent.Build.Model
	}
	const variable = "OPENCODE_CONFIG_CONTENT"
	settings := object{}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(variable), "{}")), &settings); err != nil || settings == nil {
		return c.fail("has settings that cannot be added to", "make "+variable+" a plain JSON object", "")
	}
	settings["mcp"], settings["agent"], settings["share"] = off, object{openCodeAgent: agent}, "disabled"
	content, err := json.Marshal(settings)
	c.env = append(c.env, fmt.Sprintf("%s=%s", variable, content))
	return err
}

func prepareCopilot(ctx context.Context, c *call) error {
	var current struct{ MCPServers map[string]struct{} }
	if err := c.list(ctx, &current, "mcp", "list", "--json"); err != nil {
		return err
	}
	for name := range current.MCPServers {
		c.args = append(c.args, "--disable-mcp-server="+name)
	}
	c.args = append(c.args, "--log-dir", c.dir)
	return c.write(".github/copilot/settings.json", `{"disableAllHooks": true}`)
}
