package sqlite

import (
	"context"
	"database/sql"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// driver keeps a connection's statements prepared. It checks a context only between
// rows, because database/sql would start a goroutine for every statement that it gave one.
type driver struct {
	db       *sql.DB
	conn     *sql.Conn // nil in a migration, which has only a transaction
	preparer interface {
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
	statements map[string]*sql.Stmt
}

// maxStatements is how many prepared statements a connection keeps past a rollback, which ends every read. Filters make many.
const maxStatements = 200

func connect(ctx context.Context, db *sql.DB) (*conn.Conn, error) {
	c, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &conn.Conn{Context: ctx, Driver: &driver{db: db, conn: c, preparer: c, statements: map[string]*sql.Stmt{}}}, nil
}

// Owns reports whether c is a connection to SQLite.
func Owns(c *conn.Conn) bool { return driverOf(c) != nil }

func driverOf(c *conn.Conn) *driver {
	d, _ := c.Driver.(*driver)
	return d
}

func (d *driver) Close() {
	d.forgetStatements()
	d.conn.Close()
}

func (d *driver) forgetStatements() {
	for _, statement := range d.statements {
		statement.Close()
	}
	clear(d.statements)
}

func (d *driver) Rollback() {
	_ = d.Exec(context.Background(), "ROLLBACK", nil)
	if len(d.statements) > maxStatements {
		d.forgetStatements()
	}
}

func (d *driver) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := d.statements[query]; ok {
		return statement, nil
	}
	statement, err := d.preparer.PrepareContext(context.Background(), query)
	if err == nil {
		d.statements[query] = statement
	}
	return statement, err
}

func (d *driver) Exec(_ context.Context, query string, args []any) error {
	statement, err := d.prepare(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

// Flush has nothing to do, since Exec holds nothing back.
func (d *driver) Flush(context.Context) error { return nil }

func (d *driver) Row(_ context.Context, query string, args []any) conn.Row {
	statement, err := d.prepare(query)
	if err != nil {
		return conn.ScanFunc(func(...any) error { return err })
	}
	return statement.QueryRow(args...)
}

func (d *driver) Each(ctx context.Context, query string, args []any, use func(conn.Row) error) error {
	statement, err := d.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := use(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
