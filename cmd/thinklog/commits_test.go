package main_test

import (
	"os"
	"strings"
	"testing"
)

// commitSaying commits a new version of a file in the repository shop.
func (h home) commitSaying(path, message string, flags ...string) {
	h.t.Helper()
	h.file("shop/"+path, message+"\n")
	h.git("shop", "add", "-A")
	h.git("shop", append([]string{"commit", "-m", message}, flags...)...)
}

func (h home) importCommits(want string, more ...string) {
	h.t.Helper()
	contains(h.t, h.run(append([]string{"import", "--from", "git"}, more...)...), want)
}

func TestCommitsAreImportedOnce(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.git("shop", "branch", "release")
	h.commitSaying("pay.py", "Retry payments twice\n\nThe gateway drops a third try. It uses password=Xk9$2mQp77.\n\nCo-authored-by: Bot <bot@example.com>",
		"--author=Builder <builder@example.com>", "--date=2024-03-04T05:06:07Z")
	h.commitSaying("tax.py", "Round tax\n\nCloses #12\nSigned-off-by: Builder <builder@example.com>")
	h.commitSaying("cart.py", "Keep carts for a week\n\nTrade-off: more rows, fewer lost orders.")
	h.importCommits("Would import 2 entries", "--dry-run")
	h.importCommits("Imported 2 entries; 1 credential redacted")
	lines := h.run("export", "--format", "jsonl")
	contains(t, lines, `"kind":"commit"`, `"files":["pay.py"]`, `"author":"Builder"`, "2024-03-04T05:06:07Z", h.git("shop", "rev-parse", "HEAD"))
	lacks(t, lines, "Xk9", "Round tax", "Co-authored-by")

	h.run("erase", "1", "--yes")
	h.git("shop", "checkout", "release")
	h.commit("other.py", "x")
	h.git("shop", "cherry-pick", "-x", "--signoff", "release..main")
	h.git("shop", "commit", "--amend", "--no-edit", "--date=2025-01-01T00:00:00Z")
	h.importCommits("Imported 0 entries; 1 was in the journal already; 1 was left out")

	h.git("shop", "checkout", "main")
	h.git("shop", "commit", "--amend", "-m", "Keep carts for a week\n\nPeople come back on payday.")
	h.importCommits("Imported 1 entry")
	contains(t, h.run("recall", "carts more rows"), "superseded by")

	h.git("fork", "clone", "../shop", ".")
	h.git("fork", "remote", "set-url", "origin", "https://code.example/others/fork")
	h.importCommits("Imported 2 entries", "../fork")
	h.importCommits("Imported 0 entries", "../fork")
	h.run("erase", "--project", "fork", "--yes")
	h.importCommits("Imported 0 entries; 2 were left out", "../fork")
	lacks(t, h.run("projects"), "fork")
}

func TestImportOfUnusualRepositories(t *testing.T) {
	t.Parallel()
	h := shop(t)
	contains(t, h.in("plain").fail("import", "--from", "git"), "not in a git repository")
	h.git("empty", "init")
	h.in("empty").importCommits("Imported 0 entries")

	for i := range 40 {
		h.file("shop/many/"+strings.Repeat("f", i+1), "x")
	}
	h.git("shop", "add", "-A")
	h.git("shop", "-c", "i18n.commitEncoding=ISO-8859-1", "commit", "-F", h.file("message", "Add the caf\xe9\r\n\r\n"+strings.Repeat("A long story. ", 8000)))
	h.importCommits("Imported 1 entry")
	lines := h.run("export", "--format", "jsonl")
	contains(t, lines, `Add the café\n\nA long story`)
	contains(t, newHome(t).run("import", h.file("commits.jsonl", lines)), "Imported 1 entry")

	h.git("shallow", "clone", "--depth=1", "file://"+h.Work, ".")
	shallow := newHome(t)
	shallow.Env = []string{"PATH=" + os.Getenv("PATH")}
	shallow.importCommits("Imported 1 entry", h.in("shallow").Work)
	lacks(t, shallow.run("export", "--format", "jsonl"), `"files"`)

	h.Env = nil
	contains(t, h.fail("import", "--from", "git"), "git was not found")
}

func TestTheEndOfATurnRecordsNewCommits(t *testing.T) {
	t.Parallel()
	h := shop(t)
	old := h.gitCommand("shop", "commit", "--allow-empty", "-m", "Begin\n\nIt was long ago.")
	old.Env = append(old.Env, "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	check(t, old.Run())
	endTurn := func() string {
		cmd := h.Command("hook", "turn-end")
		cmd.Stdin = strings.NewReader(encode(args{"session_id": "chat", "cwd": h.Work}))
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("the hook said %q: %v", out, err)
		}
		return h.run("export", "--format", "jsonl")
	}
	h.commitSaying("pay.py", "Retry\n\nThe gateway drops calls.")
	contains(t, endTurn(), "drops calls")
	h.git("shop", "commit", "--amend", "-m", "Retry\n\nThe gateway loses calls.")
	contains(t, endTurn(), "loses calls", `"supersedes"`)
	h.run("capture", "off")
	h.commitSaying("pay.py", "Wait\n\nThe gateway is slow.")
	lacks(t, endTurn(), "is slow", "long ago")
	h.run("capture", "on")
	h.Env = nil
	lacks(t, endTurn(), "is slow")
}
