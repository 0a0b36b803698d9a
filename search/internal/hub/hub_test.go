package hub

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain names a proxy before net/http reads the environment. Requests to loopback addresses do not use it.
func TestMain(m *testing.M) {
	os.Setenv("HTTPS_PROXY", "http://proxy.invalid")
	os.Setenv("NO_PROXY", "direct.invalid")
	m.Run()
}

func TestProxyComesFromTheEnvironment(t *testing.T) {
	d := start(t, Client{}, Repo{Name: model}, t.TempDir())
	proxy, err := d.transport.Proxy(&http.Request{URL: d.endpoint})
	if err != nil || proxy == nil || proxy.Host != "proxy.invalid" {
		t.Errorf("the proxy is %v (%v)", proxy, err)
	}
}

func TestFilesComeFromOneCommit(t *testing.T) {
	h, dir := newFakeHub(t), t.TempDir()
	d := h.start(t, dir)
	if _, err := d.Fetch(t.Context(), "absent.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error for a missing file is %v", err)
	}
	h.locked(func() { h.main = newCommit })
	wantFile(t, d, weights, oldCommit)
	path := wantFile(t, d, config, oldCommit)
	if path != filepath.Join(d.Folder(), config) {
		t.Errorf("the file is at %s, and the folder is %s", path, d.Folder())
	}

	wantFile(t, h.start(t, dir), weights, newCommit)
	if _, err := os.Stat(path); err == nil {
		t.Error("a file of the old commit is still in the folder")
	}
}

func TestRenamedModelAndRevisionWithSlashes(t *testing.T) {
	d := start(t, Client{Endpoint: newFakeHub(t).url + "/"}, Repo{Name: "owner/renamed", Revision: "refs/pr/1"}, t.TempDir())
	wantFile(t, d, weights, newCommit)
}

func TestPinnedHashes(t *testing.T) {
	h := newFakeHub(t)
	d := start(t, Client{Endpoint: h.url}, Repo{Name: model, SHA256: map[string]string{
		weights: hashOf(content(oldCommit, weights)),
	}}, t.TempDir())
	wantFile(t, d, weights, oldCommit)
	if _, err := d.Fetch(t.Context(), config); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error for a file that is not pinned is %v", err)
	}

	d = start(t, Client{Endpoint: h.url}, Repo{Name: model, SHA256: map[string]string{
		weights: hashOf("other"), config: hashOf("other"), "absent": hashOf("other"), "blank": "",
	}}, t.TempDir())
	for name, words := range map[string]string{weights: "is pinned", config: "was deleted", "absent": "lacks", "blank": "not a SHA-256"} {
		_, err := d.Fetch(t.Context(), name)
		wantError(t, err, words)
		if errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the pinned file %s is reported as absent", name)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for _, c := range []struct {
		client Client
		repo   Repo
		want   string
	}{
		{repo: Repo{Name: "model"}, want: "owner/name"},
		{repo: Repo{Name: "../model"}, want: "owner/name"},
		{repo: Repo{Name: "a/b/c"}, want: "owner/name"},
		{repo: Repo{Revision: ".."}, want: "not a revision"},
		{client: Client{Token: secret + "\nmore"}, want: "HF_TOKEN"},
		{client: Client{Endpoint: "hub.invalid"}, want: "HF_ENDPOINT"},
		{client: Client{Endpoint: "ftp://me:" + secret + "@hub.invalid"}, want: "HF_ENDPOINT"},
		{client: Client{Endpoint: "https://me:" + secret + "%@hub.invalid"}, want: "HF_ENDPOINT"},
		{client: Client{Endpoint: "https://me:1/" + secret + "@hub.invalid"}, want: "HF_ENDPOINT"},
		{client: Client{Endpoint: "https://hub.invalid?key=" + secret}, want: "HF_ENDPOINT"},
	} {
		c.repo.Name = cmp.Or(c.repo.Name, model)
		_, err := c.client.Download(c.repo, t.TempDir())
		wantError(t, err, c.want)
	}
	d := newFakeHub(t).start(t, t.TempDir())
	for _, name := range []string{"", ".", "..", "../source", "a/../../b", "/a", `..\a`, "a//b", "a\x00"} {
		_, err := d.Fetch(t.Context(), name)
		wantError(t, err, "not the name of a file")
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"private":       {answer(401), "check the name, or set HF_TOKEN"},
		"no model":      {answer(404, "X-Error-Code", "RepoNotFound"), "check the name, or set HF_TOKEN"},
		"no revision":   {answer(404, "X-Error-Code", "RevisionNotFound"), "no revision main"},
		"gated":         {answer(403, "X-Error-Code", "GatedRepo"), "accept its terms"},
		"busy":          {answer(429), "try again later"},
		"proxy":         {answer(407), "HTTPS_PROXY"},
		"not a hub":     {answer(200), "does not answer as a hub"},
		"bad commit":    {answer(200, commitHeader, "../x"), "does not answer as a hub"},
		"redirect loop": {answer(302, "Location", "/?signature="+secret), "too many times"},
		"bad redirect":  {answer(302, "Location", "/%zz?signature="+secret), "not valid"},
		"no answer":     {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "check the network, HTTPS_PROXY or HF_ENDPOINT"},
		"commit changes": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(commitHeader, map[string]string{http.MethodHead: oldCommit, http.MethodGet: newCommit}[r.Method])
		}, "another commit"},
	} {
		t.Run(name, func(t *testing.T) {
			endpoint := strings.Replace(serve(t, c.handler), "//", "//me:"+secret+"@", 1)
			_, err := start(t, Client{Endpoint: endpoint, Token: secret}, Repo{Name: model}, t.TempDir()).Fetch(t.Context(), weights)
			wantError(t, err, c.want)
			if errors.Is(err, fs.ErrNotExist) {
				t.Error("the file is reported as absent")
			}
		})
	}
}

func TestRedirectFromHTTPSToHTTPIsRefused(t *testing.T) {
	server := httptest.NewTLSServer(answer(http.StatusFound, "Location", newFakeHub(t).url))
	defer server.Close()
	d := start(t, Client{Endpoint: server.URL}, Repo{Name: model}, t.TempDir())
	d.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	_, err := d.Fetch(t.Context(), weights)
	wantError(t, err, "not HTTPS")
}

func TestTokenDoesNotFollowARedirect(t *testing.T) {
	h := newFakeHub(t)
	wantFile(t, start(t, Client{Endpoint: h.url, Token: secret + "\n"}, Repo{Name: model}, t.TempDir()), weights, oldCommit)
	h.locked(func() {
		if h.hubAuth != "Bearer "+secret || h.fileAuth != "" {
			t.Errorf("the hub got %q and the second server %q", h.hubAuth, h.fileAuth)
		}
	})
}

// TestWhoGetsCredentials sends none of its requests.
func TestWhoGetsCredentials(t *testing.T) {
	for _, c := range []struct{ endpoint, target, want string }{
		{"https://hub.invalid", "https://hub.invalid/a", "Bearer"},
		{"https://hub.invalid", "https://files.hub.invalid/a", ""},
		{"https://hub.invalid", "https://hub.invalid:8443/a", ""},
		{"https://hub.invalid", "http://hub.invalid/a", ""},
		{"http://hub.invalid", "http://hub.invalid/a", ""},
		{"http://localhost:1", "http://localhost:1/a", "Bearer"},
		{"http://[::1]:1", "http://[::1]:1/a", "Bearer"},
		{"https://me:pw@hub.invalid", "https://hub.invalid/a", "Basic"},
		{"https://me:pw@hub.invalid", "https://files.invalid/a", ""},
	} {
		request := httptest.NewRequest(http.MethodGet, c.target, nil)
		start(t, Client{Endpoint: c.endpoint, Token: secret}, Repo{Name: model}, "").authorize(request)
		if got, _, _ := strings.Cut(request.Header.Get("Authorization"), " "); got != c.want {
			t.Errorf("with the endpoint %s, %s gets %q, want %q", c.endpoint, c.target, got, c.want)
		}
	}
}
