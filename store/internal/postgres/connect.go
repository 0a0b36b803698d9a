package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// connectTime is how long one attempt at a connection may take, unless the URL says otherwise.
const connectTime = 5 * time.Second

// parse never returns any of the URL in an error. It refuses one in which a part of the password could be taken for a name.
func parse(url string) (*pgx.ConnConfig, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	user, after, hasUser := strings.Cut(rest, "@")
	if scheme != "postgres" && scheme != "postgresql" || strings.Contains(after, "@") || hasUser && strings.ContainsAny(user, "/?#") {
		return nil, errURL
	}
	config, err := pgx.ParseConfig(url)
	if err != nil || strings.Contains(config.User, ":") || strings.Contains(config.Database, "=") {
		return nil, errURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTime)
	// A server that has vanished is noticed in about 25 seconds.
	config.DialFunc = (&net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3}}).DialContext
	if config.ValidateConnect == nil { // a standby may still have what was erased or revoked
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "thinklog")
	return config, nil
}

func (d *Database) connect(ctx context.Context) (*conn.Conn, error) {
	config, err := d.config()
	if err != nil {
		return nil, err
	}
	pooled := d.pooled.Load()
	if pooled {
		config = config.Copy()
		config.DefaultQueryExecMode = pgx.QueryExecModeExec // which leaves no prepared statement on the server
	}
	pg, err := connectTwice(ctx, config)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(failure{err}))
	}
	c := &conn.Conn{Context: ctx, Driver: &driver{conn: pg, pooled: pooled}}
	version := pg.PgConn().ParameterStatus("server_version")
	major, _ := strconv.Atoi(version[:len(version)-len(strings.TrimLeft(version, "0123456789"))])
	switch {
	case major < 15:
		err = errOld
	case pooled:
		err = tryTransaction(c)
	default:
		err = setUpSession(c)
	}
	if err != nil {
		c.Close()
	}
	if errors.Is(err, errPooled) { // pgx cannot change how an open connection sends statements
		d.pooled.Store(true)
		return d.connect(ctx)
	}
	return c, err
}

// script runs several statements of PostgreSQL's own, in one transaction unless they say otherwise.
func script(c *conn.Conn, statements string) error {
	w := watchServer(c.Context)
	defer w.stop()
	if _, err := driverOf(c).conn.PgConn().Exec(w.ctx, statements).ReadAll(); err != nil {
		return failure{cmp.Or(context.Cause(w.ctx), err)}
	}
	return nil
}

// mayRead is a query for checkFormat.
const mayRead = "SELECT format, oldest_reader FROM journal_format"

// knowsAll is a query for checkFormat. A copy of a later format would lack its new tables, even if this release may read and write it.
const knowsAll = "SELECT format, format FROM journal_format"

// checkFormat fails if a later release has changed the journal to a format that this one may not use.
// query selects the format, and the oldest that may use it.
func checkFormat(c *conn.Conn, query string) error {
	var format, oldest int
	err := c.Row(query).Scan(&format, &oldest)
	switch {
	case err != nil && conn.Optional(err) == nil:
		return errForeign
	case err == nil && format < sqlite.Format:
		return errEarlier
	case err == nil && oldest > sqlite.Format:
		return fmt.Errorf("%w (format %d; this release knows %d)", sqlite.ErrNewer, format, sqlite.Format)
	}
	return err
}
