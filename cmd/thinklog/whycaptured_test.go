package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestWhyShowsTheTurnAndTheMessageOfALine(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.git("shop", "branch", "trunk")
	start := time.Now().Add(-time.Hour)
	at := func(minute int) string { return start.Add(time.Duration(minute) * time.Minute).Format(time.RFC3339) }
	var turns []string
	turn := func(request string, began, ended int) {
		turns = append(turns, encode(args{
			"kind": "turn", "session": "chat", "branch": "main", "files": []string{"pay.py"}, "turn_began": at(began), "time": at(ended), "thought": "Asked: " + request,
		}))
	}
	commit := func(content, message string, minute int) {
		h.file("shop/pay.py", content)
		h.git("shop", "add", "-A")
		h.git("shop", "commit", "-m", message, "--date", at(minute))
	}
	// The agent commits before each turn ends.
	turn("add the retry", 1, 3)
	commit("retry = 2\n", "Retry\n\nThe gateway drops calls.", 2)
	turn("add the timeout", 4, 6)
	commit("retry = 2\ntimeout = 5\n", "Time out\n\nThe gateway hangs.", 5)
	for i := range 200 {
		turn(fmt.Sprint("tinker ", i), 10, 11)
	}
	h.run("think", "Payments must be idempotent.", "--file", "pay.py")
	h.importCommits("Imported 2 entries")
	h.run("import", "--project", h.Work, h.file("turns.jsonl", strings.Join(turns, "\n")))
	h.git("shop", "checkout", "trunk")
	h.commit("other.py", "x")
	h.git("shop", "rebase", "trunk", "main")

	first := h.run("why", "pay.py:1")
	contains(t, first, "1 thought, 1 commit, 1 turn", "drops calls", "add the retry", "· commit", "· turn")
	second := h.run("why", "pay.py:2")
	contains(t, second, "hangs", "add the timeout")
	lacks(t, second, "drops calls", "add the retry")
	contains(t, h.run("why", "pay.py"), "1 thought, 2 commits, 2 turns", "idempotent")
	h.run("import", "--project", h.Work, h.file("later.jsonl", strings.ReplaceAll(strings.Join(turns, "\n"), at(11), at(61))))
	contains(t, h.run("recall", "--file", "pay.py"), "idempotent", "hangs", "tinker")
	contains(t, h.run("recall", "--commits", "HEAD"), "hangs")
	contains(t, h.run("recall", "--commits", "HEAD~1"), "drops calls", "add the retry")
	contains(t, h.run("recall", h.git("shop", "rev-parse", "HEAD~1")), "that commit's message", "drops calls")
	h.run("erase", "--commits", "HEAD", "--yes")
	lacks(t, h.run("why", "pay.py"), "hangs")
}
