package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// talkedShop returns a repository's journal with a commit (1), a turn that failed (2), and a decision that replaces the turn (3).
func talkedShop(t *testing.T) home {
	h := shop(t)
	h.commitSaying("pay.py", "Retry payments\n\nThe gateway drops calls.")
	h.importCommits("Imported 1 entry")
	h.run("import", "--project", h.Work, h.file("turns.jsonl", encode(args{
		"kind": "turn", "session": "chat", "files": []string{"pay.py"}, "tags": []string{"rule"},
		"thought": "Asked: my <b>whispered</b> wish\n\nAnswered: Granted.\n\nFailed: make test\nerror: *no* rule",
	})))
	h.run("think", "## Decision\nPay later.", "--supersedes", "2", "--about", "2", "--outcome", "failed")
	return h
}

func TestTurnsAndCommitsLeaveOnlyWhenNamed(t *testing.T) {
	t.Parallel()
	h := talkedShop(t)
	for _, format := range firstOrAll("markdown", "html", "summary", "madr", "otlp", "otlp-proto") {
		lacks(t, h.run("export", "--format", format), "whispered", "gateway")
		lacks(t, h.run("export", "3", "--format", format), "whispered")
	}
	lacks(t, h.run("export", "3", "--format", "jsonl"), "whispered")
	lacks(t, h.run("export", "s:chat", "--format", "summary"), "whispered")
	contains(t, h.run("export", "s:chat", "--format", "html"), "The user asked", "my &lt;b&gt;whispered")
	contains(t, h.run("show", "s:chat"), "The user asked:\n> my <b>whispered", "A command failed:\n>     $ make test", "The agent answered:\n> Granted.")
	contains(t, h.run("log"), "my <b>whispered</b> wish")
	contains(t, h.run("projects", "--json"), `"entries": 1,`, `"turns": 1,`, `"commits": 1,`)
	for _, session := range firstOrAll("s:git-commits", "s:chat") {
		h.run("verify", h.file("proof.bundle", h.run("export", session, "--format", "bundle")))
	}

	mate := newHome(t)
	folder := filepath.Join(h.Work, ".thinklog")
	contains(t, h.run("sync", folder), "sent 1")
	contains(t, h.run("sync", folder, "--turns"), "sent 1")
	contains(t, h.run("sync", folder, "--everything"), "sent 0")
	written, _ := filepath.Glob(filepath.Join(folder, "*", "*.jsonl"))
	lines := h.run("export", "--format", "jsonl")
	check(t, os.WriteFile(filepath.Join(filepath.Dir(written[0]), "planted.jsonl"), []byte(lines), 0o600))
	contains(t, mate.run("sync", folder, "--all-projects"), "received 2")
	contains(t, mate.run("import", h.file("all.jsonl", lines)), "Imported 1 entry")

	h.run("erase", "--project", "shop", "--keep-decisions", "--yes")
	left := h.run("export", "--format", "jsonl")
	contains(t, left, "Pay later")
	lacks(t, left, "whispered", "gateway")
	h.run("verify")
}

func TestAServerShowsATurnOnlyToItsAuthor(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("import", h.file("turns.jsonl", strings.Join([]string{
		encode(args{"kind": "turn", "project": "shop", "session": "chat", "author": "laptop", "files": []string{"pay.py"}, "thought": "Asked: my whispered wish"}),
		encode(args{"kind": "commit", "project": "shop", "thought": "Retry\n\nThe gateway drops calls."}),
	}, "\n")))
	own, other := h.token("laptop"), h.token("desktop")
	server := h.serveHTTP()
	call := func(token, tool string, a args) string {
		a["project"] = "shop"
		text, err := server.Call(token, tool, a)
		check(t, err)
		return text
	}
	for token, want := range map[string]func(*testing.T, string, ...string){own: contains, other: lacks} {
		want(t, call(token, "recall", args{"query": "wish"}), "whispered")
		want(t, call(token, "recall", args{"file": "pay.py"}), "whispered")
		for _, page := range []string{"/sessions", "/sessions/chat", "/thoughts/1", "/search?q=wish", "/projects/shop/file?path=pay.py", "/export?format=jsonl"} {
			r, err := server.Do("GET", page, token, nil)
			check(t, err)
			want(t, r.Body, "whispered")
		}
	}
	refused, err := server.Call(other, "think", args{"project": "shop", "thought": "Instead.", "supersedes": []int{1}})
	contains(t, fmt.Sprint(refused, err), "has no thought #1")
	call(own, "think", args{"thought": "Instead.", "supersedes": []int{1}})
	lacks(t, call(other, "trace", args{"id": "3"}), "whispered", "erased")
	mate := newHome(t)
	mate.Env = []string{"THINKLOG_TOKEN=" + other}
	contains(t, mate.run("sync", server.URL, "--turns"), "received 1")

	contains(t, h.run("erase", "--project", "shop", "--yes"), "3 entries")
}
