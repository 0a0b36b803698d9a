package retrieve

import (
	"math"
	"time"

	"github.com/thinklog/thinklog/search/internal/shard"
)

// Favour multiplies a score. It is so small that it only reorders hits whose scores are nearly equal.
const (
	sessionFavour = 0.03
	recencyFavour = 0.02 // halves every recencyHalfLife
	maxFavour     = 1 + sessionFavour + recencyFavour

	recencyHalfLife = 90 * 24 * time.Hour
)

// periodFavour multiplies the favour of an entry from the period that a query speaks of.
const periodFavour = 2

// clockSlack is how far ahead an entry may be dated, by a wrong clock or time zone. A later date is false, and gains it nothing.
const clockSlack = 24 * time.Hour

// favour gives the factor by which each entry's score is multiplied. No factor is above most.
type favour struct {
	of   func(shard.Row) float64
	most float64
}

// favour prefers recent entries, those of the caller's session, and those of the period that q speaks of.
func (q *Query) favour() favour {
	session, now, latest := shard.ShortID(q.Session), q.Now.UnixMicro(), q.latest()
	since, until, most := q.FavourSince.UnixMicro(), q.FavourUntil.UnixMicro(), maxFavour
	if since < until {
		most *= periodFavour
	}
	return favour{most: most, of: func(r shard.Row) float64 {
		f := 1.0
		if r.Time <= latest {
			f += recencyFavour * math.Exp2(-float64(max(now-r.Time, 0))/float64(recencyHalfLife.Microseconds()))
		}
		if !q.Session.IsZero() && r.Session == session {
			f += sessionFavour
		}
		if since <= r.Time && r.Time < until {
			f *= periodFavour
		}
		return f
	}}
}

// latest returns the latest time that an entry can truly have, in Unix microseconds.
func (q *Query) latest() int64 {
	if q.Now.IsZero() {
		return math.MaxInt64
	}
	return q.Now.Add(clockSlack).UnixMicro()
}
