package postgres

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/thinklog/thinklog/store/internal/conn"
)

const (
	// Statements are held back until they are this many, or have this many bytes.
	maxHeld, maxHeldBytes = 500, 1 << 20
	maxTranslations       = 500
	// planLife is in queries. A plan that was made for a small table may read all of it, and PostgreSQL keeps
	// that plan until the table is next analyzed, which cannot happen within an import.
	planLife = 1000
)

// driver sends the statements that return no rows together with the next that does, because round trips are most of a write's time.
type driver struct {
	conn *pgx.Conn
	// shared says that the transaction is several callers'. pgx would close the connection if the context of one ended.
	shared bool
	// pooled says that the server's session is this connection's only during a transaction.
	pooled bool

	held         pgx.Batch
	heldBytes    int
	translations map[string]string
	queries      int
}

func driverOf(c *conn.Conn) *driver { return c.Driver.(*driver) }

func (d *driver) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.conn.Close(ctx) // the socket is closed in any case
}

// Rollback closes a connection whose transaction it cannot end.
func (d *driver) Rollback() {
	d.held, d.heldBytes, d.shared = pgx.Batch{}, 0, false
	if d.conn.IsClosed() || d.conn.PgConn().TxStatus() == 'I' {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTime)
	defer cancel()
	if _, err := d.conn.Exec(ctx, "ROLLBACK"); err != nil {
		d.Close()
	}
}

func (d *driver) hold(query string, args []any) (*pgx.QueuedQuery, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		value, err := sqldriver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return nil, err
		}
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		bytes, _ := value.([]byte)
		values[i], d.heldBytes = value, d.heldBytes+len(bytes)
	}
	if d.translations[query] == "" {
		if len(d.translations)%maxTranslations == 0 {
			d.translations = map[string]string{}
		}
		d.translations[query] = translate(query)
	}
	return d.held.Queue(d.translations[query], values...), nil
}

func (d *driver) Exec(ctx context.Context, query string, args []any) error {
	if _, err := d.hold(query, args); err != nil || d.held.Len() < maxHeld && d.heldBytes < maxHeldBytes {
		return err
	}
	return d.Flush(ctx)
}

func (d *driver) Flush(ctx context.Context) error { return d.send(ctx, nil, nil) }

func (d *driver) Each(ctx context.Context, query string, args []any, use func(conn.Row) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d.queries++
	if d.queries%planLife == 0 && !d.pooled {
		d.held.Queue("DISCARD PLANS")
	}
	last, err := d.hold(query, args)
	if err != nil {
		return err
	}
	return d.send(ctx, last, use)
}

func (d *driver) Row(ctx context.Context, query string, args []any) conn.Row {
	return conn.ScanFunc(func(dest ...any) error {
		found := false
		err := d.Each(ctx, query, args, func(row conn.Row) error {
			if found {
				return nil
			}
			found = true
			return row.Scan(dest...)
		})
		if err == nil && !found {
			return sql.ErrNoRows
		}
		return err
	})
}

// send runs the statements that are held. use gets the rows of last, if there is one.
func (d *driver) send(caller context.Context, last *pgx.QueuedQuery, use func(conn.Row) error) (useErr error) {
	batch := d.held
	d.held, d.heldBytes = (pgx.Batch{}), 0
	if batch.Len() == 0 {
		return nil
	}
	if d.shared {
		caller = context.WithoutCancel(caller)
	}
	w := watchServer(caller)
	defer w.stop()
	if last != nil {
		last.Query(func(rows pgx.Rows) error {
			for useErr == nil && rows.Next() {
				w.heard()
				useErr = use(row{rows})
			}
			return nil // Close reports the error of the rows
		})
	}
	results := d.conn.SendBatch(w.ctx, &batch)
	sent := false
	defer func() {
		if !sent { // use has panicked, and left the connection in the middle of a reply
			d.Close()
		}
	}()
	err := results.Close()
	sent = true
	switch {
	case err == nil:
		return useErr
	case caller.Err() != nil:
		return context.Cause(caller)
	case w.ctx.Err() != nil:
		return failure{errSilent}
	}
	return failure{err}
}

// row scans as database/sql would.
type row struct{ rows pgx.Rows }

func (r row) Scan(dest ...any) error {
	values, err := r.rows.Values()
	for i := 0; i < len(dest) && err == nil; i++ {
		err = assign(dest[i], values[i])
	}
	return err
}

func assign(dest, value any) error {
	if n, ok := value.(int32); ok {
		value = int64(n)
	}
	if scanner, ok := dest.(sql.Scanner); ok {
		return scanner.Scan(value)
	}
	to, from := reflect.ValueOf(dest).Elem(), reflect.ValueOf(value)
	switch {
	case value == nil && to.Kind() == reflect.Slice:
		to.SetZero()
	case value == nil:
		return errors.New("a value is missing")
	case from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
	default:
		return fmt.Errorf("cannot read a %T as a %s", value, to.Type())
	}
	return nil
}
