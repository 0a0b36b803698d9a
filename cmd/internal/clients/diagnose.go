package clients

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

// Check is one line of the doctor's report. Fix is set whenever OK is false.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Diagnose returns a check for each installed client, named after it, and one
// for its hooks if there are any. A check reports the first problem it
// meets. The last step starts the server as the client would, which takes at
// most ten seconds for each distinct entry. No settings are changed.
func Diagnose(ctx context.Context, env Env, home string) []Check {
	d := doctor{env: env, home: home, handshakes: map[string]error{}}
	var checks []Check
	for _, c := range allClients() {
		if !c.installed(env) {
			continue
		}
		checks = append(checks, d.checkClient(ctx, c))
		if c.mentionsHooks(env) {
			if check, found := d.checkHooks(c); found {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

// AnyGoesByTheHome reports whether a client starts thinklog without naming a database, and so leaves that to the home.
func AnyGoesByTheHome(env Env) bool {
	return slices.ContainsFunc(allClients(), func(c client) bool {
		doc, err := readDocument(c.file(env))
		if err != nil {
			return false
		}
		e, found := c.entry(doc)
		flag, _ := findFlag(e.args, "--database")
		return found && !e.remote && flag < 0 && e.env["THINKLOG_DATABASE"] == ""
	})
}

type doctor struct {
	env        Env
	home       string
	handshakes map[string]error // by command line and environment, which most clients share
}

func (d doctor) checkClient(ctx context.Context, c client) Check {
	path := c.file(d.env)
	setup := fmt.Sprintf("run `thinklog setup %s`", c.name)
	problem := func(detail, fix string) Check { return Check{Name: c.name, Detail: detail, Fix: fix} }

	doc, err := readDocument(path)
	if err != nil {
		return problem(fmt.Sprintf("cannot read %s: %v", path, err), "repair that file, then "+setup)
	}
	e, found := c.entry(doc)
	switch {
	case !found:
		return Check{Name: c.name, OK: true, Detail: "installed, but thinklog is not registered; to add it, " + setup}
	case e.enable != "":
		return problem("the thinklog entry is disabled", e.enable+" in "+path)
	case c.name == hooks.Gemini && !e.remote && !hasPolicy(d.env):
		return problem("no policy names thinklog, so `gemini -p` and plan mode list none of its tools", setup)
	case c.failsWithoutFolder(e.args):
		return problem("the entry in "+path+" has "+workspaceFolder+", so it does not start in a window with no folder or several", setup)
	case e.remote:
		return Check{Name: c.name, OK: true, Detail: "the entry in " + path + " names a remote server, which was not contacted"}
	case e.command == "":
		return problem("the entry in "+path+" has no command", setup)
	}
	program, err := findProgram(e.command, cmp.Or(e.env["PATH"], d.env.get("PATH")))
	if err != nil {
		return problem(fmt.Sprintf("the entry in %s cannot start: %v", path, err), setup)
	}
	// Clients pass on little of the environment, so only the entry's counts.
	home := d.homeOf(e.args, e.env["THINKLOG_HOME"])
	if !samePath(home, d.home) {
		return problem(d.otherHome("the entry in "+path, home), d.fixHome(c.name))
	}

	key := fmt.Sprintf("%q %q %q", program, e.args, e.env)
	err, tried := d.handshakes[key]
	if !tried {
		err = handshake(ctx, d.env, program, e)
		d.handshakes[key] = err
	}
	if err != nil {
		return problem(fmt.Sprintf("the handshake with %s failed: %v", program, err),
			fmt.Sprintf("check the entry's arguments and environment in %s, or %s", path, setup))
	}
	return Check{Name: c.name, OK: true, Detail: fmt.Sprintf("registered in %s; the server starts and offers think", path)}
}

// homeOf returns the home that thinklog would choose with these arguments and
// this value of THINKLOG_HOME.
func (d doctor) homeOf(args []string, variable string) string {
	i, prefix := findFlag(args, "--home")
	if i >= 0 {
		variable = args[i][len(prefix):]
	}
	home, _ := d.env.Expand(cmp.Or(variable, DefaultHome))
	return home
}

func (d doctor) otherHome(subject, home string) string {
	return fmt.Sprintf("%s uses the home %s, not %s, so it writes to another journal", subject, home, d.home)
}

func (d doctor) fixHome(name string) string {
	return fmt.Sprintf("run `thinklog setup %s --home %s`, or give doctor the other home with --home", name, QuoteShell(d.home, d.env.GOOS))
}

func samePath(a, b string) bool {
	ai, aErr := os.Stat(a)
	bi, bErr := os.Stat(b)
	if aErr == nil && bErr == nil {
		return os.SameFile(ai, bi)
	}
	return filepath.Clean(a) == filepath.Clean(b)
}
