package engine

import (
	"slices"
	"testing"
)

func TestProjectNamedLikeAWordDoesNotOutrankOurAnswer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, thought := range [][2]string{
		{"app", "The test database is Postgres 16, started by docker compose."},
		{"test", "We use SQLite as the database."},
		{"app", "Every API call has a timeout of 30 seconds."},
		{"api", "The timeout is 5 seconds."},
		{"billing", "We use MySQL as the database."},
		{"api", "Pagination goes by cursor."},
		{"app", "We use Redis for the cache."},
		{"billing", "We use memcached for the cache."},
		{"app", "The flaky test failed on the date."},
	} {
		f.think(Caller{Project: thought[0], Session: thought[1]}, thought[1])
	}
	for query, want := range map[string][]int64{
		"which test database do we use":   {1, 2},
		"which database do the tests use": {1},
		"what is the api timeout":         {3, 4},
		"api":                             {3},
		"which test failed":               {9},
		"how does api do pagination":      {6},
		"which database does billing use": {5},
		"which cache does billing use":    {8},
	} {
		r, err := f.Recall(t.Context(), in("reader"), Query{Text: query})
		check(t, err)
		var got []int64
		for _, h := range r.Hits[:min(len(r.Hits), len(want))] {
			got = append(got, h.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("want %v first, got:\n%s", want, r.Text())
		}
		lacks(t, r.Text(), "no strong match")
	}
}
