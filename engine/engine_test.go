package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// fixture is an engine on a real journal, with a clock that tests move.
type fixture struct {
	*Engine
	t       *testing.T
	elapsed atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	start := time.Now()
	f.Engine = Open(Config{Home: t.TempDir(), Database: postgrestest.Database(t), Project: "app", Patience: time.Minute, Now: func() time.Time { return start.Add(time.Duration(f.elapsed.Add(1e3))) }})
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func TestMain(m *testing.M) { os.Exit(postgrestest.Run(m)) }

func (f *fixture) wait(d time.Duration) { f.elapsed.Add(int64(d)) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func in(session string) Caller { return Caller{Author: "laptop", Session: session} }

func (f *fixture) think(c Caller, text string, supersedes ...int64) Recorded {
	f.t.Helper()
	r, err := f.Think(f.t.Context(), c, Thought{Text: text, Supersedes: supersedes})
	check(f.t, err)
	return r
}

func (f *fixture) step(c Caller, s Step) Guidance {
	f.t.Helper()
	g, err := f.Step(f.t.Context(), c, s)
	check(f.t, err)
	return g
}

func (f *fixture) recall(q Query, want ...int64) Recalled {
	f.t.Helper()
	r, err := f.Recall(f.t.Context(), in("reader"), q)
	check(f.t, err)
	var got []int64
	for _, h := range r.Hits {
		got = append(got, h.ID)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("want %v, got:\n%s", want, r.Text())
	}
	return r
}

// entry returns the entry that an id names.
func (f *fixture) entry(id string) Entry {
	f.t.Helper()
	t, err := f.Trace(f.t.Context(), Caller{}, id, 0, 0)
	check(f.t, err)
	return t.Entries[slices.IndexFunc(t.Entries, func(e Entry) bool { return e.UID == t.UID })]
}

func (f *fixture) handle(id string) string { return "@" + f.entry(id).UID[:8] }

func (f *fixture) withToken(token Token) Caller {
	f.t.Helper()
	secret, err := f.AddToken(f.t.Context(), token)
	check(f.t, err)
	c, err := f.Authenticate(f.t.Context(), secret)
	check(f.t, err)
	return c
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

func TestCallerWithoutASessionStaysInOneForHalfAnHour(t *testing.T) {
	f := newFixture(t)
	c := Caller{Author: "laptop", Client: "cli"}
	first := f.think(c, "a").Session
	f.wait(29 * time.Minute)
	same := f.think(c, "b").Session
	others := []string{
		f.think(Caller{Author: "ci", Client: "cli"}, "c").Session, f.think(Caller{Author: "laptop"}, "d").Session,
		f.think(Caller{Author: "laptop", Client: "cli", Project: "web"}, "e").Session,
	}
	f.wait(31 * time.Minute)
	if others = append(others, f.think(c, "f").Session); same != first || slices.Contains(others, first) {
		t.Errorf("the sessions are %s, %s and %v", first, same, others)
	}
}

func TestDuplicateIsWithinAProject(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "- one\n- two")
	contains(t, f.think(in("b"), "- one \r\n-  two\n").Text(), "Thought #2 recorded", "⚠ duplicate of Thought #1")
	if r := f.think(Caller{Project: "web"}, "- one\n- two"); r.Warnings != nil {
		t.Errorf("got %v", r.Warnings)
	}
}

func TestRelatedLines(t *testing.T) {
	f := newFixture(t)
	const topic = "webhook deliveries fail with timeouts under exponential backoff"
	for i := range 3 {
		f.think(in("notes"), fmt.Sprint(topic, " ", i))
	}
	f.think(in("queue"), "## Decision\nQueue them, as "+topic)
	f.think(in("own"), topic+" here")
	f.think(in("other"), "## Decision\nStore amounts as integer cents")
	f.think(Caller{Project: "web"}, "## Decision\nDrop them, as "+topic)
	r := f.think(in("own"), "Why do "+topic+"?")
	if len(r.Related) != 3 || !strings.HasPrefix(r.Related[0], "#4 (app, ") || strings.Contains(r.Text(), "#7") || strings.Contains(r.Text(), "#5") {
		t.Errorf("got:\n%s", r.Text())
	}
	if r := f.think(in("own"), "The store page needs an integer field for the page size"); r.Related != nil {
		t.Errorf("an unrelated thought drew %v", r.Related)
	}
}

func TestExplorationNamesPastDecisionsAndBlockedWorkflows(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "## Decision\nRender invoice PDFs in a subprocess, because the library leaks")
	f.think(in("a"), "Invoice PDFs are wanted for export, a mere note")
	f.step(in("b"), Step{Thought: "Looked around", Stage: "context_analysis", Number: 1, Request: "Export invoices as PDF"})
	f.step(in("b"), Step{Thought: "Giving up", Stage: "reporting_issue", Number: 2, Final: true, Issue: "The font is not licensed"})
	f.step(in("c"), Step{Thought: "Read the code", Stage: "context_analysis", Number: 1, Request: "Let customers export an invoice as a PDF"})
	g := f.step(in("c"), Step{Thought: "One file for each order", Stage: "outcome_definition", Number: 2})
	contains(t, g.Prompt, "- #1 (app, ", "subprocess", "The font is not licensed [blocked workflow w3]")
	if len(g.Related) != 2 {
		t.Errorf("got %v", g.Related)
	}
}

func TestReplacementThatAFilterExcludesIsNamed(t *testing.T) {
	f := newFixture(t)
	f.think(in("old"), "## Decision\nCache invoices in Redis")
	f.think(in("new"), "Reverted.", 1)
	f.recall(Query{Text: "redis"}, 2, 1)
	f.recall(Query{Text: "redis", DecisionsOnly: true}, 2, 1)
	contains(t, f.recall(Query{Text: "redis", Filter: Filter{Session: "old"}}, 1).Text(), "superseded by #2", "Followed by #2")
	_, err := f.EraseSelected(t.Context(), in("x"), EraseQuery{IDs: []string{"2"}})
	check(t, err)
	contains(t, f.recall(Query{Text: "redis"}, 1).Text(), "superseded by #2")
}

func TestCopiesShareTheirSupersession(t *testing.T) {
	f := newFixture(t)
	for range 45 {
		f.think(in("a"), "## Decision\nUse Redis for invoices")
	}
	f.think(in("a"), "Read straight from Postgres", 1)
	f.think(in("a"), "Read straight from Postgres")
	contains(t, f.recall(Query{Text: "redis"}, 46, 45).Text(), "superseded by #46")
	f.recall(Query{}, 47, 45)
	f.think(in("a"), "## Decision\nUse Redis for invoices") // decided anew
	f.recall(Query{Text: "redis"}, 48)
}

func TestInferredReplacementDoesNotPushOutTheMatch(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "## Decision\nCache invoices in Redis")
	f.think(in("a"), "## Decision\nCache invoices in a map of the process")
	f.recall(Query{Text: "redis", Limit: 2}, 2, 1)
	f.recall(Query{Text: "invoices", Limit: 1}, 2)
	contains(t, f.recall(Query{Text: "redis", Limit: 1}, 1).Text(), "may replace it: #2")
}

func TestChoiceThatAWorkflowLoopedBackFromIsNotCurrent(t *testing.T) {
	f := newFixture(t)
	for n := 1; n <= 3; n++ {
		f.step(in("a"), nth(n, "task "))
	}
	f.step(in("a"), Step{Thought: "Use CSS variables", Stage: "simplicity_evaluation", Number: 4})
	f.step(in("a"), Step{Thought: "They fail in the webview", Stage: "implementation", Number: 5, Override: "simplicity_evaluation"})
	f.recall(Query{Text: "variables"}, 5, 4)
	f.step(in("a"), Step{Thought: "Ship two stylesheets", Stage: "simplicity_evaluation", Number: 6})
	contains(t, f.recall(Query{Text: "variables"}, 6, 4).Text(), "superseded by #6")
	contains(t, f.recall(Query{Text: "webview"}, 5).Text(), "w1 implementation (decided in #6)")
	if brief, err := f.Brief(t.Context(), in("b")); err != nil || strings.Contains(brief, "variables") {
		t.Errorf("got %v:\n%s", err, brief)
	}
}

func TestRefusalsAreNeverRecalled(t *testing.T) {
	f := newFixture(t)
	f.step(in("a"), Step{Thought: "zebra one", Stage: "context_analysis", Number: 1, Request: "r"})
	f.step(in("a"), Step{Thought: "zebra two", Stage: "implementation", Number: 2})
	f.recall(Query{Text: "zebra"}, 1)
	f.recall(Query{}, 1)
}

func TestBriefKeepsToItsBudget(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat("word\x1b ", 100)
	for i := range 20 {
		f.think(in("a"), fmt.Sprint("## Decision\n", i, long))
		f.step(in("a"), Step{Thought: long, Stage: "reporting_issue", Number: 1, Request: fmt.Sprint(i, long), Final: i%2 == 0})
	}
	brief, err := f.Brief(t.Context(), in("b"))
	check(t, err)
	if contains(t, brief, "Open workflows", "Left out", "Current decisions", "#39", "Last blocked"); plain.Len(brief) > 2000 {
		t.Errorf("the brief has %d characters", plain.Len(brief))
	}
}

func file(content string) []File {
	return []File{{Name: "file", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }}}
}

func (f *fixture) export(q Export) string {
	var b strings.Builder
	_, err := f.Export(f.t.Context(), Caller{}, q, &b)
	check(f.t, err)
	return b.String()
}

func TestLongSessionIsExportedWholeAndOnce(t *testing.T) {
	f := newFixture(t)
	const n = 2*entry.PageSize + 1
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(strings.Repeat(`{"thought": "again", "session": "long"}`+"\n", n))})
	check(t, err)
	for _, q := range []Export{{Format: "markdown"}, {Format: "markdown", ID: "s:long"}} {
		if text := f.export(q); strings.Count(text, "> again") != n || strings.Count(text, "# Session") != 1 {
			t.Errorf("%+v has %d entries", q, strings.Count(text, "> again"))
		}
	}
}

func TestPagesOfALongSessionDoNotDependOnWhatWasReadBefore(t *testing.T) {
	f := newFixture(t)
	var lines strings.Builder
	for i := range 3 * entry.PageSize {
		fmt.Fprintf(&lines, `{"thought": "## Decision\nnumber %d 连接", "session": "long", "time": %d}`, i, 1774447320+i)
	}
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(lines.String())})
	check(t, err)
	for _, format := range []string{"markdown", "madr"} {
		pages := 0
		for offset := 0; offset > 0 || pages == 0; pages++ {
			fresh := Open(f.config)
			want, err := fresh.Page(t.Context(), Caller{}, "s:long", format, offset)
			check(t, errors.Join(err, fresh.Close()))
			if got, err := f.Page(t.Context(), Caller{}, "s:long", format, offset); err != nil || got != want {
				t.Fatalf("%s at %d: %v\n%s", format, offset, err, cmp.Diff(want, got))
			}
			_, next, _ := strings.Cut(want, "offset=")
			offset, _ = strconv.Atoi(strings.TrimSuffix(next, "."))
		}
		if pages < 4 {
			t.Errorf("%s has only %d pages", format, pages)
		}
	}
	f.think(in("later"), "not in that session")
	f.recall(Query{Filter: Filter{Session: "long"}, Limit: 2}, 600, 599)
}

func TestReadingOnInASessionStartsWhereTheLastPageEnded(t *testing.T) {
	f := newFixture(t)
	var lines strings.Builder
	for i := range 4 * entry.PageSize {
		fmt.Fprintf(&lines, `{"thought": "number %d", "session": "s%d"}`, i, i/(2*entry.PageSize))
	}
	_, err := f.Import(t.Context(), Caller{}, Import{Files: file(lines.String())})
	check(t, err)
	page := func(id string, offset int) (text string, next int) {
		text, err := f.Page(t.Context(), Caller{}, id, "", offset)
		check(t, err)
		text, more, _ := strings.Cut(text, "\n\nThere is more: call trace again with offset=")
		next, _ = strconv.Atoi(strings.TrimSuffix(more, "."))
		return text + "\n", next
	}
	if other, _ := page("s:s1", 20_000); !strings.Contains(other, "number 7") || strings.Contains(other, "number 4") {
		t.Errorf("the other session's page is:\n%s", other)
	}
	var whole strings.Builder
	check(t, f.Show(t.Context(), Caller{}, "s:s0", "", &whole))
	last, next := page("s:s0", 0)
	joined, lastOffset := last, 0
	for next != 0 {
		lastOffset = next
		last, next = page("s:s0", next)
		joined += last
	}
	if diff := cmp.Diff(whole.String(), joined); diff != "" {
		t.Errorf("the pages are not the whole trace:\n%s", diff)
	}
	f.think(in("later"), "This makes the first entry's header longer.", 1)
	if again, _ := page("s:s0", lastOffset); again != last {
		t.Errorf("the page was worked out from the start again:\n%s", cmp.Diff(last, again))
	}
}

func TestRelatedRecordsStayWithinTheirProject(t *testing.T) {
	f := newFixture(t)
	f.think(Caller{Project: "web"}, "## Decision\nRender invoice PDFs in a subprocess, because the library leaks")
	limited := f.withToken(Token{Name: "ci", Projects: []string{"app"}})
	for c, want := range map[*Caller]int{&limited: 0, {Author: "laptop"}: 0, {Author: "desktop", Project: "web"}: 1} {
		f.step(*c, Step{Thought: "Read the code", Stage: "context_analysis", Number: 1, Request: "Render an invoice as a PDF"})
		if g := f.step(*c, Step{Thought: "One file each", Stage: "outcome_definition", Number: 2}); len(g.Related) != want {
			t.Errorf("%s got %v", c.Author, g.Related)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	f := newFixture(t)
	var running sync.WaitGroup
	for worker := range 4 {
		running.Go(func() {
			for i := range 70 {
				word := fmt.Sprintf("w%dn%d", worker, i)
				recorded, err := f.Think(t.Context(), in(word), Thought{Text: word})
				if err == nil && i == 66 {
					_, err = f.EraseSelected(t.Context(), Caller{}, EraseQuery{IDs: []string{fmt.Sprint(recorded.ID - 200)}})
				}
				found, recallErr := f.Recall(t.Context(), Caller{}, Query{Text: word})
				if err != nil || recallErr != nil || len(found.Hits) == 0 || found.Hits[0].ID != recorded.ID {
					t.Errorf("%s: %v, %v:\n%s", word, err, recallErr, found.Text())
				}
			}
		})
	}
	running.Wait()
	_, err := f.Verify(t.Context(), nil)
	check(t, err)
}

// Whatever imports must verify, be readable in every way, and survive a round trip.
func FuzzImport(f *testing.F) {
	f.Add(`{"thought": "## Decision\nx", "time": "1/13/2026", "tags": "a,b", "uid": "a", "supersedes": ["b"]}` + "\r\n" + `{"thought": "y", "uid": "b", "supersedes": ["a"]}`)
	f.Add(`[{"kind": "refusal", "thought": "x", "workflow_id": "w", "thinking_stage": "implementation", "due_stage": "context_analysis", "thought_number": 2, "status": "ERROR"},
		{"kind": "erasure", "erases": ["a"], "project_id": "p"}, {"erased": true, "uid": "a"}]`)
	f.Fuzz(func(t *testing.T, content string) {
		first, second := newFixture(t), newFixture(t)
		counts, err := first.Import(t.Context(), Caller{}, Import{Files: file(content)})
		if err != nil {
			contains(t, err.Error(), "nothing was imported")
			return
		}
		_, err = first.Verify(t.Context(), nil)
		check(t, err)
		for id := 1; id <= counts.Added; id++ {
			check(t, first.Show(t.Context(), Caller{}, fmt.Sprint(id), "", io.Discard))
		}
		for _, format := range []string{"markdown", "madr", "html", "otlp"} {
			first.export(Export{Format: format})
		}
		_, err = first.Recall(t.Context(), Caller{}, Query{Scope: "all"})
		check(t, err)
		export := first.export(Export{Format: "jsonl"})
		_, err = second.Import(t.Context(), Caller{}, Import{Files: file(export)})
		check(t, err)
		if diff := cmp.Diff(export, second.export(Export{Format: "jsonl"})); diff != "" {
			t.Error(diff)
		}
	})
}

func TestBusyEngineRecordsWithoutRelatedAndSaysSo(t *testing.T) {
	f := newFixture(t)
	think := func(session string) Recorded {
		recorded, err := f.Think(t.Context(), in(session), Thought{Text: "Invoice totals are cached in Redis, with a short expiry, says " + session})
		check(t, err)
		return recorded
	}
	think("first")
	for range cap(f.relating) {
		f.relating <- struct{}{}
	}
	if busy := think("second"); busy.ID != 2 || busy.Related != nil || !strings.Contains(busy.Text(), "The server is busy") {
		t.Errorf("a busy engine answers:\n%s", busy.Text())
	}
	<-f.relating
	if calm := think("third"); calm.Related == nil || strings.Contains(calm.Text(), "busy") {
		t.Errorf("with a turn free, it answers:\n%s", calm.Text())
	}
}
