// Package postgres keeps the journal in the schema thinklog of a PostgreSQL database, for any number of hosts.
// Package store has the queries.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

const (
	// patience bounds the wait for other writers, and for a server that went away during a commit.
	patience = 30 * time.Second
	// beginWriting lets each statement see all that was committed before it, and so all that earlier holders of a lock wrote.
	beginWriting = "BEGIN ISOLATION LEVEL READ COMMITTED"
)

// Database is one process's way to the journal. Its methods are those of store's interface database.
type Database struct {
	config func() (*pgx.ConnConfig, error)
	local  string // the path that this host's copies of the journal are named after
	derive sqlite.Derive
	idle   conn.Pool
	pooled atomic.Bool // whether a connection has gone through a pooler
}

// New touches nothing.
func New(url, local string, derive sqlite.Derive) *Database {
	return &Database{config: sync.OnceValues(func() (*pgx.ConnConfig, error) { return parse(url) }), local: local, derive: derive}
}

// String names the database, without its user or password.
func (d *Database) String() string {
	config, err := d.config()
	if err != nil {
		return "the database"
	}
	return fmt.Sprintf("the database %s/%s", net.JoinHostPort(config.Host, fmt.Sprint(config.Port)), config.Database)
}

// Exists is false only if the database can be reached, and has no journal.
func (d *Database) Exists() bool {
	c, err := d.connect(context.Background())
	if err != nil {
		return true
	}
	defer c.Close()
	_, journal, err := tables(c)
	return journal || err != nil
}

// Close closes the connections, of which none may be in use.
func (d *Database) Close() error {
	d.idle.CloseIdle()
	return nil
}

// transact calls use in a transaction that begin has started, and rolls back whatever use does not commit.
// It passes over connections that died while they were idle, and creates or migrates the journal if need be.
func (d *Database) transact(ctx context.Context, begin, use func(*conn.Conn) error) (err error) {
	for prepared := false; ; {
		c := d.idle.Take()
		fresh := c == nil
		if fresh {
			if c, err = d.connect(ctx); err != nil {
				return err
			}
		}
		c.Context = ctx
		if err = begin(c); err == nil {
			defer d.release(c)
			return use(c)
		}
		c.Rollback()
		if (code(err) == noTable || errors.Is(err, errEarlier)) && !prepared {
			prepared, err = true, prepare(c, d.derive)
		} else if code(err) == readOnly { // the server is a standby now, and a new connection will look for the primary
			c.Close()
		}
		stale := !fresh && driverOf(c).conn.IsClosed() && ctx.Err() == nil
		d.release(c)
		if err != nil && !stale {
			return err
		}
	}
}

func (d *Database) release(c *conn.Conn) {
	c.Rollback()
	if !driverOf(c).conn.IsClosed() {
		d.idle.Put(c)
	}
}

// beginWith returns a begin for transact that calls start, and then checkFormat.
func beginWith(formatQuery, begin string, statements ...string) func(*conn.Conn) error {
	return func(c *conn.Conn) error {
		if err := start(c, begin, statements...); err != nil {
			return err
		}
		return checkFormat(c, formatQuery)
	}
}

// Read calls read in a snapshot.
func (d *Database) Read(ctx context.Context, read func(*conn.Conn) error) error {
	return d.transact(ctx, beginWith(mayRead, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"), read)
}

// Aside calls use in a transaction that does not wait for the log's writers, and commits. It is for the tables beside the journal.
func (d *Database) Aside(ctx context.Context, use func(*conn.Conn) error) error {
	return d.transact(ctx, beginWith(mayRead, beginWriting, endIfIdle), func(c *conn.Conn) error {
		if err := use(c); err != nil {
			return err
		}
		return c.ExecNow("COMMIT")
	})
}

// Write calls write with every other writer excluded, and commits. The caller has been waiting since then.
// An error means that nothing was written, unless it says otherwise.
func (d *Database) Write(ctx context.Context, since time.Time, write func(*conn.Conn) error) error {
	ctx, cancel := context.WithDeadlineCause(ctx, since.Add(patience), failure{errBusy})
	defer cancel()
	commit, unanswered := rand.Int64(), false
	err := d.transact(ctx, lockLog, func(c *conn.Conn) error {
		driverOf(c).shared = true
		err := write(c)
		if err == nil && commit%256 == 0 {
			err = c.Exec("DELETE FROM commits WHERE time < now() - interval '1 hour'")
		}
		if err != nil && driverOf(c).conn.IsClosed() {
			return failure{fmt.Errorf("%w: %w", errNotCommitted, err)}
		} else if err != nil {
			return err
		}
		err = errors.Join(c.Exec("INSERT INTO commits (id) VALUES (?)", commit), c.ExecNow("COMMIT"))
		unanswered = err != nil && driverOf(c).conn.IsClosed()
		return err
	})
	if unanswered {
		return d.outcome(commit)
	}
	return err
}

// outcome finds out what came of a commit whose reply was lost. Once it has the log's lock, that transaction is over either way.
func (d *Database) outcome(commit int64) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		var committed bool
		err := d.transact(ctx, lockLog, func(c *conn.Conn) error {
			return c.Row("SELECT EXISTS (SELECT FROM commits WHERE id = ?)", commit).Scan(&committed)
		})
		if err == nil && committed {
			return nil
		} else if err == nil {
			return failure{errNotCommitted}
		}
	}
	return failure{errInDoubt}
}
