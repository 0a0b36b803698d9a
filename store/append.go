package store

import (
	"crypto/rand"
	"database/sql"
	"time"

	"golang.org/x/mod/sumdb/tlog"
)

// Tx writes to the journal inside Update, and must not outlive the call.
type Tx struct {
	*Reader
	edge   *frontier // nil before the first Append
	before int64
}

// Append adds e to the log and sets its Seq. The caller sets Appended. A zero UID
// becomes a random one, and a step without a Workflow starts one.
func (tx *Tx) Append(e *Entry) error {
	if tx.edge == nil {
		edge, err := tx.frontier()
		if err != nil {
			return err
		}
		tx.edge, tx.before = edge, edge.size
	}
	e.Seq = tx.edge.size + 1
	e.Appended, e.Claimed = e.Appended.UTC().Truncate(time.Microsecond), e.Claimed.UTC()
	e.Erased = e.Blank
	if e.UID.IsZero() {
		e.UID = NewID()
	}
	if e.Kind == Step && e.Workflow.IsZero() {
		e.Workflow = e.UID
	}
	body, err := e.Body.encode()
	if err != nil {
		return err
	}
	salt := make([]byte, saltSize)
	rand.Read(salt)
	e.commitment = commit(salt, body)
	if e.prev, err = tx.previousInTrace(&e.Envelope); err != nil {
		return err
	}
	envelope, err := e.Envelope.encode()
	if err != nil {
		return err
	}
	hashes, err := tx.edge.add(envelope)
	if err != nil {
		return err
	}
	c := columnsOf(e)
	err = tx.exec("INSERT INTO entries (seq, envelope, hashes, "+derivedColumns+") VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
		e.Seq, envelope, hashes, c.uid, c.kind, c.time, c.project, c.session, c.workflow, c.digest, c.decision, c.erased)
	if err != nil {
		return err
	}
	if err := tx.exec("INSERT INTO bodies VALUES (?,?,?)", e.Seq, salt, body); err != nil {
		return err
	}
	return tx.derive(e)
}

const derivedColumns = "uid, kind, time, project, session, workflow, digest, decision, erased"

// columns holds the values of derivedColumns.
type columns struct {
	uid                        ID
	kind                       string
	time                       int64
	project, session, workflow ID
	digest                     sql.NullInt64
	decision, erased           bool
}

func columnsOf(e *Entry) columns {
	digest := Digest(e.Thought)
	return columns{
		uid: e.UID, kind: string(e.Kind), time: e.Time().UnixMicro(),
		project: e.Project, session: e.Session, workflow: e.Workflow,
		digest: sql.NullInt64{Int64: digest, Valid: digest != 0}, decision: e.Decision, erased: e.Erased,
	}
}

// derive brings the derived tables up to date with a new entry.
func (tx *Tx) derive(e *Entry) error {
	for _, tag := range e.foldedTags() {
		if err := tx.exec("INSERT INTO tags VALUES (?,?)", tag, e.Seq); err != nil {
			return err
		}
	}
	for _, target := range e.Targets {
		if err := tx.exec("INSERT INTO targets VALUES (?,?)", target, e.Seq); err != nil {
			return err
		}
	}
	if err := tx.extendSession(e); err != nil {
		return err
	}
	return tx.extendWorkflow(e)
}

// previousInTrace returns the hash that e must link to: zero at the start of a trace.
func (r *Reader) previousInTrace(e *Envelope) (tlog.Hash, error) {
	if e.trace().IsZero() {
		return tlog.Hash{}, nil
	}
	query := "SELECT hashes FROM entries INDEXED BY entries_by_workflow WHERE workflow = ? AND seq < ? ORDER BY seq DESC LIMIT 1"
	if e.Workflow.IsZero() {
		query = "SELECT hashes FROM entries INDEXED BY entries_by_session WHERE session = ? AND workflow IS NULL AND seq < ? ORDER BY seq DESC LIMIT 1"
	}
	var hashes []byte
	var leaf tlog.Hash
	err := r.row(query, e.trace(), e.Seq).Scan(&hashes)
	copy(leaf[:], hashes)
	return leaf, optional(err)
}

// Appended returns the journal's size before the transaction's first Append and now, or zeros if there was none.
func (tx *Tx) Appended() (before, after int64) {
	if tx.edge == nil {
		return 0, 0
	}
	return tx.before, tx.edge.size
}
