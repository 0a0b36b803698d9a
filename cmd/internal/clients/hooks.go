package clients

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

// wanted says which hooks a client is to have. The zero value keeps those that it has, and only updates them.
type wanted struct{ add, noCapture bool }

func (c client) hooksChange(env Env, t target, w wanted) change {
	ch := change{label: c.name + " hooks", path: c.hooksFile(env), ownFile: c.format() == hooks.Copilot || c.openCode}
	if c.format() == hooks.Copilot {
		ch.label += " (Copilot CLI and VS Code share them)"
	}
	if c.openCode {
		capture := !w.noCapture && (w.add || HasHook(env, c.name, hooks.TurnEnd))
		ch.snippet = plugin(t, capture)
		ch.add, ch.remove = replacePlugin(ch.snippet), replacePlugin(nil)
		return ch
	}
	register := func(w wanted) func([]byte) ([]byte, error) {
		return editor(parseJSON, func(d *jsonDocument) error { return c.registerHooks(d, t, env.GOOS, w) })
	}
	ch.snippet, _ = register(wanted{add: true, noCapture: w.noCapture})(nil) // only the user's content can make it fail
	ch.add = register(w)
	ch.remove = editor(parseJSON, func(d *jsonDocument) error {
		for _, b := range append(hooks.Bindings(c.name), c.retired()...) {
			c.removeHooks(d, b, t.binary)
		}
		return nil
	})
	if c.name == hooks.Codex {
		ch.notice = "Codex runs a new or changed hook only once you trust it: " + trustFix + "."
	}
	return ch
}

// format returns the value of --client in c's hooks. VS Code and Copilot CLI share one file.
func (c client) format() string {
	if c.name == hooks.VSCode {
		return hooks.Copilot
	}
	return c.name
}

// retired returns where an earlier release put a hook that now belongs to another event.
func (c client) retired() []hooks.Binding {
	if c.format() != hooks.Copilot {
		return nil
	}
	return []hooks.Binding{{Subcommand: hooks.PreEdit, Event: "PreToolUse"}}
}

// mentionsHooks reports whether the client may have our hooks. A file that has
// none need not even parse, unless hooks are to be added to it.
func (c client) mentionsHooks(env Env) bool {
	if c.hooksFile == nil {
		return false
	}
	s, _ := readSnapshot(c.hooksFile(env)) // what cannot be read mentions nothing
	if c.openCode {
		return pluginTarget().Match(s.data)
	}
	return slices.ContainsFunc(hooks.Bindings(c.name), func(b hooks.Binding) bool {
		return regexp.MustCompile(`\bhook( +--.*)? `+b.Subcommand).Match(s.data) || bytes.Contains(s.data, []byte(`"hook"`)) && bytes.Contains(s.data, stringValue(b.Subcommand))
	})
}

// HasHook reports whether the named client's own settings run a subcommand of `thinklog hook`.
func HasHook(env Env, name, subcommand string) bool {
	return slices.ContainsFunc(allClients(), func(c client) bool {
		if c.name != name && c.format() != name || c.hooksFile == nil {
			return false
		}
		s, _ := readSnapshot(c.hooksFile(env))
		if c.openCode {
			return pluginTarget().Match(s.data) && (subcommand != hooks.TurnEnd || pluginCaptures().Match(s.data))
		}
		self, _ := os.Executable() // in case it was renamed
		d, err := parseJSON(s.data)
		return err == nil && slices.ContainsFunc(hooks.Bindings(name), func(b hooks.Binding) bool {
			return b.Subcommand == subcommand && c.findHooks(d, b, self) != nil
		})
	})
}

// A hook is a command in the settings that runs `thinklog hook`.
type hook struct {
	group, index int // hooks.EVENT[group].hooks[index], or hooks.EVENT[group] in a flat file
	item         node
	words        []word
	// scripted is set if the command does more than run thinklog. It is then
	// the user's work, and is neither changed, removed nor added a second time.
	scripted bool
}

// findHooks recognises our binary by its name, or by being the given one.
func (c client) findHooks(d *jsonDocument, b hooks.Binding, binary string) (found []hook) {
	for g, group := range d.find("hooks", b.Event).items() {
		items := group.member("hooks").items()
		if c.flatHooks {
			items = []node{group}
		}
		for i, item := range items {
			words, compound := wordsOf(item)
			for w := 0; w+2 < len(words); w++ {
				program := strings.ReplaceAll(words[w].text, `\`, "/")
				ours := strings.HasPrefix(path.Base(program), serverName) || program == strings.ReplaceAll(binary, `\`, "/")
				at := eventIndex(words[w:])
				if ours && at > 0 && words[w+at].text == b.Subcommand {
					found = append(found, hook{g, i, item, words, compound || w > 0})
					break
				}
			}
		}
	}
	return found
}

// eventIndex returns where EVENT is in the words `thinklog hook EVENT`, or 0. Flags may come between them.
func eventIndex(words []word) int {
	afterHook := false
	for i := 1; i < len(words); i++ {
		text := words[i].text
		switch {
		case strings.HasPrefix(text, "-"):
			if !strings.Contains(text, "=") && text != "--no-redact" {
				i++ // its value
			}
		case afterHook:
			return i
		case text != "hook":
			return 0
		default:
			afterHook = true
		}
	}
	return 0
}

// wordsOf reads a hook's command, which is a line for a shell unless it has args.
func wordsOf(item node) (words []word, compound bool) {
	command := item.member("command").raw().text()
	args, direct := item.member("args").raw().list()
	if !direct {
		return splitShell(strings.TrimSuffix(command, guard))
	}
	for _, text := range append([]string{command}, args...) {
		words = append(words, word{text: text})
	}
	return words, false
}

// guard ends a hook's command, because clients take some exit codes as an order to block a prompt, deny a tool or
// make the agent go on. Gemini CLI takes the 127 of a binary that has moved so, and all take the 2 of a crash.
const guard = " || true"

// guardOf returns "" on Windows, where no one syntax suits every shell. It also does for session-start, which can block
// nothing, and which has to be the client's own child to find its server.
func guardOf(b hooks.Binding, goos string) string {
	if goos == "windows" || b.Subcommand == hooks.SessionStart {
		return ""
	}
	return guard
}

// registerHooks points our hooks at t. With w.add it creates the missing ones, and names the client in those that do not.
func (c client) registerHooks(d *jsonDocument, t target, goos string, w wanted) error {
	flags := [][2]string{{"--home", t.home}}
	if w.add {
		flags = append(flags, [2]string{"--client", c.format()})
	}
	if w.add && c.name == hooks.Cursor && d.get("version") == nil {
		if err := d.set([]string{"version"}, rawValue("1")); err != nil {
			return err
		}
	}
	for _, b := range hooks.Bindings(c.name) {
		if b.Subcommand == hooks.TurnEnd && w.noCapture {
			c.removeHooks(d, b, t.binary)
			continue
		}
		var command string // of a hook to add
		if w.add {
			command = fmt.Sprintf("%s hook %s --client %s --home %s", QuoteShell(t.binary, goos), b.Subcommand, c.format(), QuoteShell(t.home, goos))
		}
		for _, old := range c.retired() {
			if old.Subcommand == b.Subcommand {
				command = cmp.Or(c.removeHooks(d, old, t.binary), command)
			}
		}
		if command != "" && c.findHooks(d, b, t.binary) == nil {
			if err := c.addHook(d, b, command); err != nil {
				return err
			}
		}
		suffix := guardOf(b, goos)
		if c.name == hooks.Codex && !w.add {
			suffix = "" // Codex would skip the changed hook until the user trusts it again
		}
		for _, h := range c.findHooks(d, b, t.binary) {
			if err := h.repoint(t.binary, flags, goos, suffix); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c client) addHook(d *jsonDocument, b hooks.Binding, command string) error {
	groups, err := d.make([]string{"hooks", b.Event}, rawValue("[]"))
	if err != nil {
		return err
	}
	if groups.value.Value.Kind() != '[' {
		return fmt.Errorf("hooks.%s is not a list", b.Event)
	}
	var matcher string
	if b.Matcher != "" {
		matcher = fmt.Sprintf(`"matcher": %s, `, stringValue(b.Matcher))
	}
	fields := fmt.Sprintf(`"type": "command", "command": %s`, stringValue(command))
	if !c.flatHooks {
		fields = `"hooks": [{` + fields + `}]`
	}
	return groups.add("", rawValue("{"+matcher+fields+"}"))
}

// repoint swaps in the binary and the flags' values, and keeps the user's other flags.
func (h hook) repoint(binary string, flags [][2]string, goos, suffix string) error {
	if h.scripted {
		return nil
	}
	command, args := h.item.member("command"), h.item.member("args")
	line, words := command.raw().text(), textsOf(h.words)
	if _, direct := args.raw().list(); direct {
		for _, f := range flags {
			words = withFlag(words, f[0], f[1])
		}
		line = binary
		if !slices.Equal(words, textsOf(h.words)) {
			if err := args.replace(listValue(words[1:])); err != nil {
				return err
			}
		}
	} else {
		for _, f := range flags {
			line = withShellFlag(line, f[0], QuoteShell(f[1], goos))
		}
		line = string(splice([]byte(line), h.words[0].span, QuoteShell(binary, goos)))
		line = strings.TrimSuffix(line, suffix) + suffix
	}
	if line == command.raw().text() {
		return nil
	}
	return command.replace(stringValue(line))
}

// withShellFlag sets a flag in the line `thinklog hook EVENT ...`.
func withShellFlag(line, name, quoted string) string {
	words, _ := splitShell(line)
	i, prefix := findFlag(textsOf(words), name)
	if i >= 0 {
		return string(splice([]byte(line), words[i].span, prefix+quoted))
	}
	return string(splice([]byte(line), at(words[eventIndex(words)].span.end), " "+name+" "+quoted))
}

// removeHooks removes our hooks of one binding, and the lists that held nothing else. It returns the command of one of them.
func (c client) removeHooks(d *jsonDocument, b hooks.Binding, binary string) (command string) {
	found := slices.DeleteFunc(c.findHooks(d, b, binary), func(h hook) bool { return h.scripted })
	if len(found) == 0 {
		return ""
	}
	command = found[0].item.member("command").raw().text()
	for _, h := range slices.Backward(found) {
		groups := d.find("hooks", b.Event)
		if c.flatHooks {
			groups.delete(h.group)
			continue
		}
		list := groups.items()[h.group].member("hooks")
		list.delete(h.index)
		if list.empty() {
			groups.delete(h.group)
		}
	}
	d.prune([]string{"hooks", b.Event})
	if c.name != hooks.Cursor { // which calls a file without that table invalid
		d.prune([]string{"hooks"})
	}
	return command
}
