package search

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/search/internal/tinymodel"
	"github.com/thinklog/thinklog/store"
)

// openWithModel returns an index with a tiny model. It embeds only when it is told to.
func openWithModel(t *testing.T, home string, source Source) testIndex {
	ix := openAt(filepath.Join(home, "index"), source, slog.New(slog.DiscardHandler))
	t.Cleanup(ix.Close)
	ix.Meaning.Finish(t.Context())
	folder := t.TempDir()
	check(t, tinymodel.Write(folder, tinymodel.Options{Synonyms: [][]string{{"slow", "sluggish"}, {"page", "screen"}, {"cache"}}}))
	check(t, ix.Meaning.Install(t.Context(), folder, Hub{}))
	return ix
}

func embedded(t *testing.T, l list) testIndex {
	ix := openWithModel(t, t.TempDir(), sourceOf(l))
	check(t, ix.Meaning.Embed(t.Context(), func(_, _ int64) {}))
	return ix
}

func TestMeaningObeysEveryFilter(t *testing.T) {
	l := texts("sluggish screen 1", "sluggish screen 2", "sluggish screen 3", "sluggish screen 4", "sluggish screen 5", "unrelated")
	l[0].Project, l[1].Tags, l[2].Decision = store.IDOf("other"), []string{"ui"}, true
	l[3].Time, l[4].Time = now.Add(time.Hour), now.Add(-time.Hour)
	ix := embedded(t, l)
	for name, tt := range map[string]struct {
		store.Filter
		want []int64
	}{
		"none":        {store.Filter{}, []int64{1, 2, 3, 4, 5}},
		"projects":    {store.Filter{Projects: ids("other")}, []int64{1}},
		"no projects": {store.Filter{Projects: ids()}, nil},
		"sessions":    {store.Filter{Sessions: ids("1", "2")}, []int64{2, 3}},
		"not session": {store.Filter{NotSession: store.IDOf("1"), Projects: ids("p")}, []int64{3, 4, 5}},
		"tag":         {store.Filter{Tag: "ui"}, []int64{2}},
		"decisions":   {store.Filter{Decisions: true}, []int64{3}},
		"since":       {store.Filter{Since: now.Add(time.Hour)}, []int64{4}},
		"until":       {store.Filter{Until: now}, []int64{5}},
	} {
		if got := slices.Sorted(slices.Values(order(find(t, ix, Query{Text: "slow page", Filter: tt.Filter})))); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestMeaningScoresRevealNothingOfOtherProjects(t *testing.T) {
	scores := func(other string) (all []Score) {
		var l list
		for i := range 400 {
			l = append(l, texts(fmt.Sprint("note ", i, strings.Repeat(" sluggish", i%50/49)), fmt.Sprint(other, i))...)
			l[2*i].Seq, l[2*i+1].Seq, l[2*i+1].Project = int64(2*i+1), int64(2*i+2), store.IDOf("other")
		}
		for _, h := range find(t, embedded(t, l), Query{Text: "slow", Filter: store.Filter{Projects: ids("p")}}) {
			all = append(all, h.Score)
		}
		return all
	}
	want := scores("cache ")
	if diff := cmp.Diff(want, scores("slow sluggish ")); diff != "" || len(want) < 8 {
		t.Errorf("%d hits, which differ by:\n%s", len(want), diff)
	}
}

func TestAnEntryWithoutAVectorKeepsItsRank(t *testing.T) {
	l, home := texts("the cache of a page is slow to fill", "sluggish screen cache", "cache", "other", "slow page cache"), t.TempDir()
	check(t, openWithModel(t, home, sourceOf(l[:4])).Meaning.Embed(t.Context(), func(_, _ int64) {}))
	ix := openWithModel(t, home, sourceOf(l))
	if s, err := ix.Meaning.Status(t.Context()); err != nil || s.Embedded != 4 || s.Entries != 5 {
		t.Fatalf("got %+v, %v", s, err)
	}
	if got := order(find(t, ix, Query{Text: "slow page cache"})); len(got) != 4 || got[0] != 5 {
		t.Errorf("got %v, want the best match by words first", got)
	}
}

func TestRelatedKeepsAnEntryWithoutAVector(t *testing.T) {
	all := []string{"slow page cache alpha bravo"}
	for i := range 12 {
		all = append(all, fmt.Sprint("sluggish screen cache ", i))
	}
	l, home := texts(append(all, "slow page cache alpha bravo delta")...), t.TempDir()
	check(t, openWithModel(t, home, sourceOf(l[:13])).Meaning.Embed(t.Context(), func(_, _ int64) {}))
	check(t, openWithModel(t, home, sourceOf(l)).Read(t.Context(), 0, func(s *Searcher) error {
		alike, err := s.Alike(Comparison{Document: l[0]})
		if len(alike) <= 8 || alike[0].Seq != 14 || alike[0].ByMeaning || !alike[1].ByMeaning {
			t.Errorf("got %v", alike)
		}
		return err
	}))
}

func TestOnlyAFewHitsAreGuesses(t *testing.T) {
	var all []string
	for i := range 10 {
		all = append(all, fmt.Sprint("sluggish cache cache cache ", i))
	}
	hits := find(t, embedded(t, texts(all...)), Query{Text: "slow"})
	if len(hits) != 3 || !hits[0].Weak {
		t.Errorf("got %+v", hits)
	}
}

func TestOneWordFindsItselfBeforeItsSynonym(t *testing.T) {
	ix := embedded(t, texts("slow"+strings.Repeat(" cache", 100), "sluggish"))
	if got := order(find(t, ix, Query{Text: "slow"})); !slices.Equal(got, []int64{1, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestAQuickSearchForOneWordFindsItBehindManySynonyms(t *testing.T) {
	all := []string{"slow" + strings.Repeat(" cache", 100)}
	for i := range 12 {
		all = append(all, fmt.Sprint("sluggish ", i))
	}
	if got := order(find(t, embedded(t, texts(all...)), Query{Text: "slow", Quick: true})); got[0] != 1 {
		t.Errorf("got %v", got)
	}
}

func TestALongTextIsFoundAndQuotedByItsBestPiece(t *testing.T) {
	filler := strings.Repeat("cache é ", 1000)
	hits := find(t, embedded(t, texts(filler+strings.Repeat("sluggish screen ", 250)+filler)), Query{Text: "slow page"})
	if len(hits) != 1 || hits[0].Weak {
		t.Fatalf("got %v", order(hits))
	}
	if passage := passageOf(hits[0], 1500); !strings.Contains(passage, "sluggish screen") {
		t.Errorf("the passage is %q", passage)
	}
}

// erasing is a journal whose first entry is erased, and purged, just after someone has read it for the nth time.
type erasing struct {
	list
	reads *atomic.Int32
	purge func()
}

func (e erasing) Documents(first, last int64) ([]Document, error) {
	left := e.reads.Add(-1)
	if left < 0 {
		return e.list.Documents(max(first, 2), last)
	}
	if left == 0 {
		e.purge()
	}
	return e.list.Documents(first, last)
}

func TestTextThatIsErasedWhileItIsEncodedGetsNoVector(t *testing.T) {
	home := t.TempDir()
	journal := erasing{list: texts("sluggish screen", "cache"), reads: new(atomic.Int32)}
	var ix testIndex
	journal.purge = func() { check(t, ix.Meaning.Sweep(context.Background())) }
	ix = openWithModel(t, home, sourceOf(journal))
	journal.reads.Store(math.MaxInt32)
	_, _, err := ix.Check(t.Context()) // the words are indexed, so that the next read is the embedder's
	check(t, err)
	journal.reads.Store(1)
	check(t, ix.Meaning.Embed(t.Context(), func(_, _ int64) {}))

	// If the text came back, a vector that was left of it would count.
	if s, err := openWithModel(t, home, sourceOf(journal.list)).Meaning.Status(t.Context()); err != nil || s.Embedded != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestPromptsGoBeforeQueriesAndDocuments(t *testing.T) {
	ix, folder := openWithModel(t, t.TempDir(), sourceOf(texts("sluggish", "screen"))), t.TempDir()
	check(t, tinymodel.Write(folder, tinymodel.Options{Synonyms: [][]string{{"slow", "sluggish"}, {"page", "screen"}}}))
	meaning := func(prompts string) float64 {
		check(t, os.WriteFile(filepath.Join(folder, "config_sentence_transformers.json"), []byte(`{"prompts": `+prompts+`}`), 0o600))
		check(t, ix.Meaning.Install(t.Context(), folder, Hub{}))
		check(t, ix.Meaning.Embed(t.Context(), func(_, _ int64) {}))
		hits := find(t, ix, Query{Text: "screen"})
		return hits[0].Score.Meaning
	}
	plain := meaning(`{}`)
	for _, prompts := range []string{`{"query": "slow slow slow "}`, `{"passage": "slow slow slow "}`} {
		if got := meaning(prompts); got == plain {
			t.Errorf("the prompts %s change nothing", prompts)
		}
	}
}
