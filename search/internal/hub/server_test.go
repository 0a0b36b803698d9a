package hub

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	model     = "owner/model"
	weights   = "model.safetensors"
	config    = "sub folder/100%.json"
	oldCommit = "1111111111111111111111111111111111111111"
	newCommit = "2222222222222222222222222222222222222222"
	secret    = "s3cret" // it is in every token, password and signature
)

// content returns a file of the fake model. It differs from commit to commit.
func content(commit, name string) string { return strings.Repeat(commit+name, 100) }

func hashOf(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

// fakeHub serves one model. Like the real hub, it redirects to a second server for the weights.
type fakeHub struct {
	url string

	mu       sync.Mutex
	main     string             // the commit of the main branch
	faults   []http.HandlerFunc // each answers one request for the weights in place of the second server
	ranges   []string           // the Range header of each request for the weights
	hubAuth  string             // the last Authorization header of each server
	fileAuth string
}

func newFakeHub(t *testing.T, faults ...http.HandlerFunc) *fakeHub {
	h := &fakeHub{main: oldCommit, faults: faults}
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		handler := func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", `"`+hashOf("another kind of hash")+`"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content(r.URL.Path[1:], weights)))
		}
		h.locked(func() {
			h.ranges, h.fileAuth = append(h.ranges, r.Header.Get("Range")), r.Header.Get("Authorization")
			if len(h.faults) > 0 {
				handler, h.faults = h.faults[0], h.faults[1:]
			}
		})
		handler(w, r)
	})
	mux := http.NewServeMux()
	mux.Handle("/", http.NotFoundHandler())
	mux.HandleFunc("/owner/renamed/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, strings.Replace(r.RequestURI, "renamed", "model", 1), http.StatusTemporaryRedirect)
	})
	mux.HandleFunc("/"+model+"/resolve/{revision}/{name...}", func(w http.ResponseWriter, r *http.Request) {
		commit, name := r.PathValue("revision"), r.PathValue("name")
		h.locked(func() {
			h.hubAuth = r.Header.Get("Authorization")
			commit = strings.NewReplacer("main", h.main, "refs/pr/1", newCommit).Replace(commit)
		})
		w.Header().Set(commitHeader, commit)
		switch name {
		case weights:
			w.Header().Set("X-Linked-Etag", `"`+hashOf(content(commit, name))+`"`)
			http.Redirect(w, r, storage+"/"+commit+"?signature="+secret, http.StatusFound)
		case config:
			w.Header().Set("ETag", `"`+commit+`"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content(commit, name)))
		default:
			answer(http.StatusNotFound, "X-Error-Code", "EntryNotFound")(w, r)
		}
	})
	h.url = serve(t, mux.ServeHTTP)
	return h
}

func (h *fakeHub) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func (h *fakeHub) wantRanges(t *testing.T, want ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.ranges, want) {
		t.Errorf("the requests for the weights had the ranges %q, want %q", h.ranges, want)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// answer returns a handler that sends a status and headers, which are given as names and values.
func answer(status int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
	}
}

// whole sends the weights without their length, whatever range was asked for.
func whole(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content(oldCommit, weights)) }

// dropped sends the first 1000 bytes of the weights and closes the connection.
func dropped(w http.ResponseWriter, _ *http.Request) {
	data := content(oldCommit, weights)
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	fmt.Fprint(w, data[:1000])
	w.(http.Flusher).Flush()
}

// stalled sends the same bytes and then waits until the client leaves.
func stalled(w http.ResponseWriter, r *http.Request) {
	dropped(w, r)
	silent(w, r)
}

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func start(t *testing.T, c Client, repo Repo, dir string) *Download {
	t.Helper()
	d, err := c.Download(repo, dir)
	if err != nil {
		t.Fatal(err)
	}
	d.pause = time.Millisecond
	return d
}

func (h *fakeHub) start(t *testing.T, dir string) *Download {
	t.Helper()
	return start(t, Client{Endpoint: h.url}, Repo{Name: model}, dir)
}

// wantFile fetches a file and checks that it comes from commit.
func wantFile(t *testing.T, d *Download, name, commit string) string {
	t.Helper()
	path, err := d.Fetch(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); string(got) != content(commit, name) || d.Revision() != commit {
		t.Fatalf("%s holds %d bytes (%v) at revision %s, want its content at %s", name, len(got), err, d.Revision(), commit)
	}
	return path
}

// wantError checks that err has the given words and no secret.
func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), secret) {
		t.Errorf("the error is %v, want one with %q and no secret", err, words)
	}
}
