package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// writeUntilRefused returns what was acknowledged, and the refusal.
func (c client) writeUntilRefused() (acked []string, refusal string) {
	for i := range 10_000 {
		text := fmt.Sprint("written ", i, strings.Repeat(" with padding", 400))
		reply, err := c.Call("think", args{"thought": text})
		if err != nil {
			contains(c.t, err.Error(), "tool error")
			return acked, reply
		}
		acked = append(acked, text)
	}
	c.t.Fatal("no write failed")
	return nil, ""
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	check(t, os.Mkdir(h.Dir, 0o700))
	if err := unix.Mount("tmpfs", h.Dir, "tmpfs", 0, "size=2m,mode=0700"); err != nil {
		t.Skipf("a small file system cannot be mounted, which takes root: %v", err)
	}
	t.Cleanup(func() { check(t, unix.Unmount(h.Dir, unix.MNT_DETACH)) })
	c := h.serve()
	acked, refusal := c.writeUntilRefused()
	contains(t, refusal, "disk is full")
	contains(t, c.recall("written padding"), "### Thought #")
	check(t, unix.Mount("tmpfs", h.Dir, "tmpfs", unix.MS_REMOUNT, "size=64m"))
	contains(t, c.think("written with room"), fmt.Sprintf("Thought #%d ", len(acked)+1))
	h.intact(append(acked, "written with room")...)
}

func TestIOError(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	c := h.serve()
	// Past this size, the kernel fails the server's writes with EFBIG.
	limit := func(size uint64) {
		check(t, unix.Prlimit(c.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(1 << 20)
	acked, refusal := c.writeUntilRefused()
	contains(t, refusal, "I/O error", "check the disk")
	limit(unix.RLIM_INFINITY)
	contains(t, c.think("written afterwards"), fmt.Sprintf("Thought #%d ", len(acked)+1))
	h.intact(append(acked, "written afterwards")...)
}

const nobody = 65534

// setModes sets the modes of all in the home. Modes do not bind root, so it gives root's files to nobody.
func (h home) setModes(folders, files os.FileMode) {
	check(h.t, filepath.Walk(h.Dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && os.Geteuid() == 0 {
			err = os.Chown(path, nobody, nobody)
		}
		if err != nil {
			return err
		}
		return os.Chmod(path, map[bool]os.FileMode{true: folders, false: files}[info.IsDir()])
	}))
}

// asOwner returns a command that runs as the user whom setModes binds.
func (h home) asOwner(arguments ...string) *exec.Cmd {
	cmd := h.Command(arguments...)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		check(h.t, os.Chmod(filepath.Dir(h.User), 0o755))
	}
	return cmd
}

func TestReadOnlyHome(t *testing.T) {
	t.Parallel()
	for _, existing := range []bool{false, true} {
		h, acked := newFileHome(t), []string{"written afterwards"}
		check(t, os.Mkdir(h.Dir, 0o700))
		if existing {
			h.run("think", "written before")
			acked = append(acked, "written before")
		}
		h.setModes(0o500, 0o400)
		s, err := driver.Start(h.asOwner("serve"))
		check(t, err)
		c := client{s, t}
		contains(t, c.refused("think", args{"thought": "lost?"}), "writable")
		h.setModes(0o700, 0o600)
		c.think("written afterwards")
		check(t, c.Close())
		h.intact(acked...)
	}
}

// stopWhen suspends a process at a moment when it holds something.
func stopWhen(t *testing.T, p *os.Process, holds func() bool) {
	for range 5000 {
		check(t, p.Signal(syscall.SIGSTOP))
		var info unix.Siginfo
		check(t, unix.Waitid(unix.P_PID, p.Pid, &info, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil))
		if holds() {
			t.Cleanup(func() { _ = p.Signal(syscall.SIGCONT) }) // it has usually ended by then
			return
		}
		check(t, p.Signal(syscall.SIGCONT))
		time.Sleep(time.Millisecond)
	}
	t.Fatal("the process was never caught holding the lock")
}

func TestStoppedWriter(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	c := h.serve()
	c.think("written before")
	writer := h.background("import", h.lines(1, 3000))
	stopWhen(t, writer.Process, func() bool {
		// SQLite's write lock is byte 120 of the shared-memory file.
		shm, err := os.Open(h.journal() + "-shm")
		check(t, err)
		defer shm.Close()
		lock := unix.Flock_t{Type: unix.F_WRLCK, Start: 120, Len: 1}
		check(t, unix.FcntlFlock(shm.Fd(), unix.F_GETLK, &lock))
		return int(lock.Pid) == writer.Process.Pid
	})
	firstHit(t, c.recall("written"), 1)
	contains(t, c.refused("think", args{"thought": "not acknowledged"}), "locked for too long", "resume or end")
	check(t, writer.Process.Signal(syscall.SIGCONT))
	c.think("written afterwards")
	h.wait(writer)
	h.intact("written before", "written afterwards", prose(1), prose(3000))
}

func TestStoppedBuilder(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(9000)
	check(t, os.RemoveAll(filepath.Join(h.state(), "index")))
	builder := h.background("recall", "item1")
	stopWhen(t, builder.Process, func() bool {
		lock := flock.New(filepath.Join(h.state(), "index", "builder.lock"))
		defer lock.Close()
		free, err := lock.TryRLock()
		return err == nil && !free
	})
	c := h.serve()
	c.think("written meanwhile")
	reply := c.recall("written meanwhile")
	firstHit(t, reply, 9001)
	contains(t, reply, "still catching up")
	firstHit(t, h.run("recall", "item1"), 1) // waits until a stand-in has done the work
	firstHit(t, c.recall("item2"), 2)
	contains(t, h.fail("erase", "3", "--yes"), "seems to be stopped")
	check(t, builder.Process.Signal(syscall.SIGCONT))
	h.wait(builder)
	h.run("erase", "3", "--yes")
	h.intact("written meanwhile", prose(9000))
}

func TestEraseFailsIfItCannotReadTheIndex(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(300)
	h.setModes(0o700, 0o600)
	shards := filepath.Dir(filepath.Dir(h.shardFiles()[0]))
	check(t, os.Chmod(shards, 0))
	out, err := h.asOwner("erase", "7", "--yes").CombinedOutput()
	if check(t, os.Chmod(shards, 0o700)); err == nil {
		t.Fatalf("erase succeeded: %s", out)
	}
	contains(t, string(out), "may still be on disk", shards)
}

func TestReadingWorksInAReadOnlyHome(t *testing.T) {
	t.Parallel()
	killServer := func(h home) {
		c := h.serve()
		c.think("only in the write-ahead log")
		check(h.t, c.Cmd.Process.Kill())
		_ = c.Cmd.Wait() // it was killed
	}
	for name, prepare := range map[string]func(home){
		"format 1":            func(home) {},
		"format 2":            func(h home) { h.fill(600) },
		"a backup":            func(h home) { h.restore(h.backup()) },
		"a server was killed": killServer,
		"a log without its -shm file": func(h home) {
			killServer(h)
			check(h.t, os.Remove(h.journal()+"-shm"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			h, writable := format1Home(t), newFileHome(t)
			prepare(h)
			check(t, os.CopyFS(writable.Dir, os.DirFS(h.Dir)))
			h.setModes(0o500, 0o400)
			defer h.setModes(0o700, 0o600)
			for _, command := range [][]string{{"recall", "Redis invoices log"}, {"verify"}, {"export", "--format", "jsonl"}, {"show", "w3"}, {"checkpoint"}} {
				out, err := h.asOwner(command...).CombinedOutput()
				want, _ := writable.Command(command...).CombinedOutput()
				if diff := cmp.Diff(string(want), string(out)); err != nil || diff != "" {
					t.Errorf("%v: %v\n%s", command, err, diff)
				}
			}
			for _, command := range [][]string{{"think", "lost?"}, {"erase", "1", "--yes"}} {
				out, _ := h.asOwner(command...).CombinedOutput()
				contains(t, string(out), "writable")
			}
		})
	}
}

func TestDiskFillsAtEachPointOfAMigration(t *testing.T) {
	t.Parallel()
	failures := 0
	for free := 0; ; free += effort(48, 12) << 10 {
		h := newFileHome(t)
		check(t, os.Mkdir(h.Dir, 0o700))
		if err := unix.Mount("tmpfs", h.Dir, "tmpfs", 0, "mode=0700"); err != nil {
			t.Skipf("a small file system cannot be mounted, which takes root: %v", err)
		}
		t.Cleanup(func() { check(t, unix.Unmount(h.Dir, unix.MNT_DETACH)) })
		h.restore(fixture(t, "journal.db"))
		info, err := os.Stat(h.journal())
		check(t, err)
		check(t, unix.Mount("tmpfs", h.Dir, "tmpfs", unix.MS_REMOUNT, fmt.Sprint("size=", int(info.Size())+free)))
		_, err = h.Run("token", "add", "written")
		contains(t, h.run("export", "--format", "jsonl"), "Amounts are integer cents")
		check(t, unix.Mount("tmpfs", h.Dir, "tmpfs", unix.MS_REMOUNT, "size=64m"))
		if h.wholeAfterMigration(); err == nil {
			break
		}
		contains(t, err.Error(), "free", "space")
		failures++
	}
	if failures < effort(3, 10) {
		t.Errorf("the migration failed only %d times", failures)
	}
}

func TestFullDiskWithAModel(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", answer)
	for dir, want := range map[string]string{filepath.Join(h.Dir, "model"): "free space", filepath.Join(h.state(), "index"): "not all embedded"} {
		check(t, os.MkdirAll(dir, 0o700))
		if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=4k,mode=0700"); err != nil {
			t.Skipf("a small file system cannot be mounted, which takes root: %v", err)
		}
		t.Cleanup(func() { check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
		contains(t, h.fail("model", "install", tinyModel(t)), "no space left", want)
		contains(t, h.run("think", "written on a full disk"), "recorded")
		hits(t, h.run("recall", "idempotency"), 1)

		check(t, unix.Mount("tmpfs", dir, "tmpfs", unix.MS_REMOUNT, "size=64m"))
		h.run("model", "install", tinyModel(t))
		hits(t, h.run("recall", question), 1)
		h.run("model", "remove")
	}
}

func TestThinkDoesNotWaitForAModelThatHangs(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "--session", "earlier", prose(1))
	current := filepath.Join(h.Dir, "model", "current")
	check(t, os.Mkdir(filepath.Dir(current), 0o700))
	check(t, unix.Mkfifo(current, 0o600))
	pipe, err := os.OpenFile(current, os.O_RDWR, 0) // whoever reads the file waits until this is closed
	check(t, err)
	defer pipe.Close()
	defer os.Remove(current)
	giveUp := time.AfterFunc(time.Minute, func() { pipe.Close(); os.Remove(current) })
	c := h.serve()
	for range 10 {
		contains(t, c.think(prose(1)), "Related: #1 ")
	}
	if !giveUp.Stop() {
		t.Error("think waited for the model")
	}
}
