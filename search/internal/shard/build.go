package shard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/search/internal/filelock"
)

// A builder holds at most this much in memory before it writes it out.
const (
	batchEntries = 1024
	batchBytes   = 2 << 20
	readEntries  = 64
)

// builder makes the shards on disk match the journal. It exists only while its process holds a build lock.
type builder struct {
	*Set
	locks []*filelock.Lock // the last is a build lock
}

func (b builder) touch() {
	for _, l := range b.locks {
		l.Touch()
	}
}

// wanted is a shard that should exist.
type wanted struct {
	span
	path string
}

// run builds shards until none is missing, a purge is waiting or the deadline has passed.
func (b builder) run(ctx context.Context) (complete bool, err error) {
	for {
		missing, surplus, err := b.compare(ctx)
		if err != nil {
			return false, err
		}
		if len(missing) == 0 {
			// On Windows a shard cannot go while a process has it open; a later run tries again.
			_ = remove(surplus)
			return true, nil
		}
		if filelock.Busy(b.root, purgeLock) || b.pastDeadline() {
			return false, nil
		}
		if err := b.build(ctx, missing[0]); err != nil && !errors.Is(err, errOutdated) {
			return false, fmt.Errorf("build the index in %s: %w", b.dir, err)
		}
	}
}

var errOutdated = errors.New("the entries changed while their shard was built")

// read calls use with a snapshot in which w's name is still current. A build takes
// many snapshots, and this check keeps a shard's contents true to its name.
func (b builder) read(ctx context.Context, w wanted, use func(Snapshot) error) error {
	return b.source(ctx, func(snap Snapshot) error {
		name, err := partName(snap, w.span)
		if err != nil {
			return err
		}
		if name != filepath.Base(w.path) {
			return errOutdated
		}
		return use(snap)
	})
}

// build publishes one shard, and deletes the shards that it was made from.
func (b builder) build(ctx context.Context, w wanted) error {
	work, err := b.workFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	names, err := b.blockNames(ctx, w)
	if err != nil {
		return err
	}
	onDisk := list(b.dir, b.smallDir)
	var old *Part
	oldPath, runs := findReusable(w, names, onDisk)
	if len(runs) > 0 {
		old = b.open(oldPath, w.span, false)
		if old == nil {
			runs = nil
		} else {
			defer old.release()
		}
	}
	parts, err := b.gather(ctx, w, work, onDisk, old, runs)
	for _, p := range parts {
		defer p.release()
	}
	if err != nil {
		return err
	}
	draft := filepath.Join(work, filepath.Base(w.path))
	if err := writeShard(ctx, draft, parts, func() (map[string]bool, error) { return b.wordsOf(ctx, w, runs) }); err != nil {
		return err
	}
	if err := writeBlocks(draft, names, parts); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o700); err != nil {
		return err
	}
	if err := os.Rename(draft, w.path); err != nil && !list(filepath.Dir(w.path))[w.path] {
		return err
	}
	merged := map[string]bool{}
	for _, p := range parts {
		if onDisk[p.path] && p.path != w.path {
			merged[p.path] = true
		}
	}
	_ = remove(merged) // what stays is surplus for the next run
	return nil
}

// gather returns consecutive parts that cover w: the given runs of the outdated shard old,
// and whatever nextPart finds for the rest. The caller releases them, even after an error.
func (b builder) gather(ctx context.Context, w wanted, work string, onDisk map[string]bool, old *Part, runs []span) (parts []*Part, err error) {
	for first := w.First; first <= w.Last; first = parts[len(parts)-1].Last + 1 {
		b.touch()
		rest := span{first, w.Last}
		if len(runs) > 0 {
			if runs[0].First == first {
				parts, runs = append(parts, old.excerpt(runs[0])), runs[1:]
				continue
			}
			rest.Last = runs[0].First - 1
		}
		p, err := b.nextPart(ctx, w, rest, onDisk)
		if err == nil && p.file == nil && p.span != w.span {
			p, err = moveToDisk(ctx, work, p)
		}
		if err != nil {
			return parts, err
		}
		parts = append(parts, p)
	}
	return parts, nil
}

// nextPart returns a shard or a heavy part of the tail that starts where s does.
// If there is none, it indexes a batch of entries from there.
func (b builder) nextPart(ctx context.Context, w wanted, s span, onDisk map[string]bool) (p *Part, err error) {
	var docs []Document
	var batch span
	err = b.read(ctx, w, func(snap Snapshot) (err error) {
		for _, candidate := range spansAt(s.First, s.Last, allSizes) {
			name, err := partName(snap, candidate)
			if err != nil {
				return err
			}
			path := b.pathOf(candidate, name)
			if onDisk[path] {
				p = b.open(path, candidate, false)
				if p != nil {
					return nil
				}
			}
			inMemory := (*b.tail.Load())[name]
			if inMemory != nil && inMemory.textBytes >= heavyBytes {
				p = inMemory
				return nil
			}
		}
		batch, docs, err = readBatch(snap, s)
		return err
	})
	if p != nil || err != nil {
		return p, err
	}
	return newPart(batch, docs)
}

// readBatch reads from the start of s, as far as batchEntries and batchBytes allow.
func readBatch(snap Snapshot, s span) (batch span, docs []Document, err error) {
	batch = span{s.First, s.First - 1}
	for size := 0; batch.Last < s.Last && size < batchBytes; {
		last := min((batch.Last/readEntries+1)*readEntries, s.Last)
		read, err := snap.Documents(batch.Last+1, last)
		if err != nil {
			return batch, nil, err
		}
		docs, size, batch.Last = append(docs, read...), size+textBytes(read), last
		if batch.Last%batchEntries == 0 {
			break
		}
	}
	return batch, docs, nil
}

// moveToDisk turns a part in memory into a temporary shard, to limit the memory that a build takes.
func moveToDisk(ctx context.Context, work string, p *Part) (*Part, error) {
	noWords := func() (map[string]bool, error) { return map[string]bool{}, nil }
	path := filepath.Join(work, fmt.Sprint(p.First))
	if err := writeShard(ctx, path, []*Part{p}, noWords); err != nil {
		return nil, err
	}
	return openShard(path, p.span, false)
}
