// Package driver runs the real thinklog binary, for tests and the benchmark.
package driver

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

// Build compiles thinklog into dir, as a release would be, and returns its path.
// If the calling program has the race detector, thinklog gets it too.
func Build(dir string) (string, error) {
	path := filepath.Join(dir, "thinklog")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	info, ok := debug.ReadBuildInfo()
	race := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.Command("go", "build", fmt.Sprint("-race=", race), "-ldflags=-s -w", "-o", path, "github.com/thinklog/thinklog/cmd/thinklog")
	if !race { // the detector needs cgo
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build thinklog: %w\n%s", err, out)
	}
	return path, nil
}

// Home is a journal with a user of its own: nothing that runs in it sees the real user's settings.
type Home struct {
	Binary   string
	Dir      string   // the thinklog home
	Database string   // the URL of the journal, or "" for the file in Dir
	User     string   // HOME, and the working directory unless Work is set
	Work     string   // the working directory
	Env      []string // further variables
}

// Command returns thinklog with these arguments, in a clean environment.
func (h Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.Binary, args...)
	cmd.Env = append([]string{
		"THINKLOG_HOME=" + h.Dir, "THINKLOG_DATABASE=" + h.Database,
		"HOME=" + h.User, "USERPROFILE=" + h.User, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"GORACE=" + os.Getenv("GORACE"), "GOGC=" + os.Getenv("GOGC"),
	}, h.Env...)
	if cmd.Dir = h.Work; h.Work == "" {
		cmd.Dir = h.User
	}
	return cmd
}

// Run returns a command's stdout. Its error holds stderr.
func (h Home) Run(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := h.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("thinklog %s: %w: %s", args[0], err, stderr.Bytes())
	}
	return string(out), err
}

// Log collects what a process writes to stderr.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(b)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
