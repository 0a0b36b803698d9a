package main_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel can ask a test what to do with each of a child's system calls, which seccomp_unotify(2) describes.
// strace can make calls fail too, but it counts them by thread, and a Go program changes threads at will.

// diskCalls is the calls that write to a file, sync it, or give it a name. Each takes a descriptor first, except for the last two kinds.
func diskCalls() map[int32]string {
	return map[int32]string{
		unix.SYS_WRITE: "write", unix.SYS_PWRITE64: "write", unix.SYS_WRITEV: "write", unix.SYS_FTRUNCATE: "truncate",
		unix.SYS_FSYNC: "sync", unix.SYS_FDATASYNC: "sync", unix.SYS_RENAMEAT: "rename", unix.SYS_RENAMEAT2: "rename", unix.SYS_LINKAT: "link",
	}
}

// These are struct seccomp_notif and struct seccomp_notif_resp.
type (
	kernelQuestion struct {
		id         uint64
		pid, flags uint32
		call       int32
		arch       uint32
		address    uint64
		arguments  [6]uint64
	}
	kernelAnswer struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
)

var errNoSupervision = errors.New("the kernel does not let this process supervise another's system calls")

// startSupervised starts cmd so that each of its diskCalls waits for an answer on the descriptor that it returns. The result of cmd goes to exited.
func startSupervised(cmd *exec.Cmd, exited chan<- error) (listener int, err error) {
	program := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // loads the call's number
	for call := range diskCalls() {
		program = append(program, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: uint32(call), Jf: 1}, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	filter, started := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}, make(chan error)
	go func() {
		runtime.LockOSThread()                               // the filter binds this thread and its children, and the thread ends with the goroutine
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // if it fails, so does the next call
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
			unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, uintptr(unsafe.Pointer(&filter)))
		if listener = int(fd); errno != 0 {
			started <- fmt.Errorf("%w: %w", errNoSupervision, errno)
			return
		}
		started <- nil // first, because this thread's own calls now need an answer too
		if err := cmd.Start(); err != nil {
			exited <- err
			return
		}
		go func() { exited <- cmd.Wait() }()
	}()
	err = <-started
	return listener, err
}

// runWithFaults runs cmd, and asks fault about each of its diskCalls on a file, in order. The call fails with the answer, unless that is 0.
func runWithFaults(cmd *exec.Cmd, fault func(call string) unix.Errno) error {
	exited := make(chan error, 1)
	listener, err := startSupervised(cmd, exited)
	if err != nil {
		return err
	}
	defer unix.Close(listener)
	ioctl := func(request uintptr, data unsafe.Pointer) bool {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), request, uintptr(data))
		return errno == 0 // otherwise the caller was interrupted, or has ended
	}
	for len(exited) == 0 {
		var q kernelQuestion
		waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(waiting, 5); err != nil || waiting[0].Revents&unix.POLLIN == 0 || !ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&q)) {
			continue
		}
		answer, call := kernelAnswer{id: q.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}, diskCalls()[q.call]
		file, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", q.pid, int32(q.arguments[0]))) // a pipe's name has no slash
		own := unix.Tgkill(os.Getpid(), int(q.pid), 0) == nil                               // the thread that starts cmd may write go test's log
		if !own && (strings.HasPrefix(file, "/") && !strings.HasPrefix(file, "/dev/") || call == "rename" || call == "link") {
			if errno := fault(strings.TrimSpace(call + " " + file)); errno != 0 {
				answer = kernelAnswer{id: q.id, errno: -int32(errno)}
			}
		}
		ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
	}
	return <-exited
}
