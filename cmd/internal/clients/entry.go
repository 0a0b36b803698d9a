package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

// A target is what the clients should start.
type target struct{ binary, home string }

// An entry is a client's record of the thinklog server.
type entry struct {
	command string
	args    []string
	env     map[string]string
	remote  bool   // it names a URL and no command
	enable  string // if the entry is switched off, how to switch it on
}

// entryPath returns where our entry is in d, or belongs.
func (c client) entryPath(d document) []string {
	flat := []string{c.servers, serverName}
	if !c.openCode || d.get(flat...) != nil {
		return flat
	}
	// Version 2 nests its servers. In version 1 the same key would be a server
	// that happens to be called "servers".
	if d.get(c.servers, "servers").isTable() && d.get(c.servers, "servers", "type").text() == "" {
		return []string{c.servers, "servers", serverName}
	}
	return flat
}

// commandPath returns where the entry's command is. Cline may keep it in a table of its own, which then wins.
func (c client) commandPath(d document) []string {
	path := c.entryPath(d)
	nested := under(path, "transport")
	if d.get(nested...).isTable() {
		return nested
	}
	return path
}

func under(path []string, key string) []string { return append(slices.Clip(path), key) }

// entry reads our entry. Fields of the wrong type read as absent.
func (c client) entry(d document) (e entry, found bool) {
	path := c.entryPath(d)
	v := d.get(path...)
	if v == nil || string(v) == "null" {
		return e, false
	}
	get := func(key string) rawValue { return d.get(under(c.commandPath(d), key)...) }
	envKey := "env"
	if c.openCode {
		envKey = "environment"
		words, _ := get("command").list()
		if len(words) > 0 {
			e.command, e.args = words[0], words[1:]
		}
	} else {
		e.command = get("command").text()
		e.args, _ = get("args").list()
	}
	_ = json.Unmarshal(get(envKey), &e.env) // the variables that are strings are still read
	e.remote = e.command == "" && (get("url") != nil || get("httpUrl") != nil || get("serverUrl") != nil)
	if string(d.get(under(path, "disabled")...)) == "true" {
		e.enable = `set "disabled" to false`
	} else if string(d.get(under(path, "enabled")...)) == "false" {
		e.enable = `set "enabled" to true`
	}
	return e, true
}

// registeredIn reports whether the file can be read and has our entry.
func (c client) registeredIn(path string) bool {
	d, err := readDocument(path)
	if err != nil {
		return false
	}
	_, found := c.entry(d)
	return found
}

// register adds our entry to d, or points the existing one at t and leaves the
// rest of it as the user made it.
func (c client) register(d document, t target) error {
	old, found := c.entry(d)
	if old.remote {
		return fmt.Errorf("its %s entry names a remote server; to replace that, run `thinklog setup %s --remove` first", serverName, c.name)
	}
	path := c.commandPath(d)
	args := c.serveArgs(old.args, t.home)
	var fields []field
	if c.transport != "" && d.get(under(path, "type")...) == nil {
		fields = append(fields, field{"type", stringValue(c.transport)})
	}
	if c.openCode {
		fields = append(fields, field{"command", listValue(append([]string{t.binary}, args...))})
	} else {
		fields = append(fields, field{"command", stringValue(t.binary)}, field{"args", listValue(args)})
	}
	switch {
	case found:
	case !c.openCode:
		fields = append(fields, c.defaults...)
	case len(path) == 2:
		fields = append(fields, field{"enabled", rawValue("true")})
	default:
		fields = append(fields, field{"disabled", rawValue("false")})
	}
	for _, f := range fields {
		key := under(path, f.key)
		if f.value.text() != "" && sameValue(d.get(key...), f.value) {
			continue // keep the user's spelling of the same string
		}
		if err := d.set(key, f.value); err != nil {
			return err
		}
	}
	now, _ := c.entry(d)
	if now.command != t.binary || !slices.Equal(now.args, args) {
		return errors.New("the new entry does not read back as it was written")
	}
	return nil
}

func (c client) unregister(d document) error {
	path := c.entryPath(d)
	if d.get(path...) == nil {
		return nil
	}
	if err := d.remove(path); err != nil {
		return err
	}
	// OpenCode's nested table stays even when empty: it shows the version.
	if len(path) == 2 {
		d.prune(path[:1])
	}
	return nil
}

// serveArgs returns the arguments for home, keeping the user's flags from old.
func (c client) serveArgs(old []string, home string) []string {
	args := slices.Clone(old)
	i := slices.Index(args, "serve")
	switch {
	case i < 0:
		args = []string{"serve"}
	case !strings.HasPrefix(args[0], "--"):
		args = args[i:] // what came before was for a launcher such as `go run`
	}
	args = withFlag(args, "--home", home)
	i, prefix := findFlag(args, "--project")
	switch {
	case i < 0 && c.workspace:
		return append(args, "--project", workspaceFolder)
	case !c.failsWithoutFolder(args):
		return args
	case prefix == "":
		return slices.Delete(args, i-1, i+1)
	default:
		return slices.Delete(args, i, i+1)
	}
}

const workspaceFolder = "${workspaceFolder}"

// failsWithoutFolder reports whether VS Code would refuse to start a server with these arguments in a window that has no folder, or several.
func (c client) failsWithoutFolder(args []string) bool {
	i, prefix := findFlag(args, "--project")
	return c.name == hooks.VSCode && i >= 0 && args[i] == prefix+workspaceFolder
}

// withFlag sets a flag's value in args, or adds the flag.
func withFlag(args []string, name, value string) []string {
	i, prefix := findFlag(args, name)
	if i < 0 {
		return append(args, name, value)
	}
	args[i] = prefix + value
	return args
}

// findFlag returns the index of the argument that holds the flag's last value,
// or -1, and what precedes the value in that argument.
func findFlag(args []string, name string) (index int, prefix string) {
	for i, arg := range slices.Backward(args) {
		if strings.HasPrefix(arg, name+"=") {
			return i, name + "="
		}
		if arg == name && i+1 < len(args) {
			return i + 1, ""
		}
	}
	return -1, ""
}
