package main

import (
	"errors"
	"path/filepath"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

const syncRuns = 20

// sync times the exchange of the load corpus with a folder and with a server, beside an import of its export.
func (b *bench) sync() error {
	h, err := b.copyOfJournal(b)
	if err != nil {
		return err
	}
	exported := filepath.Join(b.scratch, "export.jsonl")
	if _, err := h.Run("export", "-o", exported); err != nil {
		return err
	}
	c, err := measure(b.newHome().Command("import", exported))
	if err != nil {
		return err
	}
	report("import of the export", "%s", c)
	if err := b.timeSyncs("folder", h, filepath.Join(b.scratch, "shared")); err != nil {
		return err
	}
	server, err := b.newHome().ServeHTTP("--no-auth")
	if err != nil {
		return err
	}
	return errors.Join(b.timeSyncs("server", h, server.URL), server.Close())
}

func (b *bench) timeSyncs(kind string, sender driver.Home, target string) error {
	l, err := b.newLoad(11)
	if err != nil {
		return err
	}
	sides := []struct {
		verb string
		home driver.Home
		news timings
	}{{"send", sender, nil}, {"receive", b.newHome(), nil}}
	timeSync := func(h driver.Home, runs int) (timings, error) {
		return timeEach(runs, func() error { return h.Command("sync", target).Run() })
	}
	for _, side := range sides {
		c, err := measure(side.home.Command("sync", target))
		if err != nil {
			return err
		}
		report(kind+": first sync, to "+side.verb, "%s", c)
	}
	idle, err := timeSync(sides[1].home, syncRuns)
	if err != nil {
		return err
	}
	report(kind+": nothing new", "%s", idle)
	for range syncRuns {
		if _, err := sender.Run("think", "--project", "project-0", "--", l.thought()); err != nil {
			return err
		}
		for i := range sides {
			one, err := timeSync(sides[i].home, 1)
			if sides[i].news = append(sides[i].news, one...); err != nil {
				return err
			}
		}
	}
	for _, side := range sides {
		report(kind+": one new thought, to "+side.verb, "%s", side.news)
	}
	return nil
}
