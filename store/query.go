package store

import (
	"cmp"
	"slices"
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
	Decisions     bool // only decisions
	Recallable    bool // only reasoning that has its text: no refusals, tombstones or erased entries
	NoSteps       bool // nothing that belongs to a workflow
	WithText      bool // no tombstones or erased entries
	Newest        bool // latest time first; otherwise in the order of the log
	Offset, Limit int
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

// Texts returns the entries first to last without ProjectName and WorkflowSeq, which makes it the cheapest way to read.
func (r *Reader) Texts(first, last int64) ([]Entry, error) {
	return collect(r, scanEntry, "SELECT envelope, salt, body, '', 0 FROM entries"+joinBodies+" WHERE seq BETWEEN ? AND ? ORDER BY seq", first, last)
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
	return selectEntries + f.index() + joinBodies + where + " OFFSET ? + 0", append(args, f.Offset)
}

// Replacements returns the entries of e's project that supersede it, oldest first.
func (r *Reader) Replacements(e *Entry) ([]Entry, error) {
	return collect(r, scanEntry, selectEntries+"JOIN targets t USING (seq)"+joinBodies+
		" WHERE t.target = ? AND +e.project = ? AND e.kind != 'erasure' ORDER BY t.seq", e.UID, e.Project)
}

// ReplacementsOfCopies returns the entries after e that supersede, with other text, one in its project that has the same text as e.
func (r *Reader) ReplacementsOfCopies(e *Entry) ([]Entry, error) {
	found, err := collect(r, scanEntry, selectEntries+"JOIN targets t USING (seq)"+joinBodies+
		` JOIN entries c INDEXED BY entries_by_digest ON c.uid = t.target
		WHERE c.digest = ?1 AND c.project = ?2 AND +e.seq > ?3 AND +e.project = ?2 AND e.kind != 'erasure' AND e.digest IS NOT ?1`,
		Digest(e.Thought), e.Project, e.Seq)
	slices.SortFunc(found, func(a, b Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(found, func(a, b Entry) bool { return a.Seq == b.Seq }), err
}

// Seqs returns the numbers of the entries that f selects, in order.
func (r *Reader) Seqs(f Filter) ([]int64, error) {
	where, args := f.clause().finish("e.seq", f.Limit)
	return collect(r, scanValue[int64], "SELECT e.seq FROM entries e "+f.index()+where, args...)
}

// ErasedBetween reports whether an entry that is now erased was written live between two times.
func (r *Reader) ErasedBetween(since, until time.Time) (bool, error) {
	var c clause
	c.add(true, "erased")
	c.between("time", since, until)
	found := false
	err := r.each("SELECT envelope FROM entries INDEXED BY erased_by_time"+c.String(), c.args, func(row scanner) error {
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
	// A page in the order of the log must not gather all of a tag's entries first.
	c.add(f.Tag != "" && f.Newest, "e.seq IN (SELECT seq FROM tags WHERE tag = ?)", fold(f.Tag))
	c.add(f.Tag != "" && !f.Newest, "EXISTS (SELECT 1 FROM tags t WHERE t.tag = ? AND t.seq = e.seq)", fold(f.Tag))
	c.between("e.time", f.Since, f.Until)
	c.add(f.Digest != 0, "e.digest = ?", f.Digest)
	c.add(f.Decisions, "e.decision")
	c.add(f.NoSteps, "e.workflow IS NULL")
	c.add(f.WithText, "e.kind != 'erasure' AND NOT e.erased")
	c.add(f.Recallable, "e.kind NOT IN ('refusal', 'erasure') AND NOT e.erased")
	return &c
}

// index names the index to read by. The journal keeps no statistics, and without
// them SQLite would take a project's whole index to find one digest, or sort it for every page.
func (f *Filter) index() string {
	switch {
	case f.Digest != 0:
		return "INDEXED BY entries_by_digest"
	case !f.Workflow.IsZero():
		return "INDEXED BY entries_by_workflow"
	case len(f.Sessions) > 0:
		return "INDEXED BY entries_by_session"
	case f.Newest && f.Decisions:
		return "INDEXED BY decisions"
	case f.Newest && f.Tag != "":
		return "NOT INDEXED" // by way of the tag's own rows
	case f.Newest && len(f.Projects) > 0:
		return "INDEXED BY entries_by_project"
	case f.Newest:
		return "INDEXED BY entries_by_time"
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
