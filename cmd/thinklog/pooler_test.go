package main_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// pooledHome returns an empty journal behind PgBouncer with these settings.
func pooledHome(t *testing.T, settings ...string) home {
	h := postgresHome(t)
	h.Database = postgrestest.Pooled(t, h.Database, settings...)
	return h
}

// sessionState returns the settings and prepared statements that another client of the pool finds.
// PgBouncer itself sets application_name, for each client.
func (h home) sessionState() string {
	h.t.Helper()
	state, err := postgrestest.Query(h.Database, `SELECT concat((SELECT string_agg(name || '=' || setting, ' ') FROM pg_settings
		WHERE source = 'session' AND name <> 'application_name'),
		(SELECT string_agg(statement, ' ') FROM pg_prepared_statements))`)
	check(h.t, err)
	return state
}

func TestPoolerKeepsNothingOfOursForItsOtherClients(t *testing.T) {
	t.Parallel()
	for _, prepared := range []string{"", "max_prepared_statements = 200"} {
		t.Run(prepared, func(t *testing.T) {
			t.Parallel()
			h := pooledHome(t, "pool_mode = transaction", "default_pool_size = 1", prepared)
			before := h.sessionState()
			contains(t, h.run("think", "first"), "Thought #1 ")
			contains(t, h.run("think", "second"), "Thought #2 ")
			contains(t, h.run("recall", "second"), "Thought #2 ")
			if after := h.sessionState(); after != before {
				t.Errorf("another client found %q before, and finds %q now", before, after)
			}
		})
	}
}

func TestHostsWorkThroughAPooler(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"session":     {"pool_mode = session", "default_pool_size = 50"},
		"transaction": {"pool_mode = transaction", "default_pool_size = 3", "server_round_robin = 1"},
		"prepared":    {"pool_mode = transaction", "default_pool_size = 3", "server_round_robin = 1", "max_prepared_statements = 200"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := pooledHome(t, settings...)
			hosts, token := startHosts(t, h.Database), h.token("team")
			const text = `Keep 'quotes', C:\x41 and café as they are`
			h.run("think", "--file", "app/db.py", "--tag", "rule", text)
			h.run("think", marker)
			var writing sync.WaitGroup
			for i, host := range hosts {
				host.run("model", "install", "--no-wait", tinyModel(t))
				writing.Go(func() {
					for j := range 10 {
						if _, err := host.server.Load().Call(token, "think", args{"thought": fmt.Sprint("written by ", i, " as ", j)}); err != nil {
							t.Error(err)
						}
					}
				})
			}
			writing.Wait()
			hosts[0].waitForVectors(32)
			hello := send(t, hosts[0].server.Load(), 200, "POST", "/mcp", token, driver.Request(1, "initialize", driver.Hello("2025-06-18")))
			send(t, hosts[1].server.Load(), 200, "POST", "/mcp", token, driver.Request(2, "ping", args{}), "Mcp-Session-Id", hello.Header.Get("Mcp-Session-Id"))
			h.run("erase", "2", "--yes")
			h.run("restore", h.backup(), "--yes")
			contains(t, h.run("recall", "--file", "app/db.py", "--tag", "rule"), text)
			lacks(t, h.run("export", "--format", "jsonl"), marker)
			h.run("verify")
		})
	}
}

func TestPoolerThatCannotServeUsIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	h := pooledHome(t, "pool_mode = statement", "default_pool_size = 1")
	before := h.sessionState()
	contains(t, h.fail("think", "first"), "statement mode", "pool_mode")
	if after := h.sessionState(); after != before {
		t.Errorf("another client found %q before, and finds %q now", before, after)
	}
	h.Database = strings.Replace(h.Database, postgrestest.Password, "wrong", 1)
	contains(t, h.fail("think", "first"), "pooler", "password")

	small := pooledHome(t, "pool_mode = transaction", "default_pool_size = 1")
	small.run("think", "first")
	small.Database += "&connect_timeout=2"
	contains(t, small.fail("erase", "1", "--yes"), "pool_size")
}
