package clients

import (
	"cmp"
	"path/filepath"
)

// Env is what this package may know of the user's machine.
type Env struct {
	// UserHome is the user's home folder, and GOOS a value of runtime.GOOS.
	UserHome, GOOS string
	// Getenv reads the environment. Nil stands for an empty one.
	Getenv func(string) string
}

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
	dir := e.get("XDG_CONFIG_HOME")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(e.UserHome, ".config")
}

func (e Env) claudeDir() string {
	return cmp.Or(e.get("CLAUDE_CONFIG_DIR"), filepath.Join(e.UserHome, ".claude"))
}

func (e Env) home() string { return e.UserHome }

func (e Env) clineDir() string {
	return cmp.Or(e.get("CLINE_DIR"), filepath.Join(e.UserHome, ".cline"))
}

func (e Env) codexDir() string {
	return cmp.Or(e.get("CODEX_HOME"), filepath.Join(e.UserHome, ".codex"))
}

func (e Env) copilotDir() string {
	return cmp.Or(e.get("COPILOT_HOME"), filepath.Join(e.UserHome, ".copilot"))
}

func (e Env) geminiDir() string {
	return filepath.Join(cmp.Or(e.get("GEMINI_CLI_HOME"), e.UserHome), ".gemini")
}

func (e Env) openCodeDir() string { return filepath.Join(e.xdgConfigDir(), "opencode") }
