package sessions

import (
	"context"
	"errors"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/postgres"
)

// InPostgres returns the Table that all hosts of a database share. In SQL, its name is passes.
func InPostgres(db *postgres.Database) Table { return shared{db} }

type shared struct{ db *postgres.Database }

func (s shared) Add(ctx context.Context, id, owner Hash, session Session, most int) error {
	// Rows that another host has locked are left to it, so that two hosts never wait for each other.
	return s.db.Aside(ctx, func(c *conn.Conn) error {
		return errors.Join(
			c.Exec("DELETE FROM passes WHERE id IN (SELECT id FROM passes WHERE expires < ? FOR UPDATE SKIP LOCKED)", time.Now().UnixMicro()),
			c.Exec("DELETE FROM passes WHERE id IN (SELECT id FROM passes WHERE id IN (SELECT id FROM passes WHERE owner = ? ORDER BY expires DESC OFFSET ?) FOR UPDATE SKIP LOCKED)", owner[:], most-1),
			c.Exec("INSERT INTO passes VALUES (?,?,?,?)", id[:], owner[:], session.Sealed, session.Expires.UnixMicro()))
	})
}

func (s shared) Get(ctx context.Context, id Hash) (session Session, err error) {
	var expires int64
	err = s.db.Read(ctx, func(c *conn.Conn) error {
		return conn.Optional(c.Row("SELECT sealed, expires FROM passes WHERE id = ?", id[:]).Scan(&session.Sealed, &expires))
	})
	session.Expires = time.UnixMicro(expires)
	return session, err
}

func (s shared) Renew(ctx context.Context, id Hash, expires time.Time) error {
	return s.db.Aside(ctx, func(c *conn.Conn) error {
		return c.Exec("UPDATE passes SET expires = ? WHERE id = ?", expires.UnixMicro(), id[:])
	})
}

func (s shared) Remove(ctx context.Context, id Hash) error {
	return s.db.Aside(ctx, func(c *conn.Conn) error { return c.Exec("DELETE FROM passes WHERE id = ?", id[:]) })
}
