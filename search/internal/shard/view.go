package shard

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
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
	state    journalState
	Parts    []*Part // in order
	Missing  int64   // how many entries no part covers
	complete bool    // there is no shard left to wait for
}

// journalState differs after any append, erasure or restore.
type journalState struct {
	size, erasure int64
	last          [32]byte // the fingerprint of the last entry
}

// Size returns the number of the journal's last entry.
func (v *View) Size() int64 { return v.state.size }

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
	if i := v.PartOf(seq); i >= 0 {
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
		now, continues, err := readState(snap, set.view)
		if err != nil || continues && now == set.view.state && set.view.complete && set.view.intact() {
			return err
		}
		pl := planner{set: set, snap: snap, hurried: hurried, view: &View{state: now}, names: map[span]string{}, open: map[string]*Part{}}
		pl.readOnly = sync.OnceValue(set.readOnly)
		if continues {
			pl.known = set.names
		}
		if err := pl.plan(); err != nil {
			pl.view.release()
			return err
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

// readState returns the journal's state. continues says that nothing was erased or restored since old.
func readState(snap Snapshot, old *View) (now journalState, continues bool, err error) {
	if now.size, err = snap.Size(); err != nil || now.size == 0 {
		return now, false, err
	}
	if now.erasure, err = snap.LastErasure(); err != nil {
		return now, false, err
	}
	if now.last, err = snap.Fingerprint(now.size, now.size); err != nil {
		return now, false, err
	}
	if old == nil || old.Size() == 0 || old.Size() >= now.size || old.state.erasure != now.erasure {
		return now, old != nil && old.state == now, nil
	}
	then, err := snap.Fingerprint(old.Size(), old.Size())
	return now, then == old.state.last, err
}

// planner makes the next view. It reuses the parts of the last view that are still up to date.
type planner struct {
	set          *Set
	snap         Snapshot
	hurried      bool
	view         *View
	known, names map[span]string  // part names that the last plan computed, and those that this one did
	open         map[string]*Part // the last view's parts, by name
	readOnly     func() bool      // Set.readOnly, called at most once
}

func (pl *planner) plan() error {
	if old := pl.set.view; old != nil {
		for _, p := range old.Parts {
			if p.file == nil || p.intact() {
				pl.open[p.name] = p
			}
		}
	}
	gaps, err := pl.addShards()
	if err != nil {
		return err
	}
	if err := pl.addTail(gaps); err != nil {
		return err
	}
	slices.SortFunc(pl.view.Parts, func(a, b *Part) int { return int(a.First - b.First) })
	pl.view.complete = pl.view.hasAllShards() || pl.readOnly()
	return nil
}

// hasAllShards reports whether the view uses every shard that a builder would make.
func (v *View) hasAllShards() bool {
	return slices.EqualFunc(v.Parts, divide(span{1, v.Size()}, allSizes), func(p *Part, s span) bool {
		return p.span == s && (p.file != nil || s.small() && p.textBytes < heavyBytes)
	})
}

func (pl *planner) name(s span) (name string, err error) {
	if name = pl.known[s]; name == "" {
		name, err = partName(pl.snap, s)
	}
	pl.names[s] = name
	return name, err
}

// addShards adds the largest shards that exist. It returns the entries that they
// do not cover, divided into spans for the tail.
func (pl *planner) addShards() (gaps []span, err error) {
	sizes, small := shardSizes, list(pl.set.smallDir)
	if len(small) > 0 {
		sizes = allSizes
	}
	large := sync.OnceValue(func() map[string]bool { return list(pl.set.dir) }) // not needed while all are open
	for first := int64(1); first <= pl.view.Size(); {
		var found *Part
		for _, s := range spansAt(first, pl.view.Size(), sizes) {
			name, err := pl.name(s)
			if err != nil {
				return nil, err
			}
			if p := pl.open[name]; p != nil && p.file != nil {
				p.retain()
				found = p
				break
			}
			if path := pl.set.pathOf(s, name); small[path] || !s.small() && large()[path] {
				if found = pl.set.open(path, s); found != nil {
					break
				}
			}
		}
		if found != nil {
			pl.view.Parts, first = append(pl.view.Parts, found), found.Last+1
		} else {
			gap := spansAt(first, pl.view.Size(), tailSizes)[0]
			gaps, first = append(gaps, gap), gap.Last+1
		}
	}
	return gaps, nil
}

// addTail indexes the gaps in memory, newest first, as far as maxTail and tailTime allow.
// Those limits do not apply if the index folder is read-only, since no shard will come.
// The small spans share several cores, because they are most of what a command's first search costs.
func (pl *planner) addTail(gaps []span) (err error) {
	parts := make([]*Part, len(gaps))
	var indexing errgroup.Group
	indexing.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	defer func() {
		err = cmp.Or(indexing.Wait(), err)
		pl.view.Parts = append(pl.view.Parts, slices.DeleteFunc(parts, func(p *Part) bool { return p == nil })...)
	}()
	held, start := int64(0), time.Now()
	for i, s := range slices.Backward(gaps) {
		name, err := pl.name(s)
		if err != nil {
			return err
		}
		p, allowed := pl.open[name], tailTime
		if pl.hurried && !s.small() {
			allowed = hurriedTime
		}
		if held += s.count(); (held > maxTail || p == nil && time.Since(start) > allowed) && !pl.readOnly() {
			pl.view.Missing += s.count()
			continue
		}
		if parts[i] = p; p != nil {
			continue
		}
		docs, err := pl.snap.Documents(s.First, s.Last)
		if err != nil {
			return err
		}
		index := func() (err error) {
			if parts[i], err = newTailPart(s, docs); err == nil {
				parts[i].name = name
			}
			return err
		}
		if s.small() {
			indexing.Go(index)
		} else if err := index(); err != nil { // one at a time, so that none starts after the time allowed
			return err
		}
	}
	return nil
}
