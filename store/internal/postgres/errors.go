package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/thinklog/thinklog/store/internal/sqlite"
)

const (
	errURL     = sqlite.Unusable("its URL is not valid")
	errOld     = sqlite.Unusable("the server is older than PostgreSQL 15")
	errForeign = sqlite.Unusable("its schema thinklog holds something other than a journal")

	errStatementMode = sqlite.Unusable("its pooler is in statement mode, which allows no transactions")
)

var (
	errSilent       = errors.New("the server does not answer")
	errBusy         = errors.New("another process has kept the journal locked for too long")
	errNotCommitted = errors.New("the connection was lost, and nothing was written")
	errInDoubt      = errors.New("the connection was lost during a commit, so this write may or may not be in the journal")
)

// failure is an error of the database or of the way to it, rather than of the caller.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// code returns the SQLSTATE in err, or "".
func code(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// The SQLSTATEs that are told apart. Two characters stand for a class.
const (
	poolerRefused   = "08P01"
	badData         = "22"
	brokeConstraint = "23"
	readOnly        = "25006"
	notAuthorized   = "28"
	noDatabase      = "3D000"
	notPermitted    = "42501"
	noTable         = "42P01"
	badStatement    = "42"
	diskFull        = "53100"
	tooManyClients  = "53300"
	lockTimedOut    = "55P03"
	damaged         = "XX"
)

// Explain adds the database's name and what to do to a storage error. Other errors pass through.
func (d *Database) Explain(err error) error {
	if err == nil || errors.As(err, new(sqlite.Explained)) {
		return err
	}
	is := func(state string) bool { return strings.HasPrefix(code(err), state) }
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	var advice string
	switch {
	case errors.Is(err, errURL):
		advice = "write it as postgres:// and then USER:PASSWORD@HOST:PORT/NAME, with @ / ? # % in the password as %40 %2F %3F %23 %25, and check its options and any files that they name"
	case errors.Is(err, errOld):
		advice = "upgrade it"
	case errors.Is(err, errStatementMode):
		advice = "set its pool_mode to transaction or session, or connect to PostgreSQL directly"
	case errors.Is(err, errForeign):
		advice = "it was left as it is; name another database"
	case errors.Is(err, sqlite.ErrNewer):
		advice = "it was left as it is; upgrade thinklog and restart this process"
	case errors.Is(err, sqlite.ErrDamaged):
		advice = "restore a backup with `thinklog restore BACKUP`"
	case is(damaged):
		advice = "create a new database, and put a backup in it with `thinklog restore BACKUP`"
	case !errors.As(err, new(failure)):
		return sqlite.Explain(d.local, err)
	case errors.Is(err, errInDoubt):
		advice = "look for it once the database is back, before you send it again"
	case errors.Is(err, errNotCommitted):
		advice = "try again"
	case d.pooled.Load() && (errors.Is(err, errBusy) || errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded)):
		advice = "the pooler may have no connection free, so raise its pool_size; or PostgreSQL is down or busy with a restore, so try again later"
	case errors.Is(err, errBusy), is(lockTimedOut):
		advice = "nothing was written; a restore may be running, so try again later"
	case is(notAuthorized):
		advice = "check the user and the password, which can be in the URL, in PGPASSWORD or in ~/.pgpass"
	case is(noDatabase):
		advice = "create it with `createdb`, or correct the URL"
	case is(notPermitted):
		advice = "connect as the owner of the database, or of its schema thinklog"
	case is(readOnly):
		advice = "nothing was written; name the primary server in the URL"
	case is(diskFull):
		advice = "free some space on the database's disk, and try again"
	case is(tooManyClients):
		advice = "raise max_connections, since each thinklog process may take nine, and try again"
	case connecting && is(poolerRefused):
		advice = "check that the pooler can reach PostgreSQL, has room for more clients, and accepts the URL's user, password, database and options"
	case connecting && (is(badData) || is(badStatement)):
		advice = "correct or remove that option in the URL"
	case is(badData), is(brokeConstraint), is(badStatement):
		advice = "run `thinklog verify`"
	case connecting && code(err) == "":
		advice = "check that PostgreSQL is running and can be reached, and that the URL's sslmode and sslrootcert suit it"
	default:
		advice = "check that PostgreSQL is running and can be reached, and try again"
	}
	return sqlite.Explained{Err: fmt.Errorf("%s: %w; %s", d, oneLine{err}, advice)}
}

// oneLine shortens pgx's error for a connection, which has a line for each attempt, with TLS and without.
type oneLine struct{ error }

func (o oneLine) Error() string {
	_, connecting := errors.AsType[*pgconn.ConnectError](o.error)
	if refusal, ok := errors.AsType[*pgconn.PgError](o.error); ok && connecting {
		return refusal.Error()
	}
	return strings.Join(slices.Compact(strings.Split(o.error.Error(), "\n\t")), " ")
}

func (o oneLine) Unwrap() error { return o.error }
