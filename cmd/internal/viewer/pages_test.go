package viewer_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/engine"
)

func TestPages(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	blocked := s.seedStorefront()
	const webhooks, wallet = "Stop retried webhooks", "Upgrade the checkout"
	for _, page := range []struct {
		path       string
		has, lacks []string
	}{
		{"/", []string{"15 entries and 4 decisions from 2 projects", webhooks, wallet, "slow-invoices"}, []string{"Sign out"}},
		{"/search", []string{"Latest thoughts", "thumbnails", "unique index"}, []string{"<mark>"}},
		{"/search?q=redis", []string{"Decision: Drop <mark>Redis</mark>", `Superseded by <a href="/thoughts/2">`}, []string{"##", "thumbnails"}},
		{"/search?q=thumbnails+walrus+pelican+ostrich", []string{"Weak match"}, nil},
		{"/search?q=cache&project=storefront", []string{"thumbnails", `value="storefront" selected`}, []string{"Redis"}},
		{"/search?q=cache&session=slow-invoices", []string{"Redis"}, []string{"thumbnails"}},
		{"/search?tag=images", []string{"thumbnails"}, []string{"Redis"}},
		{"/search?since=2d", []string{"thumbnails"}, []string{"Redis"}},
		{"/search?until=2d", []string{"Redis"}, []string{"thumbnails"}},
		{"/search?decisions=1", []string{"thumbnails", " checked"}, []string{"sandbox"}},
		{"/search?q=walrus", []string{"No thoughts match", "Try fewer"}, nil},
		{"/search?q=redis&tag=images", []string{"No thoughts match", `href="/search?q=redis"`}, nil},
		{"/projects", []string{"12 entries in 42 days", "3 entries in 42 days"}, nil},
		{"/projects/BILLING-api", []string{"12 entries in 91 days", webhooks, "Drop Redis", "/export?format=madr&amp;project=billing-api"}, []string{wallet, "format=bundle"}},
		{"/projects/billing-api/decisions", []string{`id="entry-1" class="superseded"`, `Supersedes <a href="/thoughts/1">`, "Reject repeated"}, []string{"thumbnails"}},
		{"/sessions", []string{"slow-invoices", "double-charges", "nightly-upgrade"}, nil},
		{"/sessions?project=storefront", []string{"nightly-upgrade"}, []string{"slow-invoices"}},
		{"/sessions/slow-invoices", []string{`id="entry-1"`, `id="entry-2"`, "<h4>Problem</h4>"}, []string{`id="entry-3"`}},
		{"/workflows", []string{webhooks, "Completed", wallet, "Blocked"}, nil},
		{"/workflows?project=storefront", []string{wallet}, []string{webhooks}},
		{"/workflows/w3", []string{
			`class="stage-path"`, "path-loopback", "path-refusal", "Back to solution exploration", "Why it was refused", "14 existing double charges",
			"support has refunded", "<table>", `<a href="#entry-7"><b>Skipped stage</b>`, "9 steps in 27 minutes", "format=bundle",
		}, nil},
		{"/workflows/" + blocked, []string{"What blocks the task", "rejects our merchant id"}, nil},
		{"/thoughts/1", []string{"in Redis for an hour", "History", "Drop Redis"}, nil},
		{"/thoughts/3", []string{webhooks, "/workflows/w3?at=3#entry-3"}, []string{"History"}},
		{"/audit", []string{"2 findings in 2 workflows", "/workflows/w3?at=7#entry-7", wallet}, nil},
		{"/audit?code=blocked", []string{wallet}, []string{webhooks}},
		{"/audit?code=unverified", []string{"No findings of this kind"}, []string{webhooks, wallet}},
		{"/audit?project=billing-api", []string{webhooks}, []string{wallet}},
	} {
		s.expect(page.path, http.StatusOK, page.has...)
		s.lacks(page.path, page.lacks...)
	}
	s.crawl()
}

func TestUndeclaredReplacementIsLabelled(t *testing.T) {
	s := newSite(t)
	s.think(engine.Caller{Project: "app"}, engine.Thought{Text: "## Decision\nCache exchange rates in Redis."})
	s.now = s.now.Add(time.Hour)
	s.think(engine.Caller{Project: "app"}, engine.Thought{Text: "## Decision\nCache exchange rates in process instead of Redis."})
	s.expect("/search?q=cache+exchange+rates", http.StatusOK, `May be replaced by <a href="/thoughts/2">`)
}

func TestFailedFixIsLabelled(t *testing.T) {
	s := newSite(t)
	c := engine.Caller{Project: "app", Session: "pool"}
	s.think(c, engine.Thought{Text: "## Decision\nRaise the pool size."})
	s.think(c, engine.Thought{Text: "No <b>better</b>.", About: 1, Outcome: "failed"})
	for _, path := range []string{"/search?q=pool", "/thoughts/1", "/sessions/pool", "/projects/app", "/projects/app/decisions"} {
		s.expect(path, http.StatusOK, `Failed: <a href="/thoughts/2">`)
	}
	s.expect("/search?q=pool", http.StatusOK, "Followed by #2</a>: No &lt;b&gt;better")
	s.think(c, engine.Thought{Text: "No <b>better</b>.", Supersedes: []int64{1}})
	s.expect("/thoughts/3", http.StatusOK, `From <a href="/thoughts/2">`)
	s.crawl()
}

func TestAFileHasAPage(t *testing.T) {
	s := newSite(t)
	c := engine.Caller{Project: "shop"}
	old := s.think(c, engine.Thought{Text: "## Decision\nOne connection, as in app/pool.py.", Files: []string{"app/my db.py:3"}})
	s.think(c, engine.Thought{Text: "## Decision\nA pool of ten.", Supersedes: []int64{old}})
	s.think(c, engine.Thought{Text: "Of something else.", Files: []string{"app/other.py"}})
	s.expect("/thoughts/1", http.StatusOK, `href="/projects/shop/file?path=app%2Fmy&#43;db.py%3A3"`, "path=app%2Fpool.py")
	page := s.expect("/projects/shop/file?path=app/my+db.py", http.StatusOK, "it names app/my db.py:3", "Superseded by")
	if standing := strings.Index(page, "A pool of ten"); standing < 0 || standing > strings.Index(page, "One connection") || strings.Contains(page, "something else") {
		t.Errorf("got:\n%s", page)
	}
	s.expect("/projects/shop/file?path=new.py", http.StatusOK, "No thought names it")
	s.expect("/projects/shop/file", http.StatusBadRequest, "app/db.py")
	s.expect("/search?file=app/other.py", http.StatusOK, "something else")
	s.lacks("/search?file=app/other.py", "One connection")
}

func TestExcerptKeepsCodeAndDropsMarkup(t *testing.T) {
	s := newSite(t)
	s.think(engine.Caller{Project: "app"}, engine.Thought{Text: "## Plan\nWait **2**\n\n- `sleep` for 2**attempt in __init__.py, or **backoff** by 3**n"})
	s.think(engine.Caller{Project: "app"}, engine.Thought{Text: "```sh\n" + strings.Repeat("make all\n", 100) + "# purge *every* cache\n```"})
	s.expect("/search?q=backoff", http.StatusOK, "Plan: Wait 2 · sleep for 2**attempt in __init__.py, or <mark>backoff</mark> by 3**n")
	s.expect("/search?q=purge", http.StatusOK, "# <mark>purge</mark> *every* cache")
}

func TestOnlyExportsThatHaveSomethingAreOffered(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	blocked := s.seedStorefront()
	s.think(engine.Caller{Project: "notes", Session: "notes"}, engine.Thought{Text: "No choice is made here."})
	for _, path := range []string{"/workflows/" + blocked, "/thoughts/3", "/sessions/notes", "/projects/notes"} {
		s.expect(path, http.StatusOK, "format=html")
		s.lacks(path, "format=madr")
	}
	s.lacks("/sessions/double-charges", "format=bundle")
	s.expect("/sessions/nightly-upgrade", http.StatusOK, "format=madr", "Without workflow steps")
	if _, err := s.engine.EraseSelected(t.Context(), engine.Caller{}, engine.EraseQuery{IDs: []string{"11"}}); err != nil {
		t.Fatal(err)
	}
	s.lacks("/workflows/w3", "format=madr")
}

func TestLongHistoryIsDrawnInParts(t *testing.T) {
	s := newSite(t)
	var replaced []int64
	for i := range 60 {
		replaced = []int64{s.think(engine.Caller{Project: "app"}, engine.Thought{Text: fmt.Sprint("## Decision\nPlan ", i), Supersedes: replaced})}
		s.think(engine.Caller{Project: "app"}, engine.Thought{Text: fmt.Sprint("Too slow, run ", i), About: replaced[0], Outcome: "failed"})
	}
	for rel, walk := range map[string][2]string{"next": {"/thoughts/1", "Plan 59<"}, "prev": {"/thoughts/119", "Plan 0<"}} {
		page := s.expect(walk[0], http.StatusOK)
		for linkTo(rel, page) != "" {
			page = s.expect(linkTo(rel, page), http.StatusOK, "120 thoughts")
		}
		if !strings.Contains(page, walk[1]) {
			t.Errorf("the %s links end before %s", rel, walk[1])
		}
	}
}

func TestHistoryHasWhatWasReplacedAboveItsReplacement(t *testing.T) {
	s, c := newSite(t), engine.Caller{Project: "app"}
	steps := func(stages ...string) (list []engine.Step) {
		for _, stage := range stages {
			list = append(list, engine.Step{Stage: stage, Request: "Task", Thought: fmt.Sprint("Step ", len(list)+1, ", which has a reason that is long enough.")})
		}
		list[4].Override = "solution_exploration"
		return list
	}
	s.run(c, steps(append(engine.Stages()[:5], "solution_exploration", "simplicity_evaluation")...)...)
	s.think(c, engine.Thought{Text: "The newer one."})
	if _, err := s.engine.Supersede(t.Context(), c, "8", "7"); err != nil {
		t.Fatal(err)
	}
	_, history, _ := strings.Cut(s.expect("/thoughts/7", http.StatusOK), `class="history`)
	if !regexp.MustCompile(`(?s)Step 4,.*The newer one.*Step 7,`).MatchString(history) {
		t.Errorf("got %s", history)
	}
}

func TestEmptyStates(t *testing.T) {
	s := newSite(t)
	for path, hint := range map[string]string{
		"/": "thinklog setup", "/search": "thinklog setup", "/projects": "thinklog setup", "/search?q=cache": "No thoughts match",
		"/sessions": "No sessions here", "/workflows": "No workflows here", "/audit": "No workflows here",
	} {
		s.expect(path, http.StatusOK, hint)
	}
	s.limitTo("new") // which creates the project
	s.expect("/projects/new", http.StatusOK, "0 entries in 91 days", "Nothing stands here yet", "No workflows here", "No sessions here")
	s.expect("/projects/new/decisions", http.StatusOK, "No decisions here")
	s.crawl()
}

func TestIdleProjectChartsItsLastDays(t *testing.T) {
	s := newSite(t)
	s.now = time.Date(2021, 3, 4, 12, 0, 0, 0, time.UTC)
	s.think(engine.Caller{Project: "old"}, engine.Thought{Text: "Long ago."})
	s.expect("/projects", http.StatusOK, "1 entry in 42 days, from 22 Jan to 4 Mar 2021")
}

func TestErasedTextIsGone(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	for _, id := range []string{"w3", "1"} {
		if _, err := s.engine.EraseSelected(t.Context(), engine.Caller{}, engine.EraseQuery{IDs: []string{id}}); err != nil {
			t.Fatal(err)
		}
	}
	s.expect("/thoughts/1", http.StatusOK, "was erased")
	s.expect("/thoughts/13", http.StatusOK, "Removed the text of 10 entries")
	for path, page := range s.crawl() {
		if strings.Contains(page, "webhook") || strings.Contains(page, "Postgres") {
			t.Errorf("%s shows erased text", path)
		}
	}
}

func TestEveryListPagesBothWaysAndGivesItsTotal(t *testing.T) {
	s := newSite(t)
	const n = 60
	s.now = s.now.Add(-8 * time.Hour)
	steps := []engine.Step{{Stage: "context_analysis", Request: "A long one", Thought: "Start."}}
	for i := range n {
		s.think(engine.Caller{Project: "app", Session: "long"}, engine.Thought{Text: fmt.Sprintf("## Decision\nUse plan %d.", i)})
		s.run(engine.Caller{Project: fmt.Sprint("p", i), Session: fmt.Sprint("s", i)}, engine.Step{Stage: "context_analysis", Request: "Task", Thought: "Start."})
		steps = append(steps, engine.Step{Stage: "implementation", Thought: fmt.Sprint("Too early, try ", i)})
	}
	long := s.run(engine.Caller{Project: "app", Session: "steps"}, steps...)
	s.now = s.now.AddDate(0, 0, 2) // by when each workflow is abandoned

	for _, list := range []struct {
		path, row string
		want      int
	}{
		{"/sessions/long", `id="entry-\d+"`, n},
		{"/projects/app/decisions", `id="entry-\d+"`, n},
		{"/workflows/" + long, `id="entry-\d+"`, n + 1},
		{"/search?q=plan", `href="/thoughts/\d+"><bdi>`, n},
		{"/search?decisions=1", `id="entry-\d+"`, n},
		{"/live?session=long", `id="entry-\d+"`, n},
		{"/audit?code=abandoned", `href="/workflows/w\d+"`, n + 1},
		{"/workflows?status=open", `href="/workflows/w\d+"`, n + 1},
		{"/projects", `class="title" href="[^"]+"`, n + 1},
		{"/workflows", `href="/workflows/w\d+"`, n + 1},
		{"/sessions", `href="/sessions/[^"]+"`, n + 2},
	} {
		var forward []string
		path, last := list.path, ""
		for ; path != ""; path = linkTo("next", last) {
			last = s.expect(path, http.StatusOK, fmt.Sprintf(" of %d ", list.want))
			forward = append(forward, regexp.MustCompile(list.row).FindAllString(last, -1)...)
		}
		backward := regexp.MustCompile(list.row).FindAllString(last, -1)
		for path = linkTo("prev", last); path != ""; path = linkTo("prev", last) {
			last = s.expect(path, http.StatusOK)
			backward = append(regexp.MustCompile(list.row).FindAllString(last, -1), backward...)
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(forward))); len(forward) != list.want || len(distinct) != list.want {
			t.Errorf("%s has %d rows, of which %d are distinct; want %d", list.path, len(forward), len(distinct), list.want)
		}
		if diff := cmp.Diff(forward, backward); diff != "" {
			t.Errorf("%s (-forward +backward):\n%s", list.path, diff)
		}
	}
	s.expect("/audit", http.StatusOK, "And 51 more")
	s.expect("/sessions/long?after=110", http.StatusOK, `id="entry-111"`, "5 entries", "Start of the session")
	s.expect("/sessions?page=9", http.StatusOK, "The list has 62 sessions", `rel="prev" href="/sessions?page=2"`)
	s.expect("/workflows/"+long+"?at=181", http.StatusOK, `id="entry-181"`, "Earlier steps")
}

func TestLongThoughtsAreLinkedOnceThePageIsFull(t *testing.T) {
	s := newSite(t)
	for i := range 3 {
		s.think(engine.Caller{Project: "app", Session: "big"}, engine.Thought{Text: strings.Repeat("Some words. ", 8000) + fmt.Sprint("End of ", i+1)})
	}
	s.expect("/sessions/big", http.StatusOK, "End of 1", "Read all of #2", "Read all of #3")
	s.lacks("/sessions/big", "End of 2", "End of 3")
	s.expect("/thoughts/3", http.StatusOK, "End of 3")
}

func TestMistakesSayWhatToDo(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	for path, advice := range map[string]string{
		"/search?since=soon":                        "such as 7d",
		"/search?q=" + strings.Repeat("a", 20_001):  "the limit is 20,000",
		"/workflows?until=later":                    "such as 7d",
		"/sessions?page=0":                          "from 1 to",
		"/projects?page=99999999999999999":          "from 1 to",
		"/sessions/slow-invoices?after=x":           "such as 12",
		"/thoughts/twelve":                          "(12)",
		"/workflows?status=done":                    "open, waiting",
		"/audit?code=nonsense":                      "skipped_stage",
		"/export?id=w3&format=pdf":                  "markdown, jsonl",
		"/export?id=w3&project=billing-api":         "not both",
		"/export?id=3&format=madr":                  "would be empty",
		"/export?project=billing-api&format=bundle": "one trace",
	} {
		s.expect(path, http.StatusBadRequest, advice)
	}
}
