package shard

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

// These limit the tail. Without them, a process that found no shards would index the whole journal in memory.
const (
	maxTail  = 4096        // entries
	tailTime = time.Second // after this long, one refresh starts no further part of the tail
	// hurriedTime is tailTime for a caller in a hurry. It applies only to spans whose shards are missing.
	hurriedTime = 50 * time.Millisecond
)

// View is the index for one state of the journal. It never changes.
type View struct {
	standIns []*Part // those of Parts whose cues are out of date
	state    State
	Parts    []*Part // in order
	Missing  int64   // how many entries no part covers
	// Epoch is the same for two views only if the later one has just what the earlier one has, and newer entries.
	Epoch    uint64
	complete bool // there is no shard left to wait for
}

var epochs atomic.Uint64

// Size returns the number of the journal's last entry.
func (v *View) Size() int64 { return v.state.Size }

// Unsharded returns how many entries are in no shard.
func (v *View) Unsharded() int64 {
	n := v.Size()
	for _, p := range v.Parts {
		if p.file != nil {
			n -= p.count()
		}
	}
	return n
}

func (v *View) retain() *View {
	for _, p := range v.Parts {
		p.retain()
	}
	return v
}

func (v *View) release() {
	if v != nil {
		for _, p := range v.Parts {
			p.release()
		}
	}
}

// Row describes an entry. It is zero if the view does not cover the entry.
func (v *View) Row(seq int64) Row {
	i := v.PartOf(seq)
	if i >= 0 {
		return v.Parts[i].Rows[seq-v.Parts[i].First]
	}
	return Row{}
}

// PartOf returns the index of the part that holds an entry, or -1.
func (v *View) PartOf(seq int64) int {
	i := sort.Search(len(v.Parts), func(i int) bool { return v.Parts[i].Last >= seq })
	if i == len(v.Parts) || seq < v.Parts[i].First {
		return -1
	}
	return i
}

func (v *View) intact() bool {
	return !slices.ContainsFunc(v.Parts, func(p *Part) bool { return p.file != nil && !p.intact() })
}

func (set *Set) dropView() {
	set.mu.Lock()
	defer set.mu.Unlock()
	set.replaceView(nil)
}

// replaceView needs mu to be held.
func (set *Set) replaceView(v *View) {
	set.view.release()
	set.view = v
	tail := map[string]*Part{}
	if v != nil {
		for _, p := range v.Parts {
			if p.file == nil {
				tail[p.name] = p
			}
		}
	}
	set.tail.Store(&tail)
}

// dropViewIfOutdated keeps an idle process from holding deleted shards open.
func (set *Set) dropViewIfOutdated() {
	set.mu.Lock()
	outdated := set.view != nil && !set.view.intact()
	set.mu.Unlock()
	if outdated {
		set.dropView()
	}
}

// refresh catches up with the journal. The caller releases the view.
func (set *Set) refresh(ctx context.Context, hurried bool) (*View, error) {
	set.mu.Lock()
	defer set.mu.Unlock()
	err := set.source(ctx, func(snap Snapshot) error {
		old := cmp.Or(set.view, new(View))
		now, continues, err := old.state.Next(snap)
		if err != nil || now == old.state && old.complete && old.intact() {
			return err
		}
		pl := planner{set: set, snap: snap, hurried: hurried, view: &View{state: now}, names: map[span]string{}, open: map[string]*Part{}}
		pl.readOnly = sync.OnceValue(set.readOnly)
		if continues && set.view != nil {
			pl.known = set.names
		}
		if err := pl.plan(); err != nil {
			pl.view.release()
			return err
		}
		pl.view.Epoch = old.Epoch
		if pl.known == nil || old.Missing+pl.view.Missing > 0 || old.standIns != nil {
			pl.view.Epoch = epochs.Add(1)
		}
		set.replaceView(pl.view)
		set.names = pl.names
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !set.view.complete {
		set.wake()
	}
	return set.view.retain(), nil
}

// hasAllShards reports whether the view uses every shard that a builder would make.
func (v *View) hasAllShards() bool {
	return slices.EqualFunc(v.Parts, divide(span{1, v.Size()}, allSizes), func(p *Part, s span) bool {
		return p.span == s && (p.file != nil || s.small() && p.textBytes < heavyBytes)
	})
}
