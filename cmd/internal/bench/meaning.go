package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// installModel installs the model of -model, if there is one, and embeds the journal unless a flag says otherwise.
func (b *bench) installModel(h driver.Home, flags ...string) (cost, error) {
	if b.model == "" {
		return cost{}, nil
	}
	return measure(h.Command(append([]string{"model", "install", b.model}, flags...)...))
}

// meaning measures what the model costs: each journal by words alone and with the model.
func (b *bench) meaning() error {
	if b.model == "" {
		fmt.Println("skipped: it needs -model")
		return nil
	}
	if err := b.timeEmbedding(); err != nil {
		return err
	}
	for _, size := range b.sizes {
		h, err := b.loadJournal(size)
		if err != nil {
			return err
		}
		if err := b.fillVectors(h, size); err != nil {
			return err
		}
		if err := b.compareUse(h); err != nil {
			return err
		}
		if _, err := h.Run("model", "remove"); err != nil { // the other parts measure words alone
			return err
		}
		fmt.Println()
	}
	return nil
}

func (b *bench) timeEmbedding() error {
	const size = 2000
	l, err := b.newLoad(1)
	if err != nil {
		return err
	}
	h, _, err := b.journalOf(l.corpus(size))
	if err != nil {
		return err
	}
	c, err := b.installModel(h)
	report(fmt.Sprintf("model install with %d thoughts", size), "%.0f thoughts/s, %s", size/c.took.Seconds(), c)
	return err
}

func (b *bench) fillVectors(h driver.Home, size int) error {
	if _, err := b.installModel(h, "--no-wait"); err != nil {
		return err
	}
	if _, err := measure(exec.Command("go", "run", "github.com/thinklog/thinklog/search/internal/vector/fill", h.Dir)); err != nil {
		return err
	}
	c, err := measure(h.Command("model", "status"))
	report(fmt.Sprintf("with the model and reused vectors, %d thoughts", size), "%d MB of vectors; model status takes %s",
		diskUse(filepath.Join(h.Dir, "index", "meaning"))>>20, c)
	return err
}

// use is the cost of what a model could slow down.
type use struct {
	commands, starts, recalls, thinks timings
	peak                              int
}

// compareUse takes turns with and without the model, because the machine's speed drifts.
func (b *bench) compareUse(h driver.Home) error {
	const turns = 10
	var words, model use
	installed, hidden := filepath.Join(h.Dir, "model"), filepath.Join(h.Dir, "hidden-model")
	for turn := range uint64(turns) {
		err := errors.Join(
			b.timeUse(h, 100+turn, calls/turns, &model), os.Rename(installed, hidden),
			b.timeUse(h, 200+turn, calls/turns, &words), os.Rename(hidden, installed),
		)
		if err != nil {
			return err
		}
		if _, err := b.installModel(h); err != nil { // or the next turn's server would be busy with what this one wrote
			return err
		}
	}
	both := func(what string, words, model timings) {
		report(what, "by words %s; with the model %s (%.2f× p50)", words, model, model.at(50)/words.at(50))
	}
	both("the recall command", words.commands, model.commands)
	both("spawn to initialize reply", words.starts, model.starts)
	both("recall, eight words", words.recalls, model.recalls)
	both("think with Related", words.thinks, model.thinks)
	report("peak memory of the server", "by words %d MB; with the model %d MB", words.peak, model.peak)
	return nil
}

// timeUse adds one turn to u: a few commands, and a server that answers n calls of each kind.
func (b *bench) timeUse(h driver.Home, seed uint64, n int, u *use) error {
	l, err := b.newLoad(seed)
	if err != nil {
		return err
	}
	commands, err := timeEach(5, func() error {
		_, err := h.Run("recall", "--", l.query())
		return err
	})
	if err != nil {
		return err
	}
	start := time.Now()
	server, err := h.Serve("--project", "project-0")
	if err != nil {
		return err
	}
	u.starts = append(u.starts, time.Since(start))
	peak := watchMemory(server.Cmd.Process.Pid)
	recalls, recallErr := timeEach(n, func() error {
		_, err := server.Call("recall", driver.Args{"query": l.query()})
		return err
	})
	thinks, thinkErr := timeEach(n, think(server, l))
	u.commands, u.recalls, u.thinks = append(u.commands, commands...), append(u.recalls, recalls...), append(u.thinks, thinks...)
	u.peak = max(u.peak, peak())
	return errors.Join(recallErr, thinkErr, server.Close())
}
