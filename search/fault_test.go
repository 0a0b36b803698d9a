package search

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/thinklog/thinklog/search/internal/mapped"
	"github.com/thinklog/thinklog/search/internal/vector"
)

func TestFaultWhileVectorsAreComparedFailsTheSearch(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "vectors")
	check(t, os.WriteFile(path, make([]byte, 1<<16), 0o600))
	file, err := mapped.Open(path)
	check(t, err)
	defer file.Close()
	if os.Truncate(path, 0) != nil {
		t.Skip("this system does not cut a mapped file")
	}
	readCutFile := func(vector.Selection) *vector.Comparison {
		return &vector.Comparison{Nearest: make([]vector.Closeness, file.Bytes[0])}
	}
	l := texts("cache invoices")
	err = open(t, t.TempDir(), l).Read(t.Context(), 0, func(s *Searcher) error {
		_, _, err := s.ranker.Search(s.view, loaderOf(l), Query{Text: "cache", Limit: 1}, func() vector.Comparer { return readCutFile })
		return err
	})
	if !errors.Is(err, mapped.ErrFault) {
		t.Errorf("got %v, want the fault", err)
	}
}
