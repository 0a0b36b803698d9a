package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
)

// wantBrief compares the brief's headings and numbers, written as "Rules 2 1; Dead ends 3".
func (f *fixture) wantBrief(want string) {
	f.t.Helper()
	brief, got := f.brief(), ""
	for _, m := range regexp.MustCompile(`(?m)^([A-Z][a-z ]+).*:$|^- #(\d+)`).FindAllStringSubmatch(brief, -1) {
		if m[1] != "" {
			got += "; " + m[1]
		} else {
			got += " " + m[2]
		}
	}
	if strings.TrimPrefix(got, "; ") != want {
		f.t.Fatalf("want %q, got:\n%s", want, brief)
	}
}

func (f *fixture) report(about int64, outcome string) {
	f.t.Helper()
	f.record("reports", Thought{Text: "So it turned out.", About: about, Outcome: outcome})
}

func (f *fixture) rule(text string) { f.record("a", Thought{Text: text, Tags: []string{"rule"}}) }

func TestAReplacementIsOfTheKindThatItReplaces(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.record("a", Thought{Text: "Use tabs.", Tags: []string{"style", "Rule"}, Files: []string{"fmt.go"}})
	contains(t, f.think(in("a"), "Use spaces.", 1).Text(), "This is now the rule.")
	if e := f.entry("2"); !slices.Equal(e.Tags, []string{"style", "rule"}) || !slices.Equal(e.Files, []string{"fmt.go"}) {
		t.Errorf("it has the tags %v and the files %v", e.Tags, e.Files)
	}
	f.record("a", Thought{Text: "Use two spaces.", Tags: []string{"layout"}, Files: []string{"web"}, Supersedes: []int64{2}})
	if e := f.entry("3"); !slices.Equal(e.Tags, []string{"layout", "rule"}) || !slices.Equal(e.Files, []string{"web"}) {
		t.Errorf("it has the tags %v and the files %v", e.Tags, e.Files)
	}
	f.think(in("a"), "## Decision\nCache in Redis.")
	f.think(in("a"), "Cache in process after all.", 4)
	f.wantBrief("Rules 3; Current decisions 5")

	f.record("a", Thought{Text: "Should we cache at all?", Tags: []string{"question"}, Supersedes: []int64{5}})
	f.think(in("a"), "Should we cache invoices at all?", 6)
	f.wantBrief("Rules 3; Open questions 7")
	f.think(in("a"), "No, they are cheap: see https://example.com/costs?id=3", 7)
	f.wantBrief("Rules 3")
}

func TestAReplacementThatIsLinkedAfterwardsTakesTheKindToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.rule("Use tabs.")
	f.think(in("a"), "## Decision\nCache in Redis.")
	f.notes("Use spaces.", "Cache in process.", "Use two spaces.")
	for _, pair := range [][2]string{{"3", "5"}, {"1", "3"}, {"2", "4"}} {
		_, err := f.Supersede(t.Context(), in("a"), pair[0], pair[1])
		check(t, err)
	}
	f.wantBrief("Rules 5; Current decisions 4")
	contains(t, f.export(Export{Format: "madr", ID: "4"}), "status: accepted", "Cache in process")
	f.recall(Query{Text: "two spaces", Filter: Filter{Tag: "Rule"}}, 5, 3)
	f.eraseSelected(EraseQuery{IDs: []string{"1", "2"}})
	f.wantBrief("Rules 5; Current decisions 4")
	other, folder := newFixture(t), Sync{Target: t.TempDir(), DecisionsOnly: true}
	f.sync(folder)
	other.sync(folder)
	contains(t, other.brief(), "Cache in process.")
	folder = Sync{Target: t.TempDir()}
	f.sync(folder)
	other.sync(folder)
	contains(t, other.brief(), "Rules:\n- #", "Use two spaces.", "Cache in process.")
}

func TestRetractingAReplacementBringsBackWhatItReplaced(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.think(in("a"), "## Decision\nCache in Redis.")
	f.think(in("a"), "## Decision\nUse a dictionary.", 1)
	f.report(2, "retracted")
	f.wantBrief("Current decisions 1")
	f.recall(Query{Text: "use a dictionary or Redis"}, 1, 2)
	lacks(t, f.recall(Query{Text: "#1"}, 1).Text()+f.recall(Query{Text: "#2"}, 2).Text(), "supersede")
	contains(t, f.show("1"), "Use a dictionary", "retracted: #3")
	lacks(t, strings.ToLower(f.show("1")+f.export(Export{Format: "markdown"})), "supersede")

	f.report(3, "retracted")
	f.wantBrief("Current decisions 2")
	f.report(2, "failed")
	f.wantBrief("Dead ends 2")

	f.record("a", Thought{Text: "Cache on disk.", Supersedes: []int64{2}, About: 2, Outcome: "retracted"})
	f.wantBrief("Current decisions 6")
}

func TestWhyDoesNotSayThatAFailedReplacementStands(t *testing.T) {
	r := newRepository(t)
	r.commit("cache.py", "redis()")
	old := r.note("## Decision\nCache in Redis.", "cache.py")
	newer := r.save(Thought{Text: "Use a dictionary.", Supersedes: []int64{old}, Files: []string{"memo.py"}})
	r.save(Thought{Text: "It ran out of memory.", About: newer, Outcome: "failed"})
	text := r.why("cache.py", "2 replacement, 1 name")
	contains(t, text, "it was to replace #1")
	lacks(t, text, "in the place of")
}

func TestARuleEndsOnlyByRetractionOrReplacement(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.rule("Never log tokens.")
	f.report(1, "failed")
	f.wantBrief("Rules 1")
	for i := range 40 {
		f.rule(fmt.Sprint("Rule ", i))
	}
	lacks(t, f.brief()+f.think(in("b"), "Never log tokens, as said.").Text(), "Dead ends", "[failed: #2] So")
	f.report(1, "retracted")
	f.report(1, "failed")
	contains(t, f.recall(Query{Text: "#1"}, 1).Text(), "retracted: #44")
	lacks(t, f.brief(), "Never log", "Dead ends")
}

func TestBriefUsesItsRoomAndCountsTheRest(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.rule("Never log tokens.")
	for i := range 30 {
		f.rule(fmt.Sprint("Rule ", i))
	}
	contains(t, f.brief(), "Never log tokens.")
	lacks(t, f.brief(), "Left out", "For more")
	for i := range 100 {
		f.think(in("a"), fmt.Sprint("## Decision\nTopic", i, " it is."))
		f.report(f.think(in("a"), fmt.Sprint("Try ", i)).ID, "failed")
	}
	brief, leftOut := f.brief(), 0
	for _, m := range regexp.MustCompile(`Left out: (\d+) more`).FindAllStringSubmatch(brief, -1) {
		var n int
		_, err := fmt.Sscan(m[1], &n)
		check(t, err)
		leftOut += n
	}
	if n := plain.Len(brief); n < 1900 || n > 2000 || strings.Count(brief, "\n- #")+leftOut != 231 {
		t.Errorf("%d characters, and %d left out:\n%s", n, leftOut, brief)
	}
	whole, err := f.WholeBrief(t.Context(), Caller{})
	check(t, err)
	if n := strings.Count(whole, "\n- #"); n != 231 || strings.Contains(whole, "Left out") {
		t.Errorf("the whole brief has %d lines", n)
	}
	for heading, want := range map[string]int{"Rules": 31, "Current decisions": 50, "Dead ends": 50} {
		found, err := f.Recall(t.Context(), in("a"), Query{Text: heading, Limit: 50})
		check(t, err)
		if len(found.Hits) < want {
			t.Errorf("recall of %q has %d hits", heading, len(found.Hits))
		}
	}
}

func TestAnOutcomeBelongsToItsEntry(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const sentence = "## Decision\nRetry three times."
	f.record("a", Thought{Text: sentence, Files: []string{"mail.py"}})
	f.record("a", Thought{Text: sentence, Files: []string{"pay.py"}})
	f.report(2, "failed")
	f.wantBrief("Current decisions 1; Dead ends 2")
	f.recall(Query{Text: "retry"}, 2, 1)
	f.think(in("a"), "Never retry payments.", 2)
	f.wantBrief("Current decisions 1 4; Dead ends 2") // #1 was recalled

	f.think(in("a"), "## Decision\na:\n  b: 1\nc: 2")
	f.report(5, "failed")
	f.think(in("a"), "## Decision\na:\n  b: 1\n  c: 2", 5)
	f.think(in("a"), "## Decision\na:\n  b: 1\n  c: 2")
	f.report(8, "worked")
	if e := f.entry("7"); e.LatestOutcome != "" || e.Ended {
		t.Errorf("got %+v", e)
	}
}

func TestAnEvaluationThatWasAddedToIsOneChoice(t *testing.T) {
	t.Parallel()
	for _, end := range []Thought{{Supersedes: []int64{5}}, {Supersedes: []int64{4}}, {About: 5, Outcome: "retracted"}} {
		f := newFixture(t)
		for n := 1; n <= 4; n++ {
			f.step(in("a"), nth(n, "task"))
		}
		f.step(in("a"), Step{Thought: "It also needs no new service.", Stage: "simplicity_evaluation", Number: 5})
		f.wantBrief("Current decisions 5 4; Open workflows")
		end.Text = "Do it by hand."
		f.record("b", end)
		lacks(t, f.brief(), "- #4", "- #5")
	}
}

func TestAReportCountsAfterAllThatItsWriterHadSeen(t *testing.T) {
	t.Parallel()
	fast, slow, folder := newFixture(t), newFixture(t), Sync{Target: t.TempDir()}
	fast.wait(time.Hour)
	for n := 1; n <= 5; n++ {
		fast.step(in("a"), nth(n, "task"))
	}
	fast.report(5, "worked")
	fast.sync(folder)
	slow.sync(folder)
	slow.report(4, "failed")
	slow.sync(folder)
	fast.sync(folder)
	slow.wantBrief("Dead ends 4")
	fast.wantBrief("Dead ends 4")
	fast.report(5, "failed")
	fast.wantBrief("Dead ends 4")
}

func TestSimilarNotesDoNotCrowdOutADeadEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const fix = "Raise the connection pool size to stop the checkout timeouts"
	f.think(in("a"), fix+", since the database seems to be what requests wait for")
	f.report(1, "failed")
	for i := range 30 {
		f.think(in("b"), fmt.Sprint(fix, " ", i))
	}
	if related := f.think(in("c"), fix).Related; len(related) == 0 || !strings.HasPrefix(related[0], "#1 ") {
		t.Errorf("got %q", related)
	}
}

func TestOnlyWhatTakesAPositionMayBeReplaced(t *testing.T) {
	t.Parallel()
	const matter = "the nightly export job deadlocks on the ledger table lock"
	for old, want := range map[string]bool{
		"I think " + matter + " because of the index.":                          true,
		"## Options\n- retry when " + matter + "\n- drop the index":             false,
		"Options: retry when " + matter + ", or drop the index.":                false,
		"Why " + matter + ":\n1. the index\n2. the trigger\n3. autovacuum":      false,
		"## Problem\nSince Monday " + matter + ".\n## Constraints\nNo downtime": false,
		"": false, // a workflow's first step
	} {
		f := newFixture(t)
		if old == "" {
			f.step(in("a"), Step{Thought: "So far we know that " + matter, Stage: "context_analysis", Number: 1, Request: "Fix the export"})
		} else {
			f.think(in("a"), old)
		}
		reply := f.think(in("b"), "Actually "+matter+" because of the trigger.").Text()
		if strings.Contains(reply, "supersedes=[1]") != want || !strings.Contains(reply, "Related: #1") {
			t.Errorf("after %q:\n%s", old, reply)
		}
	}
}

func TestAWrappedOrBoldDecisionIsStillTheChosenOption(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for decision, want := range map[string]string{
		"Use an LRU, because Redis\n  is one more thing to run.": `"Use an LRU"`,
		"Use **LRU + TTL**, because it is simple.":               `"Use LRU + TTL"`,
		"Use an LRU, because it needs only this:\n  size: 64":    `"Use an LRU"`,
	} {
		id := fmt.Sprint(f.think(in("a"), "## Decision\n"+decision).ID)
		contains(t, f.export(Export{Format: "madr", ID: id}), "Chosen option: "+want)
	}
}
