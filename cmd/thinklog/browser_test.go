package main_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

func newTab(t *testing.T, more ...chromedp.ExecAllocatorOption) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // the sandbox refuses to run as root
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
	)
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute) // ends a wait for what never comes
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(options, more...)...)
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

// await waits until a condition holds, also across the loading of a page.
func (b tab) await(condition string) {
	b.t.Helper()
	for {
		result, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if result {
			return
		} else if b.ctx.Err() != nil {
			b.t.Fatalf("never true: %s: %v", condition, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// tabTo presses the Tab key until the focus is on what selector finds, and checks that it can be seen there.
func (b tab) tabTo(selector string) {
	b.t.Helper()
	for presses := 0; b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) != "true"; presses++ {
		if presses == 200 {
			b.t.Fatalf("the Tab key does not reach %s at %s", selector, b.eval("location"))
		}
		check(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent("\t")))
	}
	b.holds(`getComputedStyle(document.activeElement).outlineStyle !== "none"`)
}

// signIn fills in the sign-in page.
func (b tab) signIn(status int, secret string) {
	b.t.Helper()
	b.load(status, chromedp.SendKeys(chromedp.CSS("#token"), secret), click("form button"))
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
