package main_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine"
)

// format2 returns the path and the content of a file that the second release wrote. Those are never to be written again.
// The journal began as format 1's, and has every kind of entry and link, a merged project and a field of a later release.
func format2(t *testing.T, name string) (path, content string) {
	path, err := filepath.Abs(filepath.Join("testdata", "format2", name))
	check(t, err)
	data, err := os.ReadFile(path)
	check(t, err)
	return path, string(data)
}

// hasFormat2sEntries fails unless the journal has the entries of the test files, and they mean what they meant.
func (h home) hasFormat2sEntries() {
	t := h.t
	t.Helper()
	path, export := format2(t, "export.jsonl")
	if diff := cmp.Diff(export, h.run("export", "--format", "jsonl")); diff != "" {
		t.Errorf("the export has changed:\n%s", diff)
	}
	contains(t, h.run("import", path), "Imported 0 entries")
	contains(t, h.run("recall", "#18"), "superseded by #20", "failed: #19")
	contains(t, h.run("brief", "--project", "shop"), "#22", "#30", "#20", "#28", "Open questions:\n- #23")
	hits(t, h.run("recall", "--project", "shop", "--file", "app/health.py"), 19)
	contains(t, h.run("log", "--project", "shop", "--branch", "main"), "w25", "COMPLETED")
	h.run("think", "written by a later release")
	h.run("erase", "18", "--yes")
	h.intact("written by a later release")
}

func TestFormat2StaysReadable(t *testing.T) {
	t.Parallel()
	checkpoint, _ := format2(t, "checkpoint.txt")
	asWritten := func(h home) {
		contains(h.t, h.run("verify", "--checkpoint", checkpoint), "33 entries", "extends")
		contains(h.t, h.run("token", "list"), "ci", "reader")
		contains(h.t, h.run("brief", "--project", "old-shop"), "for project shop")
		h.hasFormat2sEntries()
	}
	t.Run("journal", func(t *testing.T) {
		h := newHome(t)
		path, _ := format2(t, "journal.db")
		h.restore(path)
		asWritten(h)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		h := postgresHome(t)
		_, dump := format2(t, "postgres.sql")
		h.sql(dump)
		asWritten(h)
	})
	t.Run("export", func(t *testing.T) {
		h := newHome(t)
		path, _ := format2(t, "export.jsonl")
		h.run("import", path)
		h.hasFormat2sEntries()
	})
	t.Run("bundle", func(t *testing.T) {
		path, _ := format2(t, "session.bundle")
		contains(t, sqliteHome(t).run("verify", path, "--checkpoint", checkpoint), "s:rates is intact: 7 entries")
	})
	t.Run("sync folder", func(t *testing.T) {
		h, folder := newHome(t).in("shop"), t.TempDir()
		check(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "format2", "sync"))))
		h.run("import", "--from", "markdown", h.file("shop/AGENTS.md", "## Tests\nRun the tests before each commit.\n")) // the folder has it, by the same uid
		contains(t, h.run("sync", folder), "received 14 entries, sent 0")
		contains(t, h.run("recall", "exchange rates in Redis"), "superseded by", "failed:")
	})
}

// byFormat2Release returns the same home, with the binary of the release that wrote format 2.
func (h home) byFormat2Release() home {
	h.t.Helper()
	h.Binary = os.Getenv("THINKLOG_FORMAT2_BINARY")
	if h.Binary == "" {
		h.t.Skip("set THINKLOG_FORMAT2_BINARY to the second release's binary, as .ci/run does")
	}
	return h
}

// completeWorkflow takes a task through all five stages.
func (c client) completeWorkflow(request string) {
	c.t.Helper()
	thoughts := []string{"Read the code", "It must be quick", "1. A table, which is simple\n2. A queue, which is more work", "I choose the table", "Checked by running the tests"}
	for i, stage := range engine.Stages()[:5] {
		c.call(occam, step(i+1, stage, thoughts[i], "user_request", request, "next_thought_needed", i < 4))
	}
}

func TestAJournalOfFormat2GoesThroughTheGuides(t *testing.T) {
	t.Parallel()
	h := shop(t)
	old := h.byFormat2Release()
	old.run("think", decision("Amounts are cents."))
	old.run("think", "a private note")
	old.run("think", "--tag", "rule", "Never push on Friday.")
	old.run("sync", ".thinklog", "--decisions-only")
	running := old.serve()
	running.think("the last of format 2")

	h.git("shop", "switch", "-c", "refunds")
	contains(t, h.run("think", decision("Refund to the same card.")), "Project: shop\n")
	contains(t, running.refused("recall", args{"query": "cents"}), "upgrade thinklog")
	contains(t, h.run("recall", "amounts in cents"), "Thought #1 ")
	h.serve().completeWorkflow("Add refunds")
	text := h.shared()
	contains(t, text, "same card", "Add refunds")
	lacks(t, text, "private", "Friday") // the folder remembers --decisions-only
	h.commit("refunds.go", "package shop\n")
	h.intact("a private note")

	for _, ci := range []home{withGit(t), withGit(t).byFormat2Release()} {
		ci.git(".", "clone", h.Work, "checkout")
		ci = ci.in("checkout")
		gate := []string{"audit", "--commits", "origin/main..HEAD", "--require-workflow", "--strict", "--ignore", "blocked"}
		ci.fail(gate...)
		ci.run("sync", ".thinklog")
		contains(t, ci.run(gate...), "COMPLETED")
	}
}

func TestJournalsOfFormat2AndOfThisReleaseSync(t *testing.T) {
	t.Parallel()
	for name, target := range map[string]func(t *testing.T) string{
		"folder":     func(t *testing.T) string { return t.TempDir() },
		"old server": func(t *testing.T) string { return newHome(t).byFormat2Release().serveHTTP("--no-auth").URL },
		"new server": func(t *testing.T) string { return newHome(t).serveHTTP("--no-auth").URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old, h, target := shop(t).byFormat2Release(), shop(t), target(t)
			old.repository("tool", "")
			h.git(".", "clone", filepath.Join(old.User, "tool"))
			for name, each := range map[string]home{"old": old, "new": h} {
				each.run("think", name+" "+marker)
				each.rule("The " + name + " shop.")
				each.in("tool").rule("The " + name + " tool.")
			}
			syncAll(target, old, h, old)
			for _, each := range []home{old, h} {
				contains(t, each.run("brief"), "The old shop", "The new shop")
				contains(t, each.in("tool").run("brief"), "The old tool", "The new tool")
				each.run("erase", "1", "--yes")
			}
			syncAll(target, old, h, old)
			for _, each := range []home{old, h} {
				each.erased()
				each.run("verify")
				contains(t, each.run("sync", target), "received 0 entries, sent 0.")
			}
		})
	}
}

func TestWhatFormat2KnewOfProjectsStillHolds(t *testing.T) {
	t.Parallel()
	h := withGit(t)
	old := h.byFormat2Release()
	for dir, remote := range map[string]string{"shop": starter, "local": "", "app": "", "other": "https://code.example/team/other", "demo": "https://code.example/team/other"} {
		h.repository(dir, remote)
	}
	for _, dir := range []string{"shop", "local", "app", "other", "demo", "plain"} {
		old.in(dir).rule("Written in " + dir)
	}
	old.in("demo").run("projects", "detach")
	// It joins a new clone of a starter with an earlier one, and a repository with the one that had its path.
	h.setRemote("shop", "me/shop")
	old.in("shop").wantProject("shop")
	h.repository("blog", starter)
	old.in("blog").wantProject("shop")
	check(t, os.RemoveAll(filepath.Join(h.User, "app")))
	h.git("app", "init")
	old.in("app").wantProject("app")

	check(t, os.Rename(filepath.Join(h.User, "local"), filepath.Join(h.User, "moved")))
	for dir, want := range map[string]string{"moved": "local", "other": "other", "demo": "demo", "plain": "plain", "shop": "shop"} {
		h.in(dir).wantProject(want)
	}
	report, _ := h.Run("doctor")
	contains(t, report, `"shop" seems to hold two codebases`, "code.example/me/shop", `"app" seems to hold two codebases`, "projects detach")
	for _, dir := range []string{"blog", "app"} {
		h.in(dir).run("projects", "detach")
		lacks(t, h.in(dir).run("brief"), "Written in")
	}
	h.run("doctor")
	h.intact()
}

func TestWhatFormat2ErasedOrRevokedStaysSo(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	old := h.byFormat2Release()
	lines, section := `{"thought": "`+marker+`"}`+"\n"+`{"thought": "second"}`+"\n", "## Door\nThe code is "+marker+".\n"
	old.run("import", h.file("notes.jsonl", lines))
	old.run("import", "--from", "markdown", h.file("shop/AGENTS.md", section))
	old.token("laptop")
	backup := old.backup()
	old.run("erase", "1", "3", "--yes")
	old.run("token", "revoke", "laptop")

	for range 2 {
		h.run("import", h.file("notes.jsonl", lines+`{"thought": "third"}`))
		h.run("import", "--from", "markdown", h.file("shop/AGENTS.md", section+"## Style\nUse tabs.\n"))
		h.erased()
		h.intact("second", "third")
		h.run("restore", backup, "--yes")
		lacks(t, h.run("token", "list"), "laptop")
	}
}

func TestFieldsThatFormat2DidNotKnow(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.byFormat2Release().importLines(
		`{"uid": "a", "project": "shop", "thought": "## Decision\nThe beta is closed.", "expires": "2021-01-01T00:00:00Z"}`,
		`{"uid": "b", "project": "shop", "thought": "## Decision\nThe sale is on.", "expires": "soon", "cues": 5}`)
	contains(t, h.run("brief"), "The sale is on")
	lacks(t, h.run("brief"), "beta")
	h.run("verify")
}
