// Package conn runs SQL on a database connection. It knows nothing of the journal's tables.
package conn

import (
	"context"
	"database/sql"
	"errors"
)

// Driver runs statements, which are written in SQLite's dialect, on one connection.
type Driver interface {
	// Exec may hold the statement back until the next query or Flush, which then reports its error.
	Exec(ctx context.Context, query string, args []any) error
	Flush(ctx context.Context) error
	Row(ctx context.Context, query string, args []any) Row
	Each(ctx context.Context, query string, args []any, use func(Row) error) error
	// Rollback ends a transaction, unless an error has ended it already.
	Rollback()
	Close()
}

// Conn is one connection. One goroutine at a time may use it.
type Conn struct {
	Driver
	Context context.Context
}

// Exec runs statements that return no rows.
func (c *Conn) Exec(query string, args ...any) error { return c.Driver.Exec(c.Context, query, args) }

// ExecNow is like Exec, and returns once this statement and all before it have run.
func (c *Conn) ExecNow(query string, args ...any) error {
	if err := c.Exec(query, args...); err != nil {
		return err
	}
	return c.Flush(c.Context)
}

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

// ScanFunc is a function that serves as a Row.
type ScanFunc func(dest ...any) error

// Scan calls f.
func (f ScanFunc) Scan(dest ...any) error { return f(dest...) }

// Row returns the first row of a query. Any error comes from its Scan.
func (c *Conn) Row(query string, args ...any) Row { return c.Driver.Row(c.Context, query, args) }

// Each calls use for every row. use must not run anything on c.
func (c *Conn) Each(query string, args []any, use func(Row) error) error {
	return c.Driver.Each(c.Context, query, args, use)
}

// Collect returns every row of a query.
func Collect[T any](c *Conn, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := c.Each(query, args, func(row Row) error {
		v, err := scan(row)
		all = append(all, v)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Value reads a row of one column.
func Value[T any](row Row) (v T, err error) {
	err = row.Scan(&v)
	return v, err
}

// Optional turns the error for a missing row into nil.
func Optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
