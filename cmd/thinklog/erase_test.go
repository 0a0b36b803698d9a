package main_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
)

const marker = "swordfish"

func (h home) erased() {
	h.t.Helper()
	if files := h.filesWith(marker); files != nil {
		h.t.Fatalf("the erased text is still in %v", files)
	}
}

func TestEraseWhileServersRun(t *testing.T) {
	for name, target := range map[string][]string{"session": {"s:" + marker}, "project": {"--project", marker + "-app"}} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			project := map[string]string{"session": "app", "project": marker + "-app"}[name]
			writer, reader := h.serve("--project", project), h.serve()
			secret := args{"thought": "the door code is " + marker + strings.Repeat(" and so on", 900), "tags": marker, "session": marker}
			writer.call("think", secret)
			writer.call(occam, step(1, "context_analysis", marker, "user_request", marker, "session", marker))
			h.fill(600) // so that those are in a shard, and the next in the tail
			writer.call("think", args{"thought": "again, " + marker, "session": marker})
			check(t, os.WriteFile(h.journal()+".before-migration-1", []byte(marker), 0o600))
			checkpoint := h.file("checkpoint", h.run("checkpoint"))
			contains(t, reader.recall(marker), "3 thoughts")
			if len(h.filesWith(marker)) < 3 {
				t.Fatal("the test does not see the text in the journal, a shard and the copy")
			}

			contains(t, h.run(append([]string{"erase", "--yes"}, target...)...), "Erased 3 entries")
			h.erased()
			for _, c := range []client{writer, reader} {
				hits(t, c.recall(marker))
				firstHit(t, c.recall("item5"), 7)
			}
			contains(t, reader.call("trace", args{"id": "w2"}), "erased", "outcome_definition is due")
			h.run("verify", "--checkpoint", checkpoint)
			h.intact(prose(600))
		})
	}
}

func TestEraseFailsWhileAReaderKeepsTheText(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	c.call("think", args{"thought": marker, "session": "doomed"})
	db, err := sql.Open("sqlite", h.journal())
	check(t, err)
	defer db.Close()
	reading, err := db.Begin()
	check(t, err)
	check(t, reading.QueryRow("SELECT count(*) FROM entries").Scan(new(int)))

	contains(t, h.fail("erase", "s:doomed", "--yes"), "may still be on disk", "again")
	hits(t, c.recall(marker))
	contains(t, h.fail("doctor"), "1 problem")
	check(t, reading.Rollback())
	h.run("erase", "s:doomed", "--yes")
	h.erased()
	h.run("doctor")
}

func TestErasedTextStaysErasedThroughImports(t *testing.T) {
	h := newHome(t)
	plain := h.file("plain.jsonl", fmt.Sprintf(`{"thought": "one %s"}`+"\n"+`{"thought": "two"}`, marker))
	h.run("import", plain)
	export := h.file("export.jsonl", h.run("export", "--format", "jsonl"))
	h.run("erase", "1", "--yes")
	for _, path := range []string{export, export, plain} {
		contains(t, h.run("import", path), "Imported 0 entries")
	}
	h.erased()
	h.intact("two")

	// An erasure in another journal takes no text from this one.
	keeper := newHome(t)
	keeper.run("import", export)
	keeper.run("import", h.file("later.jsonl", h.run("export", "--format", "jsonl")))
	keeper.intact("one "+marker, "two")
}

func TestBundle(t *testing.T) {
	h := newHome(t)
	c := h.serve()
	for i, stage := range []string{"context_analysis", "outcome_definition", "solution_exploration"} {
		c.call(occam, step(i+1, stage, fmt.Sprint("step ", i+1), "user_request", "Cache invoices"))
		c.think(marker)
	}
	h.run("erase", "3", "--yes")
	checkpoint := h.file("checkpoint", h.run("checkpoint"))
	c.call(occam, step(4, "simplicity_evaluation", "step 4"))
	bundle := h.run("export", "w1", "--format", "bundle", "--checkpoint", checkpoint)
	lacks(t, bundle, marker, "step 2", "step 4")

	outsider := newHome(t)
	contains(t, outsider.run("verify", h.file("bundle", bundle), "--checkpoint", checkpoint), "w1 is intact: 3 entries", "may be incomplete")
	contains(t, outsider.fail("verify", h.file("changed", strings.Replace(bundle, "step 3", "step 9", 1))), "entry 5 has a body that does not match")
	contains(t, outsider.fail("verify", h.file("newer", h.run("export", "w1", "--format", "bundle")), "--checkpoint", checkpoint), "another checkpoint")
	if _, err := os.Stat(outsider.Dir); err == nil {
		t.Error("verifying a bundle made a journal")
	}
}
