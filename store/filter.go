package store

import (
	"slices"
	"time"
)

// Filter selects entries. Zero fields select all; an empty, non-nil list selects none.
type Filter struct {
	After, Before int64   // entry numbers, both excluded
	Seqs          []int64 // entry numbers
	Projects      []ID
	Sessions      []ID
	NotSession    ID
	Workflow      ID
	Tag           string
	Since, Until  time.Time // Until is excluded
	Digest        int64     // of the thought
	Kinds         []Kind
	NotKinds      []Kind
	HasLink       LinkType // only entries that have a link of this type
	Decisions     bool     // only decisions
	NoSteps       bool     // nothing that belongs to a workflow
	LastSteps     bool     // only the last accepted step of each workflow
	WithText      bool     // only what Erase can still take: no tombstones or erased entries
	Erased        bool     // only erased entries
	MayBeDocument bool     // only entries whose session has a dot in its name, as that of a document has; it narrows a search, and cannot lead one
	Undistilled   bool     // only what no run of distilling has read
	OrUndone      bool     // with Undistilled, also what a run has read that was undone
	NoByproducts  bool     // of what distilling has added here, only the thoughts that were not taken back
	Role          Role     // by Standing.Role, whether or not the entry stands; it narrows a search, and cannot lead one
	// Holds selects by Standing.Holds, and cannot go with Digest. Since, Until and Newest then take a dead end's time to be that of its report.
	Holds         Role
	OutcomeIn     []int64 // with Holds, only entries whose outcome one of these gives
	Newest        bool    // latest time first; otherwise in the order of the log
	Offset, Limit int
}

// longSession is the size from which sorting a session costs more than reading back from its end.
const longSession = 500

// plan returns the tables to read, with entries as e, and the clauses that select and order what f asks for.
// It names the index, because the journal keeps no statistics for SQLite to choose one by.
func (r *Reader) plan(f Filter) (source, where string, args []any, err error) {
	c, order, bySession := r.clauseOf(f), "e.seq", len(f.Sessions) > 0
	if f.Newest {
		order = "e.time DESC, e.seq DESC"
	}
	if f.Holds != "" {
		return f.planHolding(c)
	}
	if bySession && f.Newest {
		sessions, err := r.Sessions(SessionFilter{Within: Filter{Sessions: f.Sessions, Projects: f.Projects}})
		if err != nil {
			return "", "", nil, err
		}
		if slices.ContainsFunc(sessions, func(s Session) bool { return s.Entries >= longSession }) {
			bySession = false
			c.add(true, "e.time <= ?", sessions[0].LastTime.UnixMicro())
		}
	}
	source = "entries e "
	switch {
	case f.Digest != 0:
		source = "digests d CROSS JOIN entries e ON e.seq = d.seq"
		if !f.Newest {
			order = "d.seq"
		}
	case f.Seqs != nil && len(f.Seqs) <= fewSeqs:
		source += "NOT INDEXED"
	case f.Erased:
		source += "INDEXED BY erased_entries"
	case !f.Workflow.IsZero():
		source += "INDEXED BY entries_by_workflow"
	case bySession:
		source += "INDEXED BY entries_by_session"
	case f.Newest && f.Decisions:
		source += "INDEXED BY decisions"
	case f.Newest && f.Tag != "":
		source += "NOT INDEXED" // by way of the tag's own rows
	case f.Newest && len(f.Projects) > 0:
		source += "INDEXED BY entries_by_project"
	case f.Newest:
		source += "INDEXED BY entries_by_time"
	default:
		source += "NOT INDEXED"
	}
	where, args = c.finish(order, f.Limit)
	return source, where, args, nil
}

// planHolding is plan for a filter that has Holds. It names the table standing h.
func (f *Filter) planHolding(c *clause) (source, where string, args []any, err error) {
	source, order := "standing h INDEXED BY what_holds CROSS JOIN entries e ON e.seq = h.seq", "e.seq"
	if f.Seqs != nil && len(f.Seqs) <= fewSeqs {
		source = "entries e NOT INDEXED CROSS JOIN standing h ON h.seq = e.seq"
	}
	if f.Newest {
		order = "h.time DESC, h.seq DESC"
	}
	where, args = c.finish(order, f.Limit)
	return source, where, args, nil
}

func (f *Filter) clause() *clause {
	var c clause
	c.add(f.After != 0, "e.seq > ?", f.After)
	c.add(f.Before != 0, "e.seq < ?", f.Before)
	c.among("e.seq", f.Seqs)
	table := "e"
	if f.Holds != "" {
		table = "h"
		c.add(true, "h.holds = ?", string(f.Holds))
		c.among("+h.outcome_in", f.OutcomeIn)
	}
	c.in(table+".project", f.Projects)
	c.in("e.session", f.Sessions)
	c.add(!f.NotSession.IsZero(), "(e.session IS NULL OR e.session != ?)", f.NotSession)
	c.add(!f.Workflow.IsZero(), "e.workflow = ?", f.Workflow)
	// A page in the order of the log must not gather all of a tag's entries first.
	c.add(f.Tag != "" && f.Newest, "e.seq IN (SELECT seq FROM tags WHERE tag = ?)", fold(f.Tag))
	c.add(f.Tag != "" && !f.Newest, "EXISTS (SELECT 1 FROM tags t WHERE t.tag = ? AND t.seq = e.seq)", fold(f.Tag))
	c.add(f.HasLink != "", "e.seq IN (SELECT seq FROM links WHERE type = ?)", f.HasLink)
	c.between(table+".time", f.Since, f.Until)
	c.add(f.Digest != 0, "d.digest = ?", f.Digest)
	c.add(f.Decisions, "e.decision")
	c.add(f.Role != "", "EXISTS (SELECT 1 FROM standing r WHERE r.seq = e.seq AND r.role = ?)", string(f.Role))
	c.add(f.MayBeDocument, "EXISTS (SELECT 1 FROM sessions n WHERE n.id = e.session AND n.project = e.project AND instr(n.name, '.') > 0)")
	c.add(f.Undistilled, undistilled, f.OrUndone)
	c.add(f.NoByproducts, noByproducts)
	c.add(f.Erased, "e.erased")
	c.add(f.NoSteps, "e.workflow IS NULL")
	c.add(f.LastSteps, "e.seq = (SELECT last_step FROM workflows WHERE id = e.workflow)")
	c.add(f.WithText, "e.kind != 'erasure' AND NOT e.erased")
	addIn(&c, "+e.kind", f.Kinds)
	for _, kind := range f.NotKinds {
		c.add(true, "e.kind != ?", kind)
	}
	return &c
}
