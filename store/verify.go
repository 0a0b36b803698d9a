package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/ledger"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Verify checks every envelope, body, trace link and Merkle hash, the derived
// tables and SQLite's own structure, and returns the checkpoint of what it
// checked. With old, the log must also extend that checkpoint. An error names the
// first bad entry. It reads the whole journal, a few entries at a time, and keeps a summary of each session.
func (r *Reader) Verify(old *Checkpoint) (Checkpoint, error) {
	v := verifier{Reader: r, tree: ledger.NewTree(0, nil), rows: map[string]int64{}, sessions: map[sessionKey]Session{}}
	var err error
	if v.merged, err = r.merges(); err != nil {
		return Checkpoint{}, err
	}
	if err := v.checkEntries(); err != nil {
		return Checkpoint{}, err
	}
	if old != nil {
		if err := r.extends(*old); err != nil {
			return Checkpoint{}, err
		}
	}
	for _, check := range []func() error{v.checkRowCounts, v.checkSessions, v.checkWorkflows, r.checkStanding} {
		if err := check(); err != nil {
			return Checkpoint{}, err
		}
	}
	if sqlite.Owns(r.c) {
		if err := sqlite.CheckIntegrity(r.c); err != nil {
			return Checkpoint{}, err
		}
	}
	return r.Checkpoint()
}

type verifier struct {
	*Reader
	tree     *ledger.Tree // rebuilt from the envelopes alone
	last     Envelope     // of the entry before
	lastLeaf tlog.Hash
	merged   map[ID]ID
	rows     map[string]int64       // by table, the rows that the entries so far account for
	sessions map[sessionKey]Session // as the entries so far give them
}

func badEntry(seq int64, format string, args ...any) error {
	return fmt.Errorf("entry %d %s", seq, fmt.Sprintf(format, args...))
}

// storedEntry is an entry's row and its body's, or why they cannot be read.
type storedEntry struct {
	seq                          int64
	envelope, hashes, salt, body []byte
	columns
	role       string // from the table standing
	unreadable error
}

func (v *verifier) checkEntries() error {
	for after := int64(math.MinInt64); ; after = v.tree.Size() {
		page, err := conn.Collect(v.c, func(row conn.Row) (s storedEntry, _ error) {
			s.unreadable = row.Scan(&s.seq, &s.envelope, &s.hashes, &s.salt, &s.body,
				&s.uid, &s.kind, &s.time, &s.project, &s.session, &s.workflow, &s.decision, &s.erased, &s.role)
			return s, nil
		}, "SELECT seq, envelope, hashes, salt, body, "+derivedColumns+", coalesce((SELECT role FROM standing s WHERE s.seq = entries.seq), '') FROM entries"+joinBodies+" WHERE seq > ? ORDER BY seq LIMIT 32", after)
		for i := 0; i < len(page) && err == nil; i++ {
			err = v.checkEntry(&page[i])
		}
		if err != nil || len(page) == 0 {
			return err
		}
	}
}

func (v *verifier) checkEntry(s *storedEntry) error {
	want, seq := v.tree.Size()+1, s.seq
	if s.unreadable != nil {
		return badEntry(want, "cannot be read: %v", s.unreadable)
	}
	if seq != want {
		return badEntry(want, "is missing")
	}
	env, err := decodeEnvelope(s.envelope)
	if err != nil {
		return badEntry(seq, "has an envelope that does not decode")
	}
	if env.Seq != seq {
		return badEntry(seq, "has the envelope of entry %d", env.Seq)
	}
	computed, err := v.tree.Add(s.envelope)
	if err != nil {
		return err
	}
	if !bytes.Equal(computed, s.hashes) {
		return badEntry(seq, "has an envelope that does not match its Merkle hashes")
	}
	if err := v.checkBody(&env, s.salt, s.body); err != nil {
		return err
	}
	e, err := decodeEntry(s.envelope, s.salt, s.body)
	if err != nil {
		return err
	}
	e.Project, e.Standing.Role = cmp.Or(v.merged[e.Project], e.Project), Role(s.role)
	if s.columns != columnsOf(&e) {
		return badEntry(seq, "has a derived column that does not match its envelope and body")
	}
	prev := v.lastLeaf
	if env.trace().IsZero() || env.Workflow != v.last.Workflow || env.trace() != v.last.trace() {
		if prev, err = v.previousInTrace(&env); err != nil {
			return err
		}
	}
	if prev != env.prev {
		return badEntry(seq, "does not link to the entry before it in its trace")
	}
	if !e.Session.IsZero() {
		key := sessionKey{e.Session, e.Project}
		session := v.sessions[key]
		session.add(&e)
		v.sessions[key] = session
	}
	err = v.checkDerivedRows(&e)
	v.last, v.lastLeaf = e.Envelope, tlog.Hash(s.hashes)
	return err
}

func (v *verifier) checkBody(e *Envelope, salt, body []byte) error {
	if !ledger.Wiped(salt) {
		if ledger.Commit(salt, body) != e.commitment {
			return badEntry(e.Seq, "has a body that does not match its envelope")
		}
		return nil
	}
	if !ledger.Wiped(body) {
		return badEntry(e.Seq, "has lost the salt of its body")
	}
	tombstone, err := v.tombstone(e)
	if err == nil && tombstone == 0 {
		return badEntry(e.Seq, "has lost its body, and no tombstone accounts for that")
	}
	return err
}

// checkDerivedRows finds the rows that e should have in other tables.
func (v *verifier) checkDerivedRows(e *Entry) error {
	var err error
	expect := func(table, where string, args ...any) {
		if err != nil {
			return
		}
		var found bool
		found, err = conn.Value[bool](v.c.Row("SELECT EXISTS (SELECT 1 FROM "+table+" WHERE "+where+")", args...))
		if err == nil && !found {
			err = badEntry(e.Seq, "does not agree with the table %s", table)
		}
	}
	for _, l := range lookups {
		for _, key := range l.keys(&e.Body) {
			expect(l.table, l.column+" = ? AND seq = ?", key, e.Seq)
			v.rows[l.table]++
		}
	}
	for _, link := range e.Links {
		expect("links", "target = ? AND type = ? AND seq = ?", link.Target, link.Type, e.Seq)
		v.rows["links"]++
		if link.Type == LinkErases && !e.Imported {
			expect("entries", "uid = ? AND erased", link.Target)
		}
	}
	if !e.Session.IsZero() && (e.Session != v.last.Session || e.Project != v.last.Project) {
		expect("sessions", "id = ? AND project = ?", e.Session, e.Project)
	}
	if !e.Workflow.IsZero() && e.prev == (tlog.Hash{}) {
		expect("workflows", "id = ?", e.Workflow)
	}
	return err
}

// checkRowCounts finds rows that no entry accounts for.
func (v *verifier) checkRowCounts() error {
	stray, err := conn.Value[int64](v.c.Row("SELECT coalesce(min(seq), 0) FROM bodies WHERE seq > ? OR seq < 1", v.tree.Size()))
	if err != nil {
		return err
	}
	if stray != 0 {
		return badEntry(stray, "is missing, but its body is there")
	}
	tables := []string{"links"}
	for _, l := range lookups {
		tables = append(tables, l.table)
	}
	for _, table := range tables {
		n, err := conn.Value[int64](v.c.Row("SELECT count(*) FROM " + table))
		if err != nil {
			return err
		}
		if n != v.rows[table] {
			return fmt.Errorf("the table %s has %d rows, but the entries account for %d", table, n, v.rows[table])
		}
	}
	return nil
}

var errNoEntries = errors.New("a session or workflow is listed that has no entries")

func (v *verifier) checkSessions() error {
	stored, err := conn.Collect(v.c, scanSession, selectSessions)
	for i := 0; i < len(stored) && err == nil; i++ {
		replayed := v.sessions[sessionKey{stored[i].ID, stored[i].Project}]
		err = compareReplay(stored[i], replayed, replayed.FirstSeq, "session", nil)
	}
	return err
}

func (v *verifier) checkWorkflows() error {
	stored, err := conn.Collect(v.c, scanWorkflow, selectWorkflows)
	for i := 0; i < len(stored) && err == nil; i++ {
		replayed, replayErr := v.replayWorkflow(stored[i].ID)
		err = compareReplay(stored[i], replayed, replayed.Seq, "workflow", replayErr)
	}
	return err
}

func compareReplay[T comparable](stored, replayed T, first int64, what string, err error) error {
	switch {
	case err != nil:
		return err
	case first == 0:
		return errNoEntries
	case stored != replayed:
		return badEntry(first, "starts a %s whose stored state is not what its entries give", what)
	}
	return nil
}
