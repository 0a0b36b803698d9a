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
	linked, err := f.Supersede(t.Context(), in("linker"), "1", "2")
	check(t, err)
	contains(t, linked.New+"\nSupersedes: "+linked.Old, "#2 Read from Postgres\nSupersedes: #1 Cache")
	contains(t, f.show("s:linker"), "from #2 · supersedes #1")

	other := newFixture(t)
	other.notes("so that the numbers differ")
	_, err = other.Import(t.Context(), Caller{}, Import{Files: file(f.export(Export{Format: "jsonl"}))})
	check(t, err)
	other.wantStanding(2, 3, "redis")

	_, err = f.EraseSelected(t.Context(), in("x"), EraseQuery{IDs: []string{"s:linker"}})
	check(t, err)
	f.wantStanding(1, 2, "redis")
	lacks(t, f.export(Export{Format: "jsonl"}), "linker")
	for _, journal := range []*fixture{f, other} {
		_, err = journal.Verify(t.Context(), nil)
		check(t, err)
	}
}

func TestLaterLinkLeavesAReturnToTheOldDecisionStanding(t *testing.T) {
	f := newFixture(t)
	f.notes(inRedis, inProcess, inRedis)
	_, err := f.Supersede(t.Context(), in("a"), "1", "2")
	check(t, err)
	lacks(t, f.recall(Query{Text: "#3"}, 3).Text(), "superseded")
}

func TestLaterLinkComesWithItsThoughtInAnExport(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{inRedis, inProcess} {
		f.record("a", Thought{Text: text, Tags: []string{"cache"}})
	}
	f.notes("old", "new")
	f.think(in("b"), inProcess, 1)
	f.think(in("b"), "new", 3)
	lines := f.export(Export{Format: "jsonl", Filter: Filter{Tag: "cache"}})
	other := newFixture(t)
	_, err := other.Import(t.Context(), Caller{}, Import{Files: file(lines)})
	check(t, err)
	if other.wantStanding(1, 2, "redis"); strings.Count(lines, "\n") != 3 {
		t.Errorf("got:\n%s", lines)
	}
	contains(t, f.export(Export{ID: "2", Format: "otlp"}), `"thinklog.link"`)
}

func TestBadLinkIsRefused(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "one")
	f.think(in("a"), "two", 1)
	f.think(in("a"), "three", 2)
	f.think(Caller{Project: "web"}, "four")
	f.think(in("a"), "five")
	_, err := f.EraseSelected(t.Context(), in("x"), EraseQuery{IDs: []string{"5"}})
	check(t, err)
	for want, pair := range map[string][2]int64{
		"no thought #9": {1, 9}, "cannot supersede itself": {1, 1}, "different projects": {3, 4}, "#3 already replaces #1": {3, 1},
		"#5 is erased": {3, 5},
	} {
		_, err := f.Supersede(t.Context(), in("a"), fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
		contains(t, fmt.Sprint(err), want)
	}
	for _, c := range []Caller{f.withToken(Token{Name: "reader", ReadOnly: true}), f.withToken(Token{Name: "web", Projects: []string{"web"}})} {
		if _, err := f.Supersede(t.Context(), c, "1", "3"); err == nil {
			t.Errorf("%+v could link", c)
		}
	}
	lacks(t, f.export(Export{Format: "jsonl"}), `"link"`)
}
