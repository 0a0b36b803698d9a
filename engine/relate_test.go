package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/thinklog/thinklog/store"
)

const (
	oldThumbnails = "## Decision\nThumbnails are rendered by ImageMagick inside the upload worker, with a sandbox policy."
	newThumbnails = "## Decision\nlibvips takes over. The sandbox policy of ImageMagick kept crashing the upload worker."
)

// stored returns the entries that have a stored relation with an earlier one, and how many entries wait for theirs.
func (f *fixture) stored(earlier int64) (later []int64, waiting int) {
	f.t.Helper()
	check(f.t, f.journal.View(f.t.Context(), func(r *store.Reader) error {
		relations, err := r.RelationsAfter([]int64{earlier})
		for _, relation := range relations {
			later = append(later, relation.Later)
		}
		if err == nil {
			waiting, err = r.CountUnrelated(1000, false)
		}
		return err
	}))
	return later, waiting
}

func TestThinkStoresItsRelationsAndErasurePurgesThem(t *testing.T) {
	t.Parallel()
	for _, erased := range []string{"1", "2"} {
		f := newFixture(t)
		f.notes(oldThumbnails)
		f.recall(Query{}, 1) // a project's first thought has nothing to be compared with, and waits for a reader
		f.notes(newThumbnails)
		if later, waiting := f.stored(1); !slices.Equal(later, []int64{2}) || waiting != 0 {
			t.Fatalf("got %v, and %d wait", later, waiting)
		}
		_, err := f.EraseSelected(t.Context(), in("x"), EraseQuery{IDs: []string{erased}})
		check(t, err)
		if later, _ := f.stored(1); later != nil {
			t.Errorf("%v is left after erasing %s", later, erased)
		}
	}
}

func TestAReaderRelatesWhatWasWrittenWithoutASearch(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.config.NoRelated = true
	f.notes(oldThumbnails, newThumbnails)
	if later, waiting := f.stored(1); later != nil || waiting != 2 {
		t.Fatalf("got %v, and %d wait", later, waiting)
	}
	contains(t, f.recall(Query{Text: "how are thumbnails rendered"}, 1).Text(), "Followed by #2")
}

func TestAnOlderThoughtThatArrivesLateIsRelated(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.importAt(time.Now().AddDate(0, 0, -1), newThumbnails)
	f.importAt(time.Now().AddDate(0, 0, -9), oldThumbnails)
	forward, waiting := f.stored(2)
	if backward, _ := f.stored(1); !slices.Equal(forward, []int64{1}) || backward != nil || waiting != 0 {
		t.Errorf("got %v and %v, and %d wait", forward, backward, waiting)
	}
}

func TestNothingIsGuessedWhereALinkAnswers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.notes(oldThumbnails, newThumbnails)
	ask := Query{Text: "how are thumbnails rendered"}
	contains(t, f.recall(ask, 1).Text(), "Followed by #2")
	f.record("a", Thought{Text: "Fine in production.", About: 1, Outcome: "worked"})
	text := f.recall(ask, 1).Text()
	contains(t, text, "Followed by #3")
	lacks(t, text, "#2")
}

func TestAStrongHitAtHomeShortensTheRest(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.notes("The ledger export is written in Parquet.")
	for i := range 5 {
		f.think(Caller{Project: "other", Session: fmt.Sprint(i)}, fmt.Sprint("A ledger export in Parquet.\nIts second line, ", i))
		f.notes(fmt.Sprint("Logo ", i, " is on the ledger page."))
	}
	for limit, want := range map[int][3]int{0: {1, 3, 2}, 20: {1, 5, 5}} {
		r, err := f.Recall(t.Context(), in("reader"), Query{Text: "ledger export parquet", Limit: limit})
		check(t, err)
		var got [3]int // strong at home, from elsewhere, and weak
		for _, h := range r.Hits {
			switch {
			case h.Weak:
				got[2]++
			case h.Aside:
				got[1]++
			default:
				got[0]++
			}
		}
		if got != want || strings.Contains(r.Text(), "set limit") != (limit == 0) {
			t.Errorf("limit %d: got %v, want %v:\n%s", limit, got, want, r.Text())
		}
		contains(t, r.Text(), "> A ledger export in Parquet. Its second line")
	}
}

func TestAnExcerptHasTheDecision(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.notes("## Problem\nThe printer jams.\n" + strings.Repeat("And so on.\n", 400) + "## Decision\nBuy thinner paper.")
	contains(t, f.strong("printer jams", 1).Text(), "The printer jams.", "> Decision: Buy thinner paper.")
	contains(t, f.strong("printer toner supplier contract renewal").Text(), "Decision: Buy thinner paper.")
	f.notes("## Decision\nKeep the buffer.\n" + strings.Repeat("And so on.\n", 40) + "Set okapi to 77.")
	contains(t, f.strong("okapi toner supplier contract renewal").Text(), "Set okapi to 77.")
}

func TestThoughtsThatAreWrittenAtOnceAreRelated(t *testing.T) {
	t.Parallel()
	for range 10 {
		f := newFixture(t)
		f.notes("Logs rotate daily.")
		var writing sync.WaitGroup
		for _, text := range []string{oldThumbnails, newThumbnails} {
			writing.Go(func() {
				if _, err := f.Think(t.Context(), in(text[12:20]), Thought{Text: text}); err != nil {
					t.Error(err)
				}
			})
		}
		writing.Wait()
		check(t, f.Finish(t.Context(), time.Minute))
		second, _ := f.stored(2)
		if third, _ := f.stored(3); len(second)+len(third) != 1 {
			t.Fatalf("got %v and %v", second, third)
		}
	}
}
