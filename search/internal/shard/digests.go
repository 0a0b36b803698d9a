package shard

import (
	"context"
	"slices"
)

// Digests returns the digest of each entry's text by its number, or 0 for an entry that
// cannot be found. It reads from the journal only the entries that no current part covers.
func (set *Set) Digests(ctx context.Context) (digests []int64, err error) {
	var gaps []span
	err = set.Read(ctx, -1, func(v *View) error {
		digests = make([]int64, v.Size()+1)
		next := int64(1)
		for _, p := range v.Parts {
			if slices.Contains(v.standIns, p) {
				continue
			}
			gaps, next = append(gaps, span{next, p.First - 1}), p.Last+1
			for i, r := range p.Rows {
				digests[p.First+int64(i)] = r.Digest
			}
		}
		gaps = append(gaps, span{next, v.Size()})
		return nil
	})
	const page = 256
	for _, gap := range gaps {
		for ; gap.count() > 0 && err == nil; gap.First += page {
			err = set.source(ctx, func(snap Snapshot) error {
				docs, err := snap.Documents(gap.First, min(gap.First+page-1, gap.Last))
				for _, d := range docs {
					digests[d.Seq] = d.Digest()
				}
				return err
			})
		}
	}
	return digests, err
}
