package shard

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// planner makes the next view. It reuses the parts of the last view that are still up to date.
type planner struct {
	set          *Set
	snap         Snapshot
	hurried      bool
	view         *View
	known, names map[span]string  // part names that the last plan computed, and those that this one did
	open         map[string]*Part // the parts that are open already, by name
	readOnly     func() bool      // Set.readOnly, called at most once
}

func (pl *planner) plan() error {
	old := pl.set.view
	if old != nil {
		for _, p := range old.Parts {
			if p.file == nil || p.intact() {
				pl.open[p.name] = p
			}
		}
	}
	if pl.set.view == nil {
		opened, err := pl.openLargest()
		defer opened.release()
		if err != nil {
			return err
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
	pl.view.complete = pl.view.hasAllShards() && pl.view.standIns == nil || pl.readOnly()
	return nil
}

// openLargest opens the shards of the largest size on all cores, and puts them in pl.open. Checking their
// checksums is most of what a process's first search of a large journal costs. The caller releases the result.
func (pl *planner) openLargest() (*View, error) {
	spans := divide(span{1, pl.view.Size()}, shardSizes[:1])
	for _, s := range spans {
		if _, err := pl.name(s); err != nil {
			return nil, err
		}
	}
	parts := make([]*Part, len(spans))
	var opening errgroup.Group
	opening.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range spans {
		opening.Go(func() error {
			parts[i], _ = openShard(pl.set.pathOf(s, pl.names[s]), s, pl.set.Trusting.Load()) // addShards tries a broken one again, and deals with it
			return nil
		})
	}
	err := opening.Wait()
	opened := &View{Parts: slices.DeleteFunc(parts, func(p *Part) bool { return p == nil })}
	for _, p := range opened.Parts {
		pl.open[p.name] = p
	}
	return opened, err
}

func (pl *planner) name(s span) (name string, err error) {
	name = cmp.Or(pl.names[s], pl.known[s])
	if name == "" {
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
			p := pl.open[name]
			if p != nil && p.file != nil {
				p.retain()
				found = p
				break
			}
			path := pl.set.pathOf(s, name)
			if small[path] || !s.small() && large()[path] {
				found = pl.set.open(path, s, pl.set.Trusting.Load())
			}
			if found == nil && !s.small() {
				found = pl.standIn(s, name, large())
			}
			if found != nil {
				break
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

// standIn returns a shard that differs from the named one only in its cues, or nil. It serves until that one is built, so that no search waits for new cues.
func (pl *planner) standIn(s span, name string, onDisk map[string]bool) (p *Part) {
	for path := range onDisk {
		if p != nil || withoutRevision(path) != withoutRevision(name) {
			continue
		}
		p = pl.open[filepath.Base(path)]
		if p != nil && p.file != nil {
			p.retain()
		} else {
			p = pl.set.open(path, s, pl.set.Trusting.Load())
		}
	}
	if p != nil {
		pl.view.standIns = append(pl.view.standIns, p)
	}
	return p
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
		held += s.count()
		if (held > maxTail || p == nil && time.Since(start) > allowed) && !pl.readOnly() {
			pl.view.Missing += s.count()
			continue
		}
		parts[i] = p
		if p != nil {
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
