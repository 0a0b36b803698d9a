package postgres

import (
	"context"
	_ "embed"
	"errors"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Format 2 was the first in PostgreSQL. A released file is never edited.
var (
	//go:embed schema.sql
	format2 string
	//go:embed format3.sql
	format3 string
)

// errEarlier is for a journal that prepare must migrate first.
var errEarlier = errors.New("the journal has an earlier format")

// tables returns how many tables the schema has, and whether journal_format is among them.
func tables(c *conn.Conn) (n int, journal bool, err error) {
	err = c.Row("SELECT count(*), count(*) FILTER (WHERE tablename = 'journal_format') > 0 FROM pg_tables WHERE schemaname = 'thinklog'").Scan(&n, &journal)
	return n, journal, err
}

// prepare creates or migrates the journal in one transaction, unless another host has just done so.
func prepare(c *conn.Conn, derive sqlite.Derive) error {
	defer c.Rollback()
	ctx := c.Context
	c.Context = context.WithoutCancel(ctx) // a large journal may take longer than a writer waits, and must still get done
	defer func() { c.Context = ctx }()
	if err := start(c, beginWriting, endIfIdle); err != nil {
		return err
	}
	if err := c.ExecNow("SELECT pg_advisory_xact_lock(?)", lockKey("create")); err != nil {
		return err
	}
	n, journal, err := tables(c)
	switch {
	case err != nil:
		return err
	case !journal && n > 0:
		return errForeign
	case !journal:
		if err := create(c); err != nil {
			return err
		}
	}
	format, err := conn.Value[int](c.Row("SELECT format FROM journal_format FOR UPDATE"))
	if err != nil || format >= sqlite.Format {
		return err
	}
	if err := script(c, format3); err != nil {
		return err
	}
	if err := derive(c, 3); err != nil {
		return err
	}
	return c.ExecNow("COMMIT")
}

func create(c *conn.Conn) error {
	// CREATE SCHEMA IF NOT EXISTS would need a right that the owner of an existing schema may lack.
	exists, err := conn.Value[bool](c.Row("SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'thinklog')"))
	if err == nil && !exists {
		err = script(c, "CREATE SCHEMA thinklog")
	}
	if err != nil {
		return err
	}
	return script(c, format2)
}
