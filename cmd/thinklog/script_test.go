package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestCommands runs testdata/script. Beside exec, a script has "exits CODE ARGS...", which runs thinklog.
func TestCommands(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
