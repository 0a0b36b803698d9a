package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

// standing returns a line for each version of a document in the journal.
func (h home) standing() (lines []string) {
	for _, e := range h.entries() {
		if e.Kind != "thought" || e.Outcome != "" {
			continue
		}
		title, _, _ := strings.Cut(e.Thought, "\n")
		line := fmt.Sprintf("%s %s %v", e.Time.Format(time.DateOnly), title, e.Tags)
		shown := h.run("recall", fmt.Sprint("#", e.ID))
		for _, label := range []string{"superseded by", "failed:", "retracted:"} {
			if header, _, _ := strings.Cut(shown, "\n> "); strings.Contains(header, label+" #") {
				line += " " + strings.Trim(label, ":")
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestImportDecisionRecords(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	h.Env = []string{"PATH=" + os.Getenv("PATH")} // for git
	samples, err := txtar.ParseFile("testdata/records.txtar")
	check(t, err)
	for _, f := range samples.Files {
		h.file("shop/"+f.Name, string(f.Data))
	}
	h.git("shop", "init")
	h.git("shop", "add", ".")
	commit := h.gitCommand("shop", "commit", "-m", "records")
	commit.Env = append(commit.Env, "GIT_COMMITTER_DATE=2024-05-06T12:00:00Z")
	check(t, commit.Run())
	saved := time.Date(2025, 1, 2, 12, 0, 0, 0, time.UTC)
	check(t, os.Chtimes(h.file("shop/docs/decisions/0009-new.md", "# Not committed\n\n## Decision\n\nYes.\n"), saved, saved))

	contains(t, h.stderr("setup", "codex"), "files of decision records", "thinklog import --from adr")
	contains(t, h.run("import", "--from", "adr", "--dry-run"), "Would import 17 entries")
	silent(t, h.run("projects"))
	contains(t, h.stderr("import", "--from", "adr"), "docs/adr/README.md is not a decision record", "adr-template.md is not")
	want := strings.Split(strings.TrimSpace(string(samples.Comment)), "\n")
	if diff := cmp.Diff(want, h.standing()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	before := h.run("export", "--format", "jsonl")
	contains(t, h.in("elsewhere").run("import", "--from", "adr", h.Work), "Imported 0 entries; 17 were in the journal already")
	if diff := cmp.Diff(before, h.run("export", "--format", "jsonl")); diff != "" {
		t.Errorf("a second run wrote:\n%s", diff)
	}
	copied := newHome(t)
	copied.run("import", h.file("all.jsonl", before))
	for _, brief := range []string{h.run("brief"), copied.run("brief", "--project", "shop")} {
		decisions, questions, _ := strings.Cut(brief, "Open questions")
		contains(t, decisions, "Use Postgres")
		lacks(t, decisions, "Use MySQL", "Adopt GraphQL", "Use a monorepo", "Use jQuery")
		contains(t, questions, "Adopt GraphQL")
	}

	proposal := "shop/docs/decisions/0004-graphql.md"
	h.file(proposal, strings.Replace(h.read(proposal), "proposed", "accepted", 1))
	contains(t, h.run("import", "--from", "adr"), "Imported 1 entry")
	contains(t, h.run("brief"), "Adopt GraphQL")
	lacks(t, h.run("brief"), "Open questions")
	h.intact()
}

func TestImportOwnDecisionRecords(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	c := h.serve()
	c.think("## Problem\nTotals are <slow> & *wrong*.\n## Options\n1. Redis\n1. Memo\n## Decision\nUse Redis, because it is there.")
	c.call("think", args{"thought": "## Decision\n" + strings.Repeat("Memoize `in_process` totals ", 20) + "\n\n| a | b |\n|-|-|\n| 1 | 2 |", "supersedes": 1})
	c.call(occam, step(1, "context_analysis", "Payments exist", "user_request", "Add refunds"))
	for i, stage := range []string{"outcome_definition", "solution_exploration", "simplicity_evaluation"} {
		c.call(occam, step(i+2, stage, "Said in "+stage))
	}
	c.think("## Decision\nThe code is " + marker)
	h.run("export", "--format", "madr", "--output", "adr")
	h.run("erase", "7", "--yes")
	contains(t, h.run("import", "--from", "adr"), "Imported 0 entries; 4 were in the journal already")
	if found := h.filesWith(marker); found != nil {
		t.Fatalf("erased text came back in %v", found)
	}

	renumbered := newHome(t)
	renumbered.run("think", "first")
	renumbered.run("import", h.file("all.jsonl", h.run("export", "--format", "jsonl")))
	files, err := filepath.Glob(filepath.Join(h.Work, "adr", "000[126]-*"))
	check(t, err)
	contains(t, renumbered.run(append([]string{"import", "--from", "adr"}, files...)...), "Imported 0 entries; 3 were")

	fresh := newHome(t)
	contains(t, fresh.run(append([]string{"import", "--from", "adr"}, files...)...), "Imported 3 entries")
	contains(t, fresh.run("recall", "#1"), "superseded by #2")

	edited, _ := filepath.Rel(h.User, files[1])
	h.file(edited, strings.Replace(h.read(edited), "## More", "Except on Sundays.\n\n## More", 1))
	contains(t, h.run("import", "--from", "adr"), "Imported 1 entry")
	contains(t, h.run("recall", "#2"), "superseded by #9")
	contains(t, h.run("import", "--from", "adr"), "Imported 0 entries")
	edited, _ = filepath.Rel(h.User, files[2])
	h.file(edited, strings.Replace(h.read(edited), "status: proposed", "status: rejected", 1))
	contains(t, h.run("import", "--from", "adr"), "Imported 1 entry")
}

func TestImportNotesBySection(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	const rules = "Read this first.\n\n## Testing\n### Unit\nUse tables.\n```sh\n# not a heading\n```\n### Browser\nNever sleep.\n\n" +
		"## Style\nUse tabs. password=hunter2222\n\n## Style\nWrap lines.\n\n## Cache\n### Problem\nSlow.\n### Decision\nMemoize.\n\n## Empty\n<!-- later -->\n"
	version := func(text, want string) {
		t.Helper()
		h.file("shop/AGENTS.md", text)
		contains(t, h.run("import", "--from", "markdown"), want)
		contains(t, h.run("import", "--from", "markdown"), "Imported 0 entries")
	}
	version(rules, "Imported 6 entries; 1 credential redacted")
	var titles []string
	for _, e := range h.entries() {
		title, _, _ := strings.Cut(e.Thought, "\n")
		titles = append(titles, fmt.Sprint(title, e.Tags, e.Files, e.Decision))
	}
	const rest = "[rule] [AGENTS.md] false"
	want := []string{"# AGENTS.md" + rest, "# Testing › Unit" + rest, "# Testing › Browser" + rest, "# Style" + rest, "# Style (2)" + rest, "# Cache[rule] [AGENTS.md] true"}
	if diff := cmp.Diff(want, titles); diff != "" || h.filesWith("hunter2222") != nil {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	version("\ufeff"+strings.NewReplacer("\n", " \r\n", "# ", "#\u00a0").Replace(rules), "Imported 0 entries")

	version(strings.Replace(rules, "Use tables", "Use scripts", 1), "Imported 1 entry")
	contains(t, h.run("recall", "#2"), "superseded by #7")
	version(rules, "Imported 1 entry")
	contains(t, h.run("brief"), "Use tables")
	lacks(t, h.run("brief"), "Use scripts")

	version(strings.Replace(rules, "### Browser\nNever sleep.\n", "", 1), "Imported 1 entry")
	lacks(t, h.run("brief"), "Never sleep", "removed")
	version(rules, "Imported 1 entry")
	contains(t, h.run("brief"), "Never sleep")

	h.run("erase", "5", "--yes")
	version(rules, "Imported 0 entries")
	version(rules+"\n## Never use npm\n", "Imported 1 entry")
	contains(t, h.run("import", "--from", "markdown", "--no-redact", "--dry-run"), "Would import 1 entry") // the one with the password
	check(t, os.Remove(filepath.Join(h.Work, "AGENTS.md")))
	h.file("shop/CLAUDE.md", strings.Replace(rules, "Use tables", "Use fixtures", 1))
	contains(t, h.stderr("import", "--from", "markdown"), "seems to be a text that was erased")
	contains(t, h.run("import", "--from", "markdown"), "Imported 0 entries")
	contains(t, h.run("brief"), "Use fixtures")
	lacks(t, h.run("brief"), "Use tables", "npm")
	lacks(t, h.run("export", "--format", "jsonl"), "Wrap lines")
	h.run("erase", "--project", "shop", "--yes")
	h.run("import", "--from", "markdown")
	lacks(t, h.run("export", "--format", "jsonl"), "Use fixtures")

	h.file("shop/notes/a.md", "caf\xe9")
	h.file("shop/notes/b.md", "# Deploys\nOn Tuesdays.")
	contains(t, h.fail("import", "--from", "markdown", "notes"), "a.md was not imported", "save it as UTF-8")
	contains(t, h.run("recall", "--tag", "note", "deploys"), "On Tuesdays")
	h.intact()
}

func TestOneDocumentInTwoProjectsReachesBothJournals(t *testing.T) {
	t.Parallel()
	a, b, folder := newHome(t).in("shop"), newHome(t).in("blog"), t.TempDir()
	for name, h := range map[string]home{"shop": a, "blog": b} {
		h.repository(name, "https://example.com/"+name+"/api.git")
		h.run("import", "--from", "markdown", h.file(name+"/AGENTS.md", "## Money\nAmounts are integer cents.\n"))
	}
	for _, h := range []home{a, b, a} {
		h.run("sync", folder)
	}
	contains(t, a.run("brief", "--project", "blog"), "integer cents")
	contains(t, b.run("brief", "--project", "shop"), "integer cents")
	contains(t, a.run("export", "--format", "jsonl"), `"uid":"c8296360d1f69c907e2414cc056a36a1"`) // every release must give the shop's section this uid

	b.run("erase", "--project", "blog", "--yes")
	b.run("sync", folder)
	for _, h := range []home{b, a, newHome(t)} {
		h.run("sync", folder)
		contains(t, h.run("brief", "--project", "shop"), "integer cents")
	}
}

func TestUsersHomeIsNoProjectUnderAnotherName(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("notes")
	h.file(".git/HEAD", "ref: refs/heads/main\n")
	h.file(".claude/CLAUDE.md", "## Private\nNot for any project.\n")
	h.Env = []string{"HOME=" + h.User + "/"}
	contains(t, h.fail("import", "--from", "markdown"), "found nothing")
}

func TestErasedDocumentDoesNotComeBackFromAFork(t *testing.T) {
	t.Parallel()
	a, b, folder := newHome(t), newHome(t), t.TempDir()
	for remote, h := range map[string]home{"a/shop.git": a, "b/shop-fork.git": b} {
		h.in("shop").repository("shop", "https://example.com/"+remote)
		h.in("shop").run("import", "--from", "markdown", h.file("shop/AGENTS.md", "## Staging\nThe door code is "+marker+".\n"))
	}
	a.run("erase", "1", "--yes")
	a.run("sync", folder)
	b.run("sync", folder)
	contains(t, a.stderr("sync", folder), `"AGENTS.md", imported elsewhere into "shop", was left out`)
	b.run("sync", folder)
	a.erased()
	lacks(t, b.run("sync", folder), "--accept-erasures") // the fork's entry is its own
	contains(t, b.in("shop").run("brief"), marker)
}

func TestErasedCopyOfADocumentDoesNotComeBackFromAFork(t *testing.T) {
	t.Parallel()
	a, fork, teammate := newHome(t).in("shop"), newHome(t).in("shop"), newHome(t)
	for owner, h := range map[string]home{"a": a, "fork": fork} {
		h.repository("shop", "https://example.com/"+owner+"/shop.git")
		h.run("import", "--from", "markdown", h.file("shop/AGENTS.md", "## Staging\nThe door code is "+marker+".\n"))
		h.run("sync", ".thinklog")
	}
	folder := filepath.Join(a.User, "shop", ".thinklog")
	teammate.run("sync", folder)
	teammate.run("erase", "1", "--yes")
	written, err := filepath.Glob(filepath.Join(fork.User, "shop", ".thinklog", "*", "*.jsonl"))
	check(t, err)
	check(t, os.CopyFS(filepath.Join(folder, "merged"), os.DirFS(filepath.Dir(written[0]))))
	contains(t, teammate.stderr("sync", folder), "was left out because the same text was erased here")
	teammate.erased()
}
