package viewer

import (
	"slices"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store"
)

// A history is drawn as a version graph is. Each thought has a row, the oldest first. A thought
// that is linked with later rows holds a lane down to the last of them, and each of those joins that lane.
const (
	historyRows  = 50
	laneWidth    = 20 // pixels
	graphWidth   = 120
	graphPadding = 10
)

type history struct {
	Rows           []historyRow
	Width          int
	Total          int
	Earlier, Later int64 // the nearest thoughts that did not fit, or 0
}

type historyRow struct {
	row
	Here  bool
	Mark  string // the class that gives its point a shape and a colour
	X     int
	Joins []lane // that end in its point, or branch off to it
	Past  []lane // that go on past it
	Down  *lane  // its own
}

// lane is a line of the graph. One that leads only to reports is dashed.
type lane struct {
	X      int
	Dashed bool
}

// link says how two thoughts are linked, whichever is the later.
func link(a, b *engine.Entry) (linked, replacement bool) {
	replaces := func(newer, old *engine.Entry) bool {
		return slices.Contains(old.SupersededBy, newer.ID) || slices.Contains(newer.Replaces, old.ID) || slices.Contains(newer.WasToReplace, old.ID)
	}
	replacement = replaces(a, b) || replaces(b, a)
	return replacement || slices.Contains(a.ReportedIn, b.ID) || slices.Contains(b.ReportedIn, a.ID), replacement
}

// historyOf draws the thoughts nearest to the one with this id.
func historyOf(all []engine.Entry, id int64) history {
	all = inOrder(all)
	from := max(min(indexOf(all, id)-historyRows/2, len(all)-historyRows), 0)
	to := min(from+historyRows, len(all))
	h := history{Total: len(all)}
	for i := range all {
		switch {
		case markOf(&all[i]) == "report": // its own history has only what it is about
		case i < from:
			h.Earlier = all[i].ID
		case i >= to && h.Later == 0:
			h.Later = all[i].ID
		}
	}
	lanes := h.layOut(all[from:to], id)
	pitch := min(laneWidth, graphWidth/lanes)
	h.Width = 2*graphPadding + (lanes-1)*pitch
	for i := range h.Rows {
		r := &h.Rows[i]
		r.X = graphPadding + r.X*pitch
		for _, list := range [][]lane{r.Joins, r.Past} {
			for j := range list {
				list[j].X = graphPadding + list[j].X*pitch
			}
		}
	}
	return h
}

// inOrder returns the oldest first, except that a thought comes after those that it replaced.
func inOrder(all []engine.Entry) (ordered []engine.Entry) {
	byTime := slices.SortedStableFunc(slices.Values(all), func(a, b engine.Entry) int { return a.Time.Compare(b.Time) })
	replaced, placed := map[int64][]engine.Entry{}, map[int64]bool{}
	for _, e := range byTime {
		for _, by := range e.SupersededBy {
			replaced[by] = append(replaced[by], e)
		}
	}
	var place func([]engine.Entry)
	place = func(entries []engine.Entry) {
		for _, e := range entries {
			if !placed[e.ID] {
				placed[e.ID] = true
				place(replaced[e.ID])
				ordered = append(ordered, e)
			}
		}
	}
	place(byTime)
	return ordered
}

// layOut adds the rows with the numbers of their lanes for X, and returns how many lanes they take.
func (h *history) layOut(entries []engine.Entry, id int64) int {
	var holders []*engine.Entry // of each lane; nil if it is free
	for i := range entries {
		e := &entries[i]
		r := historyRow{row: rowOf(engine.Hit{Entry: *e}), Here: e.ID == id, Mark: markOf(e), X: -1}
		for x, holder := range holders {
			if holder == nil {
				continue
			}
			linked, replacement := link(holder, e)
			if linked {
				r.Joins = append(r.Joins, lane{x, !replacement})
			}
			if on := laneOn(holder, entries[i+1:], x); on != nil {
				r.Past = append(r.Past, *on)
				continue
			}
			holders[x] = nil
			if replacement && r.X < 0 {
				r.X = x
			}
		}
		if r.X < 0 {
			first := 0
			if len(r.Joins) > 0 { // a report, or a second replacement, stands to the side of what it is about
				first = r.Joins[0].X + 1
			}
			holders = append(holders, nil)
			r.X = first + slices.Index(holders[first:], nil)
		}
		r.Down = laneOn(e, entries[i+1:], r.X)
		if r.Down != nil {
			holders[r.X] = e
		}
		h.Rows = append(h.Rows, r)
	}
	return 1 + slices.MaxFunc(h.Rows, func(a, b historyRow) int { return a.X - b.X }).X
}

// laneOn returns the lane from e to the later entries that it is linked with, or nil if there are none.
func laneOn(e *engine.Entry, later []engine.Entry, x int) (on *lane) {
	for i := range later {
		if linked, replacement := link(e, &later[i]); replacement {
			return &lane{x, false}
		} else if linked {
			on = &lane{x, true}
		}
	}
	return on
}

func markOf(e *engine.Entry) string {
	switch {
	case e.Holds == store.DeadEnd, e.Ended && len(e.SupersededBy) == 0:
		return "failed"
	case len(e.SupersededBy) > 0:
		return "replaced"
	case len(e.AboutIDs) > 0 && len(e.Replaces) == 0 && !e.Decision:
		return "report"
	}
	return "stands"
}
