package main_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// These are things that clients and models really send.

func TestTagsAndPlaceholders(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	c := h.serve("--project", "[undefined]")
	c.call("think", args{"thought": "a", "tags": "db, perf", "project": "[undefined]"})
	c.call("think", args{"thought": "b", "tags": []string{"one, really"}, "project": `C:\dev\app`})
	c.call("think", args{"thought": "c", "project": `C:\Program Files\Editor`})
	want := []string{"shop thought[db perf] [] a", "app thought[one, really] [] b", "unfiled thought[] [] c"}
	if diff := cmp.Diff(want, h.described()); diff != "" || len(h.entries()[0].Tags) != 2 {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMalformedThoughtsAreKeptWithAWarning(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	leaked, escaped := `Use an index.</thought><parameter name="tags">["db"]`, `## Problem\nSlow.\n\n## Decision\nUse an index.`
	contains(t, c.think(leaked), "tool-call markup")
	contains(t, c.think(escaped), `written out as \n`)
	for _, sound := range []string{"The parser splits at \"\\n\\n\" and in C:\\new\\notes", "Strip `</thought><parameter` first", "<thought>x</thought>", "Split on `\\n## ` first"} {
		lacks(t, c.think(sound), "tool-call markup", "written out")
	}
	h.intact(leaked, escaped)
}

func TestHomeWithAVariable(t *testing.T) {
	t.Parallel()
	h := newFileHome(t).in("work")
	h.Env = []string{"DATA=" + filepath.Join(h.User, "data")}
	for written, want := range map[string]string{"${HOME}/a": "a", "$HOME/b": "b", "${userHome}/c": "c", "~/d": "d", "${env:DATA}/e": "data/e"} {
		h.run("think", "--home", written, "x")
		if _, err := os.Stat(filepath.Join(h.User, want, "journal.db")); err != nil {
			t.Errorf("%s: %v", written, err)
		}
	}
	_, err := h.Run("think", "--home", "${workspaceFolder}/j", "x")
	contains(t, fmt.Sprint(err), "exit status 2", "workspaceFolder has no value")
	if made, _ := os.ReadDir(h.Work); len(made) > 0 {
		t.Errorf("%s was made", made[0].Name())
	}
	check(t, os.Rename(filepath.Join(h.User, "a"), filepath.Join(h.Work, "${OLD}")))
	contains(t, h.run("think", "--home", "${OLD}", "a journal that has such a name stays in use"), "Thought #2")
}

func TestImportReadsOtherTimesAndDoubtsSessions(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	file := h.file("lines", `{"thought": "a", "timestamp": "2026-03-25T14:02:00Z", "session": "SPRING"}
{"thought": "b", "timestamp": "teatime", "session": "spring"}`)
	contains(t, h.stderr("import", file), `line 2: the sessions "SPRING" and "spring"`, "line 2: its timestamp")
	contains(t, h.entries()[0].Time.String(), "2026-03-25 14:02")
}

func TestExportsForOtherTools(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "## Decision\nडेटाबेस बदलें")
	h.run("think", "--project", "other", "two\nlines")
	h.run("export", "--format", "madr", "--output", "adr")
	h.read("adr/0001-डेटाबेस-बदलें.md")
	if out := h.run("export", "--format", "otlp"); strings.Count(out, "\n") != 1 || !json.Valid([]byte(out)) || strings.Count(out, `"spanId"`) != 2 {
		t.Errorf("want one request on one line:\n%s", out)
	}
}

func TestReadOnlyHint(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]int{"--read-only-hint=false": 2, "--read-only-hint": 4} {
		c := newHome(t).serve(flag)
		tools := c.ask("tools/list", nil)
		if strings.Count(tools, `"readOnlyHint":true`) != want || strings.Count(tools, `"idempotentHint":true`) != 2 {
			t.Errorf("%s: %s", flag, tools)
		}
		contains(t, c.think("it is still recorded"), "Thought #1")
	}
}

// VS Code starts a server of the user's settings in the home folder.
func TestProjectFromTheClientsRoots(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the URLs differ")
	}
	h := newHome(t)
	c := h.start()
	hello := driver.Hello("2025-11-25")
	hello["capabilities"] = args{"roots": args{"listChanged": true}}
	c.ask("initialize", hello)
	notice := "initialized"
	for want, roots := range map[string][]args{
		"my shop": {{"uri": "file:///src/my%20shop"}}, "unfiled": {{"uri": "file:///src/a"}, {"uri": "file:///src/b"}}, "web": {{"uri": "file:///src/web"}},
	} {
		fmt.Fprintln(c.In, encode(args{"jsonrpc": "2.0", "method": "notifications/" + notice}))
		request, err := c.Receive()
		check(t, err)
		fmt.Fprintln(c.In, encode(args{"jsonrpc": "2.0", "id": request.ID, "result": args{"roots": roots}}))
		contains(t, c.think("in "+want), "Project: "+want)
		notice = "roots/list_changed"
	}
	check(t, c.Close())
}
