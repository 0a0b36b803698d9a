package store

import (
	"cmp"
	"encoding/json"
	"math"
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

const (
	selectEntries = `SELECT e.envelope, e.project, b.salt, b.body, (SELECT body FROM bodies WHERE seq = s.noted_in),
		coalesce((SELECT name FROM project_names WHERE id = e.project), ''),
		coalesce((SELECT first_seq FROM workflows WHERE id = e.workflow), 0), ` + standingColumns + " FROM "
	joinRest    = " LEFT JOIN bodies b ON b.seq = e.seq LEFT JOIN standing s ON s.seq = e.seq"
	joinBodies  = " LEFT JOIN bodies b USING (seq)"
	selectTexts = `SELECT envelope, project, salt, body,
		(SELECT n.body FROM standing s CROSS JOIN bodies n ON n.seq = s.noted_in WHERE s.seq = entries.seq) FROM entries` + joinBodies
)

// scanEntry reads a row of selectEntries.
func scanEntry(row conn.Row) (Entry, error) {
	var project string
	var workflow int64
	var st Standing
	e, err := scanTextAnd(row, append([]any{&project, &workflow}, st.fields()...)...)
	e.ProjectName, e.WorkflowSeq, e.Standing = project, workflow, st
	return e, err
}

// scanText reads a row of selectTexts.
func scanText(row conn.Row) (Entry, error) { return scanTextAnd(row) }

func scanTextAnd(row conn.Row, more ...any) (Entry, error) {
	var envelope, salt, body, note []byte
	var project ID
	if err := row.Scan(append([]any{&envelope, &project, &salt, &body, &note}, more...)...); err != nil {
		return Entry{}, err
	}
	e, err := decodeEntry(envelope, salt, body)
	e.Project = project
	if note != nil {
		_ = json.Unmarshal(note, &e.Note) // Verify reports a damaged one
	}
	return e, err
}

// Entry returns the entry with this number. Its Seq is 0 if there is none.
func (r *Reader) Entry(seq int64) (Entry, error) {
	e, err := scanEntry(r.c.Row(selectEntries+"entries e"+joinRest+" WHERE e.seq = ?", seq))
	r.hide(&e)
	r.expire(&e)
	return e, conn.Optional(err)
}

// Texts returns the entries first to last without ProjectName, WorkflowSeq and Standing, which makes it the cheapest way to read.
func (r *Reader) Texts(first, last int64) ([]Entry, error) {
	return conn.Collect(r.c, scanText, selectTexts+" WHERE seq BETWEEN ? AND ? ORDER BY seq", first, last)
}

// Seq returns the number of the entry with this uid, or 0.
func (r *Reader) Seq(uid ID) (int64, error) {
	seq, err := conn.Value[int64](r.c.Row("SELECT seq FROM entries WHERE uid = ?", uid))
	return seq, conn.Optional(err)
}

// SeqsByUID returns the numbers of up to limit entries whose uids are from least to greatest. If projects is not nil, it looks only in those.
func (r *Reader) SeqsByUID(least, greatest ID, projects []ID, limit int) ([]int64, error) {
	var c clause
	c.add(true, "uid BETWEEN ? AND ?", least[:], greatest[:])
	c.in("+project", projects)
	where, args := c.finish("uid", limit)
	return conn.Collect(r.c, conn.Value[int64], "SELECT seq FROM entries"+where, args...)
}

// Entries returns the entries that f selects.
func (r *Reader) Entries(f Filter) (entries []Entry, err error) {
	err = r.eachEntry(f, func(e *Entry) { entries = append(entries, *e) })
	return entries, err
}

// eachEntry calls use with each entry that f selects, and holds one at a time. use must not read the journal.
func (r *Reader) eachEntry(f Filter, use func(*Entry)) error {
	source, where, args, err := r.plan(f)
	if err != nil {
		return err
	}
	return r.c.Each(selectEntries+source+joinRest+where+" OFFSET ? + 0", append(args, max(f.Offset, 0)), func(row conn.Row) error {
		e, err := scanEntry(row)
		if err == nil {
			r.hide(&e)
			r.expire(&e)
			use(&e)
		}
		return err
	})
}

// Seqs returns the numbers of the entries that f selects, in the order of the log. It ignores f's Newest and Offset.
func (r *Reader) Seqs(f Filter) ([]int64, error) {
	f.Newest = false
	source, where, args, err := r.plan(f)
	if err != nil {
		return nil, err
	}
	return conn.Collect(r.c, conn.Value[int64], "SELECT e.seq FROM "+source+where, args...)
}

// Count returns how many entries f selects, whatever its Offset and Limit.
func (r *Reader) Count(f Filter) (int, error) { return r.CountUpTo(f, 0) }

// CountUpTo is like Count, but stops at most, unless that is 0.
func (r *Reader) CountUpTo(f Filter, most int) (int, error) {
	// The indexes for the latest entries pay only if they narrow the search. A session has its own.
	f.Newest = len(f.Sessions) == 0 && (f.Decisions || f.Tag != "" || len(f.Projects) > 0 || !f.Since.IsZero())
	source, _, _, err := r.plan(f)
	if err != nil {
		return 0, err
	}
	c := r.clauseOf(f)
	return conn.Value[int](r.c.Row("SELECT count(*) FROM (SELECT 1 FROM "+source+c.String()+" LIMIT ? + 0) counted", append(c.args, cmp.Or(most, math.MaxInt))...))
}

// CountCaptured returns how many conversations have turns within f, how many turns those are, and how many commits f has.
// A turn that grew counts once.
func (r *Reader) CountCaptured(f Filter) (conversations, turns, commits int, err error) {
	c := r.clauseOf(f)
	c.add(true, "(kind = 'turn' OR kind = 'commit') AND NOT erased")
	c.add(true, "NOT EXISTS (SELECT 1 FROM standing s WHERE s.seq = e.seq AND s.replaced_in != 0)")
	err = r.c.Row(`SELECT count(DISTINCT CASE WHEN kind = 'turn' THEN session END), count(CASE WHEN kind = 'turn' THEN 1 END), count(CASE WHEN kind = 'commit' THEN 1 END)
		FROM entries e INDEXED BY captured`+c.String(), c.args...).Scan(&conversations, &turns, &commits)
	return conversations, turns, commits, err
}

func (r *Reader) count(source string, c *clause) (int, error) {
	return conn.Value[int](r.c.Row("SELECT count(*) FROM "+source+c.String(), c.args...))
}

// Envelopes is Entries without the cost of reading bodies.
func (r *Reader) Envelopes(f Filter) ([]Envelope, error) {
	source, where, args, err := r.plan(f)
	if err != nil {
		return nil, err
	}
	return conn.Collect(r.c, scanEnvelope, "SELECT e.envelope, e.project FROM "+source+where+" OFFSET ? + 0", append(args, max(f.Offset, 0))...)
}

// SeqsWithText returns the numbers of the entries that have, as any of their Prose, one with this Digest.
// If projects is not nil, it looks only in those.
func (r *Reader) SeqsWithText(digest int64, projects []ID) ([]int64, error) {
	var c clause
	c.add(true, "digest IN (?, ?)", digest, inOtherField(digest))
	c.in("project", projects)
	return conn.Collect(r.c, conn.Value[int64], "SELECT DISTINCT seq FROM digests CROSS JOIN entries USING (seq)"+c.String()+" ORDER BY seq", c.args...)
}

// Activity returns how many entries other than commits a project has for each of the UTC days from start on.
func (r *Reader) Activity(project ID, start time.Time, days int) ([]int, error) {
	counts := make([]int, days)
	for day := range counts {
		var err error
		counts[day], err = conn.Value[int](r.c.Row(`SELECT (SELECT count(*) FROM entries WHERE project = ?1 AND time >= ?2 AND time < ?3)
			- (SELECT count(*) FROM entries WHERE kind = 'commit' AND project = ?1 AND time >= ?2 AND time < ?3)`,
			project, start.AddDate(0, 0, day).UnixMicro(), start.AddDate(0, 0, day+1).UnixMicro()))
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}
