package store

import (
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Reader reads the journal inside View or Update, and must not outlive the call.
type Reader struct {
	c       *conn.Conn
	turnsOf string    // see WithTurnsOf
	now     time.Time // see At
}

// micros reads a column of Unix microseconds.
type micros struct{ t *time.Time }

func (m micros) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return sqlite.ErrDamaged
	}
	*m.t = time.UnixMicro(n).UTC()
	return nil
}
