package main_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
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
