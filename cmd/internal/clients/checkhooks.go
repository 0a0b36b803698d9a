package clients

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/store/lazy"
)

// checkHooks reports the first problem with a client's hooks. found is false if it has none of ours.
func (d doctor) checkHooks(c client) (check Check, found bool) {
	path := c.hooksFile(d.env)
	s, err := readSnapshot(path)
	var doc *jsonDocument
	if err == nil && !c.openCode {
		doc, err = parseJSON(s.data)
	}
	found = true
	switch {
	case err != nil:
		check = Check{Detail: fmt.Sprintf("cannot read %s: %v", path, err), Fix: "repair that file, then " + d.mendHooks(c)}
	case c.openCode:
		check = d.checkPlugin(c, s)
	default:
		check, found = d.checkCommands(c, doc, path)
	}
	check.Name, check.OK = c.name+" hooks", check.Fix == ""
	return check, found
}

// mendHooks returns advice that repairs a client's hooks, and does not turn capture on.
func (d doctor) mendHooks(c client) string {
	if HasHook(d.env, c.name, hooks.TurnEnd) {
		return fmt.Sprintf("run `thinklog setup %s --hooks`", c.name)
	}
	return fmt.Sprintf("run `thinklog setup %s --hooks --no-capture`", c.name)
}

func (d doctor) checkPlugin(c client, s snapshot) Check {
	var values []string
	m := pluginTarget().FindSubmatch(s.data)
	if m != nil {
		values, _ = rawValue(bytes.TrimSpace(m[1])).list()
	}
	if len(values) != 2 {
		return Check{Detail: "the plugin " + s.path + " names no binary and home", Fix: d.mendHooks(c)}
	}
	detail := "the plugin is in " + s.path
	if !pluginCaptures().Match(s.data) {
		detail += howToAdd(c, []string{hooks.TurnEnd})
	}
	return cmp.Or(d.checkStart(c, "the plugin "+s.path, []string{values[0], "--home", values[1]}), Check{Detail: detail})
}

func (d doctor) checkCommands(c client, doc *jsonDocument, path string) (check Check, found bool) {
	var e entry // its command identifies the hooks of a binary that was renamed
	settings, err := readDocument(c.file(d.env))
	if err == nil {
		e, _ = c.entry(settings)
	}
	var set, unset []string
	for _, b := range hooks.Bindings(c.name) {
		ours := c.findHooks(doc, b, e.command)
		if len(ours) == 0 {
			unset = append(unset, b.Subcommand)
			continue
		}
		set = append(set, b.Event)
		for _, h := range ours {
			subject := fmt.Sprintf("the %s hook in %s", b.Event, path)
			if !h.scripted {
				check = cmp.Or(check, d.checkStart(c, subject, textsOf(h.words)), d.checkFormat(c, subject, textsOf(h.words)))
			}
			if c.name == hooks.Codex && err == nil && !trusted(settings, doc, path, b.Event, h) {
				check = cmp.Or(check, Check{Detail: subject + " is not trusted as it stands, so Codex skips it", Fix: trustFix})
			}
		}
	}
	for _, b := range c.retired() {
		if c.findHooks(doc, b, e.command) != nil {
			check = cmp.Or(check, Check{Detail: fmt.Sprintf("the %s hook in %s would deny every tool if thinklog moved", b.Event, path), Fix: d.mendHooks(c)})
		}
	}
	if string(doc.get("disableAllHooks")) == "true" || string(doc.get("hooksConfig", "enabled")) == "false" {
		check = cmp.Or(check, Check{Detail: "all hooks are switched off in " + path, Fix: "switch them on there"})
	}
	detail := strings.Join(slices.Compact(set), ", ") + " set in " + path
	return cmp.Or(check, Check{Detail: detail + howToAdd(c, slices.Compact(unset))}), len(set) > 0
}

// howToAdd returns advice on the subcommands that a client's hooks lack. That is no fault, since the user may want it so.
func howToAdd(c client, missing []string) string {
	if len(missing) == 0 {
		return ""
	}
	list := strings.Replace(strings.Join(missing, ", "), hooks.TurnEnd, hooks.TurnEnd+" (capture, which records your requests and their answers)", 1)
	return fmt.Sprintf("; to add %s, run `thinklog setup %s --hooks`", list, c.name)
}

// checkStart returns the zero Check if the command's program exists and it uses the doctor's home.
func (d doctor) checkStart(c client, subject string, words []string) Check {
	program, _ := d.env.Expand(words[0])
	if _, err := findProgram(program, d.env.get("PATH")); err != nil {
		return Check{Detail: fmt.Sprintf("%s cannot start: %v", subject, err), Fix: d.mendHooks(c)}
	}
	home := d.homeOf(words, d.env.get("THINKLOG_HOME"))
	if !samePath(home, d.home) {
		return Check{Detail: d.otherHome(subject, home), Fix: d.fixHome(c.name)}
	}
	return Check{}
}

// checkFormat returns the zero Check if the command answers in a form that the client reads. Two of them read plain text.
func (d doctor) checkFormat(c client, subject string, words []string) Check {
	i, prefix := findFlag(words, "--client")
	named := i >= 0 && client{name: strings.TrimPrefix(words[i], prefix)}.format() == c.format()
	if named || i < 0 && (c.name == claudeCode || c.name == hooks.Codex) {
		return Check{}
	}
	return Check{Detail: subject + " lacks --client " + c.format() + ", so the model does not get its answer", Fix: d.mendHooks(c)}
}

const trustFix = "start Codex, enter /hooks, and trust those of thinklog"

var laterCapital = lazy.Regexp(`\B[A-Z]`)

// trusted reports whether Codex's settings hold the user's consent to a hook as it now stands.
// Codex keeps that under the hook's position, as a hash of its JSON with sorted keys and with the defaults filled in.
func trusted(settings document, doc *jsonDocument, path, event string, h hook) bool {
	type handler struct {
		Async         bool   `json:"async"`
		Command       string `json:"command"`
		StatusMessage string `json:"statusMessage,omitempty"`
		Timeout       int    `json:"timeout"`
		Type          string `json:"type"`
	}
	normal := handler{Timeout: 600}
	if event == "Interrupt" || event == "SessionEnd" {
		normal.Timeout = 1
	}
	_ = json.Unmarshal(h.item.raw(), &normal) // a field of another type leaves the hash wrong, as it should
	name := strings.ToLower(laterCapital().ReplaceAllString(event, "_$0"))
	encoded := plainJSON(struct {
		Event   string    `json:"event_name"`
		Hooks   []handler `json:"hooks"`
		Matcher string    `json:"matcher,omitempty"`
	}{name, []handler{normal}, doc.find("hooks", event).items()[h.group].member("matcher").raw().text()})
	hash := fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))

	var states map[string]struct {
		Hash    string `json:"trusted_hash"`
		Enabled *bool
	}
	_ = json.Unmarshal(settings.get("hooks", "state"), &states) // without any, nothing is trusted
	for key, state := range states {
		file, ours := strings.CutSuffix(key, fmt.Sprintf(":%s:%d:%d", name, h.group, h.index))
		if ours && samePath(file, path) {
			return state.Hash == hash && (state.Enabled == nil || *state.Enabled)
		}
	}
	return false
}
