package main_test

import (
	"os"
	"strings"
	"testing"
)

// shop returns a home whose working folder is a repository, and whose commands find git.
func shop(t *testing.T) home {
	h := newHome(t)
	h.repository("shop", "https://code.example/team/shop")
	h.Env = []string{"PATH=" + os.Getenv("PATH")}
	return h.in("shop")
}

func (h home) commit(path, content string) {
	h.t.Helper()
	h.file("shop/"+path, content)
	h.git("shop", "add", "-A")
	h.git("shop", "commit", "-m", "Change "+path)
}

// refusedUsage returns the stderr of a command that must exit 2.
func (h home) refusedUsage(arguments ...string) string {
	h.t.Helper()
	_, err := h.Run(arguments...)
	if err == nil || !strings.Contains(err.Error(), "exit status 2:") {
		h.t.Fatalf("thinklog %v: want exit 2, got %v", arguments, err)
	}
	return err.Error()
}

func TestFromAToolCallToALine(t *testing.T) {
	t.Parallel()
	h := shop(t)
	c := h.serve()
	c.call("think", args{"thought": "## Decision\nPool the connections.", "files": "app/my db.py:1", "project": "shop"})
	c.call(occam, step(1, "context_analysis", "Nothing is logged.", "user_request", "Add a log", "files", []string{"-log.py"}))
	h.file("shop/-log.py", "log\n")
	h.commit("app/my db.py", "pool\n")
	hits(t, c.call("recall", args{"file": "app/my db.py"}), 1)
	hits(t, c.call("recall", args{"file": "-log.py", "query": "logged connections"}), 2)
	contains(t, c.recall(h.git("shop", "rev-parse", "--short", "HEAD")), "#1", "written for that commit")
	contains(t, c.call("trace", args{"id": 1}), "files: app/my db.py:1")

	h.in("shop/app").run("think", "--file", "my db.py", "A note, with a comma")
	hits(t, h.in("shop/app").run("why", "my db.py:1"), 1, 3, 2)
	hits(t, h.in("elsewhere").run("why", "../shop/app/my db.py:1", "-n", "1"), 1)
	contains(t, h.run("why", "--json", "--", "-log.py:1"), `"found_by": "commit"`, "It names -log.py.")
	contains(t, h.run("log", "--file=-log.py"), "Add a log")
	lacks(t, h.run("log", "--file", "app"), "Add a log")
	if export := h.run("export", "--format", "jsonl", "--file", "app", "--branch", "main"); strings.Count(export, `"files":["app/my db.py`) != 2 {
		t.Errorf("got:\n%s", export)
	}
	h.run("erase", "w2", "--yes")
	if files := h.filesWith("-log.py"); files != nil {
		t.Errorf("an erased path is in %v", files)
	}
	h.run("verify")
}

func TestTheGate(t *testing.T) {
	t.Parallel()
	h := shop(t)
	gate := []string{"audit", "--commits", "main..HEAD", "--require-workflow", "--strict", "--ignore", "blocked"}
	h.git("shop", "switch", "-c", "feature")
	c := h.serve()
	c.call(occam, step(1, "reporting_issue", "No access.", "user_request", "First try", "next_thought_needed", false))
	h.commit("a.py", "a\n")
	contains(t, h.fail(gate...), "no completed workflow")
	for i, stage := range []string{"context_analysis", "outcome_definition", "solution_exploration", "simplicity_evaluation", "implementation"} {
		c.call(occam, step(i+1, stage, "Either a lock or an index, as tested in "+stage, "user_request", "Second try", "next_thought_needed", i < 4))
	}
	h.commit("a.py", "b\n")

	// CI has a clone with a detached HEAD, and an export of the journal.
	ci := newHome(t)
	ci.git(".", "clone", h.Work, "checkout")
	ci.git("checkout", "remote", "set-url", "origin", "git@code.example:team/shop.git")
	ci.git("checkout", "switch", "--detach")
	ci.git("checkout", "branch", "main", "origin/main")
	ci = ci.in("checkout")
	ci.Env = h.Env
	ci.run("import", h.file("reasoning.jsonl", h.run("export", "--commits", "main..HEAD", "--format", "jsonl")))
	// Or the branch carries its decisions, and CI's clone has another remote and name.
	h.run("sync", ".thinklog", "--decisions-only")
	h.commit("a.py", "c\n")
	fork := newHome(t)
	fork.git(".", "clone", h.Work, "fork")
	fork.git("fork", "branch", "main", "origin/main")
	fork = fork.in("fork")
	fork.Env = h.Env
	fork.run("sync", ".thinklog")
	contains(t, fork.run(gate[:5]...), "1 completed", "0 findings")
	for _, h := range []home{h, ci} {
		contains(t, h.run(gate...), "1 completed, 1 blocked", "0 findings")
		contains(t, h.fail(gate[:5]...), "1 finding")
		contains(t, h.run("export", "--commits", "main..HEAD", "--format", "summary"), "Second try", "**Blocked:** No access.")
	}
}

func TestCodeMistakesSayWhatToDo(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--file", "a.py", "A note")
	h.commit("a.py", "one line\n")
	contains(t, h.fail("why", "b.py"), "there is no file b.py")
	contains(t, h.fail("why", "a.py:2"), "has only 1 line")
	contains(t, h.fail("why", h.file("outside.py", "")), "is not a file within")
	contains(t, h.refusedUsage("log", "--commits", "main..nowhere"), "is not a range here", "main..HEAD")
	contains(t, h.refusedUsage("audit", "--commits", ""), "--commits is empty")
	contains(t, h.refusedUsage("audit", "--ignore", "blokced"), "blocked")
	contains(t, h.in("notes").fail("audit", "--commits", "HEAD"), "git repository")
	h.file("notes/a.py", "one line\n")
	contains(t, h.in("notes").run("why", "a.py:1"), "no recorded reasoning", "git repository")
	h.Env = nil
	contains(t, h.fail("export", "--commits", "HEAD"), "git was not found")
	contains(t, h.run("why", "a.py:1"), "Thought #1", "git was not found")
}

func TestWhyOnEntriesOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	h := shop(t)
	old := h.byFormat1Release()
	old.run("think", "Pool the connections.")
	h.commit("app/db.py", "pool\n")
	old.run("think", "Nothing else may import app/db.py.")
	contains(t, h.run("why", "app/db.py:1"), "2 thoughts", "Linked by commit", "Linked by name")
	h.run("verify")
}
