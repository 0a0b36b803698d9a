package main_test

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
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

func TestProcessThatIsSuspendedWhileItConnectsGoesOn(t *testing.T) {
	t.Parallel()
	postgrestest.Require(t)
	h := newHome(t)
	proxy, err := postgrestest.NewProxy(h.Database)
	check(t, err)
	defer proxy.Close()
	h.Database = proxy.URL
	started := make(chan *os.Process, 1)
	suspend := sync.OnceFunc(func() {
		p := <-started
		_ = p.Signal(syscall.SIGSTOP) // wait reports a process that has ended
		time.Sleep(6 * time.Second)   // longer than a connection may take
		_ = p.Signal(syscall.SIGCONT)
	})
	proxy.CutWhen(func(bool, []byte) bool {
		suspend()
		return false
	})
	writer := h.background("think", "written after a pause")
	started <- writer.Process
	h.wait(writer)
	h.intact("written after a pause")
}
