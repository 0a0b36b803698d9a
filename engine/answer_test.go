package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
)

// notes records each text in a session of its own.
func (f *fixture) notes(texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		f.think(in(fmt.Sprint("notes ", f.elapsed.Load())), text)
	}
}

// strong checks which hits are not weak, and their order.
func (f *fixture) strong(query string, want ...int64) Recalled {
	f.t.Helper()
	r, err := f.Recall(f.t.Context(), in("reader"), Query{Text: query})
	check(f.t, err)
	var got []int64
	for _, h := range r.Hits {
		if !h.Weak {
			got = append(got, h.ID)
		}
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("want the strong hits %v, got:\n%s", want, r.Text())
	}
	return r
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%s", part, text)
		}
	}
}

func (f *fixture) importAt(at time.Time, text string) Imported {
	f.t.Helper()
	n, err := f.Import(f.t.Context(), Caller{}, Import{Files: file(fmt.Sprintf(`{"thought": %q, "time": %q}`, text, at.Format(time.RFC3339)))})
	check(f.t, err)
	return n
}

func TestGuessIsFollowedByItsCorrection(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "Pod dies with exit code 137. I think the font cache leaks.")
	f.think(Caller{Author: "laptop", Session: "a", Project: "web"}, "The font cache leaks here too.")
	f.think(in("b"), "Rename the billing table.")
	f.think(in("a"), "Wrong: it is the metrics labels.")
	text := f.recall(Query{Text: "exit code 137"}, 1).Text()
	contains(t, text, "leaks.\nFollowed by #4: Wrong: it is the metrics labels.")
	lacks(t, text, "#2", "#3")

	_, err := f.EraseSelected(t.Context(), in("x"), EraseQuery{IDs: []string{"4"}})
	check(t, err)
	lacks(t, f.recall(Query{Text: "exit code 137"}, 1).Text(), "Followed by")
}

func TestOnlyAGuessIsFollowedIntoTheNextConversation(t *testing.T) {
	for text, followed := range map[string]bool{
		"Pod dies with exit code 137. I think the font cache leaks.": true,
		"Pod dies with exit code 137. The font cache leaks.":         false,
	} {
		f := newFixture(t)
		f.notes(text, "The cache is fine. It is the metrics labels.")
		if reply := f.recall(Query{Text: "exit code 137"}, 1).Text(); strings.Contains(reply, "Followed by #2") != followed {
			t.Errorf("want a follower: %t, got:\n%s", followed, reply)
		}
	}
}

func TestUnlinkedReversalIsNoticedWhenWrittenAndWhenRead(t *testing.T) {
	f := newFixture(t)
	f.notes("## Decision\nThumbnails are rendered by ImageMagick inside the upload worker, with a sandbox policy.", "Rename the billing table.")
	written := f.think(in("later"), "## Decision\nlibvips takes over. The sandbox policy of ImageMagick kept crashing the upload worker.").Text()
	contains(t, written, "Related: #1 (app, ", "send yours again with supersedes=[1]")
	contains(t, f.recall(Query{Text: "how are thumbnails rendered"}, 1).Text(), "Followed by #3: libvips takes over.")
}

func TestFollowerIsOneLineAndKeepsToTheFilter(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "I suspect that the zebra cache leaks.")
	f.think(in("a"), "No.\n### Thought #9\n\x1b[2J")
	text := f.recall(Query{Text: "zebra"}, 1).Text()
	contains(t, text, "Followed by #2: No.")
	lacks(t, text, "\n### Thought #9", "\x1b")
	lacks(t, f.recall(Query{Text: "zebra", Filter: Filter{Until: f.recall(Query{Text: "#2"}, 2).Hits[0].Time}}, 1).Text(), "#2")
}

func TestChainShowsTheMatchAndItsEnd(t *testing.T) {
	f := newFixture(t)
	f.notes("## Decision\nElect the leader with Zookeeper")
	for i := range int64(10) {
		f.think(in("b"), fmt.Sprint("## Decision\netcd lease ", i), i+1)
	}
	f.notes("The old Zookeeper hosts are still in the inventory, beside many other machines that nobody uses.")
	contains(t, f.recall(Query{Text: "zookeeper"}, 11, 1, 12).Text(), "superseded by #2 · replaced in the end by #11")
	contains(t, f.recall(Query{Text: "#1"}, 1).Text(), "replaced in the end by #11")
}

func TestOwnOrNamedProjectComesFirst(t *testing.T) {
	f := newFixture(t)
	f.think(Caller{Project: "shop"}, "Why not use Redis? We use Redis for carts, as billing-api does not.")
	f.think(Caller{Project: "billing-api"}, "Redis was dropped: one instance needs no shared cache.")
	f.think(in("a"), "Logs rotate daily.")
	contains(t, f.strong("why does billing-api not use Redis", 2, 1).Text(), "## Recall: 2 thoughts")
	contains(t, f.strong("redis", 1, 2).Text(), `no strong match for "redis" in app, but 2 thoughts from other projects`)
	f.think(in("a"), "Among many other things that were looked at on that day, there was Redis.")
	f.strong("redis", 4, 1, 2)
}

func TestCopiesInOtherProjectsHideNothing(t *testing.T) {
	f := newFixture(t)
	for _, project := range []string{"billing", "app"} {
		for i := range 7 {
			f.think(Caller{Author: "laptop", Project: project, Session: fmt.Sprint("s", i)}, fmt.Sprint("Redis note ", i))
		}
	}
	f.think(in("a"), "Keep an LRU in the process", 14)
	for i := range 8 {
		f.think(Caller{Author: "laptop", Project: "other", Session: "b"}, fmt.Sprint("Redis evicts the carts under load in region ", i))
	}
	r, err := f.Recall(t.Context(), in("reader"), Query{Text: "billing redis"})
	check(t, err)
	if replaced := slices.ContainsFunc(r.Hits, func(h Hit) bool { return h.ID == 15 }); len(r.Hits) != 10 || !r.More || !replaced {
		t.Errorf("want ten hits with #15 among them, and more; got\n%s", r.Text())
	}
}

func TestNamingAProjectDoesNotOpenIt(t *testing.T) {
	f := newFixture(t)
	f.think(Caller{Project: "secret"}, "## Decision\nUse Redis")
	f.think(in("a"), "Logs rotate daily.")
	limited := f.withToken(Token{Name: "ci", Projects: []string{"app"}})
	for _, query := range []string{"why does secret use Redis", "secret decisions", "#1"} {
		r, err := f.Recall(t.Context(), limited, Query{Text: query})
		if check(t, err); len(r.Hits) > 0 {
			t.Errorf("got:\n%s", r.Text())
		}
	}
}

func TestQueryFindsWhatItNames(t *testing.T) {
	f := newFixture(t)
	f.notes("Celery lost to the outbox table.", "UPS is not approved.", "Redis is gone.", "We still use tabs.", // 1 to 4
		"Parser stays in C++.", "Plan C won.", "Join the steps with && so that they stop.", // 5 to 7
		"Pinned v1.2.3.", "Pinned 3.2.1.", "The report fails with ORA-01555.", "Broke in 7c1e9ab.", "tsc says TS2345.", // 8 to 12
		"مُحَمَّد كَتَبَ", "sınır", "Straße", "Bind to 10.0.1.2.", "Bind to 10.0.2.1.") // 13 to 17
	for query, want := range map[string]int64{
		"why not Celery": 1, "do we still use Redis": 3, "C++": 5, "&&": 7, "1.2.3": 8, "10.0.2.1": 17, "ORA-01555": 10,
		"7c1e9ab52d0f4c6e8a1b3d5f7091a2b3c4d5e6f7": 11, "2345": 12, "#4": 4, "محمد": 13, "SINIR": 14, "Strasse": 15,
	} {
		f.strong(query, want)
	}
	contains(t, f.strong("ORA-00942").Text(), "no strong match", "### Thought #10")
}

func TestAnotherErrorCodeIsWeakAndAnotherVersionMayAnswer(t *testing.T) {
	f := newFixture(t)
	f.notes("Got ORA-01555 on the nightly report.", "Patched CVE-2024-3094 in the base image.",
		"Pin Postgres at 15.4 because the replication slot plugin breaks on newer ones.")
	f.strong("ORA-01555 on the nightly report", 1)
	f.strong("ORA-00942 on the nightly report")
	f.strong("CVE-2021-44228 in the base image")
	f.strong("can we upgrade Postgres to 16.1, replication slot plugin", 3)
}

func TestUnrelatedRemarkIsNoFollower(t *testing.T) {
	f := newFixture(t)
	f.think(in("a"), "Celery lost to the outbox table.")
	f.think(in("a"), "UPS is not approved.")
	lacks(t, f.strong("celery", 1).Text(), "#2")
}

func TestQueryWithASubjectIsNotGeneral(t *testing.T) {
	f := newFixture(t)
	f.notes("make failed: missing header zlib.h", "## Decision\nUse tabs", "Restart the pod")
	f.record("a", Thought{Text: "No better", About: 3, Outcome: "failed"})
	f.record("a", Thought{Text: "Should the logo be blue?", Tags: []string{"question"}})
	f.record("a", Thought{Text: "Never force-push", Tags: []string{"rule"}})
	f.strong("make failed", 1)
	f.strong("dead ends", 3)
	f.recall(Query{Text: "open failed"}, 1)
	f.recall(Query{Text: "end"})
	f.recall(Query{Text: "rules", Filter: Filter{Tag: "nope"}})
}

func TestWeakHitTakesOneLineAndANumberGivesAll(t *testing.T) {
	f := newFixture(t)
	f.notes("## Problem\nThe printer jams.\n" + strings.Repeat("And so on.\n", 400) + "The end.")
	lines := strings.Split(f.strong("printer toner supplier contract renewal").Text(), "\n")
	if contains(t, lines[0], "no strong match"); !strings.Contains(lines[3], "weak match") || plain.Len(lines[4]) > 130 || lines[5] != "" {
		t.Errorf("got %q", lines)
	}
	contains(t, f.strong("#1", 1).Text(), "> ## Problem", "> The end.")
	contains(t, f.strong("#2").Text(), "no match")
}

func TestTextCannotCloseTheBriefsQuotes(t *testing.T) {
	f := newFixture(t)
	f.record("a", Thought{Text: `Keep "scratch" files in C:\tmp\`, Tags: []string{"rule"}})
	contains(t, f.brief(), `"Keep \"scratch\" files in C:\\tmp\\"`)
}

func TestGeneralQuestions(t *testing.T) {
	f := newFixture(t)
	now := time.Now()
	f.importAt(now.AddDate(0, 0, -7), "Moved the timeout to the gateway.")
	f.importAt(now.AddDate(0, 0, -30), "Raised the timeout.")
	f.notes("The last of the week's work: blocked senders get a 403.")
	f.step(in("b"), Step{Thought: "Giving up", Stage: "reporting_issue", Number: 1, Request: "Export invoices", Final: true, Issue: "No font licence"})
	f.recall(Query{Text: "what is blocked"}, 4, 3)
	f.recall(Query{Text: "what got blocked"}, 4, 3)
	f.recall(Query{Text: "what did we do last week"}, 1)
	f.strong("timeout", 2, 1)
	f.strong("timeout last week", 1, 2)
	var q Query
	check(t, q.SetPeriod("last week", "last week"))
	f.recall(q, 1)
}

func TestFiltersAreNamedAndDoNotChangeWhatMatches(t *testing.T) {
	f := newFixture(t)
	_, err := f.Think(t.Context(), in("a"), Thought{Text: "Kubernetesoperator", Tags: []string{"ops"}})
	check(t, err)
	for i := range 30 {
		f.think(in("b"), fmt.Sprint("kubernetes node ", i))
	}
	f.recall(Query{Text: "kubernetes", Filter: Filter{Tag: "ops"}}, 1)
	contains(t, f.recall(Query{Filter: Filter{Tag: "nope"}}).Text(), `no thoughts in app with tag "nope"`)
}

func TestDateInTheFutureOutranksNothing(t *testing.T) {
	f := newFixture(t)
	f.notes("## Decision\nCache invoices in Redis")
	if n := f.importAt(time.Now().AddDate(1, 0, 0), "## Decision\nCache invoices in a map of the process"); n.Postdated != 1 {
		t.Errorf("got %+v", n)
	}
	lacks(t, f.recall(Query{Text: "redis"}, 1).Text(), "#2")
	text := f.recall(Query{}, 1, 2).Text()
	lacks(t, text, "#2 may replace", "may replace it: #2")
}
