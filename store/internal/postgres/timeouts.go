package postgres

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
)

// The clock runs on while this process is suspended, as by Ctrl-Z, so a time limit that has passed is no proof of a fault in the server.
// Each limit here must therefore pass twice. A suspension of any length uses up only one of the two.

// connectTwice tries once more if the first attempt ran out of time.
func connectTwice(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	start := time.Now()
	pg, err := pgx.ConnectConfig(ctx, config)
	if err != nil && time.Since(start) >= config.ConnectTimeout {
		return pgx.ConnectConfig(ctx, config)
	}
	return pg, err
}

// silence is half of what the server may take over a statement, or over its next row.
const silence = time.Minute

// A watch ends its context when the server has been silent for too long.
type watch struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	overdue atomic.Bool
}

func watchServer(ctx context.Context) *watch {
	w := new(watch)
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(silence, func() {
		if w.overdue.Swap(true) {
			w.cancel(errSilent)
		} else {
			w.timer.Reset(silence)
		}
	})
	w.heard()
	return w
}

// heard starts the wait anew.
func (w *watch) heard() {
	w.overdue.Store(false)
	w.timer.Reset(silence)
}

func (w *watch) stop() {
	w.timer.Stop()
	w.cancel(nil)
}
