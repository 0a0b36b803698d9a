package store

import (
	"cmp"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// unsettled is what a transaction has changed, and the table standing does not show yet.
type unsettled struct {
	*rules
	changed   []*node
	workflows map[ID]bool // those that went back, or got a step out of order
	// These are the numbers and digests of imported entries with no role and no link. They matter only if links to them, or to a copy, came first.
	plain, plainDigests []int64
}

func (tx *Tx) unsettle() *unsettled {
	if tx.unsettled == nil {
		tx.unsettled = &unsettled{rules: newRules(tx.Reader), workflows: map[ID]bool{}}
	}
	return tx.unsettled
}

// noteAppended notes what a new entry may change. w is its workflow as that was before.
// A plain thought or step that is written here costs nothing.
func (tx *Tx) noteAppended(e *Entry, w Workflow) {
	switch {
	case e.Kind == Erasure:
	case len(e.Links) > 0 || e.OwnRole() != "" || e.Standing.Role != "":
		u := tx.unsettle()
		u.changed = append(u.changed, u.add(e))
	case e.Imported:
		u := tx.unsettle()
		u.plain, u.plainDigests = append(u.plain, e.Seq), append(u.plainDigests, Digest(e.Thought))
	}
	if w.Seq != 0 && w.Progress().WentBack(e.Transition) {
		tx.replayLater(e.Workflow)
	}
}

// Settle brings the tables of workflows and of standing up to date with what the transaction has written.
// Update does so before it commits, so only a caller that reads those after its own writes needs this.
// Its cost follows the entries that are linked with those writes, and not the size of the journal.
func (tx *Tx) Settle() error {
	u := tx.unsettled
	if u == nil {
		return nil
	}
	tx.unsettled = nil
	for id := range u.workflows {
		w, err := tx.replayWorkflow(id)
		if err != nil {
			return err
		}
		if err := tx.saveWorkflow(w); err != nil {
			return err
		}
	}
	for from := 0; from < len(u.plain); from += fewSeqs {
		to := min(from+fewSeqs, len(u.plain))
		u.changed = append(u.changed, u.read(u.linked("t.seq", u.plain[from:to], u.plainDigests[from:to]))...)
	}
	for _, n := range u.affected() {
		st, listedAt := u.standing(n)
		if err := cmp.Or(u.err, tx.saveStanding(n, st, listedAt)); err != nil {
			return err
		}
	}
	return u.err
}

// settleAfter calls change, which alters the entries with these numbers in place, and then works out again all that depends on them.
func (tx *Tx) settleAfter(seqs []int64, change func() error) error {
	if err := tx.Settle(); err != nil {
		return err
	}
	// Some links and copies can only be followed before the change, and others only after it.
	before := tx.unsettle()
	tx.unsettled = nil
	before.changed = before.read(seqs)
	seqs = sortedNumbers(before.affected())
	if before.err != nil {
		return before.err
	}
	if err := change(); err != nil {
		return err
	}
	after := tx.unsettle()
	after.changed = append(after.changed, after.read(seqs)...)
	return tx.Settle()
}

func (tx *Tx) saveStanding(n *node, st Standing, listedAt int64) error {
	// The column decision is set for a thought that replaces a decision too, so that every filter and count takes it for one.
	decision := st.Role == Decision
	if !n.erased && !n.decision && decision != (n.stored.Role == Decision) {
		if err := tx.c.Exec("UPDATE entries SET decision = ? WHERE seq = ?", decision, n.seq); err != nil {
			return err
		}
	}
	if st.NotedIn != n.stored.NotedIn {
		if err := tx.revise(n.seq); err != nil {
			return err
		}
	}
	switch {
	case !st.isZero():
		return tx.c.Exec(`INSERT INTO standing VALUES (?1,?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12,?13) ON CONFLICT (seq) DO UPDATE
			SET (project, time, role, holds, replaces, superseded_by, replaced_in, reported_in, outcome, outcome_in, retracted_in, noted_in)
			= (?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12,?13)`,
			n.seq, n.project, listedAt, string(st.Role), string(st.Holds), st.Replaces, st.SupersededBy, st.ReplacedIn,
			st.ReportedIn, st.Outcome, st.OutcomeIn, st.RetractedIn, st.NotedIn)
	case !n.stored.isZero():
		return tx.c.Exec("DELETE FROM standing WHERE seq = ?", n.seq)
	}
	return nil
}

// unsettleAll makes the next Settle work out every row. It starts from the entries that have a role or a link, from or to them.
func (tx *Tx) unsettleAll() error {
	seqs, err := conn.Collect(tx.c, conn.Value[int64], `SELECT seq FROM entries INDEXED BY decisions WHERE decision
		UNION SELECT seq FROM tags WHERE tag IN ('rule', 'finding', 'question', 'dead_end')
		UNION SELECT seq FROM links WHERE type != 'erases'
		UNION SELECT t.seq FROM links l CROSS JOIN entries t ON t.uid = l.target WHERE l.type != 'erases'
		UNION SELECT seq FROM standing ORDER BY 1`)
	u := tx.unsettle()
	u.changed = u.read(seqs)
	return err
}

// orderReport places a new report after all that this journal has on the same entry, or on its workflow, whatever their writers' clocks said.
func (tx *Tx) orderReport(e *Entry) error {
	if err := tx.Settle(); err != nil {
		return err
	}
	g := newGraph(tx.Reader)
	var latest []int64
	for _, target := range g.targets(g.add(e), LinkAbout) {
		subjects := []*node{target}
		if round := g.roundOf(target); round != nil {
			subjects = round.choices // they have the reports on all its steps
		}
		for _, n := range subjects {
			latest = append(latest, n.stored.ReportedIn[max(len(n.stored.ReportedIn)-1, 0):]...)
		}
	}
	for _, report := range g.read(latest) {
		if report.rank > e.order() {
			e.Order = report.rank + 1
		}
	}
	return g.err
}
