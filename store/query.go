package store

import (
	"time"
)

// Filter selects entries. Zero fields select all; an empty, non-nil list selects none.
type Filter struct {
	After, Before int64 // entry numbers, both excluded
	Projects      []ID
	Sessions      []ID
	Workflow      ID
	Tag           string
	Since, Until  time.Time // Until is excluded
	Digest        int64
	Supersedes    ID   // entries that replace the one with this uid
	Decisions     bool // only decisions
	Recallable    bool // only reasoning that has its text: no refusals, tombstones or erased entries
	Newest        bool // latest time first; otherwise in the order of the log
	Limit         int
}

const (
	selectEntries = `SELECT e.envelope, b.salt, b.body,
		coalesce((SELECT name FROM projects WHERE id = e.project), ''),
		coalesce((SELECT first_seq FROM workflows WHERE id = e.workflow), 0)
		FROM entries e `
	joinBodies = " LEFT JOIN bodies b USING (seq)"
)

func scanEntry(row scanner) (Entry, error) {
	var envelope, salt, body []byte
	var project string
	var workflow int64
	if err := row.Scan(&envelope, &salt, &body, &project, &workflow); err != nil {
		return Entry{}, err
	}
	e, err := decodeEntry(envelope, salt, body)
	e.ProjectName, e.WorkflowSeq = project, workflow
	return e, err
}

// Entry returns the entry with this number. Its Seq is 0 if there is none.
func (r *Reader) Entry(seq int64) (Entry, error) {
	e, err := scanEntry(r.row(selectEntries+joinBodies+" WHERE e.seq = ?", seq))
	return e, optional(err)
}

// Seq returns the number of the entry with this uid, or 0.
func (r *Reader) Seq(uid ID) (int64, error) {
	seq, err := scanValue[int64](r.row("SELECT seq FROM entries WHERE uid = ?", uid))
	return seq, optional(err)
}

// Entries returns the entries that f selects.
func (r *Reader) Entries(f Filter) ([]Entry, error) {
	query, args := f.query()
	return collect(r, scanEntry, query, args...)
}

func (f *Filter) query() (string, []any) {
	order := "e.seq"
	if f.Newest {
		order = "e.time DESC, e.seq DESC"
	}
	where, args := f.clause().finish(order, f.Limit)
	return selectEntries + f.index() + joinBodies + where, args
}

// Count returns how many entries f selects, whatever its Limit.
func (r *Reader) Count(f Filter) (int, error) {
	c := f.clause()
	return scanValue[int](r.row("SELECT count(*) FROM entries e "+f.index()+c.String(), c.args...))
}

// ErasedBetween reports whether a project has an erased entry that was written live between two times.
func (r *Reader) ErasedBetween(project ID, since, until time.Time) (bool, error) {
	var c clause
	c.add(true, "erased AND project = ?", project)
	c.between("time", since, until)
	found := false
	err := r.each("SELECT envelope FROM entries INDEXED BY entries_by_project"+c.String(), c.args, func(row scanner) error {
		envelope, err := scanValue[[]byte](row)
		if err != nil {
			return err
		}
		e, err := decodeEnvelope(envelope)
		found = found || err == nil && !e.Imported
		return err
	})
	return found, err
}

// Activity returns how many entries a project has for each of the UTC days from start on.
func (r *Reader) Activity(project ID, start time.Time, days int) ([]int, error) {
	counts := make([]int, days)
	for day := range counts {
		var err error
		counts[day], err = scanValue[int](r.row("SELECT count(*) FROM entries WHERE project = ? AND time >= ? AND time < ?",
			project, start.AddDate(0, 0, day).UnixMicro(), start.AddDate(0, 0, day+1).UnixMicro()))
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}

func (f *Filter) clause() *clause {
	var c clause
	c.add(f.After != 0, "e.seq > ?", f.After)
	c.add(f.Before != 0, "e.seq < ?", f.Before)
	c.in("e.project", f.Projects)
	c.in("e.session", f.Sessions)
	c.add(!f.Workflow.IsZero(), "e.workflow = ?", f.Workflow)
	c.add(f.Tag != "", "EXISTS (SELECT 1 FROM tags t WHERE t.tag = ? AND t.seq = e.seq)", fold(f.Tag))
	c.between("e.time", f.Since, f.Until)
	c.add(f.Digest != 0, "e.digest = ?", f.Digest)
	c.add(!f.Supersedes.IsZero(), "e.kind != 'erasure' AND e.seq IN (SELECT seq FROM targets WHERE target = ?)", f.Supersedes)
	c.add(f.Decisions, "e.decision")
	c.add(f.Recallable, "e.kind NOT IN ('refusal', 'erasure') AND NOT e.erased")
	return &c
}

// index names the index to read by. The journal keeps no statistics, and without
// them SQLite would take a project's whole index to find one digest, or sort it for every page.
func (f *Filter) index() string {
	switch {
	case !f.Supersedes.IsZero():
		return "NOT INDEXED"
	case f.Digest != 0:
		return "INDEXED BY entries_by_digest"
	case !f.Workflow.IsZero():
		return "INDEXED BY entries_by_workflow"
	case len(f.Sessions) > 0:
		return "INDEXED BY entries_by_session"
	case f.Newest && len(f.Projects) > 0 && f.Decisions:
		return "INDEXED BY decisions"
	case f.Newest && len(f.Projects) > 0:
		return "INDEXED BY entries_by_project"
	}
	return "NOT INDEXED"
}

// visit shows see each entry that f selects, in the order of the log, and holds one at a time.
func (r *Reader) visit(f Filter, see func(*Entry)) error {
	query, args := f.query()
	return r.each(query, args, func(row scanner) error {
		e, err := scanEntry(row)
		if err == nil {
			see(&e)
		}
		return err
	})
}
