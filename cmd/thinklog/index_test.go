package main_test

import (
	"os"
	"path/filepath"
	"testing"
)

// shardFiles returns the files of every shard.
func (h home) shardFiles() []string {
	h.t.Helper()
	files, err := filepath.Glob(filepath.Join(h.state(), "index", "v*", "*", "*"))
	if err != nil || len(files) == 0 {
		h.t.Fatalf("there are no shards: %v", err)
	}
	return files
}

func TestEveryIndexFileCanBreak(t *testing.T) {
	t.Parallel()
	faults := map[string]func(path string, content []byte) error{
		"deleted":   func(path string, _ []byte) error { return os.Remove(path) },
		"cut short": func(path string, content []byte) error { return os.Truncate(path, int64(len(content)/3)) },
		"flipped byte": func(path string, content []byte) error {
			content[len(content)/2] ^= 0x10
			return os.WriteFile(path, content, 0o600)
		},
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.fill(2048 + 256 + 10)
			running := h.serve()
			const query = "cache invoice retry"
			want := running.recall(query)
			for _, path := range firstOrAll(h.shardFiles()...) {
				content, err := os.ReadFile(path)
				check(t, err)
				check(t, fault(path, content))
				started := h.serve() // its client fails on any stdout line that is not JSON-RPC
				for _, c := range []client{running, started} {
					if got := c.recall(query); got != want {
						t.Fatalf("with %s %s:\n%s\nwant:\n%s", path, name, got, want)
					}
				}
				check(t, started.Close())
				h.run("reindex")
			}
			h.intact(prose(1))
		})
	}
}

func TestIndexOfAnotherJournalIsNotUsed(t *testing.T) {
	t.Parallel()
	h, other := newHome(t), newHome(t)
	h.fill(600)
	other.run("import", other.lines(1001, 600))
	check(t, os.RemoveAll(filepath.Join(h.state(), "index")))
	check(t, os.Rename(filepath.Join(other.state(), "index"), filepath.Join(h.state(), "index")))
	firstHit(t, h.serve().recall("item7"), 7)
	h.intact(prose(600))
}

func TestOlderJournalUnderANewerIndex(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(300)
	older := h.backup()
	h.run("import", h.lines(301, 500))
	h.restore(older)
	hits(t, h.run("recall", "item400"))
	h.run("import", h.lines(2001, 500)) // the same numbers, with other text
	firstHit(t, h.serve().recall("item2100"), 400)
	h.intact(prose(300), prose(2500))
}

func TestCommandsRebuildALostIndex(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill(7000) // more than a tail can hold
	check(t, os.RemoveAll(filepath.Join(h.state(), "index")))
	firstHit(t, h.run("recall", "item1"), 1)
	h.shardFiles()
	h.intact(prose(7000))
}
