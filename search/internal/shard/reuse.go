package shard

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/thinklog/thinklog/search/internal/analyze"
	"github.com/thinklog/thinklog/search/internal/filelock"
)

// An erasure outdates a whole shard, although it changes few of its entries. So a shard with
// much text records the names of its blocks, which are equal fractions of its span. A block
// whose recorded name is still its current name holds the same entries, whatever happened to
// the journal, and its postings are copied. Only the other blocks are indexed again.
const (
	blocksFile     = "blocks" // the shard's name and then each block's, a line each
	blocksPerShard = 64
	// A shard with fewer words than this is quick to build, and gets no blocksFile.
	minWordsForBlocks = 100_000
	// Each run of unchanged blocks costs a pass over the old postings, so only the longest runs are copied.
	maxRuns = 4
)

func (s span) blocks() []span { return divide(s, []int64{max(s.count()/blocksPerShard, 1)}) }

// blockNames returns the current names of a shard's blocks.
func (b builder) blockNames(ctx context.Context, w wanted) (names []string, err error) {
	err = b.read(ctx, w, func(snap Snapshot) error {
		for _, block := range w.blocks() {
			name, err := partName(snap, block)
			if err != nil {
				return err
			}
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// writeBlocks does not sync the file. A damaged name matches no block, and so only costs time.
func writeBlocks(path string, names []string, parts []*Part) error {
	var words int64
	for _, p := range parts {
		for _, v := range p.ByProject {
			words += v.Words
		}
	}
	if words < minWordsForBlocks {
		return nil
	}
	return os.WriteFile(filepath.Join(path, blocksFile), []byte(filepath.Base(path)+"\n"+strings.Join(names, "\n")), 0o600)
}

// findReusable looks for an outdated shard with w's span, of which at least a quarter is unchanged.
// It returns that shard's path and the runs of entries to copy from it, in order.
func findReusable(w wanted, names []string, onDisk map[string]bool) (path string, runs []span) {
	for path := range onDisk {
		if !strings.HasPrefix(filepath.Base(path), w.namePrefix()) {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(path, blocksFile)) // without it, nothing is reused
		lines := strings.Split(string(content), "\n")
		if len(lines) != 1+len(names) || lines[0] != filepath.Base(path) {
			continue
		}
		runs := unchangedRuns(w.blocks(), lines[1:], names)
		var unchanged int64
		for _, run := range runs {
			unchanged += run.count()
		}
		if 4*unchanged >= w.count() {
			return path, runs
		}
	}
	return "", nil
}

func unchangedRuns(blocks []span, then, now []string) (runs []span) {
	for i, block := range blocks {
		last := len(runs) - 1
		switch {
		case then[i] != now[i]:
		case last >= 0 && runs[last].Last+1 == block.First:
			runs[last].Last = block.Last
		default:
			runs = append(runs, block)
		}
	}
	slices.SortStableFunc(runs, func(a, b span) int { return cmp.Compare(b.count(), a.count()) })
	runs = runs[:min(len(runs), maxRuns)]
	slices.SortFunc(runs, func(a, b span) int { return cmp.Compare(a.First, b.First) })
	return runs
}

// excerpt returns a part that stands for some of a shard's entries in a merge. It cannot be searched, and it has no words.
func (p *Part) excerpt(s span) *Part {
	from, to := s.First-p.First, s.Last-p.First+1
	e := &Part{span: s, table: table{Rows: p.Rows[from:to]}, Segment: p.Segment, file: p.file, path: p.path, leftOut: roaring.New()}
	// AddRange would store runs, which the merge subtracts from each term's postings several times more slowly.
	for doc := range p.count() {
		if doc < from || doc >= to {
			e.leftOut.Add(uint32(doc))
		}
	}
	e.computeTotals()
	e.retain()
	return e
}

// wordsOf reads the words of the runs from the journal. The old shard's list
// cannot be used, because it does not say which words only erased entries had.
func (b builder) wordsOf(ctx context.Context, w wanted, runs []span) (map[string]bool, error) {
	vocabulary := analyze.NewVocabulary()
	for _, rest := range runs {
		for rest.First <= rest.Last {
			b.touch()
			var docs []Document
			var batch span
			err := b.read(ctx, w, func(snap Snapshot) (err error) {
				batch, docs, err = readBatch(snap, rest)
				return err
			})
			if err != nil {
				return nil, err
			}
			for i := range docs {
				vocabulary.Add(docs[i].Searchable())
			}
			rest.First = batch.Last + 1
		}
	}
	return vocabulary.Words(), nil
}

// replaceOutdated builds those missing shards that can reuse an outdated one, before Purge
// deletes it. Purge must not fail or take long for this: Complete builds whatever is left.
func (b builder) replaceOutdated(ctx context.Context) {
	deadline := time.Now().Add(filelock.StallTime)
	missing, surplus, _ := b.compare(ctx)
	for _, w := range missing {
		names, err := b.blockNames(ctx, w)
		if err != nil || time.Now().After(deadline) {
			return
		}
		if _, runs := findReusable(w, names, surplus); len(runs) > 0 {
			_ = b.build(ctx, w)
		}
	}
}
