package shard

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// span is a range of entry numbers, both ends included.
type span struct{ First, Last int64 }

func (s span) count() int64 { return s.Last - s.First + 1 }

// Parts come in these sizes, and each starts after a multiple of its size. So every process
// divides the journal in the same way, and a part is a subtree of the Merkle log.
var (
	shardSizes = []int64{16384, 2048, 256} // always written to disk; searches number a part's documents in 16 bits
	smallSizes = []int64{64, 16, 4, 1}     // written to disk only if they are heavy
	tailSizes  = append([]int64{256}, smallSizes...)
	allSizes   = slices.Concat(shardSizes, smallSizes)
)

// heavyBytes is the amount of text from which a small span gets a shard. Less than
// this is indexed so quickly that each process, even a hook, can do it for itself.
const heavyBytes = 24 << 10

func (s span) small() bool { return s.count() <= smallSizes[0] }

// spansAt returns the spans of the given sizes that start at first and end by last, largest first.
func spansAt(first, last int64, sizes []int64) []span {
	var spans []span
	for _, size := range sizes {
		if (first-1)%size == 0 && first+size-1 <= last {
			spans = append(spans, span{first, first + size - 1})
		}
	}
	return spans
}

// divide covers as much as it can of s with the fewest spans of the given sizes.
func divide(s span, sizes []int64) []span {
	var spans []span
	for {
		next := spansAt(s.First, s.Last, sizes)
		if len(next) == 0 {
			return spans
		}
		spans, s.First = append(spans, next[0]), next[0].Last+1
	}
}

// partName returns the name that a part over s has if it is up to date: its span, its fingerprint and any revision.
func partName(snap Snapshot, s span) (string, error) {
	fingerprint, err := snap.Fingerprint(s.First, s.Last)
	if err != nil {
		return "", err
	}
	revision, err := snap.Revision(s.First, s.Last)
	return strings.TrimSuffix(fmt.Sprintf("%s%x+%.16s", s.namePrefix(), fingerprint[:12], revision), "+"), err
}

// withoutRevision returns what a part's name, or its path, shares with those of the same entries with other cues.
func withoutRevision(name string) string {
	name, _, _ = strings.Cut(filepath.Base(name), "+")
	return name
}

func (s span) namePrefix() string { return fmt.Sprintf("%010d-%010d-", s.First, s.Last) }
