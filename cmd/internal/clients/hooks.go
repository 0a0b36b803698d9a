package clients

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

const hooksLabel = claudeCode + " hooks"

// A hookEvent pairs Claude Code's name for an event with our `hook` subcommand.
type hookEvent struct{ name, subcommand string }

func hookEvents() []hookEvent {
	return []hookEvent{{"SessionStart", "session-start"}, {"PostCompact", "post-compact"}}
}

// mentionsHooks reports whether a file may hold our hooks. One that does not
// need not even parse, unless hooks are to be added to it.
func mentionsHooks(data []byte) bool {
	return slices.ContainsFunc(hookEvents(), func(e hookEvent) bool {
		return bytes.Contains(data, []byte("hook "+e.subcommand))
	})
}

// A hook is a command in the settings that runs `thinklog hook`.
type hook struct {
	group, index int // hooks.EVENT[group].hooks[index]
	command      node
	words        []word
	// scripted is set if the command does more than run thinklog. It is then
	// the user's work, and is neither changed, removed nor added a second time.
	scripted bool
}

// findHooks recognises our binary by its name, or by being the given one.
func findHooks(d *jsonDocument, e hookEvent, binary string) []hook {
	var hooks []hook
	for g, group := range d.find("hooks", e.name).items() {
		for i, item := range group.member("hooks").items() {
			command := item.member("command")
			words, compound := splitShell(command.raw().text())
			for w := 0; w+2 < len(words); w++ {
				program := strings.ReplaceAll(words[w].text, `\`, "/")
				ours := strings.HasPrefix(path.Base(program), serverName) || program == strings.ReplaceAll(binary, `\`, "/")
				if ours && words[w+1].text == "hook" && words[w+2].text == e.subcommand {
					hooks = append(hooks, hook{g, i, command, words, compound || w > 0})
					break
				}
			}
		}
	}
	return hooks
}

// registerHooks points our hooks at t. With add set it creates the missing ones.
func registerHooks(d *jsonDocument, t target, goos string, add bool) error {
	binary, home := QuoteShell(t.binary, goos), QuoteShell(t.home, goos)
	for _, e := range hookEvents() {
		hooks := findHooks(d, e, t.binary)
		for _, h := range hooks {
			if err := h.repoint(binary, home); err != nil {
				return err
			}
		}
		if len(hooks) > 0 || !add {
			continue
		}
		groups, err := d.make([]string{"hooks", e.name}, rawValue("[]"))
		if err != nil {
			return err
		}
		if groups.value.Value.Kind() != '[' {
			return fmt.Errorf("hooks.%s is not a list", e.name)
		}
		command := stringValue(binary + " hook " + e.subcommand + " --home " + home)
		if err := groups.add("", fmt.Appendf(nil, `{"hooks": [{"type": "command", "command": %s}]}`, command)); err != nil {
			return err
		}
	}
	return nil
}

// repoint swaps in the quoted binary and home and keeps the user's other flags.
func (h hook) repoint(binary, home string) error {
	if h.scripted {
		return nil
	}
	old := h.command.raw().text()
	line := []byte(old)
	if i, prefix := findFlag(textsOf(h.words), "--home"); i >= 0 {
		line = splice(line, h.words[i].span, prefix+home)
	} else {
		line = splice(line, at(h.words[2].span.end), " --home "+home)
	}
	if line = splice(line, h.words[0].span, binary); string(line) == old {
		return nil
	}
	return h.command.replace(stringValue(string(line)))
}

// unregisterHooks removes our hooks, and the lists that held nothing else.
func unregisterHooks(d *jsonDocument, binary string) {
	for _, e := range hookEvents() {
		hooks := slices.DeleteFunc(findHooks(d, e, binary), func(h hook) bool { return h.scripted })
		for _, h := range slices.Backward(hooks) {
			groups := d.find("hooks", e.name)
			list := groups.items()[h.group].member("hooks")
			if list.delete(h.index); list.empty() {
				groups.delete(h.group)
			}
		}
		if len(hooks) > 0 {
			d.prune([]string{"hooks", e.name})
			d.prune([]string{"hooks"})
		}
	}
}
