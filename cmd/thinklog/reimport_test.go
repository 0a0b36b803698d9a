package main_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func database(name string) string { return "## Database\nUse " + name + ".\n" }

func (h home) importRules() string {
	h.t.Helper()
	return h.run("import", "--from", "markdown")
}

// uses fails unless this is the one database in the brief.
func (h home) uses(name string) {
	h.t.Helper()
	if brief := h.run("brief"); !strings.Contains(brief, "Use "+name+".") || strings.Count(brief, "Use ") != 1 {
		h.t.Fatalf("want only %s in:\n%s", name, brief)
	}
}

// teammate returns another journal with a clone of h's shop.
func (h home) teammate() home {
	mate := withGit(h.t)
	mate.git(".", "clone", h.Work, "shop")
	mate.setRemote("shop", "team/shop")
	return mate.in("shop")
}

func (h home) importLines(lines ...string) string {
	h.t.Helper()
	return h.run("import", h.file("notes.jsonl", strings.Join(lines, "\n")+"\n"))
}

func thoughtLine(text string) string { return fmt.Sprintf(`{"thought": %q}`, text) }

// byEitherRelease runs a test with each release as the one that made the earlier imports.
func byEitherRelease(t *testing.T, test func(t *testing.T, earlier func(home) home)) {
	for name, earlier := range map[string]func(home) home{"this release": func(h home) home { return h }, "format 2": home.byFormat2Release} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, earlier)
		})
	}
}

func TestMainReplacesAnUnmergedBranch(t *testing.T) {
	t.Parallel()
	byEitherRelease(t, func(t *testing.T, earlier func(home) home) {
		h := shop(t)
		h.commit("AGENTS.md", database("Postgres"))
		earlier(h).importRules()
		h.git("shop", "switch", "-c", "exp")
		h.commit("AGENTS.md", database("Mongo"))
		earlier(h).importRules()
		h.uses("Mongo")
		h.git("shop", "switch", "main")
		h.importRules()
		h.uses("Postgres")
		h.git("shop", "switch", "exp")
		h.importRules()
		h.uses("Mongo")
	})
}

func TestAnEditStandsUntilItsAuthorUndoesIt(t *testing.T) {
	t.Parallel()
	h, box := shop(t), t.TempDir()
	h.commit("AGENTS.md", database("Postgres"))
	mate := h.teammate()
	edit := func(name string) {
		mate.file("shop/AGENTS.md", database(name))
		mate.importRules()
	}
	h.importRules()
	syncAll(box, h, mate)
	edit("Mongo")
	syncAll(box, mate, h)
	h.importRules()
	h.uses("Mongo")
	edit("Postgres")
	syncAll(box, mate, h)
	h.uses("Postgres")

	edit("SQLite")
	mate.commit("AGENTS.md", database("SQLite"))
	contains(t, mate.importRules(), "Imported 0 entries")
	syncAll(box, mate, h)
	contains(t, h.importRules(), "Imported 0 entries; 1 was left out")
	h.uses("SQLite")
	h.intact()
}

func TestAStaleEditDoesNotBringBackTheOldText(t *testing.T) {
	t.Parallel()
	for _, syncsFirst := range []bool{true, false} {
		h, box := shop(t), t.TempDir()
		h.commit("AGENTS.md", database("Postgres"))
		h.importRules()
		mate := h.teammate()
		syncAll(box, h, mate)
		h.commit("AGENTS.md", database("SQLite"))
		h.importRules()
		if syncsFirst {
			syncAll(box, h, mate)
		}
		for _, text := range []string{database("Postgres") + "Back it up.\n", database("Postgres")} {
			mate.file("shop/AGENTS.md", text)
			mate.importRules()
		}
		syncAll(box, mate, h, mate)
		h.uses("SQLite")
		mate.uses("SQLite")
	}
}

func TestAnOlderBranchDoesNotReplaceAnEditOfALaterText(t *testing.T) {
	t.Parallel()
	byEitherRelease(t, func(t *testing.T, earlier func(home) home) {
		h := shop(t)
		h.commit("AGENTS.md", database("Postgres"))
		h.git("shop", "branch", "older")
		earlier(h).importRules()
		h.commit("AGENTS.md", database("SQLite"))
		earlier(h).importRules()
		h.file("shop/AGENTS.md", database("Mongo"))
		earlier(h).importRules()
		h.git("shop", "stash")
		h.git("shop", "switch", "older")
		h.importRules()
		h.uses("Mongo")
		h.git("shop", "switch", "main")
		h.importRules()
		h.uses("SQLite")
	})
}

func TestAStaleMainBranchDoesNotBringBackTheOldText(t *testing.T) {
	t.Parallel()
	byEitherRelease(t, func(t *testing.T, earlier func(home) home) {
		h := shop(t)
		h.commitAt(1, "AGENTS.md", database("Postgres"))
		h.git("shop", "branch", "dev")
		earlier(h).importRules()
		h.commitAt(2, "AGENTS.md", database("SQLite"))
		earlier(h).importRules()
		h.git("shop", "switch", "dev")
		h.importRules()
		h.uses("SQLite")
	})
}

func TestARevertIsALaterVersionAndSoIsAReset(t *testing.T) {
	t.Parallel()
	h, box := shop(t), t.TempDir()
	h.commitAt(1, "AGENTS.md", database("Postgres"))
	h.commitAt(1, "AGENTS.md", database("Mongo"))
	h.importRules()
	mate := h.teammate()
	h.commitAt(1, "AGENTS.md", database("Postgres"))
	h.importRules()
	syncAll(box, h, mate)
	mate.importRules()
	mate.uses("Postgres")
	h.git("shop", "reset", "--hard", "HEAD^")
	h.importRules()
	h.uses("Mongo")
}

func TestMainRepairsWhatAStaleImportOfFormat2Replaced(t *testing.T) {
	t.Parallel()
	h, box := shop(t), t.TempDir()
	h.commitAt(1, "AGENTS.md", database("Postgres"))
	old := h.teammate().byFormat2Release()
	h.commitAt(2, "AGENTS.md", database("SQLite")+"## Added\nReview everything.\n")
	h.importRules()
	syncAll(box, h, old)
	old.importRules()
	syncAll(box, old, h)
	h.uses("Postgres")
	h.importRules()
	syncAll(box, h, old)
	for _, each := range []home{h, old} {
		each.uses("SQLite")
		contains(t, each.run("brief"), "Review everything")
	}
}

func TestASyncPassesOnThatAVersionWasMerged(t *testing.T) {
	t.Parallel()
	for name, target := range map[string]func(h home) string{
		"what lasts": func(h home) string { return filepath.Join(h.Work, ".thinklog") },
		"old server": func(h home) string { return newHome(h.t).byFormat2Release().serveHTTP("--no-auth").URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := shop(t)
			h.commit("AGENTS.md", database("Postgres"))
			mate := h.teammate()
			h.file("shop/AGENTS.md", database("SQLite"))
			h.importRules()
			h.commit("AGENTS.md", database("SQLite"))
			h.importRules()
			syncAll(target(h), h, mate)
			mate.importRules()
			mate.uses("SQLite")
		})
	}
}

func TestTheLaterOfTwoVersionsOfARecordStandsAfterASync(t *testing.T) {
	t.Parallel()
	const record = "# Database\nDate: 2024-01-02\n## Status\nAccepted\n## Decision\nUse %s.\n"
	h, box := shop(t), t.TempDir()
	h.commitAt(1, "adr/0001-database.md", fmt.Sprintf(record, "Postgres"))
	mate := h.teammate()
	h.commit("adr/0001-database.md", fmt.Sprintf(record, "SQLite"))
	h.run("import", "--from", "adr")
	mate.run("import", "--from", "adr")
	syncAll(box, h, mate, h)
	h.uses("SQLite")
	mate.uses("SQLite")
}

func TestAnErasureKeepsATextOutOfItsOwnProjectOnly(t *testing.T) {
	t.Parallel()
	const section = "## Tests\nRun " + marker + ".\n"
	h := newHome(t)
	imports := func(dir, text string) string {
		return h.in(dir).run("import", "--from", "markdown", h.file(dir+"/AGENTS.md", text))
	}
	for _, dir := range []string{"one", "two"} {
		h.repository(dir, "https://code.example/team/"+dir)
	}
	imports("one", section)
	h.in("one").importLines(thoughtLine(marker))
	h.run("erase", "--project", "one", "--yes")
	contains(t, h.in("one").importLines(thoughtLine("first"), thoughtLine(marker)), "Imported 1 entry; 1 was left out")
	contains(t, imports("one", database("SQLite")+section), "Imported 1 entry; 1 was left out")
	h.erased()
	contains(t, imports("two", section), "Imported 1 entry.")
}

func TestLinesThatDifferInAnyFieldAreNotOne(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	const first = `{"thought": "Reviewed", "time": "2020-01-02", "files": ["a.py"], "author": "ann"}`
	h.importLines(first)
	contains(t, h.importLines(strings.Replace(first, "a.py", "b.py", 1)), "Imported 1 entry.")
	contains(t, h.importLines(strings.Replace(first, "ann", "bob", 1)), "Imported 1 entry.")
	contains(t, h.importLines(strings.Replace(first, "a.py", "c.py", 1), thoughtLine("second")), "Imported 2 entries.")
	contains(t, h.importLines(first, thoughtLine("second")), "Imported 0 entries")
	h.run("erase", "--until", "2021-01-01", "--yes")
	contains(t, h.importLines(strings.Replace(first, "2020", "2024", 1), first), "Imported 1 entry; 1 was left out")
	contains(t, h.importLines(strings.Replace(first, "{", `{"project": "blog", `, 1)), "Imported 1 entry.")
}

func TestATeammateAddsOnlyWhatIsNewInAFile(t *testing.T) {
	t.Parallel()
	const section = "## Door\nThe code is " + marker + ".\n"
	for name, c := range map[string]struct{ hadText, committed, atTop bool }{
		"appends": {}, "had the text": {hadText: true, atTop: true}, "edits a committed file": {committed: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, box := shop(t), t.TempDir()
			if h.file("shop/AGENTS.md", section+database("SQLite")); c.committed {
				h.commit("AGENTS.md", section+database("SQLite"))
			}
			mate := h.teammate()
			lines := []string{thoughtLine(marker), thoughtLine("second")}
			h.importLines(lines...)
			lines = append(lines, thoughtLine("third "+marker))
			h.importLines(lines...)
			h.importRules()
			if c.hadText {
				syncAll(box, h, mate)
			}
			h.run("erase", "1", "3", "4", "--yes")
			syncAll(box, h, mate)

			rules, at := section+database("SQLite")+"\n## Style\nTabs.\n", len(lines)
			if c.atTop || c.committed {
				rules = "## Style\nTabs.\n" + section + database("SQLite")
			}
			if c.atTop {
				at = 0
			}
			mate.file("shop/AGENTS.md", rules)
			contains(t, mate.importRules(), "Imported 1 entry")
			contains(t, mate.importLines(slices.Insert(lines, at, thoughtLine("new"))...), "Imported 1 entry")
			mate.erased()
			mate.intact("second", "new")
		})
	}
}

func TestAFileOfFormat2ThatHasGrownIsKnownWhateverWasRedacted(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	line := thoughtLine("The password might be Tr0ub4dor" + "3xq")
	h.byFormat2Release().importLines(line)
	contains(t, h.importLines(line, thoughtLine("new")), "Imported 1 entry; 1 was in the journal already")
}
