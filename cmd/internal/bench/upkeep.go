package main

import (
	"errors"
	"os"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// upkeep times migrating, restoring and erasing, at the first size, and what those cost a writer.
func (b *bench) upkeep() error {
	if b.earlier != nil {
		h, err := b.copyOfJournal(b.earlier)
		if err != nil {
			return err
		}
		c, err := measure(h.Command("checkpoint"))
		if err != nil {
			return err
		}
		report("migration from the earlier release", "%s", c)
	}
	h, err := b.copyOfJournal(b)
	if err != nil {
		return err
	}
	backup := h.Dir + ".db"
	if _, err := h.Run("backup", backup); err != nil {
		return err
	}
	for _, command := range [][]string{{"erase", "2"}, {"erase", "--project", "project-1"}, {"restore", backup}} {
		if err := b.timeBesideWriter(h, command); err != nil {
			return err
		}
	}
	return nil
}

// copyOfJournal returns a home of b's own, with the load corpus as the binary of from wrote it.
func (b *bench) copyOfJournal(from *bench) (driver.Home, error) {
	original, err := from.loadJournal(b.sizes[0])
	if err != nil {
		return original, err
	}
	h := b.newHome()
	return h, os.CopyFS(h.Dir, os.DirFS(original.Dir))
}

// timeBesideWriter runs a command while a server thinks ten times a second.
func (b *bench) timeBesideWriter(h driver.Home, command []string) error {
	l, err := b.newLoad(9)
	if err != nil {
		return err
	}
	server, err := h.Serve("--project", "writer")
	if err != nil {
		return err
	}
	defer server.Close()
	var c cost
	done := make(chan error, 1)
	go func() {
		var err error
		c, err = measure(h.Command(append(command, "--yes")...))
		done <- err
	}()
	var thinks timings
	for {
		one, err := timeEach(1, think(server, l))
		if err != nil {
			return errors.Join(err, <-done)
		}
		thinks = append(thinks, one...)
		select {
		case err := <-done:
			if err == nil {
				report(strings.TrimSuffix(strings.Join(command, " "), " "+h.Dir+".db"), "%s; slowest think %.0f ms", c, thinks.at(100))
			}
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}
