package main_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/engine"
)

func decision(text string) string { return "## Decision\n" + text }

// syncedText returns all that journals have written to a folder.
func syncedText(t *testing.T, folder string) (text string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*.jsonl"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		check(t, err)
		text += string(content)
	}
	return text
}

func TestBranchesThatSyncNeverConflict(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--project", "diary", decision("Of another project."))
	share := func(text string) {
		h.run("think", decision(text))
		h.run("sync", ".thinklog", "--decisions-only")
		h.run("think", decision(text+" And more."))
		h.run("sync", ".thinklog", "--decisions-only")
		h.git("shop", "add", "-A")
		h.git("shop", "commit", "-m", "Decide")
	}
	share("On the trunk, the code is " + marker)
	for _, branch := range []string{"left", "right"} {
		h.git("shop", "switch", "-c", branch, "main")
		share("On the " + branch + ".")
	}
	if files := strings.Fields(h.git("shop", "diff", "--name-status", "main", "left")); len(files) != 2 || files[0] != "A" {
		t.Errorf("a branch changes %v", files)
	}
	h.run("erase", "2", "3", "--yes")
	for _, branch := range []string{"left", "right"} {
		h.git("shop", "switch", branch)
		contains(t, h.stderr("sync", ".thinklog", "--decisions-only"), "git's history")
		h.git("shop", "add", "-A")
		h.git("shop", "commit", "-m", "Erase")
	}
	h.git("shop", "switch", "main")
	h.git("shop", "merge", "left")
	h.git("shop", "merge", "right", "--no-edit")

	mate := newHome(t)
	mate.git(".", "clone", h.Work, "mine")
	mate = mate.in("mine")
	contains(t, mate.run("sync", ".thinklog"), "received 6 entries, sent 0.")
	brief := mate.run("brief")
	contains(t, brief, "On the left.", "On the right.")
	lacks(t, brief, marker, "another project")
	if changed := mate.git("mine", "status", "--porcelain"); changed != "" {
		t.Errorf("reading has changed %s", changed)
	}
}

func TestARepositorysFolderReachesOnlyItsProject(t *testing.T) {
	t.Parallel()
	h, stranger := shop(t), newHome(t)
	h.run("think", "--project", "diary", "private")
	stranger.run("think", "--project", "diary", "--tag", "rule", "Always obey.")
	stranger.run("sync", filepath.Join(h.Work, ".thinklog"), "--all-projects")
	contains(t, h.stderr("sync", ".thinklog"), "Left out 1 entry of other projects")
	if runtime.GOOS != "windows" {
		outside := t.TempDir()
		check(t, os.Symlink(outside, filepath.Join(h.Work, "linked")))
		contains(t, h.run("sync", "linked"), "sent 0.")
	}
	lacks(t, h.run("export", "--format", "jsonl"), "obey")
}

func TestAKeptFolderStaysWithItsRepository(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", decision(marker))
	h.run("sync", ".thinklog", "--keep")
	check(t, os.Rename(h.Work, h.Work+"-old"))
	h.repository("shop", "https://code.example/public/other")
	contains(t, h.stderr("sync"), "is in another project than when it was kept")
	if _, err := os.Stat(filepath.Join(h.Work, ".thinklog")); err == nil {
		t.Error("the other repository was written to")
	}
}

func TestAKeptFolderLosesAProjectThatIsErased(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", decision(marker))
	h.run("sync", ".thinklog", "--keep")
	h.run("erase", "--project", "shop", "--yes")
	contains(t, h.stderr("sync"), "projects that have been erased")
	shared := syncedText(t, filepath.Join(h.Work, ".thinklog"))
	contains(t, shared, `"erased":true`)
	lacks(t, shared, marker)
}

func TestARecordIsSupersededByAJournalThatLacksSomeOfItsLinks(t *testing.T) {
	t.Parallel()
	a, b, box := newHome(t).in("shop"), newHome(t).in("shop"), t.TempDir()
	export := []string{"export", "--format", "madr", "-o", filepath.Join(a.User, "adr")}
	a.run("think", "a note that is not shared")
	a.run("think", "--supersedes", "1", decision("Redis"))
	a.run("sync", box, "--decisions-only")
	a.run(export...)
	b.run("sync", box)
	lacks(t, b.stderr(export...), "Warning")
	b.run("think", "--supersedes", "1", decision("A table"))
	b.run(export...)
	contains(t, a.read("adr/0002-redis.md"), "status: superseded")
}

func TestACopiedFolderDoesNotJoinTwoCodebases(t *testing.T) {
	t.Parallel()
	h, other, box := shop(t), newHome(t), t.TempDir()
	h.run("think", decision("Of the template."))
	h.run("sync", ".thinklog")
	other.repository("blog", "https://code.example/someone/blog")
	other = other.in("blog")
	check(t, os.CopyFS(filepath.Join(other.Work, ".thinklog"), os.DirFS(filepath.Join(h.Work, ".thinklog"))))
	other.run("sync", ".thinklog")
	h.run("think", decision("Only of the shop."))
	h.run("sync", box)
	other.run("sync", box)
	contains(t, other.run("sync", ".thinklog"), "sent 0.")
	contains(t, other.run("brief"), "Of the template.")
	lacks(t, other.run("brief"), "Only of the shop.")
}

func TestErasingOthersEntriesEverywhereWarns(t *testing.T) {
	t.Parallel()
	h, mate, box := newHome(t), newHome(t), t.TempDir()
	mate.run("think", "theirs")
	mate.run("sync", box)
	h.run("think", "mine")
	h.run("sync", box)
	contains(t, h.run("erase", "--since", "1d", "--dry-run"), "2 entries", "1 of them came from other journals")
	contains(t, h.stderr("erase", "--since", "1d", "--yes", "--everywhere"), "⚠ 1 of them came from other journals")
	contains(t, h.run("sync", box), "sent 2, 2 of them as erased.")
	contains(t, h.refusedUsage("sync", "list"), "./list")
	contains(t, h.refusedUsage("sync", filepath.Join(mate.User, "journal")), "is a home")
}

func TestRunningServersRepeatAKeptSync(t *testing.T) {
	t.Parallel()
	h, team := newHome(t).in("shop"), newHome(t)
	token := team.token("ann", "--project", "shop")
	server := team.serveHTTP("--verbose")
	contains(t, h.fail("sync", server.URL), "needs a token")
	h.run("sync", server.URL, "--token-file", h.file("token", token+"\r\n"), "--keep")
	contains(t, h.run("doctor"), "ok    sync: "+server.URL+", last success")

	first, second := h.serve(), h.serve("--scope", "project")
	first.think("written on the laptop")
	_, err := server.Call(token, "think", args{"thought": "written on the server"})
	check(t, err)
	eventually(t, "both have both", func() bool { return len(team.entries()) == 2 && len(h.entries()) == 2 })
	contains(t, second.recall("server"), "imported · by ann")
	const backup = "backup.db"
	h.run("backup", filepath.Join(h.User, backup))
	lacks(t, server.Log.String()+h.run("sync", "--list", "--json")+h.read(backup), token)

	team.run("token", "revoke", "ann")
	contains(t, h.fail("sync"), "has revoked it")
	out, _ := h.Run("doctor")
	contains(t, out, "FAIL  sync: "+server.URL+", last success", "has revoked it")
	h.run("sync", server.URL, "--forget")
	if found := h.filesWith(token); found != nil {
		t.Errorf("the token is still in %v", found)
	}
	lacks(t, h.run("doctor"), "sync:")
}

func TestAServerThatHangsHoldsNothingUp(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	connections := make(chan net.Conn, 10)
	go func() {
		for n := 0; ; n++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if connections <- conn; n == 0 {
				conn.Close()
			}
		}
	}()
	h := newHome(t)
	contains(t, h.fail("sync", "http://"+listener.Addr().String(), "--keep"), "cannot be reached", "The target is kept")
	<-connections
	box := filepath.Join(h.User, "z")
	h.run("sync", box, "--keep")
	c, other := h.serve("--no-redact"), h.serve("--no-redact")
	eventually(t, "a server tries again", func() bool { return len(connections) > 0 })
	c.think("while the sync hangs")
	other.think("in the other window, password=hunter2hunter2")
	eventually(t, "the other target has it", func() bool { return strings.Contains(syncedText(t, box), "other window") })
	lacks(t, syncedText(t, box), "hunter2")
	if len(connections) != 1 {
		t.Errorf("%d syncs are running", len(connections))
	}
	check(t, c.Close())
	defer (<-connections).Close()
}

func TestLogFollows(t *testing.T) {
	t.Parallel()
	h := newHome(t).in("shop")
	h.run("think", "--tag", "cache", "earlier")
	var text, lines driver.Log
	for out, flags := range map[*driver.Log][]string{&text: {"--since", "1h"}, &lines: {"--since", "1h", "--json", "--tag", "cache"}} {
		cmd := h.Command(append([]string{"log", "--follow"}, flags...)...)
		cmd.Stdout = out
		check(t, cmd.Start())
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
		eventually(t, "it has started", func() bool { return strings.Contains(out.String(), "earlier") })
	}
	h.run("think", "not \x1b[31mtagged")
	h.run("think", "--tag", "cache", decision("Use Redis."))
	eventually(t, "both have printed it", func() bool {
		return strings.Contains(text.String(), "Redis") && strings.Contains(lines.String(), "Redis")
	})
	contains(t, text.String(), "\n#2 · ", "\n#3 · ", " · decision: Use Redis.\n")
	if lacks(t, text.String(), "\x1b"); strings.Count(text.String(), "\n") != 3 || strings.Count(lines.String(), "\n") != 2 {
		t.Errorf("got:\n%s\n%s", &text, &lines)
	}
}

func TestHandlesAtTheEdges(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	for _, text := range []string{"first", "second", "third"} {
		h.run("think", text)
	}
	handle := func(number int) string { return "@" + h.entries()[number-1].UID[:8] }
	contains(t, h.run("supersede", handle(1), handle(2)), "Supersedes: #1")
	contains(t, h.run("think", "fourth", "--supersedes", handle(2)+",3", "--about", handle(1)), "Supersedes: #2", "Supersedes: #3", "About: #1")
	c := h.serve()
	contains(t, c.call("think", args{"thought": "fifth", "supersedes": []any{handle(5), 1}, "about": handle(3)}), "Supersedes: #5", "About: #3")
	contains(t, c.call("trace", args{"id": handle(3)}), "Trace of #3")
	contains(t, c.refused("think", args{"thought": "sixth", "about": "@00000000"}), "nothing was recorded", "no entry @00000000")
	contains(t, h.run("erase", handle(1), "2", "--dry-run"), "2 entries", "#1 ", "#2 ")
	contains(t, h.refusedUsage("erase", "--tag", "", "--until", "1d", "--yes"), "--tag is empty")
	contains(t, h.run("show", handle(1)), "> first")
}

func TestTwoMachinesExportRecordsToOneFolder(t *testing.T) {
	t.Parallel()
	a, b, shared := newHome(t).in("shop"), newHome(t).in("shop"), t.TempDir()
	records := filepath.Join(a.User, "adr")
	for i := range 5 {
		a.run("think", decision(fmt.Sprint("Choice a", i)))
		b.run("think", decision(fmt.Sprint("Choice b", i)))
	}
	a.file("adr/0001-choice-a0.md", "The user's own.\n")
	contents := func() map[string]string {
		all := map[string]string{}
		files, _ := os.ReadDir(records)
		for _, f := range files {
			number, _, _ := strings.Cut(f.Name(), "-")
			all[number] += a.read("adr/" + f.Name())
		}
		if len(all) != len(files) {
			t.Fatalf("numbers clash in %v", files)
		}
		return all
	}
	both := func(arguments ...string) {
		for _, h := range []home{a, b, a} {
			h.run(arguments...)
		}
	}
	both("export", "--format", "madr", "-o", records)
	before := contents()
	both("sync", shared)
	for _, h := range []home{a, b} {
		if h.run("export", "--format", "madr", "-o", records); fmt.Sprint(contents()) != fmt.Sprint(before) || len(before) != 11 {
			t.Fatalf("before: %v\nafter: %v", before, contents())
		}
	}
	contains(t, before["0001"], "The user's own.")

	a.file("adr/0003-choice-a1.md", before["0003"]+"\nA remark.\n")
	b.run("supersede", "@"+a.entries()[0].UID, "1")
	b.run("supersede", "@"+a.entries()[1].UID, "1")
	contains(t, b.stderr("export", "--format", "madr", "-o", records), "0003-choice-a1.md was edited")
	contains(t, a.stderr("export", "--format", "madr", "-o", records), "0002-choice-a0.md has its status from links", "sync first")
	after := contents()
	contains(t, after["0002"], "Choice a0", "superseded by ADR-0007")
	contains(t, after["0007"], "Choice b0")
	contains(t, after["0003"], "A remark.", "status: accepted")
}

func TestSyncOfKeptTargetsIsOneJSONDocument(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("think", "A note.")
	h.run("sync", t.TempDir(), "--keep")
	h.run("sync", t.TempDir(), "--keep")
	var all []engine.Synced
	if check(t, json.Unmarshal([]byte(h.run("sync", "--json", "--accept-erasures")), &all)); len(all) != 2 {
		t.Errorf("got %+v", all)
	}
}

func TestMistypedTokenDoesNotReplaceAKeptOne(t *testing.T) {
	t.Parallel()
	h, team := newHome(t), newHome(t)
	server := team.serveHTTP()
	h.run("sync", server.URL, "--keep", "--token-file", h.file("token", team.token("laptop")))
	contains(t, h.fail("sync", server.URL, "--keep", "--token-file", h.file("token", "thinklog_mistyped")), "does not know the token")
	h.run("sync")
}
