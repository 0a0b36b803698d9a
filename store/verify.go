package store

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"
)

// Verify checks every envelope, body, trace link and Merkle hash, the derived
// tables and SQLite's own structure, and returns the checkpoint of what it
// checked. With old, the log must also extend that checkpoint. An error names the
// first bad entry. It reads the whole file, in constant memory.
func (r *Reader) Verify(old *Checkpoint) (Checkpoint, error) {
	v := verifier{Reader: r, edge: frontier{latest: map[int]tlog.Hash{}}, rows: map[string]int64{}}
	err := r.each("SELECT seq, envelope, hashes, salt, body, "+derivedColumns+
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
	if err := r.checkPages("integrity_check"); err != nil {
		return Checkpoint{}, err
	}
	return r.Checkpoint()
}

type verifier struct {
	*Reader
	edge frontier         // rebuilt from the envelopes alone
	rows map[string]int64 // by table, the rows that the entries so far account for
}

func badEntry(seq int64, format string, args ...any) error {
	return fmt.Errorf("entry %d %s", seq, fmt.Sprintf(format, args...))
}

func (v *verifier) checkRow(row scanner) error {
	want := v.edge.size + 1
	var seq int64
	var envelope, hashes, salt, body []byte
	var c columns
	err := row.Scan(&seq, &envelope, &hashes, &salt, &body,
		&c.uid, &c.kind, &c.time, &c.project, &c.session, &c.workflow, &c.digest, &c.decision, &c.erased)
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
	computed, err := v.edge.add(envelope)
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
	if c != columnsOf(&e) {
		return badEntry(seq, "has a derived column that does not match its envelope and body")
	}
	if prev, err := v.previousInTrace(&env); err != nil {
		return err
	} else if prev != env.prev {
		return badEntry(seq, "does not link to the entry before it in its trace")
	}
	return v.checkDerivedRows(&e)
}

func (v *verifier) checkBody(e *Envelope, salt, body []byte) error {
	if !wiped(salt) {
		if commit(salt, body) != e.commitment {
			return badEntry(e.Seq, "has a body that does not match its envelope")
		}
		return nil
	}
	if !wiped(body) {
		return badEntry(e.Seq, "has lost the salt of its body")
	}
	tombstone, err := v.tombstone(e)
	if err == nil && tombstone == 0 {
		return badEntry(e.Seq, "has lost its body, and no tombstone accounts for that")
	}
	return err
}

// tombstone returns the number of the entry that erased e here, or 0. An imported tombstone erases nothing.
func (r *Reader) tombstone(e *Envelope) (int64, error) {
	envelopes, err := collect(r, scanValue[[]byte],
		"SELECT envelope FROM targets JOIN entries USING (seq) WHERE target = ? AND seq > ? ORDER BY seq", e.UID, e.Seq)
	for _, envelope := range envelopes {
		if t, err := decodeEnvelope(envelope); err == nil && t.erases(e) {
			return t.Seq, nil
		}
	}
	return 0, err
}

// checkDerivedRows finds the rows that e should have in other tables.
func (v *verifier) checkDerivedRows(e *Entry) error {
	var err error
	expect := func(table, where string, args ...any) {
		if err != nil {
			return
		}
		var found bool
		found, err = scanValue[bool](v.row("SELECT EXISTS (SELECT 1 FROM "+table+" WHERE "+where+")", args...))
		if err == nil && !found {
			err = badEntry(e.Seq, "does not agree with the table %s", table)
		}
	}
	for _, tag := range e.foldedTags() {
		expect("tags", "tag = ? AND seq = ?", tag, e.Seq)
		v.rows["tags"]++
	}
	for _, target := range e.Targets {
		expect("targets", "target = ? AND seq = ?", target, e.Seq)
		v.rows["targets"]++
		if e.Kind == Erasure && !e.Imported {
			expect("entries", "uid = ? AND erased", target)
		}
	}
	if !e.Session.IsZero() {
		expect("sessions", "id = ? AND project = ?", e.Session, e.Project)
	}
	if !e.Workflow.IsZero() && e.prev == (tlog.Hash{}) {
		expect("workflows", "id = ?", e.Workflow)
	}
	return err
}

// checkRowCounts finds rows that no entry accounts for.
func (v *verifier) checkRowCounts() error {
	stray, err := scanValue[int64](v.row("SELECT coalesce(min(seq), 0) FROM bodies WHERE seq > ? OR seq < 1", v.edge.size))
	if err != nil {
		return err
	}
	if stray != 0 {
		return badEntry(stray, "is missing, but its body is there")
	}
	for _, table := range []string{"tags", "targets"} {
		n, err := scanValue[int64](v.row("SELECT count(*) FROM " + table))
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
	return v.each(selectSessions, nil, func(row scanner) error {
		stored, err := scanSession(row)
		if err != nil {
			return err
		}
		replayed, err := v.replaySession(stored.ID, stored.Project)
		return compareReplay(stored, replayed, replayed.FirstSeq, "session", err)
	})
}

func (v *verifier) checkWorkflows() error {
	return v.each(selectWorkflows, nil, func(row scanner) error {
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
