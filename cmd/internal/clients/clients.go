// Package clients registers thinklog with coding clients and checks those
// registrations. The settings files belong to the user, so every edit touches
// only the bytes it must, and a file that is not understood is left alone.
package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

// serverName is the key of our entry in every client's list of servers.
const serverName = "thinklog"

const claudeCode = hooks.ClaudeCode

// A client is one row of the table of supported clients.
type client struct {
	name string
	// files lists where the client may keep its servers, the preferred first.
	files func(Env) []string
	// marker is a file or folder that shows that the client is installed. By default
	// the folder of any of its files does.
	marker func(Env) string
	// servers is the key of the table of servers.
	servers string
	// transport, if not empty, is the "type" of a new entry.
	transport string
	// defaults end a new entry. An existing one is never given them.
	defaults []field
	// workspace is set if the client expands ${workspaceFolder} in every window.
	workspace bool
	// hooksFile, if set, returns the file that holds the client's hooks.
	hooksFile func(Env) string
	// flatHooks is set if an event lists its commands directly, and not in groups.
	flatHooks bool
	// openCode is set for OpenCode's layout: the command and its arguments in
	// one list, and servers at one of two depths.
	openCode bool
}

func allClients() []client {
	return []client{
		{name: claudeCode, servers: "mcpServers", marker: Env.claudeDir, hooksFile: within(Env.claudeDir, "settings.json"), files: func(e Env) []string {
			return []string{filepath.Join(cmp.Or(e.get("CLAUDE_CONFIG_DIR"), e.UserHome), ".claude.json")}
		}},
		{name: "claude-desktop", servers: "mcpServers", files: claudeDesktopFiles},
		{name: hooks.Cursor, servers: "mcpServers", workspace: true, files: only(within(Env.home, ".cursor/mcp.json")),
			hooksFile: within(Env.home, ".cursor/hooks.json"), flatHooks: true},
		{name: "windsurf", servers: "mcpServers", files: windsurfFiles},
		{name: "cline", servers: "mcpServers", marker: Env.clineDir, files: clineFiles,
			defaults: []field{{"disabled", rawValue("false")}, {"autoApprove", rawValue("[]")}}},
		{name: hooks.OpenCode, servers: "mcp", transport: "local", openCode: true, hooksFile: within(Env.openCodeDir, "plugins/thinklog.js"),
			files: func(e Env) []string {
				return []string{filepath.Join(e.openCodeDir(), "opencode.json"), filepath.Join(e.openCodeDir(), "opencode.jsonc")}
			}},
		{name: hooks.VSCode, servers: "servers", transport: "stdio", files: only(within(Env.appDir, "Code/User/mcp.json")),
			hooksFile: within(Env.home, ".copilot/hooks/thinklog.json"), flatHooks: true},
		{name: hooks.Copilot, servers: "mcpServers", transport: "local", defaults: []field{{"tools", rawValue(`["*"]`)}},
			files: only(within(Env.copilotDir, "mcp-config.json")), marker: within(Env.copilotDir, "config.json"),
			hooksFile: within(Env.copilotDir, "hooks/thinklog.json"), flatHooks: true},
		{name: hooks.Codex, servers: "mcp_servers", files: only(within(Env.codexDir, "config.toml")), hooksFile: within(Env.codexDir, "hooks.json")},
		{name: hooks.Gemini, servers: "mcpServers", files: only(within(Env.geminiDir, "settings.json")), hooksFile: within(Env.geminiDir, "settings.json")},
	}
}

// Names returns the names that Setup accepts, always in the same order.
func Names() (names []string) {
	for _, c := range allClients() {
		names = append(names, c.name)
	}
	return names
}

func within(folder func(Env) string, name string) func(Env) string {
	return func(e Env) string { return filepath.Join(folder(e), name) }
}

func only(file func(Env) string) func(Env) []string {
	return func(e Env) []string { return []string{file(e)} }
}

// windsurfFiles prefers the newer place only where the client has made it.
func windsurfFiles(e Env) []string {
	old, newer := filepath.Join(e.UserHome, ".codeium/windsurf/mcp_config.json"), filepath.Join(e.xdgConfigDir(), "devin/mcp_config.json")
	if exists(newer) {
		return []string{newer, old}
	}
	return []string{old}
}

func clineFiles(e Env) []string {
	const name = "settings/cline_mcp_settings.json"
	file := cmp.Or(e.get("CLINE_MCP_SETTINGS_PATH"), filepath.Join(cmp.Or(e.get("CLINE_DATA_DIR"), filepath.Join(e.clineDir(), "data")), name))
	if e.get("CLINE_MCP_SETTINGS_PATH")+e.get("CLINE_DATA_DIR")+e.get("CLINE_DIR") != "" {
		return []string{file}
	}
	return []string{file, filepath.Join(e.appDir(), "Code/User/globalStorage/saoudrizwan.claude-dev", name)}
}

// claudeDesktopFiles puts the Windows store build first, because Windows
// redirects that build's AppData into its package.
func claudeDesktopFiles(e Env) []string {
	const name = "Claude/claude_desktop_config.json"
	var files []string
	if e.GOOS == "windows" {
		packages := filepath.Join(cmp.Or(e.get("LOCALAPPDATA"), filepath.Join(e.UserHome, "AppData/Local")), "Packages")
		entries, _ := os.ReadDir(packages) // without the folder there is no store build
		for _, p := range entries {
			if strings.HasPrefix(p.Name(), "Claude_") {
				files = append(files, filepath.Join(packages, p.Name(), "LocalCache/Roaming", name))
			}
		}
	}
	return append(files, filepath.Join(e.appDir(), name))
}

// file picks the settings file: one that has our entry, else one that exists,
// else one whose folder exists, else the preferred one.
func (c client) file(e Env) string {
	files := c.files(e)
	if len(files) == 1 {
		return files[0]
	}
	for _, fits := range []func(string) bool{c.registeredIn, exists, folderExists} {
		i := slices.IndexFunc(files, fits)
		if i >= 0 {
			return files[i]
		}
	}
	return files[0]
}

func (c client) installed(e Env) bool {
	files := c.files(e)
	if slices.ContainsFunc(files, exists) || c.marker != nil && exists(c.marker(e)) {
		return true
	}
	// Claude Code's file lies in the user's home, and Copilot's beside VS Code's hooks, so their folders prove nothing.
	return c.name != claudeCode && c.name != hooks.Copilot && slices.ContainsFunc(files, folderExists)
}

// exists counts a dangling link too: the user has said where the file belongs.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func folderExists(path string) bool { return exists(filepath.Dir(path)) }
