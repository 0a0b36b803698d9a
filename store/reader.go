package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// Reader reads the journal inside View or Update, and must not outlive the call.
type Reader struct {
	// ctx is checked between rows. The driver is not given it, because it would
	// start a goroutine for every statement.
	ctx   context.Context
	conn  *sql.Conn
	stmts map[string]*sql.Stmt
}

// maxStatements bounds the prepared statements of a connection; filters make many.
const maxStatements = 200

func newReader(ctx context.Context, db *sql.DB) (*Reader, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &Reader{ctx: ctx, conn: conn, stmts: map[string]*sql.Stmt{}}, nil
}

func (r *Reader) close() {
	r.forgetStatements()
	r.conn.Close()
}

func (r *Reader) forgetStatements() {
	for _, stmt := range r.stmts {
		stmt.Close()
	}
	clear(r.stmts)
}

// rollback ends a transaction. It fails only where an error has ended it already.
func (r *Reader) rollback() {
	_ = r.exec("ROLLBACK")
	if len(r.stmts) > maxStatements {
		r.forgetStatements()
	}
}

func (r *Reader) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := r.stmts[query]; ok {
		return stmt, nil
	}
	stmt, err := r.conn.PrepareContext(context.Background(), query)
	if err == nil {
		r.stmts[query] = stmt
	}
	return stmt, err
}

func (r *Reader) exec(query string, args ...any) error {
	stmt, err := r.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// scanner is one row of a result.
type scanner interface{ Scan(dest ...any) error }

type failedRow struct{ err error }

func (f failedRow) Scan(...any) error { return f.err }

func (r *Reader) row(query string, args ...any) scanner {
	stmt, err := r.prepare(query)
	if err != nil {
		return failedRow{err}
	}
	return stmt.QueryRow(args...)
}

// each calls visit for every row. visit may run other queries, but not this one.
func (r *Reader) each(query string, args []any, visit func(scanner) error) error {
	stmt, err := r.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect returns every row of a query.
func collect[T any](r *Reader, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := r.each(query, args, func(row scanner) error {
		v, err := scan(row)
		all = append(all, v)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// scanValue reads a row of one column.
func scanValue[T any](row scanner) (v T, err error) {
	err = row.Scan(&v)
	return v, err
}

// optional makes a missing row no error.
func optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// micros reads a column of Unix microseconds.
type micros struct{ t *time.Time }

func (m micros) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return errDamaged
	}
	*m.t = time.UnixMicro(n).UTC()
	return nil
}

// clause builds a WHERE clause. Values only ever go in as arguments.
type clause struct {
	terms []string
	args  []any
}

func (c *clause) add(applies bool, term string, args ...any) {
	if applies {
		c.terms, c.args = append(c.terms, term), append(c.args, args...)
	}
}

// in confines column to ids, unless ids is nil.
func (c *clause) in(column string, ids []ID) {
	if ids == nil {
		return
	}
	c.terms = append(c.terms, column+" IN ("+strings.TrimPrefix(strings.Repeat(",?", len(ids)), ",")+")")
	for _, id := range ids {
		c.args = append(c.args, id)
	}
}

// between confines column to the times from since up to, but not including, until.
func (c *clause) between(column string, since, until time.Time) {
	c.add(!since.IsZero(), column+" >= ?", since.UnixMicro())
	c.add(!until.IsZero(), column+" < ?", until.UnixMicro())
}

// finish returns the clause with an order and a limit (0 for none), and its arguments.
func (c *clause) finish(order string, limit int) (string, []any) {
	if limit == 0 {
		limit = -1
	}
	// A bare parameter as the limit would make SQLite plan the statement anew on every run.
	return c.String() + " ORDER BY " + order + " LIMIT ? + 0", append(c.args, limit)
}

func (c *clause) String() string {
	if len(c.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}
