package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/testdata/postgrestest"
)

// What PostgreSQL's planner and upkeep must not do to a journal.

func TestVacuumDoesNotWaitForWorkThatIsExclusive(t *testing.T) {
	postgrestest.Require(t)
	url := postgrestest.Database(t)
	j := OpenPostgres(url, t.TempDir())
	defer j.Close()
	size(t, j) // which creates the tables
	check(t, j.WithEraseLock(t.Context(), func() error {
		_, err := postgrestest.Query(url, "BEGIN; LOCK TABLE thinklog.journal_format NOWAIT; COMMIT")
		return err
	}))
}

func TestWriteOutwaitsALockedTable(t *testing.T) {
	postgrestest.Require(t)
	url := postgrestest.Database(t)
	j := OpenPostgres(url, t.TempDir())
	defer j.Close()
	var locking sync.WaitGroup
	defer locking.Wait()
	check(t, j.Update(t.Context(), func(*Tx) error { return nil }))
	locking.Go(func() {
		if _, err := postgrestest.Query(url, "LOCK TABLE thinklog.entries; SELECT pg_sleep(4)"); err != nil {
			t.Error(err)
		}
	})
	for sleeping := "0"; sleeping == "0" && !t.Failed(); {
		sleeping, _ = postgrestest.Query(url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
	}
	check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.Append(thought("x")) }))
}

func TestPlannerKeepsNoSampleOfWhatCanBeErased(t *testing.T) {
	postgrestest.Require(t)
	check(t, newPlace(t)().Update(t.Context(), func(tx *Tx) error {
		for _, text := range []string{"secret", "secret too"} {
			e := thought(text)
			e.Session, e.SessionName, e.Tags, e.Files = NewID(), "secret", []string{"secret"}, []string{"secret.go"}
			folder := WorkingCopy{ID: NewID(), Project: NewID(), Path: "secret", Mark: "secret", Start: "secret", Remote: "secret"}
			check(t, errors.Join(tx.Append(e), tx.AddProjectKeys(NewID(), "secret"), tx.SaveWorkingCopy(folder)))
		}
		check(t, tx.c.ExecNow("ANALYZE"))
		var columns, revealing int
		err := tx.c.Row(`SELECT count(*), count(*) FILTER (WHERE concat(most_common_vals, histogram_bounds) ~ (encode('secret', 'hex') || '|' || encode(sha256('secret'), 'hex')))
			FROM pg_stats WHERE schemaname = 'thinklog'`).Scan(&columns, &revealing)
		if columns == 0 || revealing > 0 {
			t.Errorf("%d of %d columns have samples of the text", revealing, columns)
		}
		return err
	}))
}

func TestRestoreLeavesThePlannerItsStatistics(t *testing.T) {
	postgrestest.Require(t)
	from, backup := newPlace(t)(), filepath.Join(t.TempDir(), "backup.db")
	check(t, from.Update(t.Context(), func(tx *Tx) error { return errors.Join(tx.Append(thought("a")), tx.Append(thought("b"))) }))
	check(t, from.Backup(t.Context(), backup))
	to := newPlace(t)()
	_, err := to.Restore(t.Context(), backup, false)
	check(t, err)
	check(t, to.View(t.Context(), func(r *Reader) error {
		known, err := conn.Value[int](r.c.Row("SELECT count(*) FROM pg_class WHERE oid IN ('entries'::regclass, 'digests'::regclass) AND reltuples = 2"))
		if known != 2 {
			t.Errorf("the planner knows the size of %d of two tables", known)
		}
		return err
	}))
}

func TestPlanForASmallJournalDoesNotOutliveIt(t *testing.T) {
	postgrestest.Require(t)
	j := newPlace(t)()
	// appendSessions returns how many entries were read for that.
	appendSessions := func(tx *Tx, sessions, entries int) int {
		read := func() int {
			n, err := conn.Value[int](tx.c.Row("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'entries'"))
			check(t, err)
			return n
		}
		before := read()
		for range sessions {
			session := NewID()
			for i := range entries {
				e := thought(fmt.Sprint(session, i))
				e.Session = session
				check(t, tx.Append(e))
			}
		}
		return read() - before
	}
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		appendSessions(tx, 60, 1)
		return tx.c.ExecNow("ANALYZE")
	}))
	check(t, j.Update(t.Context(), func(tx *Tx) error {
		appendSessions(tx, 100, 20)
		if read := appendSessions(tx, 1, 20); read > 2000 {
			t.Errorf("20 appends read %d entries", read)
		}
		return nil
	}))
}

func TestSettingsHoldInEachTransactionBehindAPooler(t *testing.T) {
	postgrestest.Require(t)
	direct := postgrestest.Database(t)
	_, err := postgrestest.Query(direct, "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$")
	check(t, err)
	pooled := postgrestest.Pooled(t, direct, "pool_mode = transaction", "server_reset_query_always = 1")
	for _, url := range []string{direct, pooled} {
		j := OpenPostgres(url, t.TempDir())
		for range 2 {
			check(t, j.Update(t.Context(), func(tx *Tx) error {
				got, err := conn.Value[string](tx.c.Row("SELECT current_setting('synchronous_commit') || ' ' || current_setting('enable_seqscan')"))
				if got != "on off" {
					t.Errorf("synchronous_commit and enable_seqscan are %q", got)
				}
				return err
			}))
		}
		check(t, j.Close())
	}
}
