package search

import (
	"context"
	"slices"
	"testing"
	"time"
)

// limited returns a context that turns an endless wait into a failure.
func limited(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func TestCompleteBuildsAfterFinish(t *testing.T) {
	dir := t.TempDir()
	ix := openIdle(t, dir, numbered(512))
	if got := shards(t, dir); len(got) != 0 {
		t.Errorf("after its deadline, Finish built %v", got)
	}
	check(t, ix.Complete(limited(t)))
	if got := shards(t, dir); len(got) != 2 {
		t.Errorf("Complete built %v", got)
	}
}

func TestPatientSearchBuildsAfterFinish(t *testing.T) {
	r, err := openIdle(t, t.TempDir(), numbered(4096+512)).Search(limited(t), Query{Text: "note2", Limit: 1, Patience: time.Hour})
	if err != nil || r.Missing != 0 || !slices.Equal(order(r.Hits), []int64{2}) {
		t.Errorf("got %v with %d missing, %v", order(r.Hits), r.Missing, err)
	}
}
