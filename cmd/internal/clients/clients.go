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
)

// serverName is the key of our entry in every client's list of servers.
const serverName = "thinklog"

const claudeCode = "claude-code"

// Env is what this package may know of the user's machine.
type Env struct {
	// UserHome is the user's home folder, and GOOS a value of runtime.GOOS.
	UserHome, GOOS string
	// Getenv reads the environment. Nil stands for an empty one.
	Getenv func(string) string
}

// A client is one row of the table of supported clients.
type client struct {
	name string
	// files lists where the client may keep its servers, the preferred first.
	files func(Env) []string
	// marker is a folder that shows that the client is installed. By default
	// the folder of any of its files does.
	marker func(Env) string
	// servers is the key of the table of servers.
	servers string
	// transport, if not empty, is the "type" of a new entry.
	transport string
	// defaults end a new entry. An existing one is never given them.
	defaults []field
	// workspace is set if the client expands ${workspaceFolder}.
	workspace bool
	// openCode is set for OpenCode's layout: the command and its arguments in
	// one list, and servers at one of two depths.
	openCode bool
}

func allClients() []client {
	return []client{
		{name: claudeCode, servers: "mcpServers", marker: Env.claudeDir, files: func(e Env) []string {
			return []string{filepath.Join(cmp.Or(e.get("CLAUDE_CONFIG_DIR"), e.UserHome), ".claude.json")}
		}},
		{name: "claude-desktop", servers: "mcpServers", files: claudeDesktopFiles},
		{name: "cursor", servers: "mcpServers", workspace: true, files: inHome(".cursor/mcp.json")},
		{name: "windsurf", servers: "mcpServers", files: inHome(".codeium/windsurf/mcp_config.json")},
		{name: "cline", servers: "mcpServers", marker: func(e Env) string { return filepath.Join(e.UserHome, ".cline") },
			defaults: []field{{"disabled", rawValue("false")}, {"autoApprove", rawValue("[]")}},
			files: func(e Env) []string {
				return []string{
					filepath.Join(e.UserHome, ".cline/data/settings/cline_mcp_settings.json"),
					filepath.Join(e.appDir(), "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
				}
			}},
		{name: "opencode", servers: "mcp", transport: "local", openCode: true, files: func(e Env) []string {
			dir := filepath.Join(e.xdgConfigDir(), "opencode")
			return []string{filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc")}
		}},
		{name: "vscode", servers: "servers", transport: "stdio", workspace: true, files: func(e Env) []string {
			return []string{filepath.Join(e.appDir(), "Code/User/mcp.json")}
		}},
		{name: "codex", servers: "mcp_servers", files: func(e Env) []string {
			return []string{filepath.Join(cmp.Or(e.get("CODEX_HOME"), filepath.Join(e.UserHome, ".codex")), "config.toml")}
		}},
		{name: "gemini", servers: "mcpServers", files: inHome(".gemini/settings.json")},
	}
}

// Names returns the names that Setup accepts, always in the same order.
func Names() []string { return namesOf(allClients()) }

func namesOf(clients []client) []string {
	names := make([]string, len(clients))
	for i, c := range clients {
		names[i] = c.name
	}
	return names
}

func inHome(name string) func(Env) []string {
	return func(e Env) []string { return []string{filepath.Join(e.UserHome, name)} }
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
		if i := slices.IndexFunc(files, fits); i >= 0 {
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
	// Claude Code's file lies in the user's home, so the existence of its folder proves nothing.
	return c.name != claudeCode && slices.ContainsFunc(files, folderExists)
}

// exists counts a dangling link too: the user has said where the file belongs.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func folderExists(path string) bool { return exists(filepath.Dir(path)) }

func (e Env) get(name string) string {
	if e.Getenv == nil {
		return ""
	}
	return e.Getenv(name)
}

// appDir is where desktop applications keep their settings.
func (e Env) appDir() string {
	switch e.GOOS {
	case "darwin":
		return filepath.Join(e.UserHome, "Library/Application Support")
	case "windows":
		return cmp.Or(e.get("APPDATA"), filepath.Join(e.UserHome, "AppData/Roaming"))
	}
	return e.xdgConfigDir()
}

func (e Env) xdgConfigDir() string {
	if dir := e.get("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(e.UserHome, ".config")
}

func (e Env) claudeDir() string {
	return cmp.Or(e.get("CLAUDE_CONFIG_DIR"), filepath.Join(e.UserHome, ".claude"))
}

func (e Env) hooksFile() string { return filepath.Join(e.claudeDir(), "settings.json") }
