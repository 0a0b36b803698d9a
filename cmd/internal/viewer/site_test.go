package viewer_test

import (
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/viewer"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// site is a viewer on a journal of its own.
type site struct {
	t       testing.TB
	home    string
	engine  *engine.Engine
	handler http.Handler
	reader  engine.Caller
	now     time.Time // of the next entry
	log     strings.Builder
}

func newSite(t testing.TB) *site {
	s := &site{t: t, home: t.TempDir(), now: time.Now()}
	s.engine = engine.Open(engine.Config{Home: s.home, Database: postgrestest.Database(t), Remote: true, NoRelated: true, Patience: time.Minute, Now: func() time.Time { return s.now }})
	t.Cleanup(func() { s.engine.Close() })
	s.handler = viewer.New(s.engine, func(*http.Request) engine.Caller { return s.reader }, slog.New(slog.NewTextHandler(&s.log, nil)))
	return s
}

// limitTo makes the reader the holder of a token for one project.
func (s *site) limitTo(project string) {
	s.t.Helper()
	secret, err := s.engine.AddToken(s.t.Context(), engine.Token{Name: "guest", Projects: []string{project}})
	if err == nil {
		s.reader, err = s.engine.Authenticate(s.t.Context(), secret)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) think(c engine.Caller, thought engine.Thought) int64 {
	s.t.Helper()
	r, err := s.engine.Think(s.t.Context(), c, thought)
	if err != nil {
		s.t.Fatal(err)
	}
	return r.ID
}

// run sends the steps of one workflow, a few minutes apart, and returns its handle.
func (s *site) run(c engine.Caller, steps ...engine.Step) (handle string) {
	s.t.Helper()
	number := 1
	for _, step := range steps {
		step.Workflow, step.Number = handle, number
		g, err := s.engine.Step(s.t.Context(), c, step)
		if err != nil {
			s.t.Fatal(err)
		}
		if !g.Refused() {
			handle, number = g.Workflow, number+1
		}
		s.now = s.now.Add(3 * time.Minute)
	}
	return handle
}

func (s *site) do(method, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, httptest.NewRequestWithContext(s.t.Context(), method, path, nil))
	return w
}

// expect gets a page, checks its status and that it holds each of the texts, and returns it.
func (s *site) expect(path string, status int, texts ...string) string {
	s.t.Helper()
	w := s.do(http.MethodGet, path)
	body := w.Body.String()
	if w.Code != status {
		s.t.Fatalf("%s: status %d, want %d\n%s\n%s", path, w.Code, status, &s.log, body)
	}
	for _, text := range texts {
		if !strings.Contains(body, text) {
			s.t.Errorf("%s lacks %q:\n%s", path, text, body)
		}
	}
	return body
}

func (s *site) lacks(path string, texts ...string) {
	s.t.Helper()
	body := s.expect(path, http.StatusOK)
	for _, text := range texts {
		if strings.Contains(body, text) {
			s.t.Errorf("%s holds %q", path, text)
		}
	}
}

var localLink = regexp.MustCompile(`(?:href|src)="([/#][^"]*)"`)

// crawl follows every link from the overview on, and returns the answers by address.
// Each must succeed, and have the element that the link points to.
func (s *site) crawl() map[string]string {
	s.t.Helper()
	pages := map[string]string{"/": s.expect("/", http.StatusOK)}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		for _, m := range localLink.FindAllStringSubmatch(pages[queue[0]], -1) {
			path, id, _ := strings.Cut(html.UnescapeString(m[1]), "#")
			if path == "" {
				path = queue[0]
			}
			if _, seen := pages[path]; !seen {
				pages[path] = s.expect(path, http.StatusOK)
				if !strings.HasPrefix(path, "/export") {
					queue = append(queue, path)
				}
			}
			if id != "" && !strings.Contains(pages[path], `id="`+id+`"`) {
				s.t.Errorf("%s links to %s, which has no such element", queue[0], m[1])
			}
		}
	}
	return pages
}

// linkTo returns where a page's link to the "next" or the "prev" one leads, or "".
func linkTo(rel, page string) string {
	if m := regexp.MustCompile(`rel="` + rel + `" href="([^"#]*)`).FindStringSubmatch(page); m != nil {
		return html.UnescapeString(m[1])
	}
	return ""
}

func TestMain(m *testing.M) { os.Exit(postgrestest.Run(m)) }
