package viewer_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/thinklog/thinklog/engine"
)

func TestEachFormatIsOfferedAndSentWhole(t *testing.T) {
	s := newSite(t)
	s.seedBilling()
	for _, format := range engine.Formats() {
		s.expect("/workflows/w3", http.StatusOK, `href="/export?format=`+format+`&amp;id=w3"`)
		var want bytes.Buffer
		if _, err := s.engine.Export(t.Context(), s.reader, engine.Export{ID: "w3", Format: format}, &want); err != nil {
			t.Fatal(err)
		}
		got := s.do(http.MethodGet, "/export?id=w3&format="+format)
		if !bytes.Equal(got.Body.Bytes(), want.Bytes()) || !strings.HasPrefix(got.Header().Get("Content-Disposition"), `attachment; filename="thinklog-w3.`) {
			t.Errorf("%s: status %d, %d bytes for %d, headers %v", format, got.Code, got.Body.Len(), want.Len(), got.Header())
		}
	}
}

func TestFileNamesAreSafe(t *testing.T) {
	s := newSite(t)
	for project, want := range map[string]string{
		"billing-api":            "thinklog-billing-api.md",
		`../a"; b\c.exe`:         "thinklog-a-b-c-exe.md",
		"請求書":                    "thinklog-export.md",
		strings.Repeat("x", 200): "thinklog-" + strings.Repeat("x", 71) + ".md",
	} {
		s.think(engine.Caller{Project: project}, engine.Thought{Text: "A thought."})
		got := s.do(http.MethodGet, "/export?project="+url.QueryEscape(project)).Header().Get("Content-Disposition")
		if got != `attachment; filename="`+want+`"` {
			t.Errorf("%q: got %s, want %s", project, got, want)
		}
	}
}

// interrupting cancels a request as soon as part of its answer is written.
type interrupting struct {
	http.ResponseWriter
	cancel context.CancelFunc
}

func (w interrupting) Write(p []byte) (int, error) {
	w.cancel()
	return w.ResponseWriter.Write(p)
}

func TestExportThatFailsMidwayBreaksTheDownload(t *testing.T) {
	s := newSite(t)
	lines := strings.Repeat(`{"project":"app","thought":"`+strings.Repeat("word ", 200)+`"}`+"\n", 300)
	file := engine.File{Name: "many.jsonl", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(lines)), nil }}
	if _, err := s.engine.Import(t.Context(), engine.Caller{}, engine.Import{Files: []engine.File{file}}); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		s.handler.ServeHTTP(interrupting{w, cancel}, r.WithContext(ctx))
	}))
	defer server.Close()

	response, err := server.Client().Get(server.URL + "/export?project=app&format=jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); len(body) == 0 || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("read %d bytes and then %v, want some and then a broken connection", len(body), err)
	}
}
