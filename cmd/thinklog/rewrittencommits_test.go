package main_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// afterTurn ends a turn that has no transcript, and returns all entries.
func (h home) afterTurn() string {
	h.t.Helper()
	h.hook(args{"session_id": "chat", "cwd": h.Work}, "turn-end")
	return h.run("export", "--format", "jsonl")
}

func TestAnAmendedCommitIsErasedInAllItsForms(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commitSaying("a.go", "Open the door\n\nThe code is swordfish.")
	h.afterTurn()
	h.file("shop/b.go", "x")
	h.git("shop", "add", "-A")
	h.git("shop", "commit", "--amend", "--no-edit")
	h.afterTurn()
	contains(t, h.run("recall", "--file", "b.go"), "swordfish")
	h.git("shop", "commit", "--amend", "--date=2025-01-01T00:00:00Z", "-m", "Open the door\n\nThe code was swordfish.")
	h.afterTurn()
	contains(t, h.run("erase", "--commits", "HEAD", "--yes"), "3 entries")
	h.commitSaying("c.go", "Open the door\n\nThe code was swordfish.", "--amend", "--reset-author")
	lacks(t, h.afterTurn(), "swordfish")
}

func TestSquashedAndDroppedCommitsNoLongerStand(t *testing.T) {
	t.Parallel()
	h := shop(t)
	const retry, wait = "Retry\n\nThe gateway drops calls.", "Wait\n\nThe gateway is slow."
	h.commitSaying("a.go", retry, "--date=2025-01-01T00:00:00Z")
	h.commitSaying("b.go", wait, "--date=2025-01-02T00:00:00Z")
	h.afterTurn()
	h.git("shop", "reset", "--soft", "HEAD~2")
	h.git("shop", "commit", "-m", retry+"\n\n"+wait)
	h.git("shop", "checkout", "-b", "spike")
	h.commitSaying("c.go", "Queue payments\n\nKafka smooths the peaks.")
	h.afterTurn()
	contains(t, h.run("show", "2"), "uperseded by")
	contains(t, h.run("erase", "--branch", "spike", "--dry-run"), "1 entry", "Queue payments")

	h.git("shop", "commit", "--amend", "--no-edit", "--date=2025-01-03T00:00:00Z")
	lacks(t, h.afterTurn(), "retracted")
	spike := h.git("shop", "rev-parse", "HEAD")
	h.git("shop", "checkout", "main")
	h.git("shop", "branch", "-D", "spike")
	lines := h.afterTurn()
	contains(t, h.run("recall", "Kafka peaks"), "retracted")
	contains(t, newHome(t).run("import", h.file("all.jsonl", lines)), "Imported 5 entries")

	h.git("shop", "merge", spike)
	h.importCommits("Imported 1 entry; 1 was in the journal already")
	first, _, _ := strings.Cut(h.run("recall", "Kafka peaks"), "Kafka smooths")
	lacks(t, first, "retracted")
	h.run("verify")
}

func TestCommitsOfATimeWithoutCaptureStayOut(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("capture", "off")
	h.commitSaying("a.go", "Wait\n\nIt is hushed.")
	h.run("capture", "on")
	h.commitSaying("b.go", "Retry\n\nIt is hushed too.")
	off := h
	off.Env = append([]string{"THINKLOG_CAPTURE=off"}, h.Env...)
	off.afterTurn()
	backup := filepath.Join(t.TempDir(), "backup.db")
	h.run("backup", backup)
	h.commitSaying("c.go", "Round\n\nCents are lost.")
	contains(t, h.afterTurn(), "Cents are lost")

	h.run("restore", backup, "--yes")
	restored := h.afterTurn()
	contains(t, restored, "Cents are lost")
	lacks(t, restored, "hushed")
	h.importCommits("Imported 2 entries")
}

func TestLaterTurnsDoNotExplainAnOldLine(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commitSaying("pay.py", "Retry", "--date=2024-01-01T00:00:00Z")
	h.run("import", "--project", h.Work, h.file("turns.jsonl", encode(args{"kind": "turn", "files": []string{"pay.py"}, "thought": "Asked: tinker"})))
	lacks(t, h.run("why", "pay.py:1"), "tinker")
	contains(t, h.run("why", "pay.py"), "tinker")
}

func TestACommitThatWasSquashedUnderAnotherMessageStands(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commitSaying("a.go", "Start\n\nThe shop opens.")
	h.git("shop", "checkout", "-b", "feature")
	h.commitSaying("b.go", "Cache totals in process\n\nRedis was rejected, since we run one instance.")
	h.afterTurn()
	h.git("shop", "checkout", "main")
	h.git("shop", "merge", "--squash", "feature")
	h.git("shop", "commit", "-m", "Cache totals (#12)")
	h.git("shop", "branch", "-D", "feature")
	lacks(t, h.afterTurn(), "retracted")
	contains(t, h.run("recall", "--file", "b.go"), "Redis was rejected")
}
