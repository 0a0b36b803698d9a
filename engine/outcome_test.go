package engine

import (
	"fmt"
	"strings"
	"testing"
)

const raisePool = "## Decision\nRaise POOL_SIZE to 50 to stop the checkout timeouts"

func (f *fixture) record(session string, t Thought) Recorded {
	f.t.Helper()
	r, err := f.Think(f.t.Context(), in(session), t)
	check(f.t, err)
	return r
}

func (f *fixture) brief() string {
	f.t.Helper()
	brief, err := f.Brief(f.t.Context(), Caller{})
	check(f.t, err)
	return brief
}

func (f *fixture) show(id string) string {
	f.t.Helper()
	page, err := f.Page(f.t.Context(), Caller{}, id, "", 0)
	check(f.t, err)
	return page
}

func TestEveryReaderSaysThatAFixFailed(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), raisePool)
	contains(t, f.record("a", Thought{Text: "No better: a lock is the limit.", About: 1, Outcome: "failed"}).Text(), "About: #1 Raise POOL_SIZE", "[failed: #2]")

	contains(t, f.recall(Query{Text: "POOL_SIZE"}, 1).Text(), "decision · failed: #2", "Followed by #2: No better")
	contains(t, f.recall(Query{Text: "lock"}, 2).Text(), "about #1 (failed)")
	f.recall(Query{Text: "what failed"}, 1)
	contains(t, f.show("1"), "failed: #2", "No better")
	contains(t, f.brief(), "Dead ends:\n- #1 ", `failed: #2 "No better`)
	lacks(t, f.brief(), "Current decisions")
	for format, want := range map[string]string{
		"markdown": "Reported as failed in entry 2", "madr": "status: rejected", "html": "Reported as failed in", "otlp": "thinklog.latest_outcome_in",
	} {
		contains(t, f.export(Export{ID: "1", Format: format}), want)
	}
	for _, session := range []string{"a", "b"} {
		again := f.think(in(session), "Checkout timeouts again, so raise POOL_SIZE to 80 "+session).Text()
		contains(t, again, "Related: #1 (app, ", "[failed: #2] No better: a lock is the limit.")
		lacks(t, again, "supersedes=[1]")
	}
	f.step(in("c"), Step{Thought: "Read the code", Stage: "context_analysis", Number: 1, Request: "Stop the checkout timeouts, perhaps by POOL_SIZE"})
	contains(t, f.step(in("c"), Step{Thought: "No errors", Stage: "outcome_definition", Number: 2}).Prompt, "[failed: #2]")
}

func TestLatestOutcomeCounts(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), raisePool)
	for i, report := range []struct {
		about           int64
		outcome, latest string
		stands          bool
	}{
		{1, "", "", true}, {1, "failed", "failed: #3", false}, {1, "", "failed: #3", false}, {1, "worked", "worked: #5", true},
		{5, "retracted", "failed: #3", false}, {1, "retracted", "retracted: #7", false},
	} {
		f.record("b", Thought{Text: fmt.Sprint("Report ", i), About: report.about, Outcome: report.outcome})
		hit, latest := f.recall(Query{Text: "#1"}, 1).Hits[0], ""
		if hit.LatestOutcome != "" {
			latest = fmt.Sprintf("%s: #%d", hit.LatestOutcome, hit.LatestOutcomeIn)
		}
		if brief := f.brief(); latest != report.latest || strings.Contains(brief, "Current decisions") != report.stands {
			t.Errorf("after report %d, the outcome is %q, and the brief:\n%s", i, latest, brief)
		}
	}
}

func TestFailureHoldsAfterTheReportIsErasedAndARepeatIsToldOfIt(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), raisePool)
	f.record("a", Thought{Text: "No better, zebra.", About: 1, Outcome: "failed"})
	contains(t, f.think(in("b"), raisePool).Text(), "Related: #1 ", "[failed: #2] No better")
	_, err := f.EraseSelected(t.Context(), in("x"), EraseQuery{IDs: []string{"2"}})
	check(t, err)
	text := f.recall(Query{Text: "POOL_SIZE"}, 3, 1).Text()
	contains(t, text, "· decision\n", "failed: #2")
	contains(t, f.brief(), "Dead ends:\n- #1 ")
	lacks(t, text+f.brief()+f.think(in("c"), "Raise POOL_SIZE against the checkout timeouts").Text(), "zebra")
}

func TestReportOnAnImplementationCountsForTheChoice(t *testing.T) {
	f := newFixture(t)
	for n := 1; n <= 4; n++ {
		f.step(in("a"), nth(n, "task"))
	}
	f.step(in("a"), Step{Thought: "Done, and the tests pass.", Stage: "implementation", Number: 5, Final: true})
	f.record("b", Thought{Text: "It broke in production.", About: 5, Outcome: "failed"})
	contains(t, f.recall(Query{Text: "#4"}, 4).Text(), "failed: #6")
	contains(t, f.recall(Query{Text: "#1"}, 1).Text(), "(decided in #4 [failed: #6])", "Followed by #6: It broke in production.")
	contains(t, f.export(Export{ID: "w1", Format: "madr"}), "status: rejected")
}

func TestRetractingAReportLeavesOthersInTheSameWords(t *testing.T) {
	f := newFixture(t)
	f.notes(raisePool, "## Decision\nEnable gzip")
	f.record("a", Thought{Text: "Did not help.", About: 1, Outcome: "failed"})
	f.record("a", Thought{Text: "Did not help.", About: 2, Outcome: "failed"})
	f.record("a", Thought{Text: "I measured the wrong host.", About: 4, Outcome: "retracted"})
	contains(t, f.recall(Query{Text: "#1"}, 1).Text(), "failed: #3")
	lacks(t, f.recall(Query{Text: "#2"}, 2).Text(), "failed: #4")
}

func TestBadReportRecordsNothing(t *testing.T) {
	f := newFixture(t)
	f.think(Caller{Project: "web"}, "elsewhere")
	f.think(in("a"), "here")
	for want, report := range map[string]Thought{
		"outcome needs about": {Outcome: "failed"}, "one of: worked, failed, retracted": {About: 2, Outcome: "broke"},
		"no thought #9": {About: 9}, "set project to web": {About: 1},
	} {
		report.Text = "report"
		_, err := f.Think(t.Context(), in("a"), report)
		contains(t, fmt.Sprint(err), want)
	}
	f.recall(Query{Text: "report"})
}

func TestOutcomeIsAskedForOnceASession(t *testing.T) {
	f := newFixture(t)
	lacks(t, f.think(in("a"), "A note").Text(), "outcome")
	contains(t, f.think(in("a"), raisePool).Text(), "outcome=worked or failed, and about=2")
	lacks(t, f.think(in("a"), "## Decision\nUse tabs").Text(), "outcome")
}

func TestBriefHasRulesAndOpenQuestions(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{"Never force-push", "Always squash", "No new services", "Ask before deploying"} {
		f.record("a", Thought{Text: text, Tags: []string{"Rule"}})
	}
	f.record("a", Thought{Text: "Is tax per line?", Tags: []string{"question"}})
	f.record("a", Thought{Text: "Which zone?", Tags: []string{"question"}})
	f.think(in("a"), "Merge as you like", 2)
	f.record("a", Thought{Text: "The user took that back", About: 3, Outcome: "retracted"})
	f.record("a", Thought{Text: "That did not prevent the outage", About: 4, Outcome: "failed"})
	f.record("a", Thought{Text: "UTC", About: 6})
	for i := range 60 {
		f.think(in("b"), fmt.Sprint("## Decision\n", i, strings.Repeat(" word", 40)))
	}
	brief := f.brief()
	rules, _, _ := strings.Cut(brief, "Current decisions")
	contains(t, rules, "Never force-push", "Ask before deploying")
	lacks(t, rules, "Always squash", "No new services")
	contains(t, brief, "Open questions:\n- #5 ")
	lacks(t, brief, "Which zone?")
	if text := f.recall(Query{Limit: 1}, 70).Text(); !strings.HasPrefix(text, brief) {
		t.Errorf("recall does not open with the brief:\n%s", text)
	}
	lacks(t, f.recall(Query{Limit: 1, DecisionsOnly: true}, 70).Text(), "Rules")
}

func TestRuleThatDidNotHelpIsNoDeadEnd(t *testing.T) {
	f := newFixture(t)
	f.record("a", Thought{Text: "Amounts are integer cents.", Tags: []string{"rule"}})
	f.record("a", Thought{Text: "The totals still drift.", About: 1, Outcome: "failed"})
	if brief := f.brief(); !strings.Contains(brief, "Rules:\n- #1") || strings.Contains(brief, "Dead ends") {
		t.Errorf("the brief is:\n%s", brief)
	}

	f.record("a", Thought{Text: "Round each line."})
	f.record("a", Thought{Text: "That made it worse.", About: 3, Outcome: "failed"})
	for i := range int64(5) {
		f.record("a", Thought{Text: fmt.Sprint("Keep rule ", i), Tags: []string{"rule"}})
		f.record("a", Thought{Text: fmt.Sprint("It did not help ", i), About: 5 + 2*i, Outcome: "failed"})
	}
	contains(t, f.brief(), "Dead ends", "Round each line.")
}
