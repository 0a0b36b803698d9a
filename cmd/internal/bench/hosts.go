package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// hosts loads three servers on one PostgreSQL, all on loopback.
func (b *bench) hosts() error {
	if b.postgres == "" {
		fmt.Println("skipped: it needs -postgres")
		return nil
	}
	database, err := postgrestest.New(b.postgres)
	if err != nil {
		return err
	}
	defer database.Close()
	url, err := database.NewDatabase()
	if err != nil {
		return err
	}
	homes := []driver.Home{b.newHome(), b.newHome(), b.newHome()}
	for i := range homes {
		homes[i].Database = url
	}
	if err := b.moveIn(homes); err != nil {
		return err
	}
	token, err := homes[0].Run("token", "add", "bench")
	if token = strings.TrimSpace(token); err != nil {
		return err
	}
	for _, run := range []func() error{
		func() error { return b.timeOneClient(homes[0], token) },
		func() error { return b.timePages(homes[0], token) },
		func() error { return b.timeErasures(homes, token) },
		func() error { return b.soakServers(homes, token, "3 hosts, four think to one recall", b.soak/5, 5) },
		func() error {
			return b.soakServers(homes[:1], token, "1 host, think with --no-related", b.soak/5, 0, "--no-related")
		},
		func() error {
			return b.soakServers(homes, token, "3 hosts, think with --no-related", b.soak/5, 0, "--no-related")
		},
		func() error { return b.soakAtADistance(homes, token) },
	} {
		if err := run(); err != nil {
			return err
		}
	}
	return nil
}

// moveIn restores the load corpus into the hosts' database, and gives each host its index.
func (b *bench) moveIn(homes []driver.Home) error {
	file, err := b.loadJournal(b.sizes[0])
	if err != nil {
		return err
	}
	in, out := filepath.Join(b.scratch, "in.db"), filepath.Join(b.scratch, "out.db")
	if _, err := file.Run("backup", in); err != nil {
		return err
	}
	for i, command := range [][]string{{"restore", in, "--yes"}, {"reindex"}, {"reindex"}, {"verify"}, {"backup", out}} {
		c, err := measure(homes[i%len(homes)].Command(command...))
		if report(command[0]+" on PostgreSQL", "%s", c); err != nil {
			return err
		}
	}
	return errors.Join(os.Remove(in), os.Remove(out))
}

func (b *bench) timeOneClient(h driver.Home, token string) error {
	l, err := b.newLoad(9)
	if err != nil {
		return err
	}
	server, err := h.ServeHTTP()
	if err != nil {
		return err
	}
	defer server.Close()
	for _, tool := range []string{"recall", "think"} {
		t, err := timeEach(200, func() error {
			args := driver.Args{"query": l.query(), "project": "project-0"}
			if tool == "think" {
				args = driver.Args{"thought": l.thought(), "project": "project-0"}
			}
			_, err := server.Call(token, tool, args)
			return err
		})
		if err != nil {
			return err
		}
		report("one client, "+tool, "%s", t)
	}
	return nil
}

// timeErasures erases old thoughts through one host, and reports how long the others keep the shards that held them.
func (b *bench) timeErasures(homes []driver.Home, token string) error {
	for _, h := range homes[1:] {
		server, err := h.ServeHTTP()
		if err != nil {
			return err
		}
		defer server.Close()
		if _, err := server.Call(token, "recall", driver.Args{"query": "cache"}); err != nil {
			return err
		}
	}
	var waits timings
	for seq := 1; seq <= 5; seq++ {
		time.Sleep(5 * time.Second) // for the hosts to finish with the last one
		var shards []string
		for _, h := range homes[1:] {
			if _, err := h.Run("recall", "cache"); err != nil { // which waits for any shard that is missing
				return err
			}
			first, _ := filepath.Glob(filepath.Join(h.Dir, "database", "index", "v*", "0000000001-*")) // the pattern is valid
			if shards = append(shards, first...); len(first) == 0 {
				return errors.New("a host has no shard of the first thoughts")
			}
		}
		erasing := homes[0].Command("erase", fmt.Sprint(seq), "--yes")
		start := time.Now()
		if err := erasing.Start(); err != nil {
			return err
		}
		for time.Since(start) < time.Minute && slices.ContainsFunc(shards, func(path string) bool { _, err := os.Stat(path); return err == nil }) {
			time.Sleep(10 * time.Millisecond)
		}
		waits = append(waits, time.Since(start))
		if err := erasing.Wait(); err != nil {
			return err
		}
	}
	report("5 erasures, until both other hosts have purged", "p50 %.0f ms, slowest %.0f ms", waits.at(50), waits.at(100))
	return nil
}

// soakAtADistance delays each request to the database. A writer holds the log's lock for several round trips, so that sets the limit.
func (b *bench) soakAtADistance(homes []driver.Home, token string) error {
	proxy, err := postgrestest.NewProxy(homes[0].Database)
	if err != nil {
		return err
	}
	defer proxy.Close()
	proxy.CutWhen(func(toServer bool, _ []byte) bool {
		if toServer {
			time.Sleep(time.Millisecond)
		}
		return false
	})
	homes = slices.Clone(homes)
	for i := range homes {
		homes[i].Database = proxy.URL
	}
	return b.soakServers(homes, token, "3 hosts, think with --no-related, 1 ms from the database", b.soak/10, 0, "--no-related")
}
