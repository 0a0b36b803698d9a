package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/store"
)

// wantStanding asks every reader what replaces an entry. by is 0 for one that stands.
func (f *fixture) wantStanding(id, by int64, word string) {
	f.t.Helper()
	ctx, name := f.t.Context(), fmt.Sprint(id)
	got := map[string][]int64{}
	note := func(reader string, e Entry) {
		if e.ID == id {
			got[reader] = e.SupersededBy
		}
	}
	recalled, err := f.Recall(ctx, in("reader"), Query{Text: word})
	check(f.t, err)
	for _, h := range recalled.Hits {
		note("recall", h.Entry)
	}
	trace, err := f.Trace(ctx, Caller{}, name, 0, 0)
	check(f.t, err)
	for _, e := range trace.Entries {
		note("trace", e)
	}
	log, _, err := f.ListEntries(ctx, Caller{}, EntryQuery{DecisionsOnly: true}, 0, 0)
	check(f.t, err)
	for _, d := range log {
		note("decision log", d)
	}
	var want []int64
	if by != 0 {
		want = []int64{by}
		contains(f.t, f.export(Export{ID: name, Format: "madr"}), fmt.Sprintf("status: superseded by ADR-%04d", by))
		contains(f.t, f.export(Export{Format: "markdown"}), fmt.Sprint("Superseded by entry ", by))
	}
	if diff := cmp.Diff(map[string][]int64{"recall": want, "trace": want, "decision log": want}, got); diff != "" {
		f.t.Errorf("#%d:\n%s", id, diff)
	}
	if brief, err := f.Brief(ctx, Caller{}); err != nil || strings.Contains(brief, fmt.Sprintf("- #%d ", id)) != (by == 0) {
		f.t.Errorf("#%d: %v:\n%s", id, err, brief)
	}
}

func TestEveryReaderAgreesOnWhatStands(t *testing.T) {
	t.Run("a copy", func(t *testing.T) {
		f := newFixture(t)
		f.think(in("a"), "## Decision\nUse Redis")
		f.think(in("b"), "## Decision\nUse  Redis")
		f.wantStanding(2, 0, "redis")
		f.think(in("a"), "## Decision\nRead from Postgres", 1)
		f.wantStanding(2, 3, "redis")
	})
	for name, back := range map[string]Step{
		"a loopback":         {Thought: "They fail in the webview", Stage: "implementation", Number: 5, Override: "simplicity_evaluation"},
		"going back unasked": {Thought: "- Two sheets\n- One sheet", Stage: "solution_exploration", Number: 5},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for n := 1; n <= 3; n++ {
				f.step(in("a"), nth(n, "task "))
			}
			f.step(in("a"), Step{Thought: "Use CSS variables", Stage: "simplicity_evaluation", Number: 4})
			f.wantStanding(4, 0, "variables")
			back.Workflow = "w1"
			f.step(in("a"), back)
			f.wantStanding(4, 5, "variables")
			if text := f.recall(Query{Text: "variables"}, 5, 4).Text(); strings.Contains(text, "decided in") {
				t.Errorf("the workflow has no choice now:\n%s", text)
			}
			f.step(in("a"), Step{Thought: "Ship two stylesheets", Stage: "simplicity_evaluation", Number: 6})
			f.wantStanding(4, 6, "variables")
			f.wantStanding(6, 0, "stylesheets")
			audits, err := f.Audit(t.Context(), Caller{}, AuditQuery{})
			if check(t, err); slices.ContainsFunc(audits[0].Findings, func(f Finding) bool { return f.Code == "superseded" }) {
				t.Errorf("a workflow's own second choice is a finding: %v", audits[0].Findings)
			}
		})
	}
}

func TestAskingAboutAnEarlierStageReopensTheChoice(t *testing.T) {
	f := newFixture(t)
	for n := 1; n <= 4; n++ {
		f.step(in("a"), nth(n, "task"))
	}
	f.step(in("a"), Step{Thought: "Unsure", Stage: "solution_exploration", Number: 5, Asks: true, Questions: []string{"Which?"}})
	f.wantStanding(4, 5, "task4")
}

func TestOnlyASupersedesLinkSupersedes(t *testing.T) {
	f := newFixture(t)
	decision := f.think(in("a"), "## Decision\nUse Redis")
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(fmt.Sprintf(
		`{"uid": "a", "kind": "thought", "thought": "It worked", "about": [%q], "outcome": "worked"}{"uid": "b", "kind": "erasure", "erases": [%[1]q]}`, decision.UID))})
	check(t, err)
	f.wantStanding(1, 0, "redis")
}

func TestKindOfALaterReleaseIsShownAndDoesNothing(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "## Decision\nUse Redis")
	check(t, f.journal.Update(t.Context(), func(tx *store.Tx) error {
		first, err := tx.Entry(1)
		check(t, err)
		return tx.Append(&store.Entry{
			Envelope: store.Envelope{
				Kind: "vote", Appended: time.Now(), Project: first.Project, Session: first.Session, Links: []store.Link{{Type: "likes", Target: first.UID}},
			},
			Body: store.Body{Thought: "Redis is fine", SessionName: "a"},
		})
	}))
	f.recall(Query{Text: "redis"}, 1)
	f.recall(Query{}, 1)
	f.wantStanding(1, 0, "redis")
	contains(t, f.export(Export{Format: "markdown"}), "Redis is fine")
	_, err := f.Verify(t.Context(), nil)
	check(t, err)
}
