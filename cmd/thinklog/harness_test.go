package main_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// binary is the real program, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "thinklog-test-")
	if err == nil {
		err = os.Chmod(dir, 0o755) // one test runs it as another user
	}
	if err == nil {
		binary, err = driver.Build(dir)
	}
	// A race is reported in a file, so that it also counts in a process that is killed or is expected to fail.
	if err == nil {
		err = os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+filepath.Join(dir, "race"))
	}
	// The tests start thousands of short processes, and collecting garbage less often saves a sixth of their time. Users have 100.
	if err == nil {
		err = os.Setenv("GOGC", fmt.Sprint(effort(400, 100)))
	}
	// Many tests wait for a process or a timeout, so one test for each core would leave the cores idle. The flag -parallel overrides this.
	if err == nil {
		err = flag.Set("test.parallel", fmt.Sprint(runtime.GOMAXPROCS(0)+4))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := postgrestest.Run(m)
	races, _ := filepath.Glob(filepath.Join(dir, "race.*"))
	for _, path := range races {
		report, _ := os.ReadFile(path)
		fmt.Fprintf(os.Stderr, "FAIL: thinklog has a data race:\n%s", report)
		code = 1
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

// dependOnSources lists every folder of the module. go test reuses a result until a file that
// a running test looked at changes, and it does not see what the build in TestMain reads.
var dependOnSources = sync.OnceValue(func() error {
	return filepath.WalkDir(filepath.Join("..", ".."), func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && d.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
})

// effort returns how much a costly test does: quick in an ordinary run, and thorough if THINKLOG_TEST_THOROUGH is set, as in .ci/run.
func effort(quick, thorough int) int {
	if os.Getenv("THINKLOG_TEST_THOROUGH") != "" {
		return thorough
	}
	return quick
}

// firstOrAll returns the cases of a costly sweep: only the first in an ordinary run, and all in a thorough one.
func firstOrAll[T any](cases ...T) []T { return cases[:effort(1, len(cases))] }

// onlyThorough leaves a test to the thorough run. It is for browser tests, each of which costs seconds, where others still load the same pages.
func onlyThorough(t *testing.T) {
	if effort(0, 1) == 0 {
		t.Skip("this runs only with THINKLOG_TEST_THOROUGH=1")
	}
}

type args = driver.Args

// home is a scratch journal whose helpers fail the test.
type home struct {
	driver.Home
	t *testing.T
}

// newHome returns an empty journal, in the database that this run is for.
func newHome(t *testing.T) home {
	h := sqliteHome(t)
	h.Database = postgrestest.Database(t)
	return h
}

// newFileHome is for a test of the SQLite file itself.
func newFileHome(t *testing.T) home {
	postgrestest.OnlySQLite(t)
	return sqliteHome(t)
}

// otherHost returns a new home on h's database.
func (h home) otherHost() home {
	other := sqliteHome(h.t)
	other.Database = h.Database
	return other
}

func sqliteHome(t *testing.T) home {
	check(t, dependOnSources())
	user := t.TempDir()
	t.Cleanup(func() { // a survey that a hook has started may still be writing there
		for try := 0; try < 100 && os.RemoveAll(user) != nil; try++ {
			time.Sleep(20 * time.Millisecond)
		}
	})
	return home{driver.Home{Binary: binary, User: user, Dir: filepath.Join(user, "journal")}, t}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contains fails unless text holds each of the parts.
func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%.3000s", part, text)
		}
	}
}

// lacks fails if text holds any of the parts.
func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%.3000s", part, text)
		}
	}
}

// run returns the stdout of a command that must succeed.
func (h home) run(arguments ...string) string {
	h.t.Helper()
	out, err := h.Run(arguments...)
	check(h.t, err)
	return out
}

// fail returns the stderr of a command that must exit 1.
func (h home) fail(arguments ...string) string {
	h.t.Helper()
	out, err := h.Run(arguments...)
	if err == nil || !strings.Contains(err.Error(), "exit status 1:") {
		h.t.Fatalf("thinklog %v: want exit 1, got %v\n%s", arguments, err, out)
	}
	return err.Error()
}

// stderr returns the stderr of a command that must succeed.
func (h home) stderr(arguments ...string) string {
	h.t.Helper()
	cmd, log := h.Command(arguments...), new(driver.Log)
	if cmd.Stderr = log; cmd.Run() != nil {
		h.t.Fatalf("thinklog %v failed: %s", arguments, log)
	}
	return log.String()
}

// token adds a token and returns its secret.
func (h home) token(arguments ...string) string {
	h.t.Helper()
	return strings.TrimSpace(h.run(append([]string{"token", "add"}, arguments...)...))
}

// file writes a file outside the journal's folder and returns its path.
func (h home) file(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.User, name)
	check(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(h.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// read returns the content of a file that file could have written.
func (h home) read(name string) string {
	h.t.Helper()
	content, err := os.ReadFile(filepath.Join(h.User, name))
	check(h.t, err)
	return string(content)
}

func encode(a args) string {
	b, _ := json.Marshal(a) // the tests' values always encode
	return string(b)
}

// filesWith returns the files of the home that hold text.
func (h home) filesWith(text string) (found []string) {
	h.t.Helper()
	check(h.t, filepath.WalkDir(h.Dir, func(path string, d fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !d.IsDir() {
			content, err = os.ReadFile(path)
		}
		if strings.Contains(string(content), text) {
			found = append(found, path)
		}
		if errors.Is(err, fs.ErrNotExist) { // a running server may be tidying up
			return nil
		}
		return err
	}))
	return found
}

// client is a stdio server whose helpers fail the test.
type client struct {
	*driver.Stdio
	t *testing.T
}

// serve starts a stdio server, which must exit 0 when the test ends.
func (h home) serve(flags ...string) client {
	h.t.Helper()
	s, err := h.Serve(flags...)
	check(h.t, err)
	h.t.Cleanup(func() {
		if s.Cmd.ProcessState == nil {
			check(h.t, s.Close())
		}
	})
	return client{s, h.t}
}

// serveHTTP starts an HTTP server on loopback, which must exit 0 when the test ends.
func (h home) serveHTTP(flags ...string) *driver.HTTP {
	h.t.Helper()
	s, err := h.ServeHTTP(flags...)
	check(h.t, err)
	h.t.Cleanup(func() { check(h.t, s.Close()) })
	return s
}

// call returns the reply of a tool call that must succeed.
func (c client) call(tool string, a args) string {
	c.t.Helper()
	text, err := c.Call(tool, a)
	check(c.t, err)
	return text
}

// refused returns the reply of a tool call that must set isError.
func (c client) refused(tool string, a args) string {
	c.t.Helper()
	text, err := c.Call(tool, a)
	if !errors.Is(err, driver.ErrTool) {
		c.t.Fatalf("%s: want a tool error, got %v\n%s", tool, err, text)
	}
	return text
}

func (c client) think(text string) string {
	c.t.Helper()
	return c.call("think", args{"thought": text})
}

func (c client) recall(query string) string {
	c.t.Helper()
	return c.call("recall", args{"query": query})
}

const occam = "occams_razor_thinking"

// step returns the arguments of a workflow step that goes on, with further ones as names and values.
func step(number int, stage, thought string, more ...any) args {
	a := args{"thought": thought, "thought_number": number, "thinking_stage": stage, "next_thought_needed": true}
	for i := 0; i < len(more); i += 2 {
		a[more[i].(string)] = more[i+1]
	}
	return a
}
