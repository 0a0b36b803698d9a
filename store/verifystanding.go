package store

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// checkStanding works every row out again, and compares it with the table.
func (r *Reader) checkStanding() error {
	type place struct {
		project ID
		time    int64
	}
	places := map[int64]place{}
	err := r.c.Each("SELECT seq, project, time FROM standing", nil, func(row conn.Row) error {
		var seq int64
		var p place
		err := row.Scan(&seq, &p.project, &p.time)
		places[seq] = p
		return err
	})
	unwritten := &Tx{Reader: r}
	if err := cmp.Or(err, unwritten.unsettleAll()); err != nil {
		return err
	}
	u := unwritten.unsettled
	for _, n := range u.affected() {
		st, listedAt := u.standing(n)
		p, hasRow := places[n.seq]
		delete(places, n.seq)
		agrees := reflect.DeepEqual(st, n.stored) && hasRow != st.isZero() && (!hasRow || p == place{n.project, listedAt})
		if u.err == nil && !agrees {
			return badEntry(n.seq, "does not agree with the table standing")
		}
	}
	if u.err == nil && len(places) > 0 {
		return badEntry(slices.Min(slices.Collect(maps.Keys(places))), "is missing, but has a row in the table standing")
	}
	return u.err
}
