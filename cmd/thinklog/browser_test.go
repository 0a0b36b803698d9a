package main_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// findChromium skips the test on a machine without a browser, unless one is required.
func findChromium(t *testing.T) string {
	t.Helper()
	if named := os.Getenv("THINKLOG_BROWSER"); named != "" {
		path, err := exec.LookPath(named)
		check(t, err)
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const why = "no chromium, chromium-browser or google-chrome is on PATH, and THINKLOG_BROWSER names no other"
	if os.Getenv("THINKLOG_REQUIRE_BROWSER") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
	return ""
}

// tab is a headless browser with a profile of its own, whose helpers fail the test.
type tab struct {
	ctx context.Context
	t   *testing.T
}

func newTab(t *testing.T) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // the sandbox refuses to run as root
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
	)
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute) // ends a wait for what never comes
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return tab{ctx, t}
}

// load does what leads to another page, and waits until that has loaded with this status.
func (b tab) load(status int, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	check(b.t, err)
	if int(response.Status) != status {
		b.t.Fatalf("%s: status %v, want %d:\n%s", response.URL, response.Status, status, b.text("body"))
	}
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(b.t, err)
	return result
}

// text returns what the first element that selector finds shows. It does not wait for one.
func (b tab) text(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

func (b tab) holds(condition string) {
	b.t.Helper()
	if b.eval(condition) != "true" {
		b.t.Errorf("not true at %s: %s", b.eval("location"), condition)
	}
}

// download chooses a format from the page's export menu, and returns the path of the file.
func (b tab) download(format string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir, EventsEnabled: new(true),
	})
	check(b.t, err)
	progress := chromedp.BrowserEvents(b.ctx, cdpbrowser.DownloadProgress)
	check(b.t, chromedp.Do(b.ctx, click(".menu summary"), click(`.menu a[href*="format=`+format+`"]`)))
	for event, err := range progress {
		if check(b.t, err); event.State != "inProgress" {
			break
		}
	}
	saved, err := filepath.Glob(filepath.Join(dir, "*"))
	if check(b.t, err); len(saved) != 1 {
		b.t.Fatalf("the download left %q, want one file", saved)
	}
	return saved[0]
}

func TestBrowserReadsTheJournal(t *testing.T) {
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

	signIn := func(status int, secret string) {
		t.Helper()
		b.load(status, chromedp.SendKeys(chromedp.CSS("#token"), secret), click("form button"))
	}
	b.load(http.StatusUnauthorized, chromedp.Navigate(server.URL+"/projects"))
	b.holds(`getComputedStyle(document.body).display === "grid"`) // the policy admits the page's own style
	signIn(http.StatusUnauthorized, "wrong")
	contains(t, b.text("[role=alert]"), "not known")
	signIn(http.StatusOK, token)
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

	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(390, 800)))
	for _, path := range []string{
		"/", "/search?q=unbroken&project=reader", "/projects", "/projects/reader", "/projects/reader/decisions",
		"/sessions", "/workflows", "/workflows/w1", "/thoughts/1", "/audit", "/projects/reader/file?path=" + strings.Repeat("folder/", 20) + "parse.go",
	} {
		b.load(http.StatusOK, chromedp.Navigate(server.URL+path))
		b.holds("document.documentElement.scrollWidth <= 390 && window.ran === undefined")
	}
	if n := fetched.Load(); n != 0 {
		t.Errorf("the thought caused %d requests to another server", n)
	}

	b.load(http.StatusUnauthorized, click(".account button"))
	b.load(http.StatusUnauthorized, chromedp.Navigate(server.URL+"/workflows/w1"))
}

func TestBrowserSignsInOnceByLink(t *testing.T) {
	first, second, h := newTab(t), newTab(t), newHome(t)
	h.run("think", "--project", "reader", "Titles keep their ligatures.")
	ui := h.Command("ui", "--no-open")
	stdout, err := ui.StdoutPipe()
	check(t, err)
	check(t, ui.Start())
	t.Cleanup(func() {
		check(t, ui.Process.Signal(syscall.SIGTERM))
		check(t, ui.Wait())
	})
	link, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	link = strings.TrimSpace(link)

	first.load(http.StatusOK, chromedp.Navigate(link))
	contains(t, first.text("main"), "Titles keep their ligatures.")
	second.load(http.StatusUnauthorized, chromedp.Navigate(link))
	contains(t, second.text("[role=alert]"), "used already")
	second.load(http.StatusUnauthorized, chromedp.Navigate(first.eval("location")))
	first.load(http.StatusOK, chromedp.Reload())
}
