package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// A pooler such as PgBouncer may run each transaction in another session of the server, and lend that session to other clients.
// A client cannot ask whether it does. So behind any pooler, nothing may outlast a transaction: no setting and no prepared statement.

// settings has the planner use indexes and nested loops, as SQLite does. Its statistics are missing just when a journal grows
// fastest, in an import. It also makes sure that a commit is on disk, and that the server's log shows no text that an error was about.
// With local, they end with the transaction.
func settings(local bool) string {
	return fmt.Sprintf(`SELECT set_config('search_path', 'thinklog', %[1]t), set_config('jit', 'off', %[1]t),
		set_config('enable_seqscan', 'off', %[1]t), set_config('enable_hashjoin', 'off', %[1]t), set_config('enable_mergejoin', 'off', %[1]t),
		set_config('enable_bitmapscan', 'off', %[1]t),
		set_config('log_parameter_max_length_on_error', '0', %[1]t),
		CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', %[1]t) END`, local)
}

var errPooled = errors.New("the connection goes through a pooler")

// setUpSession applies the settings for as long as c lasts, or returns errPooled and sets nothing.
// A pooler has no one process of the server to name when a client connects, so it makes up a process id.
func setUpSession(c *conn.Conn) error {
	pg := driverOf(c).conn
	query := fmt.Sprintf("%s WHERE pg_backend_pid() = %d", settings(false), pg.PgConn().PID())
	w := watchServer(c.Context)
	defer w.stop()
	result, err := pg.Exec(w.ctx, query, pgx.QueryExecModeSimpleProtocol)
	if err != nil {
		return failure{cmp.Or(context.Cause(w.ctx), err)}
	}
	if result.RowsAffected() == 0 {
		return errPooled
	}
	return nil
}

// tryTransaction returns errStatementMode if a pooler allows no transactions.
func tryTransaction(c *conn.Conn) error {
	defer c.Rollback()
	err := script(c, "BEGIN")
	if err != nil && strings.Contains(err.Error(), "statement pooling") { // PgBouncer has one SQLSTATE for all its errors
		return errStatementMode
	}
	return err
}

// start queues a BEGIN, the settings if the session does not have them, and further statements. It costs no round trip.
func start(c *conn.Conn, begin string, statements ...string) error {
	err := c.Exec(begin)
	if driverOf(c).pooled {
		err = errors.Join(err, c.Exec(settings(true)))
	}
	for _, statement := range statements {
		err = errors.Join(err, c.Exec(statement))
	}
	return err
}
