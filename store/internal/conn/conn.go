// Package conn runs SQL on a database connection, and keeps its statements prepared.
// It knows nothing of the journal's tables.
package conn

import (
	"context"
	"database/sql"
	"errors"
)

// Conn is one connection. One goroutine at a time may use it.
type Conn struct {
	// Context is checked between rows. The driver is not given it, because it would
	// start a goroutine for every statement.
	Context context.Context

	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

// maxStatements bounds the prepared statements of a connection; filters make many.
const maxStatements = 200

// New opens a connection to db.
func New(ctx context.Context, db *sql.DB) (*Conn, error) {
	c, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &Conn{Context: ctx, db: db, conn: c, statements: map[string]*sql.Stmt{}}, nil
}

// Close releases the connection and its statements.
func (c *Conn) Close() {
	c.forgetStatements()
	c.conn.Close()
}

func (c *Conn) forgetStatements() {
	for _, statement := range c.statements {
		statement.Close()
	}
	clear(c.statements)
}

// Rollback ends a transaction, unless an error has ended it already.
func (c *Conn) Rollback() {
	_ = c.Exec("ROLLBACK")
	if len(c.statements) > maxStatements {
		c.forgetStatements()
	}
}

func (c *Conn) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := c.statements[query]; ok {
		return statement, nil
	}
	statement, err := c.conn.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

// Exec runs statements that return no rows.
func (c *Conn) Exec(query string, args ...any) error {
	statement, err := c.prepare(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

// ExecInterruptibly runs statements that take long, and stops when the context ends.
func (c *Conn) ExecInterruptibly(query string, args ...any) error {
	_, err := c.conn.ExecContext(c.Context, query, args...)
	return err
}

// WithDriver calls use with the driver's own connection.
func (c *Conn) WithDriver(use func(driverConn any) error) error { return c.conn.Raw(use) }

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

type failedRow struct{ err error }

func (f failedRow) Scan(...any) error { return f.err }

// Row returns the first row of a query. Any error comes from its Scan.
func (c *Conn) Row(query string, args ...any) Row {
	statement, err := c.prepare(query)
	if err != nil {
		return failedRow{err}
	}
	return statement.QueryRow(args...)
}

// Each calls use for every row. use may run other queries, but not this one.
func (c *Conn) Each(query string, args []any, use func(Row) error) error {
	statement, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := c.Context.Err(); err != nil {
			return err
		}
		if err := use(rows); err != nil {
			return err
		}
	}
	return rows.Err()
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
