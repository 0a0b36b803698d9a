package main_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// keptCopy returns the path that a restore's output names.
func keptCopy(t *testing.T, output string) string {
	t.Helper()
	m := regexp.MustCompile(`is kept as (.*)\.\n`).FindStringSubmatch(output)
	if m == nil {
		t.Fatalf("no copy was kept:\n%s", output)
	}
	return m[1]
}

func TestRestoreWhileServersRun(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "the door code is "+marker)
	h.fill(600)
	token, backup := h.token("laptop"), h.backup()
	c, s := h.serve(), h.serveHTTP()
	h.run("import", h.lines(1001, 300))
	h.run("erase", "1", "--yes")
	h.run("token", "revoke", "laptop")
	firstHit(t, c.recall("item1001"), 602)

	contains(t, h.fail("restore", backup), "nothing was restored")
	contains(t, h.stderr("restore", backup, "--yes"), "1 entry was erased after the backup, and stays so", `"laptop" was revoked`)
	hits(t, c.recall("item1001"))
	hits(t, c.recall(marker))
	h.erased()
	send(t, s, 401, "GET", "/projects", token, nil)

	contains(t, h.stderr("restore", backup, "--yes", "--with-erased"), "1 entry was erased after the backup, and is back")
	hits(t, c.recall(marker), 1)
	send(t, s, 401, "GET", "/projects", token, nil)
	contains(t, c.think("written afterwards"), "Thought #602 ")

	// The kept copy undoes a restore.
	kept := keptCopy(t, h.run("restore", backup, "--yes", "--with-erased"))
	h.run("restore", kept, "--yes")
	contains(t, h.stderr("erase", "1", "--yes"), "erased in "+kept)
	h.erased()
	h.intact(prose(600), "written afterwards")
}

func TestRestoreLosesNoAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(2000)
	backup, c := h.backup(), h.serve("--no-related")
	var acked []string
	var writing sync.WaitGroup
	restored := make(chan struct{})
	writing.Go(func() {
		for after := 0; after < 5; {
			text := fmt.Sprint("written ", len(acked))
			if _, err := c.Call("think", args{"thought": text}); err != nil {
				t.Error(err)
				return
			}
			acked = append(acked, text)
			select {
			case <-restored:
				after++
			default:
			}
		}
	})
	output, err := h.Run("restore", backup, "--yes")
	close(restored)
	writing.Wait()
	check(t, err)
	replaced := newHome(t)
	lacks(t, replaced.run("restore", keptCopy(t, output), "--yes"), "kept")
	before := len(replaced.entries()) - 2000
	replaced.intact(acked[:before]...)
	h.intact(acked[before:]...)
}

func TestRestoreOverADamagedJournal(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]int64{"header": 0, "pages": 400 << 10} {
		t.Run(name, func(t *testing.T) {
			h := newFileHome(t)
			h.fill(3000)
			backup := h.backup()
			f, err := os.OpenFile(h.journal(), os.O_WRONLY, 0)
			check(t, err)
			_, err = f.WriteAt([]byte(strings.Repeat(marker, 20_000)), from)
			check(t, errors.Join(err, f.Close()))
			h.fail("verify")
			damaged, err := os.ReadFile(h.journal())
			check(t, err)
			if kept, err := os.ReadFile(keptCopy(t, h.run("restore", backup, "--yes"))); err != nil || string(kept) != string(damaged) {
				t.Errorf("the damaged file was not kept as it was: %v", err)
			}
			h.intact(prose(3000))
			contains(t, h.stderr("erase", "1", "--yes"), "could not be searched")
		})
	}
}

func TestRestoreRefusesWhatIsNoGoodBackup(t *testing.T) {
	t.Parallel()
	h, edited, newer := newHome(t), sqliteHome(t), sqliteHome(t)
	for _, each := range []home{h, edited, newer} {
		each.fill(5)
	}
	edited.sql(`UPDATE bodies SET body = CAST(replace(CAST(body AS TEXT), 'item', 'idem') AS BLOB) WHERE seq = 3`)
	newer.sql("PRAGMA user_version = 99")
	checkpoint := h.run("checkpoint")
	for path, want := range map[string]string{
		h.file("notes", "no database"): "not a thinklog journal", h.file("empty", ""): "not a thinklog journal",
		edited.journal(): "entry 3 has a body", newer.journal(): "newer", filepath.Join(h.User, "absent"): "no file", h.User: "no file",
	} {
		contains(t, h.fail("restore", path, "--yes"), want)
	}
	if _, err := h.Run("restore", h.journal(), "--yes"); err == nil {
		t.Error("the journal was restored from itself")
	}
	if copies, _ := filepath.Glob(h.journal() + ".*"); h.run("checkpoint") != checkpoint || copies != nil {
		t.Errorf("the journal has changed, or there are files left: %v", copies)
	}
}

func skipUnlessOpenFilesMove(t *testing.T) {
	if os.PathSeparator != '/' {
		t.Skip("Windows does not replace an open file")
	}
}

func TestServersFollowAJournalThatWasReplacedByHand(t *testing.T) {
	t.Parallel()
	skipUnlessOpenFilesMove(t)
	h := newFileHome(t)
	h.run("think", "the door code is "+marker)
	h.fill(600)
	token, backup := h.token("laptop"), h.backup()
	c, s := h.serve(), h.serveHTTP()
	hits(t, c.recall(marker), 1)
	send(t, s, 200, "GET", "/thoughts/1", token, nil)

	h.restore(backup)
	h.run("erase", "1", "--yes")
	h.run("token", "revoke", "laptop")
	check(t, os.RemoveAll(filepath.Join(h.state(), "index"))) // so that the servers build it again
	hits(t, c.recall(marker))
	send(t, s, 401, "GET", "/thoughts/1", token, nil)
	c.think("written afterwards")
	h.erased()
	h.intact("written afterwards")
}

// emptyLog moves all of the write-ahead log into the journal's file. The log's own file keeps those pages until they are overwritten.
func (h home) emptyLog() {
	db := h.db()
	defer db.Close()
	eventually(h.t, "no reader keeps the log", func() bool {
		var busy, frames, moved int
		check(h.t, db.QueryRow("PRAGMA wal_checkpoint(RESTART)").Scan(&busy, &frames, &moved))
		return busy == 0
	})
}

func TestFileCopiedOverALiveJournalIsRefused(t *testing.T) {
	t.Parallel()
	skipUnlessOpenFilesMove(t)
	copyOver := func(h home, content []byte) { check(h.t, os.WriteFile(h.journal(), content, 0o600)) }
	moveOver := func(h home, content []byte) { check(h.t, os.Rename(h.file("moved", string(content)), h.journal())) }
	for name, tt := range map[string]struct {
		replace  func(home, []byte)
		plain    bool // a copy of journal.db, and not a backup
		emptyWAL bool
	}{
		"cp a backup": {replace: copyOver}, "mv a backup": {replace: moveOver},
		"cp a plain copy": {replace: copyOver, plain: true}, "mv a plain copy": {replace: moveOver, plain: true},
		"cp with an empty log": {replace: copyOver, emptyWAL: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newFileHome(t)
			h.fill(2500)
			backup := h.backup()
			content, err := os.ReadFile(map[bool]string{false: backup, true: h.journal()}[tt.plain])
			check(t, err)
			c := h.serve("--no-related")
			for i := range 80 {
				if i == 60 {
					// Now the file has pages that are in neither the copy nor the log, however busy the machine is.
					h.emptyLog()
				}
				c.think(prose(3000 + i))
			}
			if tt.emptyWAL {
				h.run("erase", "2550", "--yes")
			}
			tt.replace(h, content)
			contains(t, h.fail("think", "lost"), "thinklog restore")
			contains(t, c.refused("think", args{"thought": "lost"}), "thinklog restore")
			c.refused("recall", args{"query": "cache"})
			if !tt.plain && !tt.emptyWAL {
				// Nor may the last server hide the fault as it exits.
				check(t, c.Close())
				contains(t, h.fail("think", "lost"), "thinklog restore")
			}
			h.run("restore", backup, "--yes")
			if c.Cmd.ProcessState != nil {
				c = h.serve()
			}
			contains(t, c.think("written afterwards"), "Thought #2501 ")
			h.intact(prose(2500), "written afterwards")
		})
	}
}

func TestEraseWaitsForARestore(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", marker)
	h.fill(5000)
	restoring := h.Command("restore", h.backup(), "--yes")
	check(t, restoring.Start())
	for begun := []string(nil); begun == nil; time.Sleep(time.Millisecond) {
		begun, _ = filepath.Glob(h.journal() + ".before-*")
	}
	h.run("erase", "1", "--yes")
	check(t, restoring.Wait())
	h.erased()
	h.intact(prose(5000))
}

func TestRestoreThatWasCutShortStartsNoNewJournal(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	h.fill(3)
	backup := h.backup()
	check(t, os.Rename(h.journal(), h.journal()+".before-restoring"))
	contains(t, h.fail("think", "first?"), "restore was cut short")
	h.run("restore", backup, "--yes")
	h.sql("DROP TABLE goose_db_version")
	h.run("restore", backup, "--yes")
	h.intact(prose(3))
}

func TestJournalAndBackupMayBeSymbolicLinks(t *testing.T) {
	t.Parallel()
	skipUnlessOpenFilesMove(t)
	h, target, restored := newFileHome(t), newFileHome(t), newFileHome(t)
	target.run("think", "first")
	check(t, errors.Join(os.Mkdir(h.Dir, 0o700), os.Symlink(target.journal(), h.journal())))
	long := strings.Repeat("pages that only the log has ", 2000)
	h.serve().think(long)
	h.run("think", "third")
	restored.run("restore", h.journal(), "--yes")
	restored.intact("first", long, "third")
}

func TestBackupMovedOverAJournalWhoseLogIsEmpty(t *testing.T) {
	t.Parallel()
	skipUnlessOpenFilesMove(t)
	h, larger := newFileHome(t), newFileHome(t)
	larger.fill(2000)
	c := h.serve()
	c.think("first")
	h.run("erase", "1", "--yes")
	check(t, os.Rename(larger.backup(), h.journal()))
	c.refused("think", args{"thought": "lost"})
	h.run("think", "written by a command")
	c.think("written by the server")
	h.intact(prose(2000), "written by a command", "written by the server")
}
