package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/ledger"
	"github.com/thinklog/thinklog/store/internal/sqlite"
)

// Verify checks every envelope, body, trace link and Merkle hash, the derived
// tables and SQLite's own structure, and returns the checkpoint of what it
// checked. With old, the log must also extend that checkpoint. An error names the
// first bad entry. It reads the whole file, in constant memory.
func (r *Reader) Verify(old *Checkpoint) (Checkpoint, error) {
	v := verifier{Reader: r, tree: ledger.NewTree(0, nil), rows: map[string]int64{}}
	var err error
	if v.merged, err = r.merges(); err != nil {
		return Checkpoint{}, err
	}
	err = r.c.Each("SELECT seq, envelope, hashes, salt, body, "+derivedColumns+
		" FROM entries LEFT JOIN bodies USING (seq) ORDER BY seq", nil, v.checkRow)
	if err != nil {
		return Checkpoint{}, err
	}
	if old != nil {
		if err := r.extends(*old); err != nil {
			return Checkpoint{}, err
		}
	}
	for _, check := range []func() error{v.checkRowCounts, v.checkSessions, v.checkWorkflows} {
		if err := check(); err != nil {
			return Checkpoint{}, err
		}
	}
	if err := sqlite.CheckIntegrity(r.c); err != nil {
		return Checkpoint{}, err
	}
	return r.Checkpoint()
}

type verifier struct {
	*Reader
	tree     *ledger.Tree // rebuilt from the envelopes alone
	last     Envelope     // of the entry before
	lastLeaf tlog.Hash
	merged   map[ID]ID
	rows     map[string]int64 // by table, the rows that the entries so far account for
}

func badEntry(seq int64, format string, args ...any) error {
	return fmt.Errorf("entry %d %s", seq, fmt.Sprintf(format, args...))
}

func (v *verifier) checkRow(row conn.Row) error {
	want := v.tree.Size() + 1
	var seq int64
	var envelope, hashes, salt, body []byte
	var c columns
	err := row.Scan(&seq, &envelope, &hashes, &salt, &body,
		&c.uid, &c.kind, &c.time, &c.project, &c.session, &c.workflow, &c.decision, &c.erased)
	if err != nil {
		return badEntry(want, "cannot be read: %v", err)
	}
	if seq != want {
		return badEntry(want, "is missing")
	}
	env, err := decodeEnvelope(envelope)
	if err != nil {
		return badEntry(seq, "has an envelope that does not decode")
	}
	if env.Seq != seq {
		return badEntry(seq, "has the envelope of entry %d", env.Seq)
	}
	computed, err := v.tree.Add(envelope)
	if err != nil {
		return err
	}
	if !bytes.Equal(computed, hashes) {
		return badEntry(seq, "has an envelope that does not match its Merkle hashes")
	}
	if err := v.checkBody(&env, salt, body); err != nil {
		return err
	}
	e, err := decodeEntry(envelope, salt, body)
	if err != nil {
		return err
	}
	if e.Project = cmp.Or(v.merged[e.Project], e.Project); c != columnsOf(&e) {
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
	err = v.checkDerivedRows(&e)
	v.last, v.lastLeaf = e.Envelope, tlog.Hash(hashes)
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
		if link.Type == Erases && !e.Imported {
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
	return v.c.Each(selectSessions, nil, func(row conn.Row) error {
		stored, err := scanSession(row)
		if err != nil {
			return err
		}
		replayed, err := v.replaySession(stored.ID, stored.Project)
		return compareReplay(stored, replayed, replayed.FirstSeq, "session", err)
	})
}

func (v *verifier) checkWorkflows() error {
	return v.c.Each(selectWorkflows, nil, func(row conn.Row) error {
		stored, err := scanWorkflow(row)
		if err != nil {
			return err
		}
		replayed, err := v.replayWorkflow(stored.ID)
		return compareReplay(stored, replayed, replayed.Seq, "workflow", err)
	})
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
