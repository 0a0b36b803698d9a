package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
)

const (
	calls  = 1000
	spawns = 11
	// FTS5 takes seconds a query past this size, and no target needs it there.
	largestBaseline = 100_000
)

// speed times round trips over stdio.
func (b *bench) speed() error {
	for _, size := range b.sizes {
		h, err := b.loadJournal(size)
		if err != nil {
			return err
		}
		for _, step := range []func(driver.Home, int) error{b.timeSpawns, b.timeCalls, b.timeBareWrites, b.watchBuilding, b.timeBaseline, b.timeWorstInputs} {
			if err := step(h, size); err != nil {
				return err
			}
		}
		fmt.Println()
	}
	return nil
}

// oneProject times calls where every thought is in the caller's project, so that looking forward has the most to look at.
func (b *bench) oneProject() error {
	l, err := b.newLoad(1)
	if err != nil {
		return err
	}
	h, _, err := b.journalOf(func(yield func(eval.Item) bool) {
		for d := range l.corpus(b.sizes[0]) {
			if d.Project = "project-0"; !yield(d) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return b.timeCalls(h, b.sizes[0])
}

func (b *bench) timeSpawns(h driver.Home, _ int) error {
	l, err := b.newLoad(2)
	if err != nil {
		return err
	}
	var ready, recalled timings
	for range spawns {
		query, start := l.query(), time.Now()
		server, err := h.Serve()
		if err != nil {
			return err
		}
		ready = append(ready, time.Since(start))
		_, err = server.Call("recall", driver.Args{"query": query})
		recalled = append(recalled, time.Since(start))
		if err := errors.Join(err, server.Close()); err != nil {
			return err
		}
	}
	report("spawn to initialize reply", "p50 %.0f ms", ready.at(50))
	report("spawn to first recall reply", "p50 %.0f ms", recalled.at(50))
	return nil
}

func (b *bench) timeCalls(h driver.Home, _ int) error {
	l, err := b.newLoad(3)
	if err != nil {
		return err
	}
	server, err := h.Serve("--project", "project-0")
	if err != nil {
		return err
	}
	defer server.Close()
	peak := watchMemory(server.Cmd.Process.Pid)
	recalls, err := timeEach(calls, func() error {
		reply, err := server.Call("recall", driver.Args{"query": l.query()})
		if strings.Contains(reply, "\nThe index is still catching up") {
			return errors.New("recall did not search the whole journal")
		}
		return err
	})
	if err != nil {
		return err
	}
	thinks, err := timeEach(calls, think(server, l))
	if err != nil {
		return err
	}
	report("recall, eight words", "%s (%.1f× p50)", recalls, recalls.at(99)/recalls.at(50))
	report("think with Related", "%s; p50 is %.2f× recall", thinks, thinks.at(50)/recalls.at(50))
	report("peak memory of that server", "%d MB", peak())
	return nil
}

func think(server *driver.Stdio, l *load) func() error {
	return func() error {
		_, err := server.Call("think", driver.Args{"thought": l.thought()})
		return err
	}
}

func (b *bench) timeBareWrites(h driver.Home, _ int) error {
	l, err := b.newLoad(4)
	if err != nil {
		return err
	}
	server, err := h.Serve("--project", "project-0", "--no-related")
	if err != nil {
		return err
	}
	defer server.Close()
	file, err := os.Create(filepath.Join(b.scratch, "bare"))
	if err != nil {
		return err
	}
	defer file.Close()
	var thinks, bare timings
	for range 10 { // in turns, because the disk's speed drifts
		some, err := timeEach(calls/10, think(server, l))
		if err != nil {
			return err
		}
		more, err := timeEach(calls/10, func() error {
			_, err := file.WriteString(l.thought())
			return errors.Join(err, file.Sync())
		})
		if err != nil {
			return err
		}
		thinks, bare = append(thinks, some...), append(bare, more...)
	}
	report("think with --no-related", "%s; p50 is %.1f× a bare append and fsync (%.2f ms)", thinks, thinks.at(50)/bare.at(50), bare.at(50))
	return nil
}

// watchBuilding writes until the server has had to build a shard of the largest size.
func (b *bench) watchBuilding(h driver.Home, _ int) error {
	const largestShard = 16384
	l, err := b.newLoad(5)
	if err != nil {
		return err
	}
	server, err := h.Serve("--project", "project-0", "--no-related")
	if err != nil {
		return err
	}
	defer server.Close()
	peak := watchMemory(server.Cmd.Process.Pid)
	size := 0
	for i := 0; size == 0; i++ {
		tool, args := "think", driver.Args{"thought": l.thought()}
		if i%50 == 0 {
			tool, args = "recall", driver.Args{"query": l.query()}
		}
		reply, err := server.Call(tool, args)
		if err != nil {
			return err
		}
		if tool == "think" && driver.Numbers(reply)[0]%largestShard == 0 {
			size = driver.Numbers(reply)[0]
		}
	}
	pattern := filepath.Join(h.Dir, "index", "v*", fmt.Sprintf("%010d-%010d-*", size-largestShard+1, size))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if built, _ := filepath.Glob(pattern); len(built) > 0 {
			report("peak memory while it builds the largest shard", "%d MB", peak())
			return nil
		}
	}
	return errors.New("the server built no shard within a minute")
}

func (b *bench) timeBaseline(_ driver.Home, size int) error {
	if size > largestBaseline {
		return nil
	}
	l, err := b.newLoad(1)
	if err != nil {
		return err
	}
	baseline, err := b.newFTS5(l.corpus(size))
	if err != nil {
		return err
	}
	defer baseline.db.Close()
	if l, err = b.newLoad(3); err != nil {
		return err
	}
	searches, err := timeEach(calls/10, func() error {
		_, err := baseline.search(l.query(), "")
		return err
	})
	if err == nil {
		report("FTS5 in this process, the first 100 of those queries", "%s", searches)
	}
	return err
}
