package search

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	zap "github.com/blevesearch/zapx/v17"
	"github.com/google/go-cmp/cmp"

	"github.com/thinklog/thinklog/store"
)

// large returns a journal that fills one shard with enough text for it to be reused.
// Only entry 700 has the spelling "swordfishes", although others have its stem.
func large() journal {
	l := padded(2048, 400)
	l[699].Text, l[699].Tags, l[699].Decision = "swordfishes doorcode doorcode", []string{"secrettag"}, true
	l[1499].Text += " swordfish"
	l[1500].Tags = []string{"keptlabel"}
	return newJournal(l)
}

// contents describes the only shard under dir: its table without the checksum, and every posting.
func contents(t *testing.T, dir string) map[string]string {
	paths := shards(t, dir)
	if len(paths) != 1 {
		t.Fatalf("the shards are %v", paths)
	}
	table, err := os.ReadFile(filepath.Join(paths[0], "table"))
	check(t, err)
	all := map[string]string{"the table": fmt.Sprintf("%x", sha256.Sum256(table[:len(table)-8]))}
	segment, err := new(zap.ZapPlugin).Open(filepath.Join(paths[0], "postings.zap"))
	check(t, err)
	defer segment.Close()
	dictionary, err := segment.Dictionary("t")
	check(t, err)
	for terms := dictionary.AutomatonIterator(nil, nil, nil); ; {
		entry, err := terms.Next()
		if check(t, err); entry == nil {
			return all
		}
		list, err := dictionary.PostingsList([]byte(entry.Term), nil, nil)
		check(t, err)
		var text []byte
		for postings := list.Iterator(true, false, false, nil); ; {
			p, err := postings.Next()
			if check(t, err); p == nil {
				break
			}
			text = fmt.Appendf(text, "%d×%d ", p.Number(), p.Frequency())
		}
		all[entry.Term] = string(text)
	}
}

func checkLikeFresh(t *testing.T, dir string, j journal) {
	t.Helper()
	fresh := t.TempDir()
	check(t, open(t, fresh, j).Complete(t.Context()))
	if diff := cmp.Diff(contents(t, fresh), contents(t, dir)); diff != "" {
		t.Errorf("the shard differs from a fresh one:\n%.1000s", diff)
	}
}

func TestPurgeReplacesAShardWithoutTheErasedText(t *testing.T) {
	for name, seqs := range map[string][]int64{
		"one entry":          {700},
		"the first and last": {1, 700, 2048},
		"scattered":          {100, 300, 500, 700, 701, 900, 1100, 1300, 1700},
	} {
		t.Run(name, func(t *testing.T) {
			dir, before := t.TempDir(), large()
			check(t, open(t, dir, before).Complete(t.Context()))
			after := before.erased(seqs...)
			check(t, open(t, dir, after).Purge(t.Context(), false))
			for _, word := range []string{"swordfishes", "doorcode", "secrettag"} {
				if onDisk(t, dir, word) {
					t.Errorf("%q is still on disk", word)
				}
			}
			checkLikeFresh(t, dir, after)

			again := after.erased(1500)
			check(t, open(t, dir, again).Purge(t.Context(), false))
			checkLikeFresh(t, dir, again)
		})
	}
}

// The test changes entry 5 without changing its fingerprint. A builder that indexed it again would notice.
func TestUnchangedEntriesAreNotIndexedAgain(t *testing.T) {
	for name, rebuild := range map[string]func(testIndex) error{
		"by Purge":                      func(ix testIndex) error { return ix.Purge(t.Context(), false) },
		"by a builder that comes first": func(ix testIndex) error { return ix.Complete(t.Context()) },
	} {
		dir, before := t.TempDir(), large()
		check(t, open(t, dir, before).Complete(t.Context()))
		after := before.erased(700)
		after.list[4].Session = store.IDOf("changed")
		check(t, rebuild(open(t, dir, after)))
		if _, ok := contents(t, dir)["\x02changed"]; ok {
			t.Errorf("%s: entry 5 was indexed again", name)
		}
	}
}

func TestOnlyIdenticalEntriesAreReused(t *testing.T) {
	other, retagged := large(), large()
	for i := range other.list {
		other.list[i].Text += " foreign"
	}
	retagged.list[9].Tags = []string{"foreign"}
	nothing := func(string) error { return nil }
	for name, tt := range map[string]struct {
		built  journal
		change func(shard string) error
	}{
		"another journal":              {other, nothing},
		"a journal that diverged":      {retagged, nothing},
		"a restore that un-erases":     {large().erased(3, 700, 1500), nothing},
		"a shard of the first release": {large(), func(shard string) error { return os.Remove(filepath.Join(shard, "blocks")) }},
		"damaged postings":             {large(), func(shard string) error { return os.Truncate(filepath.Join(shard, "postings.zap"), 999) }},
		"another shard's block names": {other, func(shard string) error {
			dir := t.TempDir()
			check(t, open(t, dir, large()).Complete(t.Context()))
			return os.Rename(filepath.Join(shards(t, dir)[0], "blocks"), filepath.Join(shard, "blocks"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			dir, j := t.TempDir(), large().erased(700)
			check(t, open(t, dir, tt.built).Complete(t.Context()))
			check(t, tt.change(shards(t, dir)[0]))
			ix := open(t, dir, j)
			check(t, ix.Purge(t.Context(), false))
			if onDisk(t, dir, "foreign") || onDisk(t, dir, "doorcode") {
				t.Error("Purge left text that the journal does not have")
			}
			check(t, ix.Complete(t.Context()))
			checkLikeFresh(t, dir, j)
		})
	}
}

// A second erasure commits, or the purge fails, at each of a purge's reads of the journal in turn.
func TestInterruptedPurge(t *testing.T) {
	built, before := t.TempDir(), large()
	check(t, open(t, built, before).Complete(t.Context()))
	first, second := before.erased(700), before.erased(700, 1500)
	for _, fail := range []bool{false, true} {
		for n, reached := int64(1), true; reached; n++ {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(built)))
			var reads atomic.Int64
			ix := openAt(dir, func(_ context.Context, read func(Snapshot) error) error {
				switch {
				case reads.Add(1) < n:
					return read(first)
				case fail:
					return errors.New("interrupted")
				}
				return read(second)
			}, slog.New(slog.DiscardHandler))
			if err := ix.Purge(t.Context(), false); err == nil && onDisk(t, dir, "doorcode") {
				t.Errorf("read %d: Purge succeeded and left erased text", n)
			}
			ix.Close()
			reached = reads.Load() >= n
			next := open(t, dir, second)
			check(t, next.Purge(t.Context(), false))
			check(t, next.Complete(t.Context()))
			checkLikeFresh(t, dir, second)
		}
	}
}
