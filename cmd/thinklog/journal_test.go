package main_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/thinklog/thinklog/engine"
)

var vocabulary = strings.Fields("cache invoice retry queue token schema index parser socket deploy tenant backup cursor locale ledger shard")

// prose returns a dozen words, the same for the same seed.
func prose(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words := []string{fmt.Sprint("item", seed)}
	for range 12 {
		words = append(words, vocabulary[random.IntN(1+random.IntN(len(vocabulary)))])
	}
	return strings.Join(words, " ")
}

// lines writes n thoughts to import, from the seed first on.
func (h home) lines(first, n int) string {
	var b strings.Builder
	for seed := first; seed < first+n; seed++ {
		fmt.Fprintf(&b, `{"thought": %q, "project": "p%d", "session": "s%d"}`+"\n", prose(seed), seed%3, seed/20)
	}
	return h.file(fmt.Sprintf("lines-%d.jsonl", first), b.String())
}

// fill makes thought n of a new journal the only one with the word "itemN".
func (h home) fill(n int) { h.run("import", h.lines(1, n)) }

// state returns the folder of the index and of all else that belongs to one journal.
func (h home) state() string {
	if h.Database != "" {
		return filepath.Join(h.Dir, "database")
	}
	return h.Dir
}

func (h home) journal() string { return filepath.Join(h.state(), "journal.db") }

// db opens the journal behind thinklog's back.
func (h home) db() *sql.DB {
	driver, source := "sqlite", h.journal()+"?_pragma=busy_timeout(10000)"
	if h.Database != "" {
		driver, source = "pgx", h.Database+"&search_path=thinklog"
	}
	db, err := sql.Open(driver, source)
	check(h.t, err)
	return db
}

func (h home) sql(script string) {
	h.t.Helper()
	db := h.db()
	defer db.Close()
	_, err := db.Exec(script)
	check(h.t, err)
}

// restore puts a file in place of the journal by hand or, in PostgreSQL, from another host.
func (h home) restore(backup string) {
	h.t.Helper()
	if h.Database != "" {
		h.otherHost().run("restore", backup, "--yes")
		return
	}
	content, err := os.ReadFile(backup)
	check(h.t, err)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		check(h.t, os.RemoveAll(h.journal()+suffix))
	}
	check(h.t, os.MkdirAll(h.Dir, 0o700))
	check(h.t, os.WriteFile(h.journal(), content, 0o600))
}

func (h home) backup() string {
	path := filepath.Join(h.t.TempDir(), "backup.db")
	h.run("backup", path)
	return path
}

func (h home) entries() (entries []engine.Entry) {
	h.t.Helper()
	for line := range strings.Lines(h.run("export", "--format", "jsonl")) {
		var e engine.Entry
		check(h.t, json.Unmarshal([]byte(line), &e))
		entries = append(entries, e)
	}
	return entries
}

// probes is the queries by which two indexes are compared. The first has words of all the others.
var probes = firstOrAll("cache ledger item7 parsr written", "cache invoice retry", "ledger shard locale", "item7 cursor", "parsr sock", "written")

// intact is the check that every fault test ends with: the journal verifies, it has each
// acknowledged text exactly once, and recall answers as it does from a fresh index.
func (h home) intact(acknowledged ...string) {
	h.t.Helper()
	h.run("verify")
	counts := map[string]int{}
	for _, e := range h.entries() {
		counts[e.Thought]++
	}
	for _, text := range acknowledged {
		if counts[text] != 1 {
			h.t.Fatalf("the acknowledged write %q is there %d times", text, counts[text])
		}
	}
	fresh := sqliteHome(h.t) // in a run on PostgreSQL, this also compares the two databases
	fresh.restore(h.backup())
	fresh.run("reindex")
	for _, query := range probes {
		if diff := cmp.Diff(fresh.run("recall", query), h.run("recall", query)); diff != "" {
			h.t.Fatalf("recall %q differs from that of a fresh index:\n%s", query, diff)
		}
	}
}

func TestVerifyNamesTheFirstBadEntry(t *testing.T) {
	t.Parallel()
	original := newHome(t)
	original.fill(40)
	backup, checkpoint := original.backup(), original.file("checkpoint", original.run("checkpoint"))
	unguard, longer := "DROP TRIGGER envelopes_never_change; DROP TRIGGER envelopes_never_go;", "CAST(envelope || zeroblob(16) AS BLOB)"
	if original.Database != "" {
		unguard, longer = "DROP TRIGGER envelopes_never_change ON entries;", "envelope || zeroblob(16)"
	}
	for name, tt := range map[string]struct{ script, want string }{
		"edited body":     {`UPDATE bodies SET body = (SELECT body FROM bodies WHERE seq = 1) WHERE seq >= 7`, "entry 7 has a body that"},
		"edited envelope": {unguard + `UPDATE entries SET envelope = ` + longer + ` WHERE seq = 8`, "entry 8 has an envelope that"},
		"removed entry":   {unguard + `DELETE FROM entries WHERE seq = 9; DELETE FROM bodies WHERE seq = 9`, "entry 9 is missing"},
		"swapped entries": {unguard + `UPDATE entries SET seq = -seq WHERE seq IN (10, 11); UPDATE entries SET seq = 21 + seq WHERE seq < 0`, "entry 10 has the envelope of entry 11"},
		"removed body":    {`DELETE FROM bodies WHERE seq = 12`, "entry 12 has lost its body"},
		"derived column":  {`UPDATE entries SET decision = TRUE WHERE seq = 13`, "entry 13 has a derived column"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.restore(backup)
			h.run("verify", "--checkpoint", checkpoint)
			h.sql(tt.script)
			contains(t, h.fail("verify"), tt.want)
		})
	}
}

func TestCheckpointCatchesWhatVerifyAloneCannot(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(5)
	shorter := h.backup()
	h.run("think", "the sixth")
	checkpoint := h.file("checkpoint", strings.ReplaceAll(h.run("checkpoint"), "\n", "\r\n"))
	h.run("think", "the seventh")
	contains(t, h.run("verify", "--checkpoint", checkpoint), "extends the checkpoint")

	h.restore(shorter)
	h.run("verify")
	contains(t, h.fail("verify", "--checkpoint", checkpoint), "entry 6 is missing")
	h.run("think", "another sixth")
	contains(t, h.fail("verify", "--checkpoint", checkpoint), "history was rewritten")

	other := newHome(t)
	other.fill(9)
	contains(t, other.fail("verify", "--checkpoint", checkpoint), "another journal")
}

func TestUnusableJournalIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	damage := func(change func([]byte) []byte) func(home) {
		return func(h home) {
			content, err := os.ReadFile(h.journal())
			check(h.t, err)
			check(h.t, os.WriteFile(h.journal(), change(content), 0o600))
		}
	}
	for name, tt := range map[string]struct {
		spoil func(home)
		want  []string
	}{
		"cut short": {damage(func(b []byte) []byte { return b[:len(b)/2] }), []string{"damaged", "restore a backup"}},
		"pages overwritten": {damage(func(b []byte) []byte {
			copy(b[len(b)-8192:], strings.Repeat("junk", 2048))
			return b
		}), []string{"damaged", "restore a backup"}},
		"a text file":   {damage(func([]byte) []byte { return []byte("my notes, and no database at all") }), []string{"not a thinklog journal", "--home"}},
		"another app":   {func(h home) { h.sql("PRAGMA application_id = 0; PRAGMA journal_mode = DELETE") }, []string{"not a thinklog journal"}},
		"no migrations": {func(h home) { h.sql("DELETE FROM goose_db_version") }, []string{"damaged"}},
		"newer schema":  {func(h home) { h.sql("INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, 1)") }, []string{"newer", "upgrade"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newFileHome(t)
			h.fill(50)
			backup := h.backup()
			tt.spoil(h)
			before, err := os.ReadFile(h.journal())
			check(t, err)
			for _, command := range [][]string{{"serve"}, {"think", "x"}, {"recall", "x"}, {"verify"}, {"reindex"}} {
				contains(t, h.fail(command...), tt.want...)
			}
			if after, _ := os.ReadFile(h.journal()); string(after) != string(before) {
				t.Error("the file was changed")
			}
			h.restore(backup)
			h.intact(prose(50))
		})
	}
}

func TestRunningServerNoticesWhatWouldLoseAWrite(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	c := h.serve()
	c.think("first")
	h.sql("PRAGMA user_version = 4")
	contains(t, c.refused("think", args{"thought": "second"}), "upgrade thinklog")
	h.sql("PRAGMA user_version = 3")
	c.think("third")
	if os.Rename(h.journal(), h.journal()+".aside") != nil {
		t.Skip("this system does not move an open file")
	}
	contains(t, c.refused("think", args{"thought": "fourth"}), "replaced or removed", "restart")
}

func TestBackupWhileWritesGoOn(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(2000)
	c := h.serve("--no-related")
	for i := range 300 {
		check(t, c.Send("tools/call", args{"name": "think", "arguments": args{"thought": fmt.Sprint("written ", i)}}))
	}
	restored := newHome(t)
	restored.restore(h.backup())
	for range 300 {
		reply, err := c.Receive()
		check(t, err)
		contains(t, string(reply.Result), "recorded")
	}
	h.run("verify", "--checkpoint", h.file("checkpoint", restored.run("checkpoint")))
	restored.run("think", "after the restore")
	restored.intact(prose(2000), "after the restore")
}

func TestSessionsBundleSaysThatItHasNoSteps(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	c.call("think", args{"thought": "A note.", "session": "mixed"})
	c.call(occam, step(1, "context_analysis", "Start.", "user_request", "A task", "session", "mixed"))
	path := filepath.Join(h.User, "mixed.bundle")
	contains(t, h.stderr("export", "s:mixed", "-o", path), "leaves out the session's 1 workflow step", "Wrote 1 entry")
	contains(t, h.run("verify", path), "has no workflow steps")
	lacks(t, h.stderr("export", "w2", "-o", path), "leaves out")
}
