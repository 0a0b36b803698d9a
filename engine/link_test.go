package engine

import (
	"fmt"
	"strings"
	"testing"
)

const (
	inRedis   = "## Decision\nCache invoices in Redis"
	inProcess = "## Decision\nCache invoices in process"
)

func TestResentTextIsLinked(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), inRedis)
	contains(t, f.think(in("b"), inProcess).Text(), "supersedes=[1]")
	for range 2 {
		r := f.think(in("b"), inProcess, 1)
		if contains(t, r.Text(), "Thought #2 recorded", "Supersedes: #1"); r.Warnings != nil {
			t.Errorf("got %v", r.Warnings)
		}
	}
	f.wantStanding(1, 2, "redis")
	f.wantStanding(2, 0, "process")
	f.recall(Query{}, 2, 1)
	if records := f.export(Export{Format: "madr"}); strings.Count(records, "status: accepted") != 1 {
		t.Errorf("got:\n%s", records)
	}
	if lines := f.export(Export{Format: "jsonl"}); strings.Count(lines, `"kind":"link"`) != 1 {
		t.Errorf("got:\n%s", lines)
	}
	f.think(in("c"), inRedis, 2) // it no longer stood, so this goes back to it
	f.wantStanding(2, 4, "process")
	f.wantStanding(4, 0, "redis")
}

func TestResentDecisionWithMoreReplacesItself(t *testing.T) {
	f := newFixture(t)
	f.notes(inRedis, inProcess)
	f.record("b", Thought{Text: inProcess, Tags: []string{"cache"}, Supersedes: []int64{1}})
	f.wantStanding(1, 3, "redis")
	if records := f.export(Export{Format: "madr"}); strings.Count(records, "status: accepted") != 1 {
		t.Errorf("got:\n%s", records)
	}
}

func TestLinkSurvivesExportAndErasure(t *testing.T) {
	f := newFixture(t)
	f.notes(inRedis, "## Decision\nRead from Postgres")
	text, err := f.Supersede(t.Context(), in("linker"), 1, 2)
	check(t, err)
	contains(t, text, "#2 Read from Postgres\nSupersedes: #1 Cache")
	contains(t, f.show("s:linker"), "from #2 · supersedes #1")

	other := newFixture(t)
	other.notes("so that the numbers differ")
	_, err = other.Import(t.Context(), Caller{}, Import{Files: file(f.export(Export{Format: "jsonl"}))})
	check(t, err)
	other.wantStanding(2, 3, "redis")

	_, err = f.Erase(t.Context(), in("x"), Erasure{ID: "s:linker"})
	check(t, err)
	f.wantStanding(1, 2, "redis")
	lacks(t, f.export(Export{Format: "jsonl"}), "linker")
	for _, journal := range []*fixture{f, other} {
		_, err = journal.Verify(t.Context(), nil)
		check(t, err)
	}
}

func TestBadLinkIsRefused(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "one")
	f.think(in("a"), "two", 1)
	f.think(in("a"), "three", 2)
	f.think(Caller{Project: "web"}, "four")
	for want, pair := range map[string][2]int64{
		"no thought #9": {1, 9}, "cannot supersede itself": {1, 1}, "different projects": {3, 4}, "#3 already replaces #1": {3, 1},
	} {
		_, err := f.Supersede(t.Context(), in("a"), pair[0], pair[1])
		contains(t, fmt.Sprint(err), want)
	}
	for _, c := range []Caller{f.withToken(Token{Name: "reader", ReadOnly: true}), f.withToken(Token{Name: "web", Projects: []string{"web"}})} {
		if _, err := f.Supersede(t.Context(), c, 1, 3); err == nil {
			t.Errorf("%+v could link", c)
		}
	}
	lacks(t, f.export(Export{Format: "jsonl"}), `"link"`)
}
