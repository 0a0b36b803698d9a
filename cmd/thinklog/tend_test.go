package main_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

func TestEdit(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--tag", "rule,billing", "--file", "app/tax.py", "--cue", "How long is paperwork stored?", "--expires", "2100-01-01", "Keep invoices for seven years.")
	h.run("pin", "1")
	contains(t, h.in("elsewhere").run("edit", "1", "Keep invoices for ten years."), "Supersedes: #1", "Project: shop", "thinklog retract 3")
	contains(t, section(h.run("brief"), "Pinned"), "#3 ", "ten years", "until 2100-01-01")
	lacks(t, h.run("brief"), "seven")
	contains(t, h.run("show", "3"), "tags: rule, billing", "files: app/tax.py")
	contains(t, h.run("recall", "paperwork"), "Thought #3")
	contains(t, h.refusedUsage("edit", "1", "x"), "superseded", "#3")
	contains(t, h.refusedUsage("edit", "3"), "set EDITOR")
	contains(t, h.refusedUsage("edit", "3", " "), "cannot be blank")
	contains(t, h.stderr("edit", "3", "Keep invoices for ten years."), "Nothing was changed")
	contains(t, h.run("retract", "3"), "stands again: #1")
	contains(t, section(h.run("brief"), "Pinned"), "seven years")
	h.run("verify")
	if runtime.GOOS == "windows" {
		return
	}

	h.Env = append(h.Env, "TMPDIR="+filepath.Dir(h.file("tmp/other", "")), `EDITOR=sh `+h.file("editor.sh", `grep -q seven "$1" && printf '\357\273\277Nine years.\r\nNo less.\r\n' > "$1"`))
	h.run("edit", "1")
	if last := h.entries()[len(h.entries())-1]; last.Thought != "Nine years.\nNo less." {
		t.Errorf("got %q", last.Thought)
	}
	if left, _ := filepath.Glob(filepath.Join(h.User, "tmp", "thinklog-*")); left != nil {
		t.Errorf("the draft is left in %v", left)
	}
	contains(t, h.fail("edit", "5"), "the editor failed")
}

func TestRetractAndPin(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", rest)
	h.run("think", "The staging database is wiped on Sundays.")
	contains(t, h.fail("retract", "1", "9"), "there is no thought #9")
	contains(t, h.run("brief"), "REST")
	contains(t, h.run("retract", "#1"), "Retracted: #1")
	contains(t, h.run("retract", "1"), "Already retracted")
	lacks(t, h.run("brief"), "REST")
	contains(t, h.refusedUsage("pin", "1"), "retract --undo 1")
	h.run("retract", "--undo", "1")
	contains(t, h.run("brief"), "REST")
	lacks(t, h.run("recall", "#1"), "retracted", "worked")

	contains(t, h.run("pin", "2"), "Pinned: #2")
	contains(t, h.run("pin", "2"), "Already pinned")
	contains(t, h.run("recall", "staging"), "· pinned")
	h.run("think", "--supersedes", "2", "The staging database is wiped every night.")
	contains(t, section(h.run("brief"), "Pinned"), "every night")
	contains(t, h.run("unpin", "6"), "Unpinned: #6")
	lacks(t, h.run("brief"), "staging")
	h.run("verify")
}

func TestExpiry(t *testing.T) {
	t.Parallel()
	h := shop(t)
	c := h.serve()
	contains(t, c.call("think", args{"thought": "No deploys during the sale.", "tags": []string{"rule"}, "expires": "30d"}), "It stands until")
	contains(t, c.call("think", args{"thought": "## Decision\nThe banner announces the outage.", "expires": "2020-01-01"}), "expired already")
	contains(t, h.refusedUsage("think", "--expires", "soonish", "x"), "expires: nothing was recorded", "30d")
	brief := h.run("brief")
	contains(t, brief, "No deploys")
	lacks(t, brief, "banner", "Dead ends", "Current decisions")
	contains(t, h.run("recall", "banner"), "· expired")
	contains(t, h.run("export", "--format", "madr"), "deprecated")
	contains(t, h.run("export", "--format", "summary"), "Expired")
	silent(t, h.hook(args{"prompt": "the banner announces the outage"}, "prompt"))
	contains(t, h.run("edit", "2", "The banner tells of the outage."), "expired already")
	h.run("edit", "3", "--expires", "never")
	contains(t, section(h.run("brief"), "Current decisions"), "banner")

	h.importLines(`{"thought": "## Decision\nThe beta is closed.", "expires": "2021-01-01", "project": "shop"}`)
	contains(t, h.run("recall", "beta"), "· expired")
	contains(t, h.run("export", "--format", "jsonl"), `"expires":"2021-01-01T23:59:59Z"`)
	h.run("erase", "1", "--yes")
	h.run("verify")
}

func TestTendingTravels(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", rest)
	h.run("think", "The staging database is wiped on Sundays.")
	h.run("think", "--tag", "rule", "--expires", "2100-01-01", "No deploys during the sale.")
	mate := withGit(t)
	mate.git(".", "clone", h.Work, "shop")
	mate.git("shop", "remote", "set-url", "origin", "https://code.example/team/shop")
	mate = mate.in("shop")
	folder := filepath.Join(h.Work, ".thinklog")
	after := func(command ...string) string {
		h.run(command...)
		h.run("sync", folder)
		mate.run("sync", folder)
		return mate.run("brief")
	}
	contains(t, after("brief"), "REST", "until 2100-01-01")
	lacks(t, mate.run("recall", "staging"), "Sundays")
	contains(t, section(after("pin", "2"), "Pinned"), "Sundays")
	lacks(t, after("unpin", "2"), "Sundays")
	lacks(t, after("retract", "1"), "REST")
	contains(t, after("retract", "--undo", "1"), "REST")
	brief := after("edit", "3", "--expires", "never", "No deploys at night.")
	contains(t, section(brief, "Rules"), "at night")
	lacks(t, brief, "sale", "until")
	mate.run("verify")
}

func TestAPrivateProject(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.repository("diary", "")
	diary := h.in("diary")
	const secret = "The launch is codenamed heron."
	diary.run("think", "--file", "plan.md", "## Decision\n"+secret)
	h.run("think", rest)
	kept := filepath.Join(h.User, "kept")
	contains(t, diary.run("projects", "private", "."), "diary is private")
	contains(t, h.run("projects"), "diary (private)")

	c, server := h.serve(), h.serveHTTP("--no-auth")
	lacks(t, c.call("recall", args{"query": "diary launch codename", "scope": "all"})+c.call("recall", args{"query": "#1"})+h.run("recall", "--scope", "all"), secret)
	if text, err := c.Call("trace", args{"id": "1"}); err == nil {
		t.Errorf("trace gave %s", text)
	}
	lacks(t, c.call("recall", args{"file": h.file("diary/plan.md", "")})+c.refused("think", args{"thought": "x", "about": 1}), secret, "project to diary")
	lacks(t, h.run("export", "--format", "jsonl")+diary.run("export")+h.run("export", "--all-projects"), secret)
	contains(t, diary.stderr("export"), "1 private project")
	contains(t, diary.stderr("sync", ".thinklog"), "nothing is sent of a private project")
	h.run("sync", kept, "--keep")
	mate := withGit(t)
	for _, target := range []string{kept, filepath.Join(diary.Work, ".thinklog"), server.URL} {
		mate.run("sync", target, "--all-projects")
	}
	contains(t, mate.all(), "REST")
	lacks(t, mate.all(), secret, "diary")

	for _, reply := range []string{diary.run("recall", "launch"), diary.run("brief"), h.run("recall", "--project", "diary", "launch"), h.run("export", "--project", "diary")} {
		contains(t, reply, secret)
	}
	named := filepath.Join(h.User, "named")
	h.run("sync", named, "--project", "diary")
	diary.run("think", "A later note.")
	contains(t, h.run("sync", named), "diary")

	h.run("projects", "private", "diary", "--undo")
	contains(t, c.call("recall", args{"query": "launch codename"}), secret)
	mate.run("sync", server.URL)
	contains(t, mate.all(), secret)
}

func TestAProjectStaysPrivate(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", rest)
	backup, folder := h.backup(), filepath.Join(h.User, "drop")
	h.run("sync", folder, "--project", "shop", "--keep")
	h.run("projects", "private", "shop")
	h.run("think", "The launch is codenamed heron.")
	contains(t, h.stderr("sync"), "nothing is sent of a private project")
	h.run("restore", backup, "--yes")
	contains(t, h.run("projects"), "shop (private)")
	h.run("erase", "--project", "shop", "--yes")
	h.run("think", "Anew.")
	contains(t, h.run("projects"), "shop (private)")
	h.run("verify")
}

func TestPinsTakeTheRoomThatIsLeft(t *testing.T) {
	t.Parallel()
	h := shop(t)
	var lines, ids []string
	for i := range 30 {
		lines, ids = append(lines, thoughtLine(fmt.Sprint("Before you restart worker ", i, ", you must drain its queue and tell whoever is on call, to the end."))), append(ids, fmt.Sprint(i+1))
	}
	h.importLines(lines...)
	h.run(append([]string{"pin"}, ids[:12]...)...)
	if brief := h.run("brief"); strings.Count(brief, "to the end") != 12 {
		t.Errorf("want 12 pins whole:\n%s", brief)
	}
	h.run(append([]string{"pin"}, ids[12:]...)...)
	if brief := h.run("brief"); strings.Count(brief, "\n- #") != 30 || len([]rune(brief)) > 2000 {
		t.Errorf("want 30 pins in 2,000 characters:\n%s", brief)
	}
}

func TestTheBriefChoosesByWhatMatters(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "The staging database is wiped on Sundays.")
	h.run("think", "--tag", "rule", "Never deploy on a Friday.")
	h.run("think", rest)
	h.run("think", "--file", "mail", "## Decision\nMail goes out in batches.")
	h.git("shop", "checkout", "-b", "feature")
	h.run("think", "## Decision\nCoupons are valid once.")
	var lines []string
	for i := range 40 {
		lines = append(lines, encode(args{"thought": fmt.Sprintf("## Decision\nWidget%d gets colour%d, for reasons that take up a good part of a line.", i, i), "project": "shop"}))
	}
	h.importLines(lines...)
	lacks(t, h.run("brief"), "Sundays", "REST", "Mail")
	h.run("pin", "1")
	h.run("recall", "orders API")
	brief, last := h.in("shop/mail").run("brief"), 0
	for _, part := range []string{"Sundays", "Friday", "Mail", "Coupons", "REST", "Widget39 "} {
		at := strings.Index(brief, part)
		if at <= last {
			t.Fatalf("%q is missing or too early:\n%s", part, brief)
		}
		last = at
	}
}

func TestReviewListsContradictions(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "## Decision\nCache invoices in Redis.")
	h.run("think", "## Decision\nCache invoices in process.")
	var page engine.Review
	check(t, json.Unmarshal([]byte(h.in("elsewhere").run("review", "--project", "shop", "--json")), &page))
	if page.Total != 1 || page.Items[0].ID != 1 || page.Items[0].Reasons[0].Other.ID != 2 || page.Note != "" {
		t.Fatalf("got %+v, want #1 beside #2", page)
	}
	contains(t, h.run("brief"), "#2 may replace it")
	h.run("review", "--keep", "1")
	contains(t, h.run("review"), "Nothing in shop")
	lacks(t, h.run("brief"), "may replace")
}

func TestStats(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--file", "api.py", rest)
	said := len([]rune(strings.TrimSpace(h.hook(args{"prompt": apiAsk + " zebrafish"}, "prompt"))))
	h.hook(args{"prompt": "paint the bicycle shed"}, "prompt")
	h.hook(args{}, "session-start")
	h.preEdit("api.py")
	h.run("recall", "orders API zebrafish")
	read := func(flags ...string) (stats engine.Stats) {
		check(t, json.Unmarshal([]byte(h.run(append([]string{"stats", "--json"}, flags...)...)), &stats))
		return stats
	}
	stats := read()
	got := fmt.Sprint(stats.Project, stats.Hooks[0].Spoke, stats.Hooks[2], stats.Hooks[3].Spoke, stats.MostUsed[0].ID, stats.MostUsed[0].Uses)
	if want := fmt.Sprintf("shop1 {prompt 1 1 0 %d} 1 1 %d", said, 2+stats.Recalls); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if past := read("--until", "yesterday"); len(past.MostUsed)+len(past.Days) > 0 {
		t.Errorf("got %+v for a time without use", past)
	}
	if found := h.filesWith("zebrafish"); found != nil {
		t.Errorf("a prompt is in %v", found)
	}
	contains(t, h.run("stats"), "pre-edit", "#1 The public orders API")
	h.run("erase", "--project", "shop", "--yes")
	if left, _ := filepath.Glob(filepath.Join(h.state(), "usage", "*")); left != nil {
		t.Errorf("the erased project has %v", left)
	}
}

func TestEveryExportTakesWhatWasTended(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", rest)
	h.run("think", "--tag", "dead_end", "Polling was too slow.")
	h.run("think", "A mistake.")
	h.run("pin", "1")
	h.run("review", "--keep", "1")
	h.run("retract", "3")
	contains(t, h.run("export", "--format", "summary"), "REST", "Failed", "Polling", "Retracted")
	for _, format := range []string{"markdown", "html"} {
		contains(t, h.run("export", "--format", format), "Pins", "Keeps", "Reported as retracted")
	}
	copied := withGit(t)
	copied.run("import", h.file("all.jsonl", h.run("export", "--format", "jsonl")))
	contains(t, section(copied.run("brief", "--project", "shop"), "Pinned"), "REST")
}
