package store

import (
	"bytes"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/thinklog/thinklog/store/internal/conn"
	"github.com/thinklog/thinklog/store/internal/ledger"
)

// Tx writes to the journal inside Update, and must not outlive the call.
type Tx struct {
	*Reader
	isRelated bool         // RelateNew was called
	tree      *ledger.Tree // nil before the first Append
	before    int64
	unsettled *unsettled // nil if there is nothing for Settle to do
	revised   bool       // a thought has gained or lost a Note
	project   ID         // of the last Append; it is known not to have been merged into another
}

// Append adds e to the log and sets its Seq. The caller sets Appended. A zero UID
// becomes a random one, a step without a Workflow starts one, and a Project that was merged becomes the one that it went into.
func (tx *Tx) Append(e *Entry) error {
	if tx.tree == nil {
		size, err := tx.Size()
		if err != nil {
			return err
		}
		tx.tree, tx.before = ledger.NewTree(size, tx.subtree), size
	}
	e.Seq = tx.tree.Size() + 1
	e.Appended, e.Claimed = e.Appended.UTC().Truncate(time.Microsecond), e.Claimed.UTC()
	e.Erased, e.Standing = e.Blank, Standing{Role: e.Standing.Role}
	if !e.Blank { // only an entry without text is told its role
		e.Standing.Role = ""
	}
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
	if bytes.Contains(body, []byte(`\ufffd`)) { // encoding has replaced bytes that are not UTF-8, and the derived keys must match what is stored
		e.Body = Body{}
		if err := e.decode(body); err != nil {
			return err
		}
	}
	if e.Project != tx.project {
		if e.Project, err = tx.MergedInto(e.Project); err != nil {
			return err
		}
		tx.project = e.Project
	}
	workflow, err := tx.setOrder(e)
	if err != nil {
		return err
	}
	salt := ledger.NewSalt()
	e.commitment = ledger.Commit(salt, body)
	if e.prev, err = tx.previousInTrace(&e.Envelope); err != nil {
		return err
	}
	stored := e.Envelope
	if stored.Project, err = tx.writtenIn(e, workflow); err != nil {
		return err
	}
	envelope, err := stored.encode()
	if err != nil {
		return err
	}
	hashes, err := tx.tree.Add(envelope)
	if err != nil {
		return err
	}
	c := columnsOf(e)
	err = tx.c.Exec("INSERT INTO entries (seq, envelope, hashes, "+derivedColumns+") VALUES (?,?,?,?,?,?,?,?,?,?,?)",
		e.Seq, envelope, hashes, c.uid, c.kind, c.time, c.project, c.session, c.workflow, c.decision, c.erased)
	if err != nil {
		return err
	}
	if err := tx.c.Exec("INSERT INTO bodies VALUES (?,?,?)", e.Seq, salt, body); err != nil {
		return err
	}
	return tx.derive(e, workflow)
}

const derivedColumns = "uid, kind, time, project, session, workflow, decision, erased"

// columns holds the values of derivedColumns.
type columns struct {
	uid                        ID
	kind                       string
	time                       int64
	project, session, workflow ID
	decision, erased           bool
}

func columnsOf(e *Entry) columns {
	return columns{
		uid: e.UID, kind: string(e.Kind), time: e.Time().UnixMicro(),
		project: e.Project, session: e.Session, workflow: e.Workflow, decision: e.IsDecision(), erased: e.Erased,
	}
}

// derive brings the derived tables up to date with a new entry. w is its workflow as that was before.
func (tx *Tx) derive(e *Entry, w Workflow) error {
	for _, l := range lookups {
		for _, key := range l.keys(&e.Body) {
			if err := tx.c.Exec("INSERT INTO "+l.table+" VALUES (?,?)", key, e.Seq); err != nil {
				return err
			}
		}
	}
	for _, link := range e.Links {
		if err := tx.c.Exec("INSERT INTO links VALUES (?,?,?)", link.Target, link.Type, e.Seq); err != nil {
			return err
		}
	}
	if err := tx.extendSession(e); err != nil {
		return err
	}
	tx.noteAppended(e, w)
	return tx.extendWorkflow(w, e)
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
	err := r.c.Row(query, e.trace(), e.Seq).Scan(&hashes)
	copy(leaf[:], hashes)
	return leaf, conn.Optional(err)
}

// Appended returns the journal's size before the transaction's first Append and now, or zeros if there was none.
func (tx *Tx) Appended() (before, after int64) {
	if tx.tree == nil {
		return 0, 0
	}
	return tx.before, tx.tree.Size()
}
