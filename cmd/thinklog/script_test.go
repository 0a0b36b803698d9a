package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestCommands runs testdata/script. Beside exec, a script has "exits CODE ARGS...", which runs thinklog.
func TestCommands(t *testing.T) {
	check(t, dependOnSources())
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
			env.Setenv("USERPROFILE", filepath.Join(env.WorkDir, "user"))
			env.Setenv("THINKLOG_PROJECT", "billing")
			env.Setenv("GORACE", os.Getenv("GORACE"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, arguments []string) {
				if err := ts.Exec("thinklog", arguments[1:]...); err == nil || err.Error() != "exit status "+arguments[0] {
					ts.Fatalf("want exit status %s, got %v", arguments[0], err)
				}
			},
		},
	})
}

func TestEveryCommandHasAnExample(t *testing.T) {
	h := newHome(t)
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(h.run("--help"), -1)
	if len(commands) < 20 {
		t.Fatalf("the help lists only %d commands", len(commands))
	}
	for _, command := range commands {
		if command[1] != "help" {
			contains(t, h.run(command[1], "--help"), "Examples:", "thinklog "+command[1])
		}
	}
}

// TestREADME runs the README's console blocks in order. What follows a command must be
// its output, line for line, where … stands for any text and times may differ.
func TestREADME(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no sh")
	}
	readme, err := os.ReadFile(filepath.Join("..", "..", "README.md"))
	check(t, err)
	h := newHome(t).in("billing-api")
	h.Binary, h.Env = shell, []string{"PATH=" + filepath.Dir(binary)}
	dates, ran := regexp.MustCompile(`\d{4}-\d\d-\d\d( \d\d:\d\d)?`), 0
	for _, block := range regexp.MustCompile("(?s)```console(\n.*?)```").FindAllStringSubmatch(string(readme), -1) {
		for _, example := range strings.Split(block[1], "\n$ ")[1:] {
			command, want, _ := strings.Cut(example, "\n")
			for strings.Count(command, "'")%2 == 1 { // a quoted argument goes on
				var line string
				line, want, _ = strings.Cut(want, "\n")
				command += "\n" + line
			}
			pattern := strings.ReplaceAll(regexp.QuoteMeta(dates.ReplaceAllString(strings.TrimSpace(want), "…")), "…", "(?s:.*)")
			if got := strings.TrimSpace(h.run("-c", command)); !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
				t.Errorf("%s printed:\n%s\nbut the README has:\n%s", command, got, want)
			}
			ran++
		}
	}
	if ran < 4 {
		t.Errorf("found only %d examples", ran)
	}
}
