package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// What leaves a project with default flags.

func TestATargetInAFolderWithoutGitTakesThatProject(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.in("acme").run("think", decision("Of Acme."))
	lacks(t, h.in("fresh").shared("--decisions-only"), "Acme")
	plain := h.in("plain")
	plain.run("think", decision("Of the folder."))
	deep := filepath.Join(plain.Work, "docs", "journal")
	h.run("sync", deep)
	for _, text := range []string{plain.shared(), syncedText(t, deep)} {
		contains(t, text, "Of the folder.")
		lacks(t, text, "Acme")
	}
	contains(t, plain.run("sync", filepath.Join(h.User, "box")), "(of acme, plain)")
	h.run("think", "--project", "named", decision("By name."))
	contains(t, h.in("named").run("sync", "docs/journal"), "(of named)")
	contains(t, plain.run("sync", filepath.Join(h.User, "named", "box")), "(of acme, named, plain)")
}

func TestAnExportTakesTheProjectThatItIsFor(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.repository("blog", "")
	h.run("think", "--session", "both", decision("Of the shop."))
	h.in("blog").run("think", "--session", "both", decision("Of the blog."))
	h.summarize("The chat so far.")
	for _, format := range []string{"summary", "markdown", "html", "madr", "jsonl", "otlp"} {
		export := []string{"export", "--since", "1d", "--format", format}
		isDocument := format != "jsonl" && format != "otlp"
		if out := h.run(export...); strings.Contains(out, "Of the blog") == isDocument || isDocument && strings.Contains(out, "The chat") {
			t.Errorf("%s on stdout has:\n%s", format, out)
		}
		contains(t, h.run(append(export, "--all-projects")...), "Of the shop", "Of the blog")
		for dir, other := range map[string]string{"shop": "blog", "blog": "shop"} {
			contains(t, h.stderr(append(export, "-o", filepath.Join(h.User, dir, "out.md"))...), "Projects: "+dir+"\n")
			contains(t, h.read(dir+"/out.md"), "Of the "+dir)
			lacks(t, h.read(dir+"/out.md"), "Of the "+other, "The chat")
		}
	}
	contains(t, h.stderr("export", "-o", filepath.Join(h.User, "all.jsonl")), "Projects: blog, shop\n")
	contains(t, h.read("all.jsonl"), "Of the blog", "The chat")
	contains(t, h.run("export", "--project", "blog"), "Of the blog")
	lacks(t, h.run("export", "s:both"), "Of the blog")
	contains(t, h.refusedUsage("export", "s:both", "-o", "both.bundle"), "--all-projects")

	redirected, err := os.Create(filepath.Join(h.Work, "redirected.jsonl"))
	check(t, err)
	defer redirected.Close()
	cmd := h.Command("export", "--format", "jsonl")
	cmd.Stdout = redirected
	check(t, cmd.Run())
	contains(t, h.read("shop/redirected.jsonl"), "Of the shop")
	lacks(t, h.read("shop/redirected.jsonl"), "Of the blog")
}

// summarize records a summary, as the hook does when a conversation is compacted.
func (h home) summarize(text string) {
	h.t.Helper()
	cmd := h.Command("hook", "post-compact")
	cmd.Stdin = strings.NewReader(encode(args{"cwd": h.Work, "session_id": "compacted", "compact_summary": text}))
	check(h.t, cmd.Run())
	contains(h.t, h.run("show", "s:compacted"), text)
}

func TestARepositoryGetsWhatLastsAndTheWorkflows(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "scratch that fails later")
	h.run("think", "private musing")
	h.run("think", "--about", "2", "--outcome", "retracted", "private retraction")
	h.run("think", "--tag", "question", "a question")
	h.run("think", "--about", "4", "its answer")
	h.run("think", "--tag", "finding", "a finding")
	h.rule("a rule")
	h.run("think", decision("a decision"))
	h.serve().call(occam, step(1, "context_analysis", "a step", "user_request", "a request"))
	h.summarize("The chat so far.")
	text := h.shared()
	contains(t, text, "a question", "its answer", "a finding", "a rule", "a decision", "a step")
	lacks(t, text, "scratch", "private", "The chat")

	h.run("think", "--about", "1", "--outcome", "failed", "the report")
	contains(t, h.shared(), "scratch that fails later", "the report")
	text = h.shared("--everything")
	contains(t, text, "private musing")
	lacks(t, text, "The chat")
	contains(t, h.shared("--turns"), "The chat")
}

func TestSummariesGoToNoTargetUnasked(t *testing.T) {
	t.Parallel()
	h, team, mate, box := shop(t), newHome(t).in("team"), newHome(t), t.TempDir()
	h.summarize("The chat so far.")
	team.summarize("The server's own chat.")
	url := team.serveHTTP("--no-auth").URL
	for _, target := range []string{box, url} {
		contains(t, h.run("sync", target), "sent 0")
		contains(t, mate.run("sync", target), "received 0")
	}
	h.run("sync", url, "--turns")
	contains(t, mate.run("sync", url), "received 1")
}

func TestATargetRemembersItsFlags(t *testing.T) {
	t.Parallel()
	h, box := shop(t), t.TempDir()
	h.rule("a rule")
	h.run("think", "--project", "diary", decision("Of the diary."))
	h.shared("--decisions-only")
	h.run("restore", h.backup(), "--yes")
	lacks(t, h.shared(), "a rule")
	h.run("sync", ".thinklog", "--forget")
	contains(t, h.shared(), "a rule")
	h.run("sync", box, "--project", "shop")
	contains(t, h.run("sync", box), "sent 0")
	contains(t, h.run("sync", box, "--all-projects"), "(of diary)")
	contains(t, h.shared("--all-projects"), "Of the diary.")
	check(t, os.RemoveAll(filepath.Join(h.Work, ".thinklog")))
	lacks(t, h.shared(), "Of the diary.")
}

func TestNoPathOutsideTheRepositoryIsWrittenIntoIt(t *testing.T) {
	t.Parallel()
	h := shop(t)
	private := h.file("clients/globex offer.md", "## Offer\nTen percent off.\n")
	h.run("import", "--from", "markdown", h.file(".claude/CLAUDE.md", "## Mine\nCall me by my first name.\n"))
	h.run("think", "--file", private, "--file", "../clients", "--file", "app/db.py:3", decision(fmt.Sprintf(
		"See `%s`, ~/taxes/2026.md, (/Users/ann/diary.txt) and C:\\Users\\ann\\plan.docx. Change %s, /etc/hosts and ~/.config/shop.toml for GET /users/42.",
		private, filepath.Join(h.Work, "app", "db.py"))))
	text := h.shared("--everything")
	contains(t, text, `"files":["app/db.py:3"]`, "Change app/db.py, /etc/hosts and ~/.config/shop.toml for GET /users/42.")
	lacks(t, text, h.User, "clients", "offer", "taxes", "diary", "plan.docx", "first name")
	contains(t, h.run("show", "2"), private)

	h.run("think", decision(fmt.Sprintf("Set PATH=/usr/bin:%[1]s/tools|%[1]s/globex, as “%[1]s/My Clients/Globex Corp/plan.txt” and app/db.py say. See @%[1]s/tools, @/home/views/Main.vue", h.User)))
	h.run("export", "-o", "all.md")
	h.run("export", "--format", "madr", "-o", "all-records.md")
	for _, text := range []string{h.shared(), h.read("shop/all.md"), h.read("shop/all-records.md")} {
		contains(t, text, "PATH=/usr/bin:", "” and app/db.py say", "/home/views/Main.vue")
		lacks(t, text, h.User, "tools", "lobex", "plan.txt", "taxes")
	}
}

func TestARepositoryGetsOnlyWhatIsOfItsBranch(t *testing.T) {
	t.Parallel()
	for name, merge := range map[string][]string{
		"merge": {"merge --no-ff --no-edit spike"}, "fast-forward": {"merge spike"},
		"squash":   {"commit --allow-empty -m Meanwhile", "merge --squash spike", "commit -m Squashed"},
		"reviewed": {"commit --allow-empty -m Meanwhile", "merge --squash spike", "commit -m Squashed"},
		"rebase":   {"commit --allow-empty -m Meanwhile", "rebase main spike", "switch main", "merge spike"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := shop(t)
			h.run("think", decision("On the trunk."))
			for _, branch := range []string{"idle", "dropped", "spike"} {
				h.git("shop", "switch", "-c", branch, "main")
				h.run("think", decision("On "+branch))
				if name == "reviewed" && branch == "spike" {
					h.commit("AGENTS.md", "A draft.\n")
				}
				if branch != "idle" {
					h.commit("AGENTS.md", "## On "+branch+"\nThe rule of "+branch+".\n")
					h.run("import", "--from", "markdown")
				}
			}
			text := h.shared()
			contains(t, text, "On the trunk", "On spike", "The rule of spike")
			lacks(t, text, "idle", "dropped")
			check(t, os.RemoveAll(filepath.Join(h.Work, ".thinklog")))

			h.git("shop", "switch", "main")
			h.git("shop", "branch", "-D", "dropped")
			contains(t, h.stderr("sync", ".thinklog"), "Held back 5 entries of other branches", "idle, dropped, spike")
			lacks(t, h.shared("--everything"), "idle", "dropped", "spike")
			contains(t, h.shared("--branch", "idle"), "On idle")
			for _, command := range merge {
				h.git("shop", strings.Fields(command)...)
			}
			h.git("shop", "branch", "-D", "spike")
			text = h.shared()
			contains(t, text, "On spike", "The rule of spike")
			lacks(t, text, "dropped")
		})
	}
}

func TestAReleaseBranchDoesNotGetTheTrunksLaterDecisions(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", decision("Early."))
	h.git("shop", "branch", "release")
	h.commit("new.txt", "new")
	h.run("think", decision("Late."))
	h.git("shop", "switch", "release")
	contains(t, h.shared(), "Early.")
	lacks(t, h.shared(), "Late.")
}

func TestFiltersAreNeverDropped(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "--tag", "a", "a note")
	for _, command := range []string{"export", "log", "audit", "recall", "erase"} {
		for _, filter := range []string{"project", "session", "tag", "since", "until", "file", "branch", "commits"} {
			contains(t, h.refusedUsage(command, "--"+filter, "1d", "--"+filter, "2d"), "give it once")
			contains(t, h.refusedUsage(command, "--"+filter, ""), "is empty")
		}
	}
	contains(t, h.refusedUsage("export", ""), "is empty")
	send(t, h.serveHTTP("--no-auth"), 400, "GET", "/export?format=jsonl&tag=a&tag=b", "", nil)
}

func TestWhoEndedMyThoughtIsSaidWhereverItShows(t *testing.T) {
	t.Parallel()
	whoEndedIsSaid(t, "failed", "reported as failed by mate on 2026-03-25")
	whoEndedIsSaid(t, "retracted", "retracted by mate on 2026-03-25")
}

func whoEndedIsSaid(t *testing.T, outcome, ending string) {
	h, mate, box := shop(t), newHome(t), t.TempDir()
	h.run("think", "--session", "first", "--file", "app/db.py", decision("Always index the invoice tables."))
	h.run("sync", box)
	line := fmt.Sprintf(`{"uid":%q,"time":"2026-03-25T10:00:00Z","project":"shop","project_id":%q,"author":"mate","thought":"No.","about":[%q],"outcome":%q}`,
		strings.Repeat("ab", 16), h.entries()[0].ProjectID, h.entries()[0].UID, outcome)
	mate.run("sync", box)
	mate.run("import", mate.file("line.jsonl", line))
	mate.run("sync", box)
	h.run("sync", box)

	for _, command := range [][]string{
		{"recall", "invoice tables"}, {"recall", "--json", "invoice tables"}, {"show", "1"}, {"why", "app/db.py"},
		{"think", "--session", "second", "Always index the invoice tables, soon."},
		{"export", "-f", "markdown"}, {"export", "-f", "html"}, {"export", "-f", "madr"}, {"export", "-f", "summary"}, {"export", "-f", "otlp"},
	} {
		contains(t, h.run(command...), ending)
	}
	hook := h.Command("hook", "pre-edit")
	hook.Stdin = strings.NewReader(`{"tool_input": {"file_path": "app/db.py"}}`)
	said, err := hook.Output()
	check(t, err)
	s := h.serveHTTP("--no-auth")
	for _, page := range []string{"/thoughts/1", "/projects/shop/decisions", "/search?q=invoice"} {
		contains(t, send(t, s, 200, "GET", page, "", nil).Body, ending)
	}
	// These name dead ends, and a retracted thought is none.
	for _, text := range []string{h.run("brief"), string(said), send(t, s, 200, "GET", "/projects/shop", "", nil).Body} {
		if strings.Contains(text, ending) != (outcome == "failed") {
			t.Errorf("after the outcome %s, got:\n%s", outcome, text)
		}
	}
}

func TestAWorktreesDecisionFollowsItsMerge(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.git("shop", "worktree", "add", "../fix", "-b", "fix")
	h.in("fix").run("think", decision("In the worktree."))
	h.file("fix/fix.txt", "fixed")
	h.git("fix", "add", "-A")
	h.git("fix", "commit", "-m", "Fix")
	lacks(t, h.shared(), "In the worktree.")
	h.git("shop", "merge", "fix")
	withoutGit := h
	withoutGit.Env = []string{"PATH="}
	lacks(t, withoutGit.shared(), "In the worktree.")
	contains(t, h.shared(), "In the worktree.")
}
