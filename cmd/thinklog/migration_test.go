package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// fixture returns the path of a file that the first release wrote. Those are never to be written again.
func fixture(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", "format1", name))
	check(t, err)
	return path
}

func TestFormat1StaysReadable(t *testing.T) {
	t.Parallel()
	export, err := os.ReadFile(fixture(t, "export.jsonl"))
	check(t, err)
	contains(t, string(export), `"kind":"thought"`, `"kind":"step"`, `"kind":"refusal"`, `"kind":"summary"`, `"kind":"erasure"`, `"erased":true`)
	opened, imported := newHome(t), newHome(t)
	opened.restore(fixture(t, "journal.db"))
	contains(t, opened.run("verify", "--checkpoint", fixture(t, "checkpoint.txt")), "extends")
	contains(t, imported.run("verify", fixture(t, "workflow.bundle"), "--checkpoint", fixture(t, "checkpoint.txt")), "is intact")
	imported.run("import", fixture(t, "export.jsonl"))
	for _, h := range []home{opened, imported} {
		if diff := cmp.Diff(string(export), h.run("export", "--format", "jsonl")); diff != "" {
			t.Errorf("the export has changed:\n%s", diff)
		}
		contains(t, h.run("import", fixture(t, "plain.jsonl"), fixture(t, "export.jsonl")), "Imported 0 entries")
		hits(t, h.run("recall", "--limit", "2", "Redis invoices"), 2, 1)
		contains(t, h.run("audit"), "skipped_stage", "blocked")
		h.run("think", "written by a later release")
		h.intact("written by a later release")
	}
	contains(t, opened.run("token", "list"), "ci")
}

// format1Home returns a home that holds the journal in testdata/format1.
func format1Home(t *testing.T) home {
	h := newFileHome(t)
	h.restore(fixture(t, "journal.db"))
	return h
}

// wholeAfterMigration fails unless the home has what format1Home gave it.
func (h home) wholeAfterMigration() {
	h.t.Helper()
	h.run("verify", "--checkpoint", fixture(h.t, "checkpoint.txt"))
	for name, export := range map[string][]string{
		"export.jsonl":    {"export", "--format", "jsonl"},
		"workflow.bundle": {"export", "w3", "--format", "bundle", "--checkpoint", fixture(h.t, "checkpoint.txt")},
	} {
		want, err := os.ReadFile(fixture(h.t, name))
		check(h.t, err)
		if diff := cmp.Diff(string(want), h.run(export...)); diff != "" {
			h.t.Fatalf("%s has changed:\n%s", name, diff)
		}
	}
	contains(h.t, h.run("token", "list"), "ci")
}

func TestEveryToolWorksOnAMigratedJournal(t *testing.T) {
	t.Parallel()
	h := format1Home(t)
	c := h.serve("--project", "billing")
	h.wholeAfterMigration()
	contains(t, c.think("## Decision\nCache invoices in Redis."), "Thought #18 ", "duplicate of Thought #1")
	contains(t, c.recall("unique index"), "Thought #11 ")
	for i, stage := range engine.Stages()[:5] {
		c.call(occam, step(i+1, stage, "Checked "+stage, "user_request", "Export", "next_thought_needed", i < 4))
	}
	contains(t, h.run("export", "w19"), "completed", "Checked implementation")
	contains(t, c.call(occam, step(2, "context_analysis", "A free font will do.", "workflow", "w13")), "reopened")

	const text = "Amounts are integer cents"
	if files := h.filesWith(text); !slices.Contains(files, h.journal()+".before-migration-1") {
		t.Fatalf("there is no copy from before the migration: %v", files)
	}
	h.run("erase", "15", "--yes")
	if files := h.filesWith(text); files != nil {
		t.Errorf("the erased text is still in %v", files)
	}
	h.intact("A free font will do.")
}

func TestBackupOfFormat1IsRestored(t *testing.T) {
	t.Parallel()
	h := format1Home(t)
	before, err := os.ReadFile(h.journal())
	check(t, err)
	h.fail("restore", h.file("junk", "no database"), "--yes")
	if after, _ := os.ReadFile(h.journal()); string(after) != string(before) {
		t.Error("a restore that failed has migrated the journal")
	}
	h.fill(3)
	h.run("restore", fixture(t, "journal.db"), "--yes")
	h.wholeAfterMigration()
}

func TestLaterFormatSaysWhoMayUseIt(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	c, s := h.serve(), h.serveHTTP("--no-auth")
	c.think("first")
	h.sql("PRAGMA user_version = 4")
	send(t, s, 503, "GET", "/healthz", "", nil)
	contains(t, c.refused("recall", args{"query": "first"}), "upgrade thinklog")

	h.sql("INSERT INTO formats VALUES (4, 3, 4)")
	send(t, s, 200, "GET", "/healthz", "", nil)
	hits(t, h.run("recall", "first"), 1)
	contains(t, c.refused("think", args{"thought": "second"}), "upgrade thinklog")

	h.sql("UPDATE formats SET oldest_writer = 3")
	c.think("second")
	h.run("think", "third")
}

// byFormat1Release returns the same home, with the binary of the release that wrote format 1.
func (h home) byFormat1Release() home {
	postgrestest.OnlySQLite(h.t) // that release knows no other database
	if h.Binary = os.Getenv("THINKLOG_FORMAT1_BINARY"); h.Binary == "" {
		h.t.Skip("set THINKLOG_FORMAT1_BINARY to the first release's binary, as .ci/run does")
	}
	return h
}

func TestMigrationUnderAServerOfFormat1(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	old := h.byFormat1Release()
	secret := old.shortThoughts()
	c := old.serve()
	for i, stage := range engine.Stages()[:2] {
		c.call(occam, step(i+1, stage, stage, "user_request", marker))
	}
	old.run("erase", "s:"+marker, "--yes")
	old.run("import", old.file("request", `{"thought": "no step", "user_request": "`+marker+`"}`))
	s := old.serveHTTP("--no-auth")
	var acked []string
	var writing sync.WaitGroup
	writing.Go(func() {
		for {
			text := fmt.Sprint("written ", len(acked))
			if reply, err := c.Call("think", args{"thought": text}); err != nil {
				if !strings.Contains(reply, "restart this process") {
					t.Error(err)
				}
				return
			}
			acked = append(acked, text)
		}
	})
	h.run("checkpoint")
	writing.Wait()
	contains(t, c.refused("recall", args{"query": "note"}), "restart this process")
	contains(t, c.refused("trace", args{"id": "2"}), "restart this process")
	send(t, s, 503, "GET", "/healthz", "", nil)
	h.intact(acked...)

	// What the migration worked out: which stage was done last, and where the request is repeated.
	contains(t, h.serve().call(occam, step(3, "outcome_definition", "once more", "workflow", "w3001")), "was already done")
	contains(t, h.stderr("erase", "3001", "--yes"), "#3002 has the same text", "#3004 has")
	if n := h.digestsLeft(secret); n > 0 {
		t.Errorf("%d digests are left of what format 1 erased", n)
	}
}

func TestClientIsAnsweredDuringAMigration(t *testing.T) {
	t.Parallel()
	h := format1Home(t)
	// This stands for another process whose migration takes longer than any other wait may.
	lock := flock.New(filepath.Join(h.Dir, "journal.lock"))
	check(t, lock.Lock())
	c := h.serve()
	check(t, c.Send("tools/call", args{"name": "think", "arguments": args{"thought": "written meanwhile"}}))
	for range 11 {
		check(t, os.Chtimes(lock.Path(), time.Time{}, time.Now()))
		time.Sleep(time.Second)
	}
	check(t, lock.Close())
	reply, err := c.Receive()
	check(t, err)
	contains(t, string(reply.Result), "Thought #18 recorded")
}

// A step that format 1 imported has its time only in its body, so an erasure takes that.
func TestErasingAnImportedStepOfFormat1KeepsItsWorkflowsState(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	line := func(n int) string {
		return h.file(fmt.Sprint(n), encode(args{
			"uid": fmt.Sprintf("%032x", n), "workflow_id": fmt.Sprintf("%032x", 1), "kind": "step", "time": fmt.Sprint("2025-01-0", n), "thought": prose(n),
			"thought_number": n, "thinking_stage": engine.Stages()[n-1], "due_stage": engine.Stages()[n], "status": "CONTINUE",
		}))
	}
	h.byFormat1Release().run("import", line(1), line(2))
	h.run("import", line(3))
	h.run("erase", "1", "--yes")
	contains(t, h.run("log", "--json"), `"due_stage": "simplicity_evaluation"`)
	h.run("verify")
}
