//go:build unix

package main_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestReviewOfWhatWasDistilled(t *testing.T) {
	t.Parallel()
	h, d := refundShop(t)
	contains(t, h.run("review"), "1 thought to review", "newly distilled", "drawn from #1")
	contains(t, h.run("stats", "--since", "2020-01-01"), "1 conversation with 2 turns", "1 thought from 2 entries, in 1 call")
	h.run("pin", "3")
	contains(t, h.run("review"), "Nothing in shop")

	const request = "From now on a refund always goes back to the card"
	h.talk("later", 5, request)
	d.run(thoughts(args{"kind": "rule", "text": "Refunds go back to the card.", "from": []int{5}, "quote": request, "supersedes": []int{3}}))
	contains(t, h.run("review"), "#6 ", "would replace #3, which holds until you keep this one: Refunds become")
	lacks(t, h.run("brief"), "to the card")
	contains(t, h.run("review", "--keep", "6"), "It now replaces #3")
	contains(t, section(h.run("brief"), "Pinned"), "to the card")
	contains(t, h.run("review"), "Nothing in shop")
	h.run("review", "--keep", "6", "--undo")
	contains(t, section(h.run("brief"), "Pinned"), "store credit")
	h.run("review", "--keep", "3")
	contains(t, h.run("review"), "Nothing in shop")
	h.run("verify")
}

func TestOnlyAWriterOnTheSameSiteMayTend(t *testing.T) {
	t.Parallel()
	h := shop(t)
	h.run("think", rest)
	h.run("think", "--project", "other", "Another project's thought.")
	writer, reader, s := h.token("ann", "--project", "shop"), h.token("bob", "--read-only"), h.serveHTTP()
	post := func(want int, path, token string, form url.Values, headers ...string) string {
		t.Helper()
		r, err := s.Do(http.MethodPost, path, token, []byte(form.Encode()), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
		if check(t, err); r.Status != want {
			t.Fatalf("POST %s: got %d, want %d: %s", path, r.Status, want, r.Body)
		}
		return r.Body
	}
	post(http.StatusUnauthorized, "/thoughts/1/retract", "", nil)
	post(http.StatusForbidden, "/thoughts/1/retract", reader, nil)
	post(http.StatusForbidden, "/thoughts/1/edit", reader, url.Values{"text": {"x"}})
	post(http.StatusForbidden, "/thoughts/1/retract", writer, nil, "Sec-Fetch-Site", "cross-site")
	post(http.StatusForbidden, "/thoughts/1/retract", writer, nil, "Origin", "http://other.example")
	post(http.StatusNotFound, "/thoughts/2/retract", writer, nil)
	post(http.StatusBadRequest, "/thoughts/1/erase", writer, nil)
	contains(t, post(http.StatusBadRequest, "/thoughts/1/edit", writer, url.Values{"text": {"<b>typed</b>"}, "expires": {"soonish"}}), "&lt;b&gt;typed", "nothing was recorded")
	for token, offered := range map[string]func(*testing.T, string, ...string){writer: contains, reader: lacks} {
		for _, path := range []string{"/thoughts/1", "/projects/shop"} {
			r, err := s.Do(http.MethodGet, path, token, nil)
			check(t, err)
			offered(t, r.Body, "/thoughts/1/retract")
		}
	}
	r, err := s.Do(http.MethodGet, "/thoughts/1/retract", writer, nil)
	if check(t, err); r.Status != http.StatusNotFound || len(h.entries()) != 2 {
		t.Fatalf("got %d and %d entries, want nothing recorded", r.Status, len(h.entries()))
	}
	_, err = s.Do(http.MethodPost, "/thoughts/1/pin", writer, nil)
	check(t, err)
	if last := h.entries()[2]; last.Author != "ann" || last.Client != "viewer" || last.Pins == nil {
		t.Errorf("got %+v, want a pin by ann", last)
	}
}

func TestBrowserReview(t *testing.T) {
	t.Parallel()
	b, h := newTab(t), shop(t)
	for _, name := range []string{"alpha", "beta", "gamma", "delta"} {
		h.run("think", "--file", "old/"+name+".py", "## Decision\nAbout "+name+".")
		h.commit("old/"+name+".py", name+" = 1\n")
	}
	h.git("shop", "rm", "-r", "old")
	h.git("shop", "commit", "-m", "Drop the old code")
	link := h.ui()
	b.load(http.StatusOK, chromedp.Navigate(link))
	b.load(http.StatusOK, click(`nav a[href="/review"]`))
	press := func(key string) {
		t.Helper()
		b.await(`document.readyState === "complete" && document.activeElement.matches(".item")`)
		b.load(http.StatusOK, chromedp.KeyEvent(key))
	}
	contains(t, b.text(".item"), "Code changed: old/delta.py is gone", "About delta")
	press("k")
	contains(t, b.text(".notice"), "Kept #4")
	press("r")
	contains(t, b.text(".notice"), "Retracted #3")
	b.tabTo(".notice button")
	b.load(http.StatusOK, chromedp.KeyEvent("\r"))
	b.await(`document.readyState === "complete" && document.activeElement.matches(".item")`)
	check(t, chromedp.Do(b.ctx, chromedp.KeyEvent("n")))
	press("e")
	b.await(`document.activeElement.matches("textarea")`)
	b.eval(`document.activeElement.setSelectionRange(1000, 1000)`)
	check(t, chromedp.Do(b.ctx, chromedp.KeyEvent(" Kept <elsewhere>.")))
	b.tabTo(".editor button")
	b.load(http.StatusOK, chromedp.KeyEvent("\r"))
	contains(t, b.text("main"), "Saved as #8", "2 thoughts")
	contains(t, h.run("show", "8"), "About beta. Kept <elsewhere>.", "on main")

	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
	const fits = `document.documentElement.scrollWidth <= 360 && [...document.querySelectorAll(".tend .button")].every(e => e.offsetHeight >= 40)`
	b.holds(fits)
	b.load(http.StatusOK, click(`[formaction="/thoughts/1/pin"]`))
	b.load(http.StatusOK, click(`.lead .project`))
	b.holds(fits)
	contains(t, b.text(".brief section"), "Pinned", "About alpha")
	contains(t, b.text(`[aria-label="What thinklog did"]`), "Conversations captured", "0 hook answers in 30 days")
	b.load(http.StatusOK, click(`[formaction="/thoughts/1/unpin"]`))
	b.load(http.StatusOK, click(`#entry-1 .title`))
	b.load(http.StatusOK, click(`[formaction="/thoughts/1/retract"]`))
	b.holds(fits)
	contains(t, b.text(".tend"), "Bring back")
	lacks(t, h.run("brief"), "alpha")
}
