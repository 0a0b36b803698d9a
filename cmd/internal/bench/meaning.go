package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// installModel installs the model of -model, if there is one, and embeds the journal unless a flag says otherwise.
func (b *bench) installModel(h driver.Home, flags ...string) (cost, error) {
	if b.model == "" {
		return cost{}, nil
	}
	return measure(h.Command(append([]string{"model", "install", b.model}, flags...)...))
}

// meaning measures what the model costs: each journal by words alone, and then with the model.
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
		for _, step := range []func(driver.Home, int) error{b.timeUse, b.fillVectors, b.timeUse} {
			if err := step(h, size); err != nil {
				return err
			}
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

// timeUse times what the model could slow down.
func (b *bench) timeUse(h driver.Home, size int) error {
	l, err := b.newLoad(8)
	if err != nil {
		return err
	}
	commands, err := timeEach(spawns, func() error {
		_, err := h.Run("recall", "--", l.query())
		return err
	})
	if err != nil {
		return err
	}
	report("the recall command", "p50 %.0f ms", commands.at(50))
	return errors.Join(b.timeSpawns(h, size), b.timeCalls(h, size))
}
