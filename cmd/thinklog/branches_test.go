package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	rest    = "## Decision\nThe public orders API uses REST, since every partner has a client for it."
	graphQL = "## Decision\nThe public orders API uses GraphQL, to spare the mobile app its round trips."
	apiAsk  = "add an endpoint to the public orders API"
)

// spiked returns a project in which #1 chose REST on main, and #2 replaced it on the branch spike, which is checked out.
func spiked(t *testing.T) home {
	h := shop(t)
	h.run("think", "--file", "api.py", rest)
	h.commit("api.py", "routes = ['rest']\n")
	h.git("shop", "checkout", "-b", "spike")
	h.run("think", "--supersedes", "1", graphQL)
	h.commit("api.py", "routes = ['graphql']\nschema = load()\n")
	return h
}

func (h home) preEdit(file string) string {
	h.t.Helper()
	return h.hook(args{"tool_input": args{"file_path": file}}, "pre-edit")
}

// section returns the lines of a brief under a title.
func section(brief, title string) (lines string) {
	_, after, _ := strings.Cut(brief, "\n"+title+":\n")
	for line := range strings.Lines(after) {
		if !strings.HasPrefix(line, "- ") {
			break
		}
		lines += line
	}
	return lines
}

// wantCurrent checks which of the two decisions on the API every way of asking gives as the one that holds.
func (h home) wantCurrent(current, other string) {
	h.t.Helper()
	decisions := section(h.run("brief"), "Current decisions")
	contains(h.t, decisions, current)
	lacks(h.t, decisions, other, "[on branch")
	for _, reply := range []string{h.run("recall", "orders API"), h.run("why", "api.py"), h.hook(args{"prompt": apiAsk}, "prompt"), h.preEdit("api.py")} {
		first, second := strings.Index(reply, "uses "+current), strings.Index(reply, "uses "+other)
		if first < 0 || 0 <= second && second < first {
			h.t.Fatalf("want %s first:\n%s", current, reply)
		}
	}
}

func TestASpikeReplacesNothingOnMain(t *testing.T) {
	t.Parallel()
	h := spiked(t)
	h.wantCurrent("GraphQL", "REST")
	h.git("shop", "checkout", "main")
	h.git("shop", "branch", "-D", "spike")
	first := h.hook(args{}, "session-start") // before any survey
	contains(t, section(first, "Current decisions"), "REST", "[#2 replaces it only on branch spike]")
	contains(t, section(first, "Only on other branches"), "GraphQL", "[on branch spike, not in this checkout]")
	h.wantCurrent("REST", "GraphQL")
	found := h.serve().call("recall", args{"query": "GraphQL"})
	contains(t, found, "uses REST", "on branch spike, not in this checkout")
	lacks(t, found, "superseded by")
	contains(t, h.run("recall", "what are our decisions"), "uses REST")
	contains(t, h.run("review"), "1 thought to review", "#2 ", "its branch is gone")

	h.run("review", "--keep", "2")
	h.wantCurrent("GraphQL", "REST")
	contains(t, h.run("review"), "Nothing in shop needs a review")
	h.run("review", "--keep", "2", "--undo")
	contains(t, h.in("elsewhere").run("edit", "2", graphQL+" Mended."), "a branch that this checkout lacks")
	h.wantCurrent("REST", "GraphQL")
	h.run("verify")
}

func TestWhoseWorkABranchIs(t *testing.T) {
	t.Parallel()
	const think, commit, pause = "think", "commit", "pause"
	for name, c := range map[string]struct {
		steps   []string
		current string
	}{
		"a name that is used again":   {[]string{"checkout -b spike", commit, think, "checkout main", "branch -D spike", pause, "checkout -b spike"}, "REST"},
		"and then merged":             {[]string{"checkout -b spike", think, commit, "checkout main", "branch -D spike", pause, "checkout -b spike", commit, "checkout main", "merge spike"}, "REST"},
		"work after a merge":          {[]string{"checkout -b feat", commit, "checkout main", "merge --no-ff feat", "checkout feat", think, "checkout main", "brief", "checkout feat", commit, "checkout main", commit}, "REST"},
		"a detached spike":            {[]string{"checkout --detach", think, commit, "checkout main", commit}, "REST"},
		"detached work that is taken": {[]string{"checkout --detach", think, commit, "checkout -b feat", "checkout main", "merge --squash feat", "commit -m squashed"}, "GraphQL"},
		"a renamed branch":            {[]string{"checkout -b feat", commit, think, "branch -m better", commit}, "GraphQL"},
		"and its merge":               {[]string{"checkout -b feat", commit, think, "branch -m better", commit, "checkout main", "merge better", "branch -d better"}, "GraphQL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := shop(t)
			h.run("think", "--file", "api.py", rest)
			h.commit("api.py", "routes = ['rest']\n")
			for i, step := range c.steps {
				switch step {
				case think:
					h.run("think", "--supersedes", "1", graphQL)
				case commit:
					h.commit(fmt.Sprint("file", i), fmt.Sprintln("step", i))
				case pause:
					time.Sleep(1100 * time.Millisecond) // git's times are whole seconds, and its clock is coarse
				case "brief":
					h.run(step)
				default:
					h.git("shop", strings.Fields(step)...)
				}
			}
			first, _, _ := strings.Cut(section(h.run("brief"), "Current decisions"), "\n")
			contains(t, first, c.current)
			lacks(t, first, "[on ")
		})
	}
}

func TestOrdinaryWorkRevivesNothing(t *testing.T) {
	t.Parallel()
	h := spiked(t)
	isSettled := func(brief string) {
		t.Helper()
		contains(t, section(brief, "Current decisions"), "GraphQL")
		lacks(t, brief, "REST", "on branch")
	}
	isSettled(h.run("brief"))
	h.git("shop", "worktree", "add", "../stacked", "-b", "stacked")
	stacked := h.in("stacked")
	isSettled(stacked.hook(args{}, "session-start"))

	// In the middle of a rebase, the branch is still the current one.
	h.git("shop", "checkout", "main")
	h.commit("api.py", "routes = ['other']\n")
	h.git("shop", "checkout", "spike")
	if h.gitCommand("shop", "rebase", "main").Run() == nil {
		t.Fatal("the rebase had no conflict")
	}
	isSettled(h.run("brief"))
	h.git("shop", "rebase", "--abort")

	// Git forgets a branch together with its worktree.
	stacked.run("think", "--supersedes", "2", graphQL+" It has subscriptions.")
	h.file("stacked/events.py", "subscribe()\n")
	h.git("stacked", "add", "-A")
	h.git("stacked", "commit", "-m", "Subscribe")
	stacked.run("brief")
	h.git("shop", "checkout", "main")
	h.git("shop", "merge", "--squash", "--strategy-option=theirs", "stacked")
	h.git("shop", "commit", "-m", "squashed")
	h.git("shop", "worktree", "remove", "../stacked")
	h.git("shop", "branch", "-D", "stacked")
	isSettled(h.run("brief"))

	// An edit on another branch corrects the thought everywhere.
	h.git("shop", "checkout", "-b", "other")
	h.commit("other.py", "x = 1\n")
	h.run("edit", "3", graphQL+" Mended.")
	contains(t, h.run("brief"), "Mended")
	h.git("shop", "checkout", "main")
	isSettled(h.run("brief"))
	contains(t, h.run("brief"), "Mended")
}

func TestAFetchDoesNotUnsettleAPlan(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", rest)
	h.commit("api.py", "routes = ['rest']\n")
	h.run("think", "--supersedes", "1", graphQL)
	time.Sleep(20 * time.Millisecond) // git's clock is coarse
	h.git("shop", "update-ref", "refs/remotes/origin/main", h.git("shop", "commit-tree", "-p", "HEAD", "-m", "A teammate's", "HEAD^{tree}"))
	time.Sleep(1100 * time.Millisecond)
	h.git("shop", "checkout", "-b", "feature")
	contains(t, h.run("brief"), "GraphQL")
	lacks(t, h.run("brief"), "REST", "on branch")
}

func TestAReleaseFromAnOldCommitShowsBoth(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--file", "api.py", rest)
	h.commit("api.py", "routes = ['rest']\n")
	h.run("think", "--supersedes", "1", graphQL)
	time.Sleep(20 * time.Millisecond) // git's clock is coarse
	h.commit("api.py", "routes = ['graphql']\n")
	h.run("think", "--supersedes", "2", "## Decision\nThe public orders API uses gRPC.")
	time.Sleep(1100 * time.Millisecond)
	for _, checkout := range []string{"checkout main~", "checkout -b release"} {
		h.git("shop", strings.Fields(checkout)...)
		decisions := section(h.run("brief"), "Current decisions")
		contains(t, decisions, "REST", "GraphQL", "[on branch main, which may not be merged]")
		lacks(t, decisions, "gRPC")
	}
}

func TestWhatASpikeSaysOfRules(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--tag", "rule", "Amounts are never floats.")
	h.run("think", "--tag", "rule", "Never deploy on a Friday.")
	h.run("sync", ".thinklog")
	h.commit("a", "a")
	h.git("shop", "checkout", "-b", "spike")
	h.commit("b", "b")
	h.run("retract", "2")
	var lines []string
	for i := range 30 {
		lines = append(lines, encode(args{"thought": fmt.Sprint("Widget", i, " must keep its colour."), "tags": []string{"rule"}, "branch": "spike", "commit": h.git("shop", "rev-parse", "HEAD"), "project": "shop"}))
	}
	h.importLines(lines...)
	h.git("shop", "checkout", "main")
	first, others, _ := strings.Cut(section(h.run("brief"), "Rules"), "\n")
	contains(t, first, "floats")
	contains(t, others, "Widget29 ", "[on branch spike, not in this checkout]")
	text := h.shared()
	contains(t, text, `"outcome":"retracted"`)
	lacks(t, text, "Widget")
}

func TestAMergedBranchHolds(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][]string{
		"fast-forward": {"checkout main", "merge spike"},
		"merge":        {"checkout main", "commit --allow-empty -m other", "merge --no-ff spike"},
		"squash":       {"checkout main", "commit --allow-empty -m other", "merge --squash spike", "commit -m squashed"},
		"rebase":       {"checkout main", "commit --allow-empty -m other", "checkout spike", "rebase main", "checkout main", "merge spike"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := spiked(t)
			for _, command := range append(commands, "branch -D spike") {
				h.git("shop", strings.Fields(command)...)
			}
			h.wantCurrent("GraphQL", "REST")
			contains(t, h.run("review"), "Nothing in shop needs a review")

			// The survey remembers it after git has forgotten the branch.
			h.git("shop", "reflog", "expire", "--expire=now", "--all")
			h.git("shop", "gc", "--prune=now")
			h.git("shop", "checkout", "-b", "next")
			h.commit("other.py", "x = 1\n")
			h.wantCurrent("GraphQL", "REST")
		})
	}
}

func TestAReleaseBranchHasWhatHeldThere(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--file", "api.py", rest)
	h.commit("api.py", "routes = ['rest']\n")
	h.git("shop", "branch", "release")
	time.Sleep(20 * time.Millisecond) // a file's time is coarser than a thought's
	h.run("think", "--supersedes", "1", graphQL)
	h.commit("api.py", "routes = ['graphql']\n")
	const later = 60 // more than a list reads in a row
	var lines []string
	for i := range later {
		lines = append(lines, encode(args{"thought": fmt.Sprintf("## Decision\nWidget%d gets colour%d.", i, i), "branch": "main", "commit": h.git("shop", "rev-parse", "HEAD"), "project": "shop"}))
	}
	h.importLines(lines...)
	h.git("shop", "worktree", "add", "../release", "release")
	release := h.in("release")
	contains(t, section(release.hook(args{}, "session-start"), "Current decisions"), "REST")
	release.wantCurrent("REST", "GraphQL")
	contains(t, section(release.run("brief"), "Only on other branches"), "[on branch main, not in this checkout]")
	contains(t, release.run("brief", "--all"), "GraphQL", "Widget0 ")
	contains(t, release.run("review"), "Nothing in shop needs a review")
	contains(t, h.run("recall", "#1"), "superseded by #2")
}

func TestAPlanOnMainHoldsOnTheBranchThatFollows(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--file", "api.py", rest)
	h.commit("api.py", "routes = ['rest']\n")
	h.run("think", "--supersedes", "1", graphQL)
	time.Sleep(time.Second) // git's times are whole seconds
	h.git("shop", "branch", "feature")
	h.commit("other.py", "x = 1\n")
	h.git("shop", "checkout", "feature")
	contains(t, section(h.hook(args{}, "session-start"), "Current decisions"), "GraphQL")
	h.wantCurrent("GraphQL", "REST")
}

func TestACloneShowsBothIfItCannotKnow(t *testing.T) {
	t.Parallel()
	h := spiked(t)
	archive := h.file("all.jsonl", h.run("export", "--format", "jsonl"))
	h.run("sync", ".thinklog")
	h.git("shop", "add", "-A")
	h.git("shop", "commit", "-m", "Share")
	h.git("shop", "checkout", "main")
	h.git("shop", "merge", "--squash", "spike")
	h.git("shop", "reset", "--", ".thinklog")
	h.git("shop", "commit", "-m", "squashed")
	h.git("shop", "branch", "-D", "spike")
	clone := func() home {
		mate := withGit(t)
		mate.git(".", "clone", "--depth=1", "file://"+h.Work, "shop")
		mate.git("shop", "remote", "set-url", "origin", "https://code.example/team/shop")
		return mate.in("shop")
	}
	unsure := clone()
	unsure.run("import", archive)
	contains(t, section(unsure.run("brief"), "Current decisions"), "REST", "GraphQL", "[on branch spike, which may not be merged]")

	// A thought that came in the repository's own folder came with its branch.
	h.git("shop", "add", "-A")
	h.git("shop", "commit", "-m", "Share")
	mate := clone()
	const advice = "thinklog sync .thinklog --keep"
	contains(t, mate.run("brief"), advice)
	contains(t, mate.run("doctor"), advice)
	contains(t, mate.stderr("setup", "cursor", "--yes"), advice)
	mate.run("sync", ".thinklog")
	lacks(t, mate.run("brief")+mate.run("doctor")+mate.stderr("setup", "cursor", "--yes"), advice)
	mate.git("shop", "checkout", "-b", "next")
	decisions := section(mate.run("brief"), "Current decisions")
	contains(t, decisions, "GraphQL")
	lacks(t, decisions, "REST", "on branch")
}

func TestWithoutGitThoughtsShowTheirBranch(t *testing.T) {
	t.Parallel()
	h := spiked(t)
	h.git("shop", "checkout", "main")
	h.commit("other.py", "x = 1\n")
	over, err := h.serveHTTP("--no-auth").Call("", "recall", args{"query": "orders API", "project": "shop"})
	check(t, err)
	contains(t, over, "on branch spike ·", "superseded by #2")
	lacks(t, over, "checkout", "on branch main")
	h.Env = nil
	contains(t, section(h.run("brief"), "Current decisions"), "REST", "GraphQL", "[on branch spike, which may not be merged]")
	contains(t, h.stderr("review"), "Branches and code were not compared, because git was not found")
}

func TestAThoughtFollowsItsCode(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("app/cart.py", "class Cart:\n    lines = []\n\nclass Coupon:\n    code = ''\n")
	h.commit("app/tax.py", "rates = {'de': 19, 'fr': 20}\n")
	h.commit("old/mail.py", "def send():\n    pass\n")
	for _, thought := range [][2]string{
		{"app/tax.py:1", "Taxes are rounded for each line."}, {"old", "Mail goes out in batches."},
		{"app/cart.py", "A Coupon is valid once."}, {"app/cart.py", "A Cart holds at most fifty lines."},
	} {
		h.run("think", "--file", thought[0], "## Decision\n"+thought[1])
	}
	h.git("shop", "mv", "app/tax.py", "app/vat.py")
	h.git("shop", "mv", "old", "new folder")
	h.file("shop/app/cart.py", "from coupon import Coupon\nclass Cart:\n    lines = []\n")
	h.commit("app/coupon.py", "class Coupon:\n    code = ''\n")
	h.commit("app/tax.py", "# another file of that name\n")

	// A hook runs no git itself, but starts the survey that the next one goes by.
	for deadline := time.Now().Add(time.Minute); h.preEdit("app/vat.py") == ""; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("pre-edit never followed the rename")
		}
	}
	contains(t, h.preEdit("app/vat.py"), "Taxes")
	silent(t, h.preEdit("app/tax.py"))
	contains(t, h.preEdit("new folder/mail.py"), "Mail")
	for _, reply := range []string{h.preEdit("app/coupon.py"), h.run("why", "app/coupon.py"), h.run("recall", "--file", "app/coupon.py")} {
		contains(t, reply, "valid once")
	}
	lacks(t, h.preEdit("app/coupon.py"), "fifty")
	contains(t, h.preEdit("app/cart.py"), "fifty")
	lacks(t, h.preEdit("app/cart.py"), "valid once")
	lacks(t, h.run("brief"), "code changed")

	// A file that is merged into a larger one has moved too.
	h.commit("app/money.py", strings.Repeat("# about amounts and their currencies\n", 20))
	h.git("shop", "rm", "app/vat.py")
	h.commit("app/money.py", h.read("shop/app/money.py")+"Rates = {'de': 19, 'fr': 20}\n")
	lacks(t, h.run("brief"), "code changed")
	h.run("edit", "1", "## Decision\nTaxes are rounded once, for the whole order.")
	contains(t, h.preEdit("app/money.py"), "whole order")
}

func TestChangedCodeIsLabelled(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.commit("CHANGELOG.md", "Added retry_budget.\n")
	h.run("think", "--file", "export.py", "## Decision\nThe nightly export is written as CSV.")
	h.run("think", "## Decision\nUploads get a `retry_budget` of three, and not a `circuit_breaker`.")
	h.run("think", "## Decision\nPrices go through `round_price` into PostgreSQL.")
	h.file("shop/upload.py", "# PostgreSQL\nretry_budget = 3\nround_price(1)\nkey = 'sk_live_51abcDEF'\n")
	h.commit("export.py", "fmt = 'csv'\n")
	h.run("think", "--session", "one", "## Decision\nSessions time out after ninety minutes.")
	h.run("think", "--session", "two", "--tag", "rule", "Never deploy on a Friday.")
	h.commit("upload.py", "retry_budget = 3\nround_price(1)\nsessions_timeout_minutes = 90\n")
	h.git("shop", "revert", "--no-edit", "HEAD")
	h.run("think", "## Decision\nDelete export.py: nobody reads its output.")
	h.git("shop", "rm", "export.py")
	h.commit("upload.py", "round_price(2)\n")

	labels := []string{"code changed: export.py is gone", "code changed: `retry_budget` is gone", "code changed: its commit was reverted"}
	for _, reply := range []string{h.run("brief"), h.run("review"), h.run("review"), h.hook(args{}, "session-start")} {
		contains(t, reply, labels...)
		if n := strings.Count(reply, "code changed"); n != len(labels) {
			t.Errorf("got %d labels, want %d:\n%s", n, len(labels), reply)
		}
	}
	contains(t, h.run("recall", "nightly export"), labels[0])
	contains(t, h.run("why", "export.py"), labels[0])
	contains(t, h.hook(args{"prompt": "change the nightly export to write CSV with a header"}, "prompt"), labels[0])
	if found := h.filesWith("sk_live"); found != nil {
		t.Errorf("a word from the code is in %v", found)
	}

	h.run("review", "--keep", "2")
	h.git("shop", "revert", "--no-edit", "HEAD~1", "--strategy-option=theirs")
	h.commit("export.py", "fmt = 'csv'\n")
	lacks(t, h.run("brief"), "code changed")

	surveys, err := filepath.Glob(filepath.Join(h.state(), "surveys", "*", "*", "*"))
	check(t, err)
	for _, file := range surveys {
		check(t, os.WriteFile(file, []byte("a\tdamaged\n\x00"), 0o600))
	}
	h.git("shop", "rm", "export.py")
	h.git("shop", "commit", "-m", "Again")
	contains(t, h.run("brief"), labels[0])
}

func TestThePartThatAReplacementLeavesOut(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "## Decision\nInvoices are rendered as PDF. Invoice numbers restart each fiscal year. Invoices are archived for ten years.")
	h.run("think", "--supersedes", "1", "## Decision\nInvoices are rendered as HTML.")
	const question = "when do the invoice numbers restart, each fiscal year?"
	told := h.hook(args{"prompt": question}, "prompt")
	contains(t, told, "HTML", "#2 supersedes without mentioning this part", "numbers restart each fiscal year")
	lacks(t, told, "PDF")
	contains(t, h.run("recall", question), "superseded by #2", "numbers restart each fiscal year")
	lacks(t, h.hook(args{"prompt": "are the invoices rendered as PDF?"}, "prompt"), "#1")
	h.run("edit", "2", "## Decision\nInvoices are rendered as HTML, and that is all.")
	lacks(t, h.hook(args{"prompt": question}, "prompt"), "fiscal")
}

func TestWhyLeavesOutOtherConversations(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "--session", "cache", "The totals are slow to compute.")
	h.run("think", "--session", "cache", "## Decision\nCache the totals for five minutes.")
	h.run("think", "--session", "rules", "--tag", "rule", "Never deploy on a Friday.")
	h.run("think", "--session", "plans", "## Decision\nNext quarter we move the newsletter to another provider.")
	h.commit("totals.py", "totals = cache(minutes=5)\n")
	found := h.run("why", "totals.py:1")
	contains(t, found, "five minutes", "slow to compute")
	lacks(t, found, "Friday", "newsletter")

	time.Sleep(1100 * time.Millisecond) // git's times are whole seconds
	h.run("think", "--session", "plan", "## Decision\nAuditors demand banker's rounding.")
	h.run("think", "--session", "work", "Running the tests in calc.py now.")
	h.commit("calc.py", "mode = HALF_EVEN\n")
	contains(t, h.run("why", "calc.py:1"), "Auditors")
}

func TestTheAuthorIsGitsUser(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", "Before there was a name.")
	h.git("shop", "config", "user.name", "Test Author")
	h.run("think", "--supersedes", "1", "With a name.")
	entries := h.entries()
	if entries[1].Author != "Test Author" || entries[0].Author == entries[1].Author || entries[0].Session != entries[1].Session {
		t.Errorf("got %+v, want two names in one session", entries)
	}
	lacks(t, h.run("recall", "#1"), "replaced by Test")
	h.run("verify")
}
