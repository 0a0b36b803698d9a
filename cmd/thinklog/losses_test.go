package main_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// With default flags, nothing is lost that its owner did not erase, and nothing that was erased comes back.

func (h home) all() string {
	h.t.Helper()
	return h.run("export", "--format", "jsonl")
}

func syncAll(target string, homes ...home) {
	for _, h := range homes {
		h.run("sync", target)
	}
}

func TestErasingWhatOthersWroteStaysOnThisMachine(t *testing.T) {
	t.Parallel()
	for _, viaServer := range []bool{false, true} {
		h, mate, third, target := newHome(t), newHome(t), newHome(t), t.TempDir()
		if viaServer {
			target = newHome(t).serveHTTP("--no-auth").URL
		}
		mate.run("think", marker)
		h.run("think", "my own note")
		syncAll(target, mate, h, third, mate)
		contains(t, h.stderr("erase", "--since", "1d", "--keep-decisions", "--yes"), "on this machine only")
		other, reader := t.TempDir(), newHome(t)
		reader.run("import", h.file("mine.jsonl", h.all()))
		syncAll(other, h, third)
		syncAll(target, h, reader, mate, third, h)
		h.run("import", h.file("theirs.jsonl", mate.all()))
		h.erased()
		contains(t, reader.all(), marker)
		lacks(t, third.all(), "my own note")
		contains(t, third.all(), marker)
		lacks(t, mate.run("sync", target), "--accept-erasures")

		contains(t, h.run("erase", "@"+mate.entries()[0].UID, "--everywhere", "--yes"), "passes on the erasure of 1 entry")
		syncAll(target, h, third)
		third.erased()
		contains(t, mate.run("sync", target), "--accept-erasures")
	}
}

func TestAServerPassesOnTheErasureOfWhatItHadErasedForItself(t *testing.T) {
	t.Parallel()
	team, author, mate := newHome(t), newHome(t), newHome(t)
	url := team.serveHTTP("--no-auth").URL
	author.run("think", marker)
	syncAll(url, author, mate)
	team.run("erase", "1", "--yes")
	contains(t, mate.run("sync", url), "received 0 entries, sent 0.")
	author.run("erase", "1", "--yes")
	syncAll(url, author, mate)
	mate.erased()
}

// callOver calls a tool over HTTP, in a session of its own.
func callOver(t *testing.T, s *driver.HTTP, token, tool string, a args) string {
	t.Helper()
	hello := send(t, s, 200, "POST", "/mcp", token, driver.Request(1, "initialize", driver.Hello(handshakeVersions[0])))
	call := driver.Request(2, "tools/call", args{"name": tool, "arguments": a})
	return send(t, s, 200, "POST", "/mcp", token, call, "Mcp-Session-Id", hello.Header.Get("Mcp-Session-Id")).Body
}

func TestErasingOnAServerLeavesWhatOthersWroteThere(t *testing.T) {
	t.Parallel()
	team, mate := newHome(t), newHome(t)
	s, ann := team.serveHTTP(), team.token("ann")
	callOver(t, s, ann, "think", args{"thought": marker})
	sync := func() { mate.run("sync", s.URL, "--token-file", mate.file("token", ann)) }
	sync()
	backup := team.backup()
	contains(t, team.stderr("erase", "--until", "0d", "--keep-decisions", "--yes"), "on this machine only")
	for range 2 {
		sync()
		team.erased()
		contains(t, mate.all(), marker)
		team.run("restore", backup, "--yes")
	}
	team.run("erase", "1", "--everywhere", "--yes")
	sync()
	mate.erased()
}

func TestErasingByAgeLeavesOthersAnImportedDocument(t *testing.T) {
	t.Parallel()
	a, b, c, box := newHome(t).in("shop"), newHome(t).in("shop"), newHome(t), t.TempDir()
	for _, h := range []home{a, b} {
		h.repository("shop", "https://code.example/team/shop")
		h.run("import", "--from", "markdown", h.file("shop/notes/n.md", "## Door\nThe code is "+marker+".\n"))
	}
	syncAll(box, a, b, c)
	contains(t, a.stderr("erase", "--until", "0d", "--yes"), "on this machine only", "their numbers: 1.")
	syncAll(box, a, b, c, a)
	a.erased()
	contains(t, c.all(), marker)
	contains(t, syncedText(t, box), marker)
	b.run("erase", "--project", "shop", "--yes")
	syncAll(box, b, c)
	c.erased()
}

func TestTheLastReleaseLearnsOfNoLocalErasureFromAnExport(t *testing.T) {
	t.Parallel()
	h, mate, third, old, box := newHome(t), newHome(t), newHome(t), sqliteHome(t).byFormat2Release(), t.TempDir()
	mate.run("think", marker)
	mate.serve().completeWorkflow("Queue the mails")
	mate.run("think", "--about", "1", "--outcome", "failed", "a report")
	syncAll(box, mate, h, third)
	h.run("think", "my own note")
	h.run("erase", "1", "2", "4", "8", "--yes")
	lacks(t, h.all(), "erased_here")
	for _, reader := range []home{old, newHome(t)} {
		contains(t, reader.run("import", h.file("mine.jsonl", h.all())), "Imported 6 entries")
		syncAll(box, reader, third)
		reader.intact(marker, "Read the code", "a report")
	}
	third.intact(marker, "Read the code")
}

func TestKeepDecisionsKeepsAllThatLasts(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for _, arguments := range [][]string{
		{"kept attempt"}, {"--about", "1", "--outcome", "failed", "kept report"}, {"--tag", "question", "kept question"}, {"--about", "3", "kept answer"},
		{"--tag", "finding", "kept finding"}, {"--tag", "rule", "kept rule"}, {decision("kept decision")},
		{marker}, {"--about", "8", "--outcome", "retracted", marker + " was wrong"},
	} {
		h.run(append([]string{"think"}, arguments...)...)
	}
	contains(t, h.run("erase", "--since", "1d", "--keep-decisions", "--yes"), "Erased 2 entries")
	h.erased()
}

// entriesIn returns the export of a backup or a kept copy.
func entriesIn(t *testing.T, path string) string {
	h := sqliteHome(t)
	h.run("restore", path, "--yes")
	return h.all()
}

func TestAnErasureLeavesTheRestOfAKeptCopy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		beforeBackup bool
		erase        func(h, mate home, box string)
	}{
		"here":                      {true, func(h, _ home, _ string) { h.run("erase", "s:typo", "--yes") }},
		"its project":               {true, func(h, _ home, _ string) { h.run("erase", "--project", "typos", "--yes") }},
		"by sync":                   {true, eraseByMate},
		"by sync, only in the copy": {false, eraseByMate},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, mate, box := newHome(t), newHome(t), t.TempDir()
			h.run("think", "old work")
			backup := h.backup()
			mate.run("think", "--project", "typos", "--session", "typo", marker)
			syncAll(box, mate, h)
			if c.beforeBackup {
				backup = h.backup()
			}
			mate.run("think", "--project", "typos", "--session", "typo", marker+" again")
			syncAll(box, mate, h)
			h.run("think", "a week's work")
			kept := keptCopy(t, h.run("restore", backup, "--yes"))
			c.erase(h, mate, box)
			h.erased()
			contains(t, entriesIn(t, kept), "old work", "a week's work")
		})
	}
}

func TestNoErasureDeletesACopyThatItCannotSearch(t *testing.T) {
	t.Parallel()
	h, newer := newFileHome(t), sqliteHome(t)
	h.run("think", "old work")
	backup := h.backup()
	h.run("think", "a week's work")
	check(t, overwrite(h.journal(), func(content []byte) { clear(content[:16]) }))
	copies := []string{keptCopy(t, h.run("restore", backup, "--yes")), h.journal() + ".before-restore-newer"}
	newer.run("think", "a week's work")
	newer.sql("PRAGMA user_version = 99")
	check(t, os.Rename(newer.journal(), copies[1]))
	for _, selection := range []string{"--tag=nothing", "1"} {
		contains(t, h.stderr("erase", selection, "--yes"), copies[0]+" could not be searched", copies[1]+" could not be searched")
		contains(t, strings.Join(h.filesWith("a week's work"), " "), copies...)
	}
}

func TestAKeptCopyLosesWhatWasWrittenAgainAndErased(t *testing.T) {
	t.Parallel()
	for selection, again := range map[string]string{"--tag=sec": marker, "--project=client": "another note"} {
		h := newHome(t)
		h.run("think", "old work")
		backup := h.backup()
		h.run("think", "--project", "client", "--tag", "sec", marker)
		h.run("think", "a week's work")
		kept := keptCopy(t, h.run("restore", backup, "--yes"))
		h.run("think", "--project", "Client", "--tag", "sec", again)
		h.run("erase", selection, "--yes")
		h.erased()
		contains(t, entriesIn(t, kept), "old work", "a week's work")
	}
}

func eraseByMate(h, mate home, box string) {
	mate.run("erase", "s:typo", "--yes")
	syncAll(box, mate, h)
}

func TestARestoreBringsBackNothingThatWasErasedOrRevoked(t *testing.T) {
	t.Parallel()
	h, box := newHome(t), t.TempDir()
	h.run("think", "--project", marker+"-client", "a note")
	h.token("old")
	backup := h.backup()
	notes := h.file("notes.jsonl", fmt.Sprintf(`{"thought": %q}`, marker+" in a file"))
	h.run("import", notes)
	h.run("think", marker+" after the backup")
	h.run("think", "mine, and erased later")
	h.run("sync", box)
	export := h.file("all.jsonl", h.all())
	h.run("erase", "--project", marker+"-client", "--yes")
	h.run("erase", "2", "3", "--yes")
	h.run("token", "revoke", "old")
	h.token("new")

	var kept []string
	for range 2 { // the second must know all that the first did
		kept = append(kept, keptCopy(t, h.run("restore", backup, "--yes")))
		h.erased()
		lacks(t, h.run("token", "list"), "old")
	}
	h.run("import", notes)
	h.run("sync", box)
	h.run("import", export)
	h.erased()

	// What it wrote itself is still its own to erase for everyone.
	contains(t, h.run("erase", "--since", "1d", "--yes"), "Erased 1 entry")
	h.run("sync", box)
	lacks(t, syncedText(t, box), marker, "erased later")
	h.run("restore", kept[0], "--yes")
	contains(t, h.run("token", "list"), "new")
	h.intact()
}

func TestAMigratedCopyBringsBackNoRevokedToken(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	old := h.byFormat2Release()
	old.run("think", marker)
	old.token("laptop")
	kept := keptCopy(t, old.run("restore", old.backup(), "--yes"))
	old.run("token", "revoke", "laptop")
	h.run("erase", "1", "--yes")
	contains(t, h.stderr("restore", kept, "--yes"), `"laptop" was revoked`)
	lacks(t, h.run("token", "list"), "laptop")
}

func TestWhichTokensWorkAfterARestore(t *testing.T) {
	t.Parallel()
	h, standby := newHome(t), newHome(t)
	h.run("think", "first")
	h.token("laptop")
	backup := h.backup()
	contains(t, standby.stderr("restore", backup, "--yes"), `"laptop" came with the backup, and works`)

	later := h.token("later", "--project", "new")
	h.run("restore", backup, "--yes")
	contains(t, h.run("token", "list"), "laptop", "later")
	s := h.serveHTTP()
	lacks(t, callOver(t, s, later, "recall", args{"query": "first"}), "#1")

	h.run("token", "revoke", "laptop")
	h.run("think", "second")
	standby.run("restore", h.backup(), "--yes")
	lacks(t, standby.run("token", "list"), "laptop")
}

func TestOnlyAPasswordGoesFromTalkOfAccounts(t *testing.T) {
	t.Parallel()
	h, kept := newHome(t), []string{"root cause: see MyRepo#1234", "login with Google/Auth0Provider", "design token: color-blue-500"}
	for _, text := range append(kept, "login with admin / Hunter2!xyz", "sign in with test@example.com and Welcome123") {
		h.run("think", text)
	}
	contains(t, h.all(), kept...)
	lacks(t, h.all(), "Hunter2", "Welcome123")
}

func TestAnEditedFileAddsOnlyItsNewLines(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	imports := func(want string, texts ...string) {
		t.Helper()
		var lines string
		for _, text := range texts {
			lines += fmt.Sprintf("{\"thought\": %q}\n", text)
		}
		contains(t, h.run("import", "--dry-run", h.file("notes.jsonl", lines)), "Would import "+want)
		contains(t, h.run("import", h.file("notes.jsonl", lines)), "Imported "+want)
	}
	sameSize := strings.ToUpper(marker)
	imports("4 entries", "first", marker, "twice", "twice")
	h.run("erase", "2", "--yes")
	imports("1 entry", "first", marker, "twice", "twice", sameSize)
	imports("2 entries", "at the top", sameSize, "twice", "twice", "twice", marker)
	h.erased()
	if n := strings.Count(h.all(), `"twice"`); n != 3 {
		t.Errorf("a line that the file has three times is there %d times", n)
	}
	h.intact("first", sameSize, "at the top")
}

func TestAnErasedSectionStaysOutOfAForkThatAddedAnother(t *testing.T) {
	t.Parallel()
	const section = "## Staging\nThe door code is " + marker + ".\n"
	h, mate, fork, box := newHome(t).in("shop"), newHome(t), newHome(t).in("shop"), t.TempDir()
	h.repository("shop", "https://code.example/team/shop")
	fork.repository("shop", "https://code.example/someone/shop")
	h.run("import", "--from", "markdown", h.file("shop/AGENTS.md", section))
	fork.run("import", "--from", "markdown", fork.file("shop/AGENTS.md", "## Style\nUse tabs.\n"+section))
	syncAll(box, h, mate)
	h.run("erase", "1", "--yes")
	syncAll(box, h, mate, fork, h, mate)
	for _, each := range []home{h, mate} {
		each.erased()
		contains(t, each.all(), "Use tabs")
	}
	// Another text of the same size is not taken for it.
	contains(t, h.run("import", "--from", "markdown", h.file("shop/AGENTS.md", strings.ToUpper(section))), "Imported 1 entry")
}

const (
	oldRules = "## Indent\nUse tabs.\n## Gone\nDeploy on Fridays.\n## Tests\nRun them.\n"
	newRules = "## Indent\nUse spaces.\n## Tests\nRun them.\n## Added\nReview everything.\n"
)

func (h home) hasNewRules() {
	h.t.Helper()
	contains(h.t, h.run("brief"), "Use spaces", "Review everything")
	lacks(h.t, h.run("brief"), "Use tabs")
}

// commitAt is commit, at a second of a day long ago.
func (h home) commitAt(second int, path, content string) {
	h.file("shop/"+path, content)
	h.git("shop", "add", "-A")
	commit := h.gitCommand("shop", "commit", "-m", "Change "+path)
	commit.Env = append(commit.Env, fmt.Sprintf("GIT_COMMITTER_DATE=2024-05-06T12:00:%02dZ", second))
	check(h.t, commit.Run())
}

func TestAnOlderVersionNeverReplacesALaterOne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ hadOld, syncsFirst, editsAnother, uncommitted bool }{
		"synced": {hadOld: true, syncsFirst: true}, "never had the old one": {syncsFirst: true}, "not synced": {},
		"edits another section": {syncsFirst: true, editsAnother: true}, "the later one is not committed": {hadOld: true, syncsFirst: true, uncommitted: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, mate, box, imports := shop(t), withGit(t), t.TempDir(), []string{"import", "--from", "markdown"}
			h.commitAt(1, "AGENTS.md", oldRules)
			if c.hadOld {
				h.run(imports...)
			}
			mate.git(".", "clone", h.Work, "shop")
			if c.uncommitted {
				h.file("shop/AGENTS.md", newRules)
			} else {
				h.commitAt(2, "AGENTS.md", newRules)
			}
			h.run(imports...)
			h.run("sync", box)

			mate = mate.in("shop")
			mate.setRemote("shop", "team/shop")
			mate.file("shop/AGENTS.md", oldRules) // a checkout gives a file the present time
			if c.editsAnother {
				mate.file("shop/AGENTS.md", strings.Replace(oldRules, "Run them.", "Run them twice.", 1))
			}
			if c.syncsFirst {
				mate.run("sync", box)
			}
			mate.run(imports...)
			syncAll(box, mate, h, mate)
			h.hasNewRules()
			mate.hasNewRules()
			if c.hadOld {
				lacks(t, h.run("brief"), "Fridays")
			}
			if c.editsAnother {
				contains(t, h.run("brief"), "Run them twice")
			}
		})
	}
}

func TestAnImportOnAnOlderBranch(t *testing.T) {
	t.Parallel()
	const record = "# Cache\n## Status\nAccepted\n## Decision\nCache in %s.\n"
	h := shop(t)
	importAll := func() string {
		return h.stderr("import", "--from", "adr") + h.stderr("import", "--from", "markdown")
	}
	h.file("shop/adr/0001-cache.md", fmt.Sprintf(record, "Redis"))
	h.commit("AGENTS.md", oldRules)
	h.git("shop", "branch", "older")
	importAll()
	h.file("shop/adr/0001-cache.md", fmt.Sprintf(record, "process"))
	h.commit("AGENTS.md", newRules)
	importAll()
	h.git("shop", "switch", "older")
	contains(t, importAll(), "later version of a part of AGENTS.md", "later version of a part of adr/0001-cache.md")
	h.hasNewRules()
	lacks(t, h.run("brief"), "Fridays", "Redis")

	// An edit that is undone is a later version, and so is a revert.
	h.git("shop", "switch", "main")
	h.file("shop/AGENTS.md", strings.Replace(newRules, "spaces", "dots", 1))
	importAll()
	contains(t, h.run("brief"), "Use dots")
	h.git("shop", "restore", "AGENTS.md")
	importAll()
	h.hasNewRules()
	h.git("shop", "revert", "--no-edit", "HEAD")
	importAll()
	contains(t, h.run("brief"), "Use tabs", "Fridays", "Redis")
	lacks(t, h.run("brief"), "Use spaces", "Review everything")
	h.intact()
}

func TestErasingByFileTakesOnlyWhatNamesIt(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("app/db.py", "POOL = 10\n")
	h.run("think", "--file", "app", "--tag", "rule", "about the whole folder")
	h.run("think", "--file", "app/db.py", marker)
	c := h.serve()
	c.call(occam, step(1, "context_analysis", marker, "user_request", "Pool", "files", "app/db.py"))
	c.call(occam, step(2, "outcome_definition", decision("of the same workflow")))
	contains(t, h.run("erase", "--file", "app/db.py", "--yes"), "Erased 2 entries")
	h.erased()
}
