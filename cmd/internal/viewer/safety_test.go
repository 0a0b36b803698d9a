package viewer_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/cmd/internal/viewer"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

const hostile = `"'></title><script>alert(1)</script><img src=x onerror=alert(1)>`

// active matches markup that would run or fetch something, or that the policy would block.
var active = regexp.MustCompile(`<script|<img src=x|<img src="http|href="javascript|<[^<>"]* (on\w+|style)=|" (on\w+|style)=|ZgotmplZ`)

var ownScript = regexp.MustCompile(`<script type="module" src="/static/\w+\.js"></script>`)

func TestHostileTextStaysText(t *testing.T) {
	s := newSite(t)
	s.reader.Author = hostile
	c := engine.Caller{Author: hostile, Client: hostile, Project: hostile, Session: hostile}
	text := "## Decision\n" + hostile + " [a](javascript:alert(1)) ![b](http://example.invalid/b.png)"
	first := s.think(c, engine.Thought{Text: text, Tags: []string{hostile}, Files: []string{hostile, "../..", "a?b#c&d"}})
	s.think(c, engine.Thought{Text: text + " again", Supersedes: []int64{first}})
	s.run(c,
		engine.Step{Stage: "context_analysis", Request: text, Thought: text, Asks: true, Questions: []string{text}},
		engine.Step{Stage: "context_analysis", Thought: text, Answer: text},
		engine.Step{Stage: "implementation", Thought: text},
		engine.Step{Stage: "reporting_issue", Thought: text, Issue: text, Final: true},
	)
	pages := s.crawl()
	for _, key := range []string{"q", "tag", "project", "session", "since", "file", "branch"} {
		path := "/search?" + key + "=" + strings.ReplaceAll(hostile, " ", "+")
		pages[path] = s.do(http.MethodGet, path).Body.String()
	}
	for path, page := range pages {
		if strings.HasPrefix(path, "/export") || strings.HasPrefix(path, "/static") {
			continue
		}
		if found := active.FindString(ownScript.ReplaceAllString(page, "")); found != "" {
			t.Errorf("%s holds %q", path, found)
		}
	}
	s.expect("/thoughts/1", http.StatusOK, "&lt;script&gt;alert(1)")
}

func TestAwkwardNamesKeepTheirLinks(t *testing.T) {
	for _, name := range []string{
		"a/b", "a//b/", "a/../b", "x/decisions", "..", "~..", "100%", "%2F", "why?#&=+", "two words", `a\b`, "請求書", "חשבון", ".", "/", "s:s:x",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			r, err := s.engine.Think(t.Context(), engine.Caller{Project: name, Session: name}, engine.Thought{Text: "## Decision\nKeep it.", Tags: []string{name}})
			if err != nil {
				t.Fatal(err)
			}
			var titles []string
			for _, page := range s.crawl() {
				titles = append(titles, html.UnescapeString(regexp.MustCompile(`<title>.*</title>`).FindString(page)))
			}
			for _, want := range []string{r.Project, "Decisions of " + r.Project, "Session " + r.Session} {
				if !strings.Contains(strings.Join(titles, ""), "<title>"+want+" · ") {
					t.Errorf("no link leads to the page %q", want)
				}
			}
		})
	}
}

// A limited token's pages are the same before and after another project comes to be, so they hold nothing of it.
func TestLimitedTokenSeesNothingOfOtherProjects(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	s.limitTo("billing-api")
	look := func() map[string]string {
		pages := s.crawl()
		for _, path := range []string{"/search?q=cache", "/search?q=wallet", "/search?tag=images", "/export?format=jsonl"} {
			pages[path] = s.expect(path, http.StatusOK)
		}
		return pages
	}
	before := look()
	blocked := s.seedStorefront()
	s.think(engine.Caller{Author: "laptop", Client: "claude-code", Project: "storefront", Session: "slow-invoices"}, engine.Thought{Text: "A session can span projects."})
	if diff := cmp.Diff(before, look()); diff != "" {
		t.Errorf("pages changed (-before +after):\n%s", diff)
	}

	absent := s.do(http.MethodGet, "/thoughts/999")
	for _, path := range []string{
		"/thoughts/13", "/workflows/" + blocked, "/workflows/w999", "/workflows/3", "/thoughts/w3", "/projects/storefront", "/projects/absent",
		"/projects/storefront/decisions", "/projects/storefront/file?path=a.go", "/sessions/nightly-upgrade", "/sessions/absent", "/export?id=13", "/export?project=storefront",
		"/absent", "/static/", "/templates/frame.html",
	} {
		if got := s.do(http.MethodGet, path); got.Code != http.StatusNotFound || got.Body.String() != absent.Body.String() || !cmp.Equal(got.Header(), absent.Header()) {
			t.Errorf("%s: status %d, or an answer unlike that for an absent thought", path, got.Code)
		}
	}
	for _, list := range []string{"/search?q=cache&", "/search?", "/sessions?", "/workflows?", "/audit?", "/live?"} {
		for filter, name := range map[string]string{"project=": "storefront", "session=": "nightly-upgrade"} {
			forbidden, absent := s.expect(list+filter+name, http.StatusNotFound), s.expect(list+filter+"absent-name", http.StatusNotFound)
			if diff := cmp.Diff(strings.ReplaceAll(absent, "absent-name", name), forbidden); diff != "" {
				t.Errorf("%s%s (-absent +forbidden):\n%s", list, filter, diff)
			}
		}
	}
	s.lacks("/workflows/w3", "format=bundle")
	s.expect("/export?id=w3&format=bundle", http.StatusForbidden, "not limited")
	s.expect("/", http.StatusOK, `action="/signout" method="post"`, ">guest<")
}

func checkHeaders(t *testing.T, h http.Header, allowed string) {
	t.Helper()
	for name, want := range map[string]string{
		"Content-Security-Policy": "default-src 'none'; " + allowed + "; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
		"X-Content-Type-Options":  "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store",
	} {
		if got := h.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestEveryAnswerIsProtectedAndOnlyReads(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	for _, path := range []string{"/", "/workflows/w3", "/absent", "/thoughts/x", "/static/base.css", "/static/icon.svg", "/export?id=w3&format=html"} {
		get, head, post := s.do(http.MethodGet, path), s.do(http.MethodHead, path), s.do(http.MethodPost, path)
		checkHeaders(t, get.Header(), "style-src 'self'; img-src 'self'")
		if head.Code != get.Code || !cmp.Equal(head.Header(), get.Header()) {
			t.Errorf("%s: HEAD and GET differ", path)
		}
		if post.Code != http.StatusMethodNotAllowed {
			t.Errorf("POST %s: status %d", path, post.Code)
		}
	}
	checkHeaders(t, s.do(http.MethodGet, "/live").Header(), "style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'")
}

func TestFailureIsLoggedWithoutTheQuery(t *testing.T) {
	postgrestest.OnlySQLite(t)
	s := newSite(t)
	if err := os.WriteFile(filepath.Join(s.home, "journal.db"), []byte(strings.Repeat("not a journal", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	s.expect("/search?q=swordfish", http.StatusInternalServerError, "thinklog doctor")
	if log := s.log.String(); !strings.Contains(log, "route=/search") || strings.Contains(log, "swordfish") {
		t.Errorf("log: %s", log)
	}
}

func TestSignIn(t *testing.T) {
	w := httptest.NewRecorder()
	viewer.SignIn(w, http.StatusUnauthorized, "Wrong token"+hostile, "/audit?a=1&b="+hostile)
	page := w.Body.String()
	if w.Code != http.StatusUnauthorized || active.MatchString(page) || strings.Contains(page, "/static/") {
		t.Errorf("status %d:\n%s", w.Code, page)
	}
	for _, want := range []string{`action="/signin" method="post"`, `name="token"`, `name="next" value="/audit?a=1&amp;b=`, "Wrong token", "thinklog token add NAME"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	sum := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]))
	checkHeaders(t, w.Header(), fmt.Sprintf("style-src 'sha256-%s'; img-src data:", base64.StdEncoding.EncodeToString(sum[:])))
}

// FuzzAddress reaches the readers of ids, paths, periods and questions. No address may make a page fail or hold active markup.
func FuzzAddress(f *testing.F) {
	s := newSite(f)
	s.seedBilling()
	f.Add("what did we decide in billing-api last week", "app/db.py:3-9", "w3")
	f.Add("#2", "7d", "@1a2b3c4d")
	f.Fuzz(func(t *testing.T, query, value, id string) {
		query, value, id = url.QueryEscape(query), url.QueryEscape(value), url.QueryEscape(id)
		for _, path := range []string{
			"/search?q=" + query, "/search?file=" + value, "/workflows?since=" + value + "&session=" + id,
			"/projects/billing-api/file?path=" + value, "/export?format=html&id=" + id,
		} {
			w := httptest.NewRecorder()
			s.handler.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
			if page := ownScript.ReplaceAllString(w.Body.String(), ""); w.Code >= http.StatusInternalServerError || strings.Contains(page, "<script") {
				t.Errorf("%s: status %d\n%s", path, w.Code, &s.log)
			}
		}
	})
}
