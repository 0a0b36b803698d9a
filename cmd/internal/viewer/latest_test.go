package viewer_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

func TestLatestThoughtsAreCountedOnlySoFar(t *testing.T) {
	postgrestest.OnlySQLite(t) // importing so many takes long on PostgreSQL
	t.Parallel()
	s := newSite(t)
	var lines strings.Builder
	for i := range 10_020 {
		fmt.Fprintf(&lines, `{"thought": "%d", "project": "p%d", "session": "s", "time": %d}`, i, i/5000, 1774447320+i)
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(lines.String())), nil }
	if _, err := s.engine.Import(t.Context(), engine.Caller{}, engine.Import{Files: []engine.File{{Name: "many", Open: open}}}); err != nil {
		t.Fatal(err)
	}
	s.expect("/search", http.StatusOK, "1–30 of more than 10,000 thoughts", "page=2")
	s.expect("/search?page=2", http.StatusOK, "31–60 of 10,020 thoughts")
	s.expect("/search?project=p1", http.StatusOK, "1–30 of 5,000 thoughts")
}

func TestProjectsAreOfferedTheMostRecentlyActiveFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, project := range []string{"p2", "p0", "p1", "p2"} {
		s.now = s.now.Add(time.Minute)
		s.think(engine.Caller{Project: project}, engine.Thought{Text: "A note."})
	}
	if names, err := s.engine.ProjectNames(t.Context(), engine.Caller{}); err != nil || strings.Join(names, " ") != "p2 p1 p0" {
		t.Errorf("the projects are %q, %v, want the most recently active first", names, err)
	}
}
