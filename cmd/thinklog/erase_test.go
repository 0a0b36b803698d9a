package main_test

import (
	"bytes"
	"database/sql"
	bin "encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/store"
)

const marker = "swordfish"

func (h home) erased() {
	h.t.Helper()
	if files := h.filesWith(marker); files != nil {
		h.t.Fatalf("the erased text is still in %v", files)
	}
}

func TestEraseWhileServersRun(t *testing.T) {
	t.Parallel()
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
			check(t, os.Rename(h.backup(), h.journal()+".before-migration-1"))
			checkpoint := h.file("checkpoint", h.run("checkpoint"))
			contains(t, reader.recall(marker), "3 thoughts")
			if n := len(h.filesWith(marker)); n < 2 || n < 3 && h.Database == "" {
				t.Fatal("the test does not see the text in a shard, the copy and the journal's file")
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
	h := newFileHome(t)
	c := h.serve()
	c.call("think", args{"thought": marker, "session": "doomed"})
	release := h.holdSnapshot()

	contains(t, h.fail("erase", "s:doomed", "--yes"), "may still be on disk", "again")
	hits(t, c.recall(marker))
	contains(t, h.fail("doctor"), "1 problem")
	release()
	h.run("erase", "s:doomed", "--yes")
	h.erased()
	h.run("doctor")
}

func TestErasedTextStaysErasedThroughImports(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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

func TestEraseNamesCopiesInAnyField(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	c := h.serve()
	for i, stage := range []string{"context_analysis", "outcome_definition", "solution_exploration"} {
		c.call(occam, step(i+1, stage, fmt.Sprint("step ", i+1), "user_request", "Use "+marker))
	}
	c.think("Use\n" + marker)
	c.call(occam, step(4, "simplicity_evaluation", "unsure", "needs_clarification", true, "clarification_questions", []string{"Which?", "Use " + marker}))
	c.think("unrelated")
	warnings := h.stderr("erase", "1", "--yes")
	contains(t, warnings, "#2 has the same text", "#3 has", "#4 has", "#5 has")
	lacks(t, warnings, "#1 ", "#6 ")
	contains(t, h.stderr("erase", "4", "--yes"), "#2 has", "#3 has", "#5 has")
	lacks(t, h.stderr("erase", "w1", "--yes"), "same text")
	h.erased()
}

// holdSnapshot keeps a read transaction open on the journal until release is called.
func (h home) holdSnapshot() (release func()) {
	db, err := sql.Open("sqlite", h.journal())
	check(h.t, err)
	reading, err := db.Begin()
	check(h.t, err)
	check(h.t, reading.QueryRow("SELECT count(*) FROM entries").Scan(new(int)))
	return func() { check(h.t, errors.Join(reading.Rollback(), db.Close())) }
}

func TestUnknownTargetFailsAfterFinishingAnEarlierErase(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	h.serve().call("think", args{"thought": marker, "session": "secret"})
	release := h.holdSnapshot()
	h.fail("erase", "s:secret", "--yes")
	release()
	contains(t, h.fail("erase", "s:mistyped"), "no session named")
	if h.filesWith(marker) == nil {
		t.Fatal("the text went without a confirmation")
	}
	contains(t, h.fail("erase", "s:mistyped", "--yes"), `no session named "mistyped"`)
	h.erased()
	h.run("doctor")
}

// pendingErasures returns the files of the erasures that have begun and not ended.
func (h home) pendingErasures() []string {
	jobs, err := filepath.Glob(filepath.Join(h.state(), "erase.pending*"))
	check(h.t, err)
	return jobs
}

func TestEraseKilledHalfwayIsFinishedByAnyOther(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("import", h.file("lines", strings.Repeat(`{"thought": "`+marker+`", "project": "`+marker+`"}`+"\n", 6000)))
	h.run("think", "to be erased later")
	erasing := h.Command("erase", "--project", marker, "--yes")
	check(t, erasing.Start())
	db := h.db()
	for erased := false; !erased; {
		check(t, db.QueryRow("SELECT erased FROM entries WHERE seq = 1").Scan(&erased))
	}
	check(t, errors.Join(erasing.Process.Kill(), db.Close()))
	_ = erasing.Wait() // it was killed
	// The erasure is still under way, so its first transaction did not hold all of it.
	contains(t, h.run("show", "6000"), "> "+marker)
	if h.pendingErasures() == nil {
		t.Fatal("no file says that the erasure is pending")
	}
	h.run("erase", "6001", "--yes")
	if jobs := h.pendingErasures(); jobs != nil {
		t.Fatalf("the erasure is still pending: %v", jobs)
	}
	h.erased()
	h.intact()
}

// digestsLeft counts the texts whose digests are in the journal's file.
func (h home) digestsLeft(texts []string) (n int) {
	content, err := os.ReadFile(h.journal())
	check(h.t, err)
	for _, text := range texts {
		// The last byte differs by field, and SQLite leaves out the first if the number is small.
		digest := bin.BigEndian.AppendUint64(nil, uint64(store.Digest(text)))
		if bytes.Contains(content, digest[1:7]) {
			n++
		}
	}
	return n
}

// shortThoughts imports 3,000 thoughts, and returns the third of them that is in the session named marker.
func (h home) shortThoughts() (secret []string) {
	var lines strings.Builder
	for i := range 3000 {
		text, session := fmt.Sprint("note ", i), "kept"
		if i%3 == 0 {
			secret, session = append(secret, text), marker
		}
		fmt.Fprintf(&lines, `{"thought": %q, "session": %q, "branch": "%s-branch-%d"}`+"\n", text, session, session, i*7919%3000)
	}
	h.run("import", h.file("short.jsonl", lines.String()))
	if h.digestsLeft(secret) != len(secret) {
		h.t.Fatal("the test does not see the digests")
	}
	return secret
}

func TestEraseLeavesNothingDerivedFromTheText(t *testing.T) {
	t.Parallel()
	h := newFileHome(t)
	secret := h.shortThoughts()
	h.run("erase", "s:"+marker, "--yes")
	if n := h.digestsLeft(secret); n > 0 {
		t.Errorf("%d digests are left", n)
	}
	h.erased()
	h.intact("note 1")
}

func TestUIDsDoNotDependOnTheRedactor(t *testing.T) {
	t.Parallel()
	const plain = `{"thought": "the door code is ` + marker + `"}` + "\n" + `{"thought": "password: bcrypt\nand --token hvs9Xk2` + `LmQ7pRt4Zw8"}`
	for _, flags := range [][2]string{{"--no-redact=false", "--no-redact"}, {"--no-redact", "--no-redact=false"}} {
		h := newHome(t)
		path := h.file("plain.jsonl", plain)
		h.run("import", path, flags[0])
		h.run("erase", "1", "--yes")
		contains(t, h.run("import", path, flags[1]), "Imported 0 entries; 2 were")
		h.erased()

		// The first release gave those lines these uids, with and without redaction.
		for _, uids := range [][]any{
			{"5c87e2ed6eafaea39afe7423b3b8f052", "35e32df6d147e78ca6f4e90645d085ab"}, {"6a08ebe66f692abc6952dbebcfcbe93b", "3cdd19af09b56c4b1d95ded812d4df8e"},
		} {
			old := newHome(t)
			old.run("import", old.file("old.jsonl", fmt.Sprintf(`{"uid": %q, "erased": true}{"uid": %q, "thought": "kept"}`, uids...)))
			contains(t, old.run("import", path, flags[1]), "Imported 0 entries; 2 were")
		}
		if uid := h.entries()[0].UID; uid != "5c87e2ed6eafaea39afe7423b3b8f052" {
			t.Errorf("with %s, the uid is %s", flags[0], uid)
		}
	}
}

func TestErasureHoldsBackOnlyItsOwnCallFromAnImport(t *testing.T) {
	t.Parallel()
	long := marker + strings.Repeat(" and more", 20)
	for name, tt := range map[string]struct {
		project, erased string
		made            time.Duration // how long before the entry the transcript has its call; 0 if it has none
		format1         bool
	}{
		"another project":                     {project: "web", erased: "call 0"},
		"another project, erased in format 1": {project: "web", erased: "call 0", format1: true},
		"the same project":                    {project: "billing", erased: marker, made: time.Minute},
		"no project":                          {project: "unfiled", erased: marker, made: time.Minute},
		"another name, and long":              {project: "web", erased: long, made: time.Minute},
		"another name, and long, in format 1": {project: "web", erased: long, made: time.Minute, format1: true},
		"another name, at the same moment":    {project: "web", erased: marker, made: time.Second},
		"redacted when it was live":           {project: "billing", erased: marker + " DB_PASSWORD=hunter22", made: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.serve("--project", tt.project).think(tt.erased)
			if h.run("erase", "1", "--yes"); tt.format1 {
				h.sql("DELETE FROM erased_sizes")
			}
			written, transcript := h.entries()[0].Time, ""
			call := func(before time.Duration, text string) {
				transcript += claudeCall(fmt.Sprint(before), "think", written.Add(-before).Format(time.RFC3339), args{"thought": text})
			}
			for i := range 5 {
				call(time.Duration(9-i)*time.Minute, fmt.Sprint("call ", i+1))
			}
			if tt.made != 0 {
				call(tt.made, tt.erased)
			}
			h.file(".claude/projects/billing/chat-1.jsonl", transcript)
			contains(t, h.run("import", "--from", "claude-code", "--no-redact"), "Imported 5 entries")
			h.erased()
		})
	}
}

func TestExportThatNobodyReadsHoldsNothingUp(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("import", h.file("long", strings.Repeat(`{"thought": "`+prose(1)+`", "session": "long"}`+"\n", 2000)))
	h.run("think", marker)
	for _, format := range []string{"bundle", "jsonl", "markdown"} {
		export := h.Command("export", "s:long", "--format", format)
		out, err := export.StdoutPipe()
		check(t, errors.Join(err, export.Start()))
		first := make([]byte, 1)
		_, err = out.Read(first)
		check(t, err)
		h.run("think", "--session", "secret", marker)
		h.run("erase", "s:secret", "--yes")
		rest, err := io.ReadAll(out)
		check(t, errors.Join(err, export.Wait()))
		if format == "bundle" {
			contains(t, h.run("verify", h.file("bundle", string(first)+string(rest))), "2000 entries")
		}
	}
}

func TestEraseRefusesWhatItMightMisread(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "--project", "a", "--file", "app/db.py", "A note.")
	contains(t, h.refusedUsage("erase", "--project", "b", "--project", "a", "--yes"), "give it once")
	contains(t, h.refusedUsage("erase", "--file", "app/db.py", "--yes"), "give --project")
	contains(t, h.refusedUsage("projects", "merge", "", "a"), "is empty")
	contains(t, h.refusedUsage("audit", "--require-workflow", "--project", ""), "is empty")
	contains(t, h.refusedUsage("audit", "--require-workflow", ""), "is empty")

	cmd, log := h.Command("erase", "--project", "a"), new(driver.Log)
	cmd.Stderr = log
	answer, err := cmd.StdinPipe()
	check(t, errors.Join(err, cmd.Start()))
	eventually(t, "erase asks", func() bool { return strings.Contains(log.String(), "Erase?") })
	h.run("think", "--project", "a", "Written meanwhile.")
	fmt.Fprintln(answer, "y")
	if cmd.Wait() == nil {
		t.Error("erase removed more than it had shown")
	}
	contains(t, h.run("export"), "A note.", "Written meanwhile.")
}
