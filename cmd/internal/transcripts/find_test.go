package transcripts

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func makeFiles(t *testing.T, names ...string) func(string) string {
	t.Helper()
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }
	for _, name := range names {
		if err := errors.Join(os.MkdirAll(filepath.Dir(in(name)), 0o700), os.WriteFile(in(name), []byte("{}"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

func TestFind(t *testing.T) {
	in := makeFiles(t, "p/b.jsonl", "p/a/subagents/c.jsonl.zst", "p/notes.txt", "saved.log")
	got, err := Find([]string{in("saved.log"), in("p"), in("p/b.jsonl")})
	if err != nil {
		t.Fatal(err)
	}
	want := []File{{Path: in("saved.log"), Size: 2}, {Path: in("p/a/subagents/c.jsonl.zst"), Size: 2}, {Path: in("p/b.jsonl"), Size: 2}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, err := Find([]string{in("typo")}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing path: %v", err)
	}
}

func TestFindWithLinks(t *testing.T) {
	in := makeFiles(t, "p/a.jsonl")
	for link, target := range map[string]string{"link": "p", "p/loop": "p", "p/gone.jsonl": "nothing", "p/same.jsonl": "p/a.jsonl"} {
		if err := os.Symlink(in(target), in(link)); err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	got, err := Find([]string{in("link")})
	if diff := cmp.Diff([]File{{Path: in("link/a.jsonl"), Size: 2}}, got); diff != "" || err != nil {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestDefaultPaths(t *testing.T) {
	in := makeFiles(t, ".codex/sessions/x", "moved/sessions/x", "moved/archived_sessions/x")
	tests := []struct {
		source   Source
		variable string
		want     []string
	}{
		{ClaudeCode, "", []string{in(".claude/projects")}},
		{ClaudeCode, "CLAUDE_CONFIG_DIR", []string{in("moved/projects")}},
		{Codex, "", []string{in(".codex/sessions")}},
		{Codex, "CODEX_HOME", []string{in("moved/sessions"), in("moved/archived_sessions")}},
		{"vim", "", nil},
	}
	for _, tt := range tests {
		env := map[string]string{tt.variable: in("moved")}
		got := DefaultPaths(tt.source, in(""), func(k string) string { return env[k] })
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s with %q (-want +got):\n%s", tt.source, tt.variable, diff)
		}
	}
}
