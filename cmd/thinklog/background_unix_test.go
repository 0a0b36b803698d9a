//go:build unix

package main_test

import (
	"os/exec"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// background starts a command, and keeps its stderr for wait.
func (h home) background(arguments ...string) *exec.Cmd {
	h.t.Helper()
	cmd := h.Command(arguments...)
	cmd.Stderr = new(driver.Log)
	check(h.t, cmd.Start())
	return cmd
}

// wait fails unless a command that background has started exits 0.
func (h home) wait(cmd *exec.Cmd) {
	h.t.Helper()
	if err := cmd.Wait(); err != nil {
		h.t.Fatalf("thinklog %v: %v: %s", cmd.Args[1:], err, cmd.Stderr)
	}
}
