package main_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

func TestBrowserReadsTheJournal(t *testing.T) {
	t.Parallel()
	b, h := newTab(t), newHome(t)
	var fetched atomic.Int64
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer elsewhere.Close()
	hostile := fmt.Sprintf("The parser drops ligatures.\n\n<script>window.ran = true; fetch('%[1]s/script')</script>\n\n"+
		"<img src='%[1]s/tag.png' onerror='window.ran = true'>\n\n[a link](javascript:window.ran=true) ![an image](%[1]s/image.png)\n\n%s",
		elsewhere.URL, strings.Repeat("unbroken", 40))

	token, server := h.token("laptop"), h.serveHTTP()
	for _, a := range []args{
		step(1, "context_analysis", hostile, "user_request", "Keep ligatures in titles", "project", "reader", "files", strings.Repeat("folder/", 20)+"parse.go"),
		step(2, "outcome_definition", "Every title survives a round trip.", "workflow", "w1", "project", "reader"),
	} {
		_, err := server.Call(token, occam, a)
		check(t, err)
	}

	b.load(http.StatusUnauthorized, chromedp.Navigate(server.URL+"/projects"))
	b.holds(`getComputedStyle(document.body).display === "grid"`) // the policy admits the page's own style
	b.signIn(http.StatusUnauthorized, "wrong")
	contains(t, b.text("[role=alert]"), "not known")
	b.signIn(http.StatusOK, token)
	b.holds(`location.pathname === "/projects"`)
	contains(t, b.text(".account"), "laptop")

	b.load(http.StatusOK, chromedp.SendKeys(chromedp.CSS("[name=q]"), "ligatures\n"))
	contains(t, b.text(".results mark"), "ligatures")
	b.load(http.StatusOK, click(".results .title"))
	contains(t, b.text("h1"), "Keep ligatures in titles")
	check(t, chromedp.Do(b.ctx, click(`.stage-path a[href="#entry-2"] .path-label`), chromedp.WaitReady(chromedp.CSS("#entry-2:target"))))

	inert := func() {
		t.Helper()
		contains(t, b.text("#entry-1"), "<script>window.ran", "a link", "an image")
		b.holds(`window.ran === undefined && !document.querySelector('script, main img, [href^="javascript:" i]')`)
	}
	b.load(http.StatusOK, click("#entry-1 .file"))
	contains(t, b.text("h1"), "parse.go")
	b.load(http.StatusOK, click(".results .title"))
	inert()
	export := b.download("html")
	contains(t, export, "thinklog-w1.html")
	b.load(http.StatusOK, chromedp.Navigate("file://"+export))
	inert()

	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(320, 800)))
	for _, path := range firstOrAll(
		"/search?q=unbroken&project=reader", "/", "/projects", "/projects/reader", "/projects/reader/decisions",
		"/sessions", "/workflows", "/workflows/w1", "/thoughts/1", "/audit?since=1d", "/live", "/search", "/projects/reader/file?path="+strings.Repeat("folder/", 20)+"parse.go",
	) {
		b.load(http.StatusOK, chromedp.Navigate(server.URL+path))
		b.holds("document.documentElement.scrollWidth <= 320 && window.ran === undefined")
	}
	b.load(http.StatusOK, chromedp.Navigate(server.URL+"/live"))
	_, err := server.Call(token, "think", args{"thought": hostile + " Again."})
	check(t, err)
	b.await(`document.querySelector("#entry-3")`)
	b.holds(`window.ran === undefined && !document.querySelector('#feed :is(script, img, [href^="javascript:" i])')`)
	if n := fetched.Load(); n != 0 {
		t.Errorf("the thought caused %d requests to another server", n)
	}

	b.load(http.StatusUnauthorized, click(".account button"))
	b.load(http.StatusUnauthorized, chromedp.Navigate(server.URL+"/workflows/w1"))
}

// openViewer returns a browser and the address of a viewer of h that needs no sign-in.
func openViewer(h home, options ...chromedp.ExecAllocatorOption) (tab, *driver.HTTP) {
	return newTab(h.t, options...), h.serveHTTP("--no-auth", "--no-related")
}

// runSteps sends the steps of one workflow of the project "app", in a session of its own.
func runSteps(t *testing.T, server *driver.HTTP, steps ...args) {
	t.Helper()
	session := rand.Text()
	for _, a := range steps {
		a["project"], a["session"] = "app", session
		if _, err := server.Call("", occam, a); !errors.Is(err, driver.ErrTool) { // which is a refusal
			check(t, err)
		}
	}
}

func blockingStep(number int) args {
	return step(number, "reporting_issue", "No access.", "issue_description", "The sandbox is down.", "next_thought_needed", false)
}

func TestBrowserFiltersListsBeforePaging(t *testing.T) {
	onlyThorough(t)
	t.Parallel()
	b, server := openViewer(newHome(t))
	for i := range 45 {
		steps := []args{step(1, "context_analysis", "Start.", "user_request", fmt.Sprint("Task ", i))}
		if i%6 == 0 {
			steps = append(steps, blockingStep(2))
		}
		runSteps(t, server, steps...)
	}
	b.load(http.StatusOK, chromedp.Navigate(server.URL+"/audit"))
	b.load(http.StatusOK, click(`.chips a[href*="blocked"]`))
	contains(t, b.text("main"), "8 findings in 45 workflows", "Task 0", "Task 42")

	b.load(http.StatusOK, chromedp.Navigate(server.URL+"/workflows"))
	b.load(http.StatusOK, click("[rel=next]"))
	contains(t, b.text(".pager"), "41–45 of 45 workflows")
	b.load(http.StatusOK, click(`.chips a[href*="blocked"]`))
	b.holds(`document.querySelectorAll(".rows > li").length === 8 && document.querySelectorAll(".rows .badge.red").length === 8`)
	b.load(http.StatusOK, click(".refine summary"), chromedp.SendKeys(chromedp.CSS("#since"), "1d\n"))
	contains(t, b.text(".chips [aria-current]"), "Blocked 8")
}

var pagesWithAForm = firstOrAll("/search?q=rates&", "/sessions?", "/workflows?", "/audit?", "/live?")

func TestBrowserFormAgreesWithTheResults(t *testing.T) {
	onlyThorough(t)
	t.Parallel()
	for name, option := range map[string]chromedp.ExecAllocatorOption{
		"Back loads the page again": chromedp.Flag("disable-back-forward-cache", true),
		"Back finds the page kept":  chromedp.Flag("enable-features", "NetworkService,NetworkServiceInProcess,CacheControlNoStoreEnterBackForwardCache"),
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.run("think", "--project", "app", "--tag", "cache", "Rates are cached.")
			b, server := openViewer(h, option)
			for _, path := range pagesWithAForm {
				b.load(http.StatusOK, chromedp.Navigate(server.URL+path+"tag=cache"))
				b.load(http.StatusOK, chromedp.SendKeys(chromedp.CSS("#project"), "app"), chromedp.SendKeys(chromedp.CSS("#since"), "7d\n"))
				b.holds(`location.search.includes("project=app&since=7d") && location.search.includes("tag=cache")`)
				b.eval("setTimeout(() => history.back(), 50)") // the answer must come before the page goes
				b.await(`!location.search.includes("7d") && document.readyState === "complete"`)
				b.await(`["project", "since", "tag"].map(id => document.getElementById(id).value).join() === ",,cache"`)
			}
		})
	}
}

func TestBrowserShowsAMistakeBesideItsField(t *testing.T) {
	onlyThorough(t)
	t.Parallel()
	h := newHome(t)
	h.run("think", "--project", "app", "Rates are cached.")
	b, server := openViewer(h)
	for _, path := range pagesWithAForm {
		b.load(http.StatusOK, chromedp.Navigate(server.URL+path+"project=app"))
		b.load(http.StatusBadRequest, chromedp.SendKeys(chromedp.CSS("#session"), "mistyped"), chromedp.SendKeys(chromedp.CSS("#since"), "7\n"))
		contains(t, b.text("#since + [role=alert]"), "such as 7d")
		contains(t, b.text("#session + [role=alert]"), "no such session")
		b.await(`document.activeElement.id === "since" && document.activeElement.value === "7" && document.getElementById("project").value === "app"`)
	}
}

func TestBrowserShowsAllOfALongWorkflow(t *testing.T) {
	onlyThorough(t)
	t.Parallel()
	b, server := openViewer(newHome(t))
	steps := []args{step(1, "context_analysis", "Start.", "user_request", "A long one")}
	for i := range 54 {
		steps = append(steps, step(2, "implementation", fmt.Sprint("Too early, try ", i)))
	}
	runSteps(t, server, append(steps, blockingStep(2))...)
	b.load(http.StatusOK, chromedp.Navigate(server.URL+"/workflows/w1"))
	b.holds(`document.querySelectorAll(".stage-path a").length === 56 && !document.querySelector('.menu a[href*="madr"]')`)
	b.load(http.StatusOK, click(".stage-path .path-blocked .path-label"))
	contains(t, b.text("#entry-56:target"), "The sandbox is down.")
	b.holds(`document.querySelectorAll(".stage-path a").length === 56`)
}

func TestBrowserLosesNoText(t *testing.T) {
	t.Parallel()
	const text = "| field | type | note |\n|---|---|---|\n| name | `string | null` | optional |\n\nIn __init__.py, wait 2**attempt or 3**n.\n\n**结论：**使用缓存"
	h := newHome(t)
	h.run("think", "--project", "app", text)
	b, server := openViewer(h)
	shown := []string{"string | null", "optional", "__init__.py, wait 2**attempt or 3**n.", "结论：使用缓存"}
	b.load(http.StatusOK, chromedp.Navigate(server.URL+"/search?q=attempt"))
	contains(t, b.text(".excerpt"), shown...)
	b.load(http.StatusOK, click(".results .title"))
	contains(t, b.text(".card"), shown...)
	check(t, chromedp.Do(b.ctx, click(".written summary")))
	if got := b.text(".written pre"); got != text {
		t.Errorf("as written: %q", got)
	}
	b.load(http.StatusOK, chromedp.Navigate("file://"+b.download("html")))
	contains(t, b.text("#entry-1"), shown...)
}

// TestBrowserExplainsAProjectByKeyboard goes from a project's brief to a decision's history, on a phone's screen and without a pointer.
func TestBrowserExplainsAProjectByKeyboard(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	think := func(arguments ...string) { h.run(append([]string{"think", "--project", "app"}, arguments...)...) }
	think("## Decision\nCache rates in Redis.")
	think("--about", "1", "--outcome", "failed", "Redis failed over twice.")
	think("--supersedes", "1", "--session", "later", "## Decision\nCache rates in process.")
	think("--tag", "rule", "Amounts are integer cents.")
	think("--tag", "question", "Which rate do refunds use?")
	h.run("import", "--from", "adr", "--project", "app", h.file("adr/0001-queue.md",
		"# Pick a queue\n\nDate: 2024-03-02\n\n## Status\nAccepted\n\n## Decision\nWe use **Postgres** with [`SKIP LOCKED`](https://example.com/a), for now.\n\n### Costs\n- polling"))
	b, server := openViewer(h)
	runSteps(t, server, step(1, "context_analysis", "Start.", "user_request", "Speed up refunds"))
	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(320, 700)))
	follow := func(selector string) {
		t.Helper()
		b.tabTo(selector)
		b.load(http.StatusOK, chromedp.KeyEvent("\r"))
		b.holds("document.documentElement.scrollWidth <= 320")
	}
	b.load(http.StatusOK, chromedp.Navigate(server.URL))
	follow(`.tiles .title`)
	b.holds(`document.querySelector(".head").nextElementSibling.matches(".brief")`)
	contains(t, strings.Join(strings.Fields(b.text(".brief")), " "), "All rules Amounts are integer cents.", "Decision log Cache rates in process.",
		"Search for more Cache rates in Redis. Redis failed over twice.", "All questions Which rate", "All 1 open Speed up refunds")

	follow(`.brief a[href$="/decisions"]`)
	b.holds(`document.querySelector("#entry-6 .title").innerText === "Pick a queue"`)
	b.holds(`document.querySelector("#entry-6 .gist").innerText === "We use Postgres with SKIP LOCKED, for now."`)
	follow(`#entry-3 .title`)
	b.holds(`[...document.querySelectorAll(".history > li")].map(row => row.className).join() === "failed,report,stands here"`)
	// The replacement is straight below the failed decision, on an unbroken line. The report is to the side.
	b.holds(`(([first, report, last]) => first.x === last.x && report.x > first.x)(
		[...document.querySelectorAll(".history circle")].map(c => c.getBoundingClientRect()).map(r => ({x: r.x + r.width / 2})))`)
	b.holds(`Math.abs(document.querySelector(".report line").getBoundingClientRect().height - document.querySelector(".report").offsetHeight) < 2`)

	b.tabTo(".menu summary")
	check(t, chromedp.Do(b.ctx, chromedp.KeyEvent("\r")))
	b.tabTo(`.menu a[href*="madr"]`)
	b.holds("document.activeElement.getBoundingClientRect().left >= 0")

	follow(`a[href="/sessions/later"]`)
	b.load(http.StatusOK, chromedp.Navigate("file://"+b.download("html")))
	contains(t, b.text("#entry-3 header"), "Supersedes #1 (not in this export)")
	b.holds(`[...document.querySelectorAll('a[href^="#"]')].every(a => document.querySelector(a.hash))`)
}

func TestBrowserFollowsThinkingAsItIsWritten(t *testing.T) {
	t.Parallel()
	b, h := newTab(t), newHome(t)
	h.run("think", "--project", "app", "The first thought.")
	token, server := h.token("laptop"), h.serveHTTP()
	b.load(http.StatusUnauthorized, chromedp.Navigate(server.URL+"/live?project=app"))
	b.signIn(http.StatusOK, token)
	b.tabTo("#entry-1 a")

	h.run("think", "--project", "other", "Of another project.")
	h.run("think", "--project", "app", "The code is swordfish.")
	b.await(`document.querySelector("#feed > :first-child").innerText.includes("swordfish")`)
	b.holds(`document.activeElement.matches("#entry-1 a") && !document.querySelector("#entry-2")`)
	contains(t, b.text("[role=status]"), "#3")

	h.run("erase", "3", "--yes")
	b.await(`!document.body.innerText.includes("swordfish")`)

	check(t, chromedp.Do(b.ctx, click("#pause")))
	h.run("think", "--project", "app", "--supersedes", "1", "Written during the pause.")
	b.eval(`setTimeout(() => window.waited = true, 2500)`)
	b.await("window.waited")
	lacks(t, b.text("#feed"), "during the pause")
	check(t, chromedp.Do(b.ctx, click("#pause")))
	b.await(`document.querySelector("#entry-1").innerText.includes("Superseded by")`)

	h.run("token", "revoke", "laptop")
	b.await(`document.querySelector("[role=status]").innerText.includes("sign-in has ended") && !document.querySelector(".card")`)
}
