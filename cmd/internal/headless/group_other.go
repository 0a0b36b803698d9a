//go:build !windows

package headless

import (
	"fmt"
	"os/exec"
	"syscall"
)

// watchdogScript waits on a pipe that nothing is written to. That closes when thinklog dies, in whatever way.
// The script then removes the call's folder and kills its own process group. It ignores what a command may send to the group.
const watchdogScript = `trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0`

// A group is a process group that a watchdog leads. Since that lives until kill, the group's id cannot pass to another.
type group struct{ watchdog *exec.Cmd }

func shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// isNotFound reports whether a shell has failed because it could not find or run the program. POSIX gives the codes.
func isNotFound(err error) bool { return exitCode(err) == 126 || exitCode(err) == 127 }

// startInGroup starts cmd in a new group, which the caller must kill. If thinklog dies first, the group ends and cmd.Dir is removed.
func startInGroup(cmd *exec.Cmd) (group, error) {
	g := group{exec.Command("/bin/sh", "-c", watchdogScript, "thinklog-watchdog", cmd.Dir)}
	g.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := g.watchdog.StdinPipe() // stays open until Wait
	if err == nil {
		err = g.watchdog.Start()
	}
	if err != nil {
		return group{}, fmt.Errorf("start a watchdog: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.watchdog.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return group{}, err
	}
	return g, nil
}

func (g group) kill() {
	_ = syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL) // it fails only if all have ended
	_ = g.watchdog.Wait()
}
