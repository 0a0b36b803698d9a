//go:build unix

package headless_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/headless"
)

// prompt is more than a pipe holds. No error may repeat its words.
var prompt = strings.Repeat("the door code is swordfish\n", 5000)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAnswer(t *testing.T, with, want string) {
	t.Helper()
	got, err := headless.Ask(t.Context(), with, prompt)
	if err != nil || got != want {
		t.Errorf("got %.200q, %v; want %.200q", got, err, want)
	}
}

func wantFailure(t *testing.T, with, message, output string) {
	t.Helper()
	answer, err := headless.Ask(t.Context(), with, prompt)
	failure, ok := errors.AsType[*headless.Failure](err)
	if !ok || answer != "" {
		t.Fatalf("got %.200q, %v; want a failure", answer, err)
	}
	if !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "swordfish") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %q, want one line with %q and no output", err, message)
	}
	if !strings.Contains(failure.Output, output) || len(failure.Output) > 400 {
		t.Errorf("the output is %q, want a short one with %q", failure.Output, output)
	}
}

func TestCommandAnswers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ line, want string }{
		"reads the prompt":          {"cat", strings.TrimSpace(prompt)},
		"never reads":               {"echo yes", "yes"},
		"warns":                     {"echo 'near your quota' >&2; echo yes", "yes"},
		"runs in an empty folder":   {"ls -A; echo yes", "yes"},
		"is known to be distilling": {"echo $THINKLOG_DISTILLING", "1"},
	} {
		t.Run(name, func(t *testing.T) { wantAnswer(t, c.line, c.want) })
	}
}

func TestCommandFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ line, message, output string }{
		"not found":      {"./swordfish.sh", "give absolute paths", "swordfish.sh"},
		"logged out":     {"cat; echo 'Not logged in'; exit 1", "is logged out", "Not logged in"},
		"no key":         {"echo 'Missing environment variable: MY_API_KEY' >&2; exit 1", "lacks the variable", "MY_API_KEY"},
		"status 401":     {"echo 'HTTP 401' >&2; exit 1", "is logged out", "HTTP 401"},
		"over its quota": {"echo 'Quota exceeded: use another API key' >&2; exit 1", "is over its quota", "Quota exceeded"},
		"a stack trace":  {"echo 'at main.js:429:401' >&2; exit 1", "(exit status 1)", "main.js"},
		"other exit":     {`cat >&2; printf 'swordfish\033end' >&2; exit 3`, "(exit status 3)", "swordfish end"},
		"endless answer": {"yes swordfish", "printed too much", "swordfish"},
		"endless stderr": {"yes swordfish >&2", "printed too much", "swordfish"},
		"empty answer":   {"echo; echo swordfish >&2", "empty answer", "swordfish"},
	} {
		t.Run(name, func(t *testing.T) { wantFailure(t, c.line, c.message, c.output) })
	}
}

func TestParentsSessionIsHidden(t *testing.T) {
	for _, name := range []string{"CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_OAUTH_TOKEN"} {
		t.Setenv(name, name)
	}
	wantAnswer(t, "echo $CLAUDECODE $CLAUDE_PROJECT_DIR $CLAUDE_CODE_SESSION_ID $CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
}

// withGrandchild returns the start of a command line that leaves a stubborn grandchild holding stdout, and the path of a named pipe.
// The grandchild writes its folder to that pipe, which closes when it has ended.
func withGrandchild(t *testing.T) (line, pipe string) {
	pipe = filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	return "exec 3>'" + pipe + "'; (trap '' TERM HUP; sleep 60 & pwd >&3); ", pipe
}

// wantNothingLeft calls end once the command runs. Its processes and its folder must then go.
func wantNothingLeft(t *testing.T, pipe string, end func()) {
	t.Helper()
	f, err := os.Open(pipe)
	must(t, err)
	defer f.Close()
	dir := make([]byte, 4096)
	n, err := f.Read(dir)
	must(t, err)
	began := time.Now()
	end()
	_, err = io.ReadAll(f)
	must(t, err)
	if time.Since(began) > 30*time.Second {
		t.Error("the grandchild was not killed")
	}
	if _, err := os.Stat(strings.TrimSpace(string(dir[:n]))); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
}

func TestNothingOutlivesAnAnswer(t *testing.T) {
	t.Parallel()
	line, pipe := withGrandchild(t)
	done := make(chan struct{})
	go func() {
		defer close(done)
		wantAnswer(t, line+"echo yes", "yes")
	}()
	wantNothingLeft(t, pipe, func() { <-done })
}

func TestNothingOutlivesTheContext(t *testing.T) {
	t.Parallel()
	line, pipe := withGrandchild(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	result := make(chan error, 1)
	go func() {
		_, err := headless.Ask(ctx, line+"echo half; sleep 60", prompt)
		result <- err
	}()
	wantNothingLeft(t, pipe, func() {
		cause := errors.New("out of time")
		cancel(cause)
		if err := <-result; !errors.Is(err, cause) {
			t.Errorf("got %v, want the context's cause", err)
		}
	})
}

// The test runs itself as the caller that is killed.
func TestNothingOutlivesAKilledCaller(t *testing.T) {
	t.Parallel()
	const variable = "THINKLOG_TEST_ASK"
	if os.Getenv(variable) != "" {
		wantAnswer(t, os.Getenv(variable), "")
		return
	}
	line, pipe := withGrandchild(t)
	caller := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = append(os.Environ(), variable+"="+line+"sleep 60")
	must(t, caller.Start())
	wantNothingLeft(t, pipe, func() {
		must(t, caller.Process.Kill())
		_ = caller.Wait()
	})
}
