package main_test

import (
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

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
