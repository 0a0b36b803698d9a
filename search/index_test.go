package search

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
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
	r, err := openIdle(t, t.TempDir(), numbered(4096+512)).search(limited(t), time.Hour, Query{Text: "note2", Limit: 1})
	if err != nil || r.Missing != 0 || !slices.Equal(order(r.Hits), []int64{2}) {
		t.Errorf("got %v with %d missing, %v", order(r.Hits), r.Missing, err)
	}
}

// journal is a Snapshot whose fingerprints cover all that its entries hold. It counts the entries that are read.
type journal struct {
	list
	read *atomic.Int64
}

func newJournal(l list) journal { return journal{slices.Clone(l), new(atomic.Int64)} }

func (j journal) Fingerprint(first, last int64) (sum [32]byte, err error) {
	h := sha256.New()
	for _, d := range j.list[first-1 : last] {
		fmt.Fprintf(h, "%d %s %q %v\n", len(d.Text), d.Text, d.Tags, d.Decision)
	}
	return [32]byte(h.Sum(nil)), nil
}

func (j journal) Documents(first, last int64) ([]Document, error) {
	j.read.Add(last - first + 1)
	return j.list.Documents(first, last)
}

// erased returns the journal as it is after an erasure.
func (j journal) erased(seqs ...int64) journal {
	after := newJournal(j.list)
	for _, seq := range seqs {
		after.list[seq-1] = Document{Seq: seq}
	}
	return after
}

// padded returns numbered notes of about this many bytes each.
func padded(n, size int) list {
	l := numbered(n)
	for i := range l {
		l[i].Text += strings.Repeat(" padding", size/8)
	}
	return l
}

func TestHeavyTailIsIndexedOnce(t *testing.T) {
	dir, l := t.TempDir(), padded(64+16+4+1, 7_000)
	for _, size := range []int{3, 4, 21, 60, len(l)} {
		writer := open(t, dir, newJournal(l[:size]))
		check(t, writer.Finish(t.Context(), time.Now().Add(time.Hour)))
		writer.Close()
	}
	if got := shards(t, dir); len(got) != 3 {
		t.Errorf("the shards are %v", got)
	}
	j := newJournal(l)
	unsharded, missing, err := open(t, dir, j).Check(t.Context())
	if err != nil || unsharded != 1 || missing != 0 || j.read.Load() != 1 {
		t.Errorf("a new process read %d entries, with %d unsharded and %d missing, %v", j.read.Load(), unsharded, missing, err)
	}
	q := Query{Text: "note7 note70 note83 note85"}
	fresh := open(t, t.TempDir(), l)
	check(t, fresh.Read(t.Context(), time.Hour, func(*Searcher) error { return nil }))
	if diff := cmp.Diff(find(t, fresh, q), find(t, open(t, dir, j), q), sameHit); diff != "" {
		t.Error(diff)
	}
}

func TestPurgeReachesSmallShards(t *testing.T) {
	dir, j := t.TempDir(), newJournal(padded(20, 70_000))
	check(t, open(t, dir, j).Complete(t.Context()))
	if !onDisk(t, dir, "note18") {
		t.Fatal("the word was never in a shard")
	}
	check(t, open(t, dir, j.erased(18)).Purge(t.Context(), false))
	if onDisk(t, dir, "note18") || !onDisk(t, dir, "note16") {
		t.Errorf("the shards are %v", shards(t, dir))
	}
}

// onDisk reports whether any file under dir contains text.
func onDisk(t *testing.T, dir, text string) (found bool) {
	check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		found = found || bytes.Contains(content, []byte(text))
		return err
	}))
	return found
}

func TestLightTailCostsNoFilesAndIsReadOnce(t *testing.T) {
	dir, j := filepath.Join(t.TempDir(), "index"), newJournal(padded(255, 200))
	ix := open(t, dir, j)
	_, _, err := ix.Check(t.Context())
	check(t, err)
	check(t, ix.Complete(t.Context()))
	check(t, ix.Finish(t.Context(), time.Now().Add(time.Hour)))
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || j.read.Load() != 255 {
		t.Errorf("it read %d entries, and looking for the index folder gave %v", j.read.Load(), err)
	}
}

func TestFirstReleasesShardsAreDeleted(t *testing.T) {
	dir, j := t.TempDir(), newJournal(padded(3, 10))
	for _, tidy := range []func(testIndex) error{
		func(index testIndex) error { return index.Complete(t.Context()) },
		func(index testIndex) error { return index.Purge(t.Context(), false) },
	} {
		check(t, os.MkdirAll(filepath.Join(dir, "v1"), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, "v1", "shard"), []byte("zebra"), 0o600))
		if check(t, tidy(open(t, dir, j))); onDisk(t, dir, "zebra") {
			t.Error("the old shard is still there")
		}
	}
}
