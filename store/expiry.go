package store

import (
	"database/sql/driver"
	"time"
)

// At returns a Reader for which the thoughts that expire by then no longer stand. For any other Reader, none has expired.
func (r *Reader) At(now time.Time) *Reader {
	at := *r
	at.now = now
	return &at
}

func (b *Body) expiryKeys() []driver.Value {
	if b.Expires.IsZero() {
		return nil
	}
	return []driver.Value{b.Expires.UnixMicro()}
}

// expire completes the standing of an entry that was just read. The table standing cannot know the time.
func (r *Reader) expire(e *Entry) {
	if !e.Expires.IsZero() && !e.Expires.After(r.now) {
		e.Standing.Expired, e.Standing.Holds = true, ""
	}
}
