package search

import (
	"context"
	"slices"
	"sort"
	"time"
)

// The tail is capped, or a process that found no shards would index the whole journal in memory.
const (
	maxTail  = 4096
	tailTime = time.Second // one refresh starts no new part of the tail after this long
)

// view is the index at one size of the journal. It never changes.
type view struct {
	head
	parts   []*part // in order
	missing int64   // entries that no part covers
	settled bool    // it has every shard that the journal calls for
}

// head identifies a state of the journal.
type head struct {
	size, erasure int64
	last          [32]byte // the fingerprint of entry size
}

func (v *view) retain() *view {
	for _, p := range v.parts {
		p.retain()
	}
	return v
}

func (v *view) release() {
	if v != nil {
		for _, p := range v.parts {
			p.release()
		}
	}
}

// row returns the zero row for an entry that the view does not cover.
func (v *view) row(seq int64) row {
	if i := v.partOf(seq); i >= 0 {
		return v.parts[i].rows[seq-v.parts[i].first]
	}
	return row{}
}

// partOf returns the index of the part that holds an entry, or -1.
func (v *view) partOf(seq int64) int {
	i := sort.Search(len(v.parts), func(i int) bool { return v.parts[i].last >= seq })
	if i == len(v.parts) || seq < v.parts[i].first {
		return -1
	}
	return i
}

func (v *view) intact(dir string) bool {
	return !slices.ContainsFunc(v.parts, func(p *part) bool { return p.file != nil && !p.intact(dir) })
}

func (ix *Index) dropView() {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.view.release()
	ix.view = nil
}

// dropViewIfOutdated keeps an idle process from holding deleted shards open.
func (ix *Index) dropViewIfOutdated() {
	ix.mu.Lock()
	outdated := ix.view != nil && !ix.view.intact(ix.dir)
	ix.mu.Unlock()
	if outdated {
		ix.dropView()
	}
}

// refresh catches up with the journal. The caller releases the view.
func (ix *Index) refresh(ctx context.Context) (*view, error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	err := ix.source(ctx, func(snap Snapshot) error {
		now, continues, err := readHead(snap, ix.view)
		if err != nil || continues && now == ix.view.head && ix.view.settled && ix.view.intact(ix.dir) {
			return err
		}
		pl := planner{ix: ix, snap: snap, view: &view{head: now}, names: map[span]string{}, open: map[string]*part{}}
		if continues {
			pl.known = ix.names
		}
		if err := pl.plan(); err != nil {
			pl.view.release()
			return err
		}
		ix.view.release()
		ix.view, ix.names = pl.view, pl.names
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !ix.view.settled {
		ix.wake()
	}
	return ix.view.retain(), nil
}

// readHead also reports whether the journal has only grown since old: nothing was erased or restored.
func readHead(snap Snapshot, old *view) (now head, continues bool, err error) {
	if now.size, err = snap.Size(); err != nil || now.size == 0 {
		return now, false, err
	}
	if now.erasure, err = snap.LastErasure(); err != nil {
		return now, false, err
	}
	if now.last, err = snap.Fingerprint(now.size, now.size); err != nil {
		return now, false, err
	}
	if old == nil || old.size == 0 || old.size >= now.size || old.erasure != now.erasure {
		return now, old != nil && old.head == now, nil
	}
	then, err := snap.Fingerprint(old.size, old.size)
	return now, then == old.last, err
}

// planner makes the next view, from as much of the last one as still holds.
type planner struct {
	ix           *Index
	snap         Snapshot
	view         *view
	known, names map[span]string  // from the last plan, and for the next
	open         map[string]*part // the last view's parts, by name
}

func (pl *planner) plan() error {
	if old := pl.ix.view; old != nil {
		for _, p := range old.parts {
			if p.file == nil || p.intact(pl.ix.dir) {
				pl.open[p.name] = p
			}
		}
	}
	gaps, err := pl.addShards()
	if err != nil {
		return err
	}
	pl.view.settled = len(pl.view.parts) == len(tile(span{1, pl.view.size}, shardSizes)) &&
		(len(gaps) == 0 || gaps[0].len() < shardSizes[len(shardSizes)-1])
	if err := pl.addTail(gaps); err != nil {
		return err
	}
	slices.SortFunc(pl.view.parts, func(a, b *part) int { return int(a.first - b.first) })
	return nil
}

func (pl *planner) name(s span) (name string, err error) {
	if name = pl.known[s]; name == "" {
		name, err = partName(pl.snap, s)
	}
	pl.names[s] = name
	return name, err
}

// addShards takes the largest shards that there are, and returns what they leave, in parts of the tail.
func (pl *planner) addShards() (gaps []span, err error) {
	var onDisk map[string]bool // listed only when a shard is needed that is not open
	for first := int64(1); first <= pl.view.size; {
		var shard *part
		for _, s := range spansAt(first, pl.view.size, shardSizes) {
			name, err := pl.name(s)
			if err != nil {
				return nil, err
			}
			if p := pl.open[name]; p != nil && p.file != nil {
				p.retain()
				shard = p
				break
			}
			if onDisk == nil {
				onDisk = listShards(pl.ix.dir)
			}
			if onDisk[name] {
				if shard = pl.ix.open(name, s); shard != nil {
					break
				}
			}
		}
		if shard != nil {
			pl.view.parts, first = append(pl.view.parts, shard), shard.last+1
		} else {
			gap := spansAt(first, pl.view.size, tailSizes)[0]
			gaps, first = append(gaps, gap), gap.last+1
		}
	}
	return gaps, nil
}

// addTail indexes the newest of the gaps in memory.
func (pl *planner) addTail(gaps []span) error {
	held, deadline := int64(0), time.Now().Add(tailTime)
	for _, s := range slices.Backward(gaps) {
		name, err := pl.name(s)
		if err != nil {
			return err
		}
		p := pl.open[name]
		if held += s.len(); held > maxTail || p == nil && time.Now().After(deadline) {
			pl.view.missing, pl.view.settled = pl.view.missing+s.len(), false
			continue
		}
		if p == nil {
			docs, err := pl.snap.Documents(s.first, s.last)
			if err != nil {
				return err
			}
			if p, err = newPart(s, docs); err != nil {
				return err
			}
			p.name = name
		}
		pl.view.parts = append(pl.view.parts, p)
	}
	return nil
}
