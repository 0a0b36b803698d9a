package main_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

var faults = flag.Int("faults", effort(1, 4), "how many of each command's writes, syncs and renames TestDiskFaults makes fail, in each of two ways; 1 for one call in one way, 0 for all")

// diskCase is a command whose work on the disk is made to fail.
type diskCase struct {
	name string
	// prepare fills the user's folder, and returns the command. Paths in it are relative to that folder.
	prepare func(h home) []string
	// again is the refusal with which the command, when it is run again, may say that its work was done after all.
	again string
	// done fails unless the work was done.
	done func(h home)
}

func diskCases() []diskCase {
	filled := func(command ...string) func(home) []string {
		return func(h home) []string { h.fill(300); return command }
	}
	has := func(text string) func(home) {
		return func(h home) { contains(h.t, h.run("export", "--format", "jsonl"), text) }
	}
	think := []string{"think", "--project", "p1", "--session", "now", "written at the fault"}
	return []diskCase{
		{name: "first start", prepare: func(home) []string { return think }, done: has("written at the fault")},
		{name: "think", prepare: filled(think...), done: has("written at the fault")},
		{name: "import", done: has(prose(600)), prepare: func(h home) []string {
			h.fill(300)
			return []string{"import", filepath.Base(h.lines(301, 300))}
		}},
		{name: "reindex", prepare: filled("reindex"), done: func(h home) { firstHit(h.t, h.run("recall", "item7"), 7) }},
		{name: "erase", again: "no session named", done: home.erased, prepare: func(h home) []string {
			h.run("think", "--session", "secret", "--tag", marker, marker)
			h.fill(300)
			return []string{"erase", "s:secret", "--yes"}
		}},
		{name: "migration", again: "already", done: home.wholeAfterMigration, prepare: func(h home) []string {
			h.restore(fixture(h.t, "journal.db"))
			return []string{"token", "add", "written"} // a command that only reads would do without migrating the file
		}},
		{name: "backup", again: "exists", prepare: filled("backup", "backup.db"), done: func(h home) {
			contains(h.t, h.run("restore", "backup.db", "--home", "restored", "--yes"), "300 entries")
		}},
		{name: "restore", prepare: func(h home) []string {
			h.fill(300)
			h.run("backup", "backup.db")
			h.file("checkpoint", h.run("checkpoint"))
			h.run("think", "written after the backup")
			return []string{"restore", "backup.db", "--yes"}
		}, done: func(h home) {
			contains(h.t, h.run("checkpoint"), h.read("checkpoint"))
			if h.filesWith("written after the backup") == nil {
				h.t.Error("no copy was kept of the journal that was replaced")
			}
		}},
		{name: "sync", prepare: func(h home) []string {
			h.run("think", "--home", "other", "--project", "p1", "written elsewhere")
			h.run("sync", "--home", "other", "folder")
			return filled("sync", "folder")(h)
		}, done: func(h home) {
			has("written elsewhere")(h)
			h.run("sync", "--home", "other", "folder")
			contains(h.t, h.run("verify", "--home", "other"), "301 entries")
		}},
		{name: "model install", prepare: func(h home) []string { return filled("model", "install", tinyModel(h.t))(h) }, done: func(h home) {
			if s := h.modelStatus(); s.Embedded != 300 || s.Damaged {
				h.t.Errorf("the model's status is %+v", s)
			}
		}},
		{name: "export", prepare: filled("export", "-o", "export.jsonl"), done: func(h home) {
			contains(h.t, h.read("export.jsonl"), h.run("export", "--format", "jsonl"))
		}},
		{name: "setup", prepare: func(h home) []string {
			h.file(".cursor/mcp.json", `{"mcpServers": {"other": {"command": "theirs"}}}`)
			return []string{"setup", "cursor", "--yes"}
		}, done: func(h home) { contains(h.t, h.read(".cursor/mcp.json"), `"theirs"`, `"thinklog"`) }},
	}
}

var namesTheDisk = regexp.MustCompile(`(?i)I/O error|input/output error|disk is full|no space left`)

// TestDiskFaults makes each write, sync and rename of a command fail in turn: alone with an I/O error, and then with all that follow for want of space.
func TestDiskFaults(t *testing.T) {
	t.Parallel()
	for i, c := range diskCases() {
		errnos := []unix.Errno{unix.EIO, unix.ENOSPC}
		if *faults == 1 {
			errnos = errnos[i%2:][:1] // the commands take turns at the two ways
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			original := newFileHome(t)
			command := c.prepare(original)
			reference, calls := original.clone(t), 0
			err := runWithFaults(reference.Command(command...), func(string) unix.Errno { calls++; return 0 })
			if errors.Is(err, errNoSupervision) {
				t.Skip(err)
			}
			if check(t, err); calls == 0 {
				t.Fatal("the command wrote nothing")
			}
			err = runWithFaults(original.clone(t).Command(command...), func(call string) unix.Errno {
				if strings.HasPrefix(call, "sync") {
					return unix.EIO
				}
				return 0
			})
			if err == nil && c.name != "reindex" { // the index is only a cache
				t.Error("the command reported success although nothing could be synced to the disk")
			}
			want, turns, injected := reference.summary(), calls, 0
			if *faults > 0 {
				turns = min(calls, *faults)
			}
			for turn := range turns {
				at := 1 + (2*turn+1)*calls/(2*turns)
				for _, errno := range errnos {
					t.Run(fmt.Sprint(unix.ErrnoName(errno), " at ", at), func(t *testing.T) {
						h := original.clone(t)
						if c.runWithFault(h, command, at, errno) {
							injected++
						}
						c.done(h)
						if diff := cmp.Diff(want, h.summary()); diff != "" {
							t.Errorf("the journal is not as without the fault:\n%s", diff)
						}
					})
				}
			}
			t.Logf("%d calls, %d runs with a fault", calls, injected)
			if injected == 0 {
				t.Error("no call was made to fail")
			}
		})
	}
}

// runWithFault runs a command with a fault at one call. If the command fails, it must say why, and work when it is run again.
// It reports whether the command made so many calls, which varies a little.
func (c diskCase) runWithFault(h home, command []string, at int, errno unix.Errno) (injected bool) {
	cmd, log, n := h.Command(command...), new(driver.Log), 0
	cmd.Stderr = log
	err := runWithFaults(cmd, func(call string) unix.Errno {
		if n++; n == at {
			h.t.Log("the fault is at:", call)
		}
		if n == at || n > at && errno == unix.ENOSPC {
			return errno
		}
		return 0
	})
	if exit := new(exec.ExitError); err != nil {
		if !errors.As(err, &exit) || exit.ExitCode() != 1 || !namesTheDisk.MatchString(log.String()) {
			h.t.Errorf("want exit 1 and the cause; got %v: %s", err, log)
		}
		h.run("verify")
		if _, err := h.Run(command...); err != nil && (c.again == "" || !strings.Contains(err.Error(), c.again)) {
			h.t.Fatalf("after %q, the second run failed: %v", log, err)
		}
	}
	return n >= at
}

// clone returns a copy of the user's folder, with the home in it.
func (h home) clone(t *testing.T) home {
	other := sqliteHome(t)
	check(t, os.CopyFS(other.User, os.DirFS(h.User)))
	return other
}

// summary verifies the journal, and returns its texts and what some searches find. A think that
// failed may have been recorded all the same, and is then there twice, so its text counts once.
func (h home) summary() (parts []string) {
	h.run("verify")
	for _, e := range h.entries() {
		if len(parts) == 0 || e.Thought != "written at the fault" || parts[len(parts)-1] != e.Thought {
			parts = append(parts, e.Thought)
		}
	}
	for _, query := range []string{"item7 item299", "item599 Redis"} {
		parts = append(parts, fmt.Sprint(slices.Sorted(slices.Values(driver.Numbers(h.run("recall", query))))))
	}
	return parts
}

// A backup that is put in the journal's place by hand is first switched to a write-ahead log. Only a few of the calls in TestDiskFaults belong to that.
func TestFullDiskWhileACopyBecomesTheJournal(t *testing.T) {
	t.Parallel()
	h, full := format1Home(t), false
	err := runWithFaults(h.Command("think", "lost"), func(call string) unix.Errno {
		if full = full || call == "write "+h.journal(); full {
			return unix.ENOSPC
		}
		return 0
	})
	if errors.Is(err, errNoSupervision) {
		t.Skip(err)
	} else if err == nil {
		t.Fatal("think succeeded on a full disk")
	}
	h.wholeAfterMigration()
	h.run("think", "written with room")
}
