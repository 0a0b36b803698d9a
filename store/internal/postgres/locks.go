package postgres

import (
	"context"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// A host that is frozen or cut off loses its locks after ten seconds.
const (
	// endIfIdle has the server see to that between statements.
	endIfIdle = "SET LOCAL idle_in_transaction_session_timeout = '10s'"
	// endStalled is for a host that stopped in the middle of sending a statement or of reading its rows, which no timeout of
	// PostgreSQL 15 covers. A writer that waits for it ends its connection, as one role may do to its own.
	endStalled = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'thinklog.journal_format'::regclass AND mode = 'RowShareLock')
		AND wait_event_type = 'Client' AND state <> 'idle'
		AND state_change < now() - CASE application_name WHEN 'thinklog restore' THEN interval '10min' ELSE interval '10s' END`
	// takeLong raises both limits to ten minutes.
	takeLong = "SET LOCAL idle_in_transaction_session_timeout = '10min'; SET LOCAL application_name = 'thinklog restore'"
)

// tryLockLog waits two seconds for the row that locks the log. Once it has that, later statements get the full wait for their locks.
// Setting that in the same query saves a round trip.
var tryLockLog = beginWith(
	fmt.Sprintf("SELECT format, oldest_writer, set_config('lock_timeout', '%d', true) FROM (SELECT * FROM journal_format FOR UPDATE) locked", patience.Milliseconds()),
	beginWriting, endIfIdle, "SET LOCAL lock_timeout = '2s'")

// lockLog is a begin for transact. It waits for the row that locks the log until the context ends, and keeps it until the transaction does.
func lockLog(c *conn.Conn) error {
	for {
		if err := tryLockLog(c); code(err) != lockTimedOut {
			return err
		}
		c.Rollback()
		_ = script(c, endStalled) // if that is not permitted, it is still worth waiting
	}
}

func lockKey(name string) uint32 { return crc32.ChecksumIEEE([]byte("thinklog " + name)) }

// Exclusively calls do while no other call with this name runs on any host. It waits for as long as the holder shows signs of life.
func (d *Database) Exclusively(ctx context.Context, name string, do func() error) error {
	// It reads no table. VACUUM FULL would wait for that table, and do would wait behind VACUUM FULL.
	lock := func(c *conn.Conn) error {
		for {
			if err := start(c, beginWriting, endIfIdle); err != nil {
				return err
			}
			locked, err := conn.Value[bool](c.Row("SELECT pg_try_advisory_xact_lock(?)", lockKey(name)))
			if err != nil || locked {
				return err
			}
			c.Rollback() // or those who wait could use up a pooler's connections, and leave none for the holder's work
			time.Sleep(20 * time.Millisecond)
		}
	}
	return d.transact(ctx, lock, func(c *conn.Conn) error {
		done := make(chan struct{})
		var beating sync.WaitGroup
		defer beating.Wait()
		defer close(done)
		driverOf(c).shared = true // the lock must outlast ctx if do does
		beating.Go(func() {
			for c.ExecNow("SELECT") == nil {
				select {
				case <-done:
					return
				case <-time.After(2 * time.Second):
				}
			}
		})
		return do()
	})
}
