package main_test

import (
	"os"
	"path/filepath"
	"testing"
)

const tabs = "## Style\nIndent with tabs.\n"

func (h home) deleteFile(name string) {
	h.t.Helper()
	check(h.t, os.Remove(filepath.Join(h.Work, name)))
}

func TestADeletedFilesRulesEndUntilItIsBack(t *testing.T) {
	t.Parallel()
	for name, save := range map[string]func(h home, path, text string){
		"committed": home.commit,
		"untracked": func(h home, path, text string) { h.file("shop/"+path, text) },
	} {
		t.Run(name, func(t *testing.T) {
			byEitherRelease(t, func(t *testing.T, earlier func(home) home) {
				h := shop(t)
				for _, version := range []string{"MySQL", "Postgres"} {
					save(h, "CLAUDE.md", database(version))
					earlier(h).importRules()
				}
				h.deleteFile("CLAUDE.md")
				save(h, "AGENTS.md", tabs)
				contains(t, h.run("import", "--from", "markdown", "--dry-run"), "Would import 2 entries")
				contains(t, h.stderr("import", "--from", "markdown"), "CLAUDE.md is gone")
				lacks(t, h.run("brief"), "Postgres", "MySQL")
				contains(t, h.importRules(), "Imported 0 entries")

				save(h, "CLAUDE.md", database("Postgres"))
				h.importRules()
				h.uses("Postgres")

				h.deleteFile("CLAUDE.md")
				h.deleteFile("AGENTS.md")
				contains(t, h.importRules(), "Imported 2 entries")
				lacks(t, h.run("brief"), "Postgres", "tabs")
				contains(t, h.fail("import", "--from", "markdown"), "found nothing")
				h.intact()
			})
		})
	}
}

func TestAFileThatIsOnlyElsewhereKeepsItsRules(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(h home){
		"not named": func(h home) {
			h.run("import", "--from", "markdown", h.file("shop/docs/rules.md", "## Data\n### Decision\nUse Postgres.\n"))
		},
		"on another branch, with the same headings": func(h home) {
			h.git("shop", "switch", "-c", "exp")
			h.commit("CLAUDE.md", tabs+database("Postgres"))
			h.run("import", "--from", "markdown", "CLAUDE.md")
			h.git("shop", "switch", "main")
			h.commit("GEMINI.md", tabs+"## Database\nBack it up.\n")
		},
		"in a later commit": func(h home) {
			h.git("shop", "branch", "old")
			h.commit("CLAUDE.md", database("Postgres"))
			h.importRules()
			h.git("shop", "switch", "old")
		},
		"in another clone": func(h home) {
			h.git(".", "clone", h.Work, "second")
			h.setRemote("second", "team/shop")
			h.file("second/CLAUDE.md", database("Postgres"))
			h.in("second").importRules()
		},
		"in a linked worktree": func(h home) {
			h.git("shop", "worktree", "add", "../second")
			h.file("second/CLAUDE.md", database("Postgres"))
			h.in("second").importRules()
		},
		"not in a linked worktree": func(h home) {
			h.git("shop", "worktree", "add", "../second")
			h.file("shop/CLAUDE.md", database("Postgres"))
			h.importRules()
			h.in("second").importRules()
			h.uses("Postgres")
		},
		"in another repository": func(h home) {
			h.repository("handbook", "")
			h.run("import", "--from", "markdown", "--project", h.Work, h.file("handbook/CLAUDE.md", database("Postgres")))
		},
		"outside a sparse checkout": func(h home) {
			h.commit(".claude/rules/data.md", database("Postgres"))
			h.importRules()
			h.git("shop", "sparse-checkout", "set", "src")
		},
		"a teammate's": func(h home) {
			mate := h.teammate()
			mate.file("shop/CLAUDE.md", database("Postgres"))
			mate.importRules()
			h.run("import", h.file("theirs.jsonl", mate.run("export", "--format", "jsonl")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := shop(t)
			h.commit("AGENTS.md", tabs)
			h.importRules()
			arrange(h)
			h.importRules()
			h.uses("Postgres")
			contains(t, h.run("brief"), "tabs")
		})
	}
}

func TestARenamedFileHoldsOnceUnderEitherName(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("CLAUDE.md", database("MySQL"))
	h.importRules()
	h.git("shop", "switch", "-c", "exp")
	h.deleteFile("CLAUDE.md")
	h.commit("AGENTS.md", database("Postgres"))
	contains(t, h.importRules(), "Imported 1 entry")
	contains(t, h.importRules(), "Imported 0 entries")
	h.uses("Postgres")
	h.git("shop", "switch", "main")
	h.importRules()
	h.uses("MySQL")
}

func TestATeammatesDeletionEndsTheRulesOnceItIsPulled(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("CLAUDE.md", database("Postgres"))
	h.importRules()
	mate := h.teammate()
	mate.run("import", mate.file("theirs.jsonl", h.run("export", "--format", "jsonl")))
	h.deleteFile("CLAUDE.md")
	h.commit("AGENTS.md", tabs)
	mate.git("shop", "pull", h.Work, "main")
	mate.importRules()
	lacks(t, mate.run("brief"), "Postgres")
}

func decisionRecord(status, choice string) string {
	return "# Database\nDate: 2024-01-02\n## Status\n" + status + "\n## Decision\nUse " + choice + ".\n"
}

func TestARecordThatEndsBringsBackNothingThatItReplaced(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"Deprecated", "Rejected", "Superseded by ADR-9", "deleted"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			h := shop(t)
			h.commit("adr/0001-a.md", decisionRecord("Superseded by ADR-2", "Oracle"))
			for _, choice := range []string{"MySQL", "Postgres"} {
				h.commit("adr/0002-b.md", decisionRecord("Accepted", choice))
				h.run("import", "--from", "adr")
				h.uses(choice)
			}
			h.commit("adr/0002-b.md", decisionRecord(end, "Postgres"))
			if end == "deleted" {
				h.deleteFile("adr/0002-b.md")
			}
			h.run("import", "--from", "adr")
			lacks(t, h.run("brief"), "Use Oracle", "Use MySQL")
			contains(t, h.run("import", "--from", "adr"), "Imported 0 entries")
			lacks(t, h.run("brief"), "Current decisions")

			h.commit("adr/0002-b.md", decisionRecord("Accepted", "Postgres"))
			h.run("import", "--from", "adr")
			contains(t, h.run("brief"), "Current decisions", "Use Postgres")
			lacks(t, h.run("brief"), "Use Oracle", "Use MySQL")
		})
	}
}

func TestAnImportCorrectsAStatusThatFormat2Misread(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("adr/0001-a.md", decisionRecord("Accepted (later reverted)", "MySQL"))
	h.commit("adr/0002-b.md", decisionRecord("Teatime", "Oracle"))
	h.byFormat2Release().run("import", "--from", "adr")
	contains(t, h.stderr("import", "--from", "adr"), `0002-b.md counts as an open question, because its status "Teatime" is not known`)
	lacks(t, h.run("brief"), "Current decisions")
}

func TestARemovedSectionBringsBackNoEarlierVersion(t *testing.T) {
	t.Parallel()
	h := shop(t)
	for _, text := range []string{database("MySQL"), database("Postgres"), ""} {
		h.commit("AGENTS.md", tabs+text)
		h.importRules()
	}
	lacks(t, h.run("brief"), "MySQL", "Postgres", "removed")
}

func TestAFileThatBecomesALinkToAnotherEnds(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("CLAUDE.md", database("Postgres"))
	h.importRules()
	h.deleteFile("CLAUDE.md")
	check(t, os.Symlink("AGENTS.md", filepath.Join(h.Work, "CLAUDE.md")))
	h.commit("AGENTS.md", tabs)
	h.importRules()
	brief := h.run("brief")
	contains(t, brief, "tabs")
	lacks(t, brief, "Postgres")
	contains(t, h.importRules(), "Imported 0 entries")
}
