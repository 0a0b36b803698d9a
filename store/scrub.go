package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

func (tx *Tx) rewriteLater(table string) error {
	if !sqlite.Owns(tx.c) {
		return nil
	}
	return tx.c.Exec("INSERT OR IGNORE INTO tables_to_rewrite VALUES (?)", table)
}

// rewrite moves a table's rows to clean pages. secure_delete zeroes a deleted row,
// but not the copies of it that earlier page splits left in unused space.
func (tx *Tx) rewrite(table string) error {
	definition, err := conn.Value[string](tx.c.Row("SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?", table))
	if err != nil {
		return err
	}
	// SQLite copies rows several times faster between tables that are defined alike.
	_, columns, _ := strings.Cut(definition, "(")
	err = tx.c.Exec(fmt.Sprintf(`CREATE TEMP TABLE kept (%s; INSERT INTO kept SELECT * FROM %[2]q;
		DELETE FROM %[2]q; INSERT INTO %[2]q SELECT * FROM kept; DROP TABLE kept`, columns, table))
	if err != nil {
		return err
	}
	return tx.c.Exec("DELETE FROM tables_to_rewrite WHERE name = ?", table)
}

func (r *Reader) tablesToRewrite() ([]string, error) {
	return conn.Collect(r.c, conn.Value[string], "SELECT name FROM tables_to_rewrite")
}

// Scrub removes what is left of erased text outside the journal's rows: in unused space and in the write-ahead log.
// A nil error means that it is gone. It rewrites the narrow tables that lost rows, one transaction each.
// In PostgreSQL it does nothing: dead rows and the server's logs are out of its reach.
func (j *Journal) Scrub(ctx context.Context) error {
	file, ok := j.db.(*sqlite.Database)
	if !ok {
		return nil
	}
	var tables []string
	err := j.View(ctx, func(r *Reader) (err error) {
		tables, err = r.tablesToRewrite()
		return err
	})
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := j.Update(ctx, func(tx *Tx) error { return tx.rewrite(table) }); err != nil {
			return err
		}
		time.Sleep(sqlite.RetryInterval) // other processes get the lock in between
	}
	return j.with(ctx, j.writer, func() error { return file.EmptyWAL(ctx) })
}
