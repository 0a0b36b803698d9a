package search

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/thinklog/thinklog/store"
)

// list is the simplest Snapshot. Package engine tests the index over a real journal.
type list []Document

func (l list) Size() (int64, error)     { return int64(len(l)), nil }
func (list) LastChange() (int64, error) { return 0, nil }

func (list) Revision(_, _ int64) (string, error) { return "", nil }

func (l list) Fingerprint(first, last int64) ([32]byte, error) {
	return sha256.Sum256([]byte(l[first-1].Text + l[last-1].Text)), nil
}

func (l list) Documents(first, last int64) ([]Document, error) {
	return slices.DeleteFunc(slices.Clone(l[first-1:last]), func(d Document) bool { return d.Text == "" }), nil
}

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// texts gives each text a session of its own.
func texts(all ...string) (l list) {
	for i, text := range all {
		l = append(l, Document{Seq: int64(i + 1), Text: text, Project: store.IDOf("p"), Session: store.IDOf(fmt.Sprint(i)), Time: now})
	}
	return l
}

type failer interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sourceOf(snap Snapshot) Source {
	return func(_ context.Context, read func(Snapshot) error) error { return read(snap) }
}

func open(t failer, dir string, l Snapshot) testIndex {
	ix := openAt(dir, sourceOf(l), slog.New(slog.DiscardHandler))
	t.Cleanup(ix.Close)
	return ix
}

// openIdle returns an index that builds no shards.
func openIdle(t failer, dir string, l list) testIndex {
	ix := open(t, dir, l)
	check(t, ix.Finish(context.Background(), time.Time{}))
	return ix
}

// shards returns the folders of the shards in an index folder, in order.
func shards(t failer, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "v*", "*"))
	check(t, err)
	return paths
}

func loaderOf(snap Snapshot) Loader {
	return func(seqs []int64) (all []Document, _ error) {
		for _, seq := range seqs {
			docs, err := snap.Documents(seq, seq)
			if err != nil {
				return nil, err
			}
			all = append(all, docs...)
		}
		return all, nil
	}
}

func ids(names ...string) []store.ID {
	list := []store.ID{}
	for _, name := range names {
		list = append(list, store.IDOf(name))
	}
	return list
}

// testIndex is an Index together with the journal that its hits are read from.
type testIndex struct {
	*Index
	source Source
}

func openAt(dir string, source Source, log *slog.Logger) testIndex {
	alone := func(_ context.Context, _ string, _ []store.Vector, embed func() error) error { return embed() }
	return testIndex{Open(dir, filepath.Join(dir, "..", "model"), source, alone, log), source}
}

// search reads the index and then the journal, as package engine does.
func (ix testIndex) search(ctx context.Context, patience time.Duration, q Query) (r Result, err error) {
	err = ix.Read(ctx, patience, func(s *Searcher) error {
		return ix.source(ctx, func(snap Snapshot) (err error) {
			r, err = s.Search(loaderOf(snap), q)
			return err
		})
	})
	return r, err
}

func find(t failer, ix testIndex, q Query) []Hit {
	q.Limit, q.Now = 10, now
	r, err := ix.search(context.Background(), 0, q)
	check(t, err)
	return r.Hits
}

func order(hits []Hit) (seqs []int64) {
	for _, h := range hits {
		seqs = append(seqs, h.Seq)
	}
	return seqs
}

// In each case the better document is the older one, which a tie would put second.
func TestRanking(t *testing.T) {
	for name, tt := range map[string]struct{ query, better, worse string }{
		"a heading":               {"cache", "## cache\nplain words here", "## plain\ncache words here"},
		"a heading, not in code":  {"cache", "# cache\n```\nplain\n```", "```\n# cache\n```\nplain"},
		"adjacent words":          {"connection pool", "connection pool red green", "pool red green connection"},
		"near words":              {"red pool", "pool x red 1 2 3 4 5 6 7 8 9", "pool x 1 2 3 4 5 6 7 8 9 red"},
		"the same spelling":       {"retries", "retries red", "retry red"},
		"a word, not a piece":     {"config", "config" + strings.Repeat(" filler", 70), "parseConfig"},
		"a word, not a prefix":    {"conf", "conf" + strings.Repeat(" filler", 200), "conference conference"},
		"a word, not a substring": {"cache", "cache and many more words than that", "memcached"},
		"a prefix":                {"base", "baseline", "database"},
		"two typos, not one":      {"connecion timeuot", "connection timeout", "connection refused"},
	} {
		if got := order(find(t, open(t, t.TempDir(), texts(tt.better, tt.worse, "other")), Query{Text: tt.query})); !slices.Equal(got, []int64{1, 2}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestFavourOnlyBreaksNearTies(t *testing.T) {
	l := texts("cache invoices in Redis", "cache red", "cache blue", "cache pink", "cache grey")
	l[0].Time, l[4].Time = now.AddDate(-5, 0, 0), now.AddDate(-1, 0, 0)
	got := order(find(t, open(t, t.TempDir(), l), Query{Text: "cache invoices", Session: l[1].Session}))
	if !slices.Equal(got, []int64{1, 2, 4, 3, 5}) {
		t.Errorf("got %v", got)
	}
}

func TestNeighboursCountOnlyWhereMatchesComeInRuns(t *testing.T) {
	context := func(filler string, gap time.Duration) float64 {
		l := texts("which timeout for webhooks?", "timeout is thirty seconds")
		for i := range 60 {
			l = append(l, Document{Seq: int64(i + 3), Text: fmt.Sprint(filler, " ", i), Project: store.IDOf("p"), Time: now})
		}
		for i := range l {
			l[i].Session = store.IDOf("one")
		}
		l[1].Time = now.Add(gap)
		hits := find(t, open(t, t.TempDir(), l), Query{Text: "webhooks timeout seconds"})
		return hits[0].Score.Context / hits[0].Score.Words
	}
	if run, scattered, late := context("other", 0), context("webhooks timeout seconds", 0), context("other", time.Hour); run == 0 || scattered > run/10 || late != 0 {
		t.Errorf("the credit is %v in a run, %v among scattered matches and %v an hour later", run, scattered, late)
	}
}

func TestCopiesAppearOnceAsTheNewest(t *testing.T) {
	l := texts(append(slices.Repeat([]string{"cache  it"}, 300), "cache\nit", "cache something else")...)
	l[7].Time = now.Add(time.Hour)
	if got := order(find(t, open(t, t.TempDir(), l), Query{Text: "cache"})); !slices.Equal(got, []int64{8, 302}) {
		t.Errorf("got %v", got)
	}
}

func TestFirstProjectsLead(t *testing.T) {
	l := texts("red tiled pool and some more words", "red tiled pool with other words", "red tiled pool", "only red", "red tiled pool here")
	for i, project := range []string{"home", "named", "other", "home", "other"} {
		l[i].Project = store.IDOf(project)
	}
	ix := openIdle(t, t.TempDir(), l)
	for name, tt := range map[string]struct {
		first, within []store.ID
		limit         int
		want          []int64
		more          bool
	}{
		"strong, then weak":      {ids("named", "home"), nil, 10, []int64{2, 1, 3, 5, 4}, false},
		"more only elsewhere":    {ids("named"), nil, 1, []int64{2, 3}, true},
		"not outside the filter": {ids("named", "home"), ids("home"), 10, []int64{1, 4}, false},
	} {
		r, err := ix.search(context.Background(), 0, Query{Text: "red tiled pool", FirstProjects: tt.first, Filter: store.Filter{Projects: tt.within}, Limit: tt.limit})
		check(t, err)
		if got := order(r.Hits); !slices.Equal(got, tt.want) || r.More != tt.more {
			t.Errorf("%s: got %v and more %v, want %v and %v", name, got, r.More, tt.want, tt.more)
		}
	}
}

func TestScoresTellNothingOfOtherProjects(t *testing.T) {
	l := texts("cache invoices", "invoice totals", "cache cache invoise", "caches everywhere")
	l[2].Project, l[3].Project = store.IDOf("other"), store.IDOf("other")
	q := Query{Text: "cache invoise", Filter: store.Filter{Projects: ids("p")}}
	if diff := cmp.Diff(find(t, open(t, t.TempDir(), l[:2]), q), find(t, open(t, t.TempDir(), l), q), sameHit); diff != "" {
		t.Error(diff)
	}
}

var sameHit = cmp.Comparer(func(a, b Hit) bool {
	return a.Seq == b.Seq && a.Weak == b.Weak && math.Abs(a.Score.Total-b.Score.Total) < 1e-9 && slices.Equal(a.Score.Matched, b.Score.Matched)
})

var words = strings.Fields("cache caching memcached invoice retry retries maxRetries pool the 连接池 queue\n## shard ledger x1 x2")

func TestResultsDoNotDependOnTheSplit(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 6).Draw(t, "words"), " ")
	})
	rapid.Check(t, func(rt *rapid.T) {
		pool := rapid.SliceOfN(text, 1, 40).Draw(rt, "texts")
		size := rapid.SampledFrom([]int{5, 255, 256, 300, 520, 800, 2100}).Draw(rt, "size")
		var l list
		for i := range size {
			d := Document{Seq: int64(i + 1), Project: store.IDOf(fmt.Sprint(i / 7 % 2)), Session: store.IDOf(fmt.Sprint(i / 50)), Time: now.Add(time.Duration(i%97) * time.Minute), Decision: i%3 == 0}
			if d.Text = pool[i*i%len(pool)]; d.Text != "" && i%2 == 0 {
				d.Text += fmt.Sprint(" unique", i)
			}
			l = append(l, d)
		}
		// Shards are built for a prefix of the journal, and then some are lost.
		dir := t.TempDir()
		builder := open(rt, dir, l[:rapid.IntRange(0, size).Draw(rt, "built")])
		check(rt, builder.Complete(t.Context()))
		builder.Close()
		for _, path := range shards(rt, dir) {
			if rapid.IntRange(0, 3).Draw(rt, "lose") == 0 {
				check(rt, os.RemoveAll(path))
			}
		}
		split, tail := openIdle(rt, dir, l), openIdle(rt, t.TempDir(), l)
		for _, ix := range []testIndex{split, tail} {
			check(rt, ix.Read(t.Context(), time.Minute, func(*Searcher) error { return nil }))
		}
		for _, filter := range []store.Filter{{}, {Projects: ids("1")}, {Decisions: true, Since: now.Add(time.Hour)}, {Sessions: ids("5")}} {
			q := Query{Text: text.Draw(rt, "query") + " uniqeu25 ledg", Filter: filter}
			if diff := cmp.Diff(find(rt, tail, q), find(rt, split, q), sameHit); diff != "" {
				rt.Fatal(diff)
			}
		}
	})
}

func numbered(n int) list {
	var all []string
	for i := range n {
		all = append(all, fmt.Sprint("common note", i+1))
	}
	return texts(all...)
}

func TestLargerShardReplacesSmallerOnesUnderReaders(t *testing.T) {
	dir, l := t.TempDir(), numbered(2048+256)
	check(t, open(t, dir, l[:1000]).Complete(t.Context()))
	var running sync.WaitGroup
	for range 2 {
		ix := open(t, dir, l)
		for range 2 {
			running.Go(func() {
				for n := 1; n < len(l); n += 97 {
					r, err := ix.search(t.Context(), time.Minute, Query{Text: fmt.Sprint("note", n), Limit: 1})
					if err != nil || !slices.Equal(order(r.Hits), []int64{int64(n)}) {
						t.Errorf("note%d: got %v, %v", n, order(r.Hits), err)
					}
				}
			})
		}
		running.Go(func() {
			if err := ix.Complete(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	if got := shards(t, dir); len(got) != 2 {
		t.Errorf("the shards are %v", got)
	}
}

func TestShardCutShortDuringASearch(t *testing.T) {
	dir := t.TempDir()
	ix := open(t, dir, numbered(256))
	check(t, ix.Complete(t.Context()))
	attempts := 0
	check(t, ix.Read(t.Context(), 0, func(s *Searcher) error {
		attempts++
		if attempts == 1 {
			err := os.Truncate(filepath.Join(shards(t, dir)[0], "postings.zap"), 0)
			if err != nil && runtime.GOOS == "windows" {
				t.Skip("Windows does not cut a mapped file")
			}
			check(t, err)
		}
		r, err := s.Search(loaderOf(numbered(256)), Query{Text: "common", Limit: 256})
		if err != nil {
			return fmt.Errorf("wrapped: %w", err)
		}
		if len(r.Hits) != 256 {
			t.Errorf("%d documents hold the word", len(r.Hits))
		}
		return nil
	}))
	if attempts != 2 {
		t.Errorf("it took %d attempts", attempts)
	}
}

func TestTailIsCapped(t *testing.T) {
	r, err := openIdle(t, t.TempDir(), numbered(4096+512)).search(t.Context(), 0, Query{Text: "note4600 note2", Limit: 1})
	if err != nil || r.Missing < 512 || !slices.Equal(order(r.Hits), []int64{4600}) {
		t.Errorf("got %v with %d missing, %v", order(r.Hits), r.Missing, err)
	}
}

// passageOf returns a hit's excerpt without the signs that text was cut.
func passageOf(h Hit, limit int) (passage string) {
	for _, f := range h.Excerpt(limit) {
		passage += f.Text
	}
	return strings.TrimSuffix(strings.TrimPrefix(passage, "… "), " …")
}

func FuzzSearch(f *testing.F) {
	f.Add("don't retry OPS-42 in cmd/api", `a="b* (`, uint8(10))
	f.Add("## 因为超时parseConfig的连接池\n```\n_a_B", "连接 parse_confg", uint8(3))
	f.Fuzz(func(t *testing.T, text, query string, limit uint8) {
		if !utf8.ValidString(text) || !utf8.ValidString(query) {
			t.Skip("the engine lets no such text through")
		}
		ix := open(t, filepath.Join(os.TempDir(), "never-created"), texts(text, "other"))
		hits, own := find(t, ix, Query{Text: query}), find(t, ix, Query{Text: text})
		if len(Terms(text)) > 0 && !slices.Contains(order(own), 1) && store.Digest(text) != store.Digest("other") {
			t.Error("a text does not find itself")
		}
		for _, h := range append(hits, own...) {
			if passage := passageOf(h, int(limit)+1); !utf8.ValidString(passage) || utf8.RuneCountInString(passage) > int(limit)+1 {
				t.Errorf("the passage is %q", passage)
			}
		}
	})
}

func TestATrustingIndexStillNoticesAWriteToAShard(t *testing.T) {
	dir, l := t.TempDir(), numbered(256)
	check(t, open(t, dir, l).Complete(t.Context()))
	shard := shards(t, dir)[0]
	path := filepath.Join(shard, "postings.zap")
	content, err := os.ReadFile(path)
	check(t, err)
	content[len(content)/2]++
	check(t, os.WriteFile(path, content, 0o600))
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Second)))
	ix := openAt(dir, sourceOf(l), slog.New(slog.DiscardHandler))
	t.Cleanup(ix.Close)
	ix.TrustUnchanged()
	if unsharded, _, err := ix.Check(t.Context()); err != nil || unsharded != 256 {
		t.Errorf("%d entries are in no shard, %v", unsharded, err)
	}
}
