package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// unsettled is what a transaction has changed, and the table standing does not show yet.
type unsettled struct {
	*rules
	changed   []*node
	workflows map[ID]bool // those that went back, or got a step out of order
	reached   map[ID]bool // the workflows that eachChoice has gone through
}

func (tx *Tx) unsettle() *unsettled {
	if tx.unsettled == nil {
		tx.unsettled = &unsettled{rules: newRules(tx.Reader), workflows: map[ID]bool{}, reached: map[ID]bool{}}
	}
	return tx.unsettled
}

// noteAppended notes what a new entry may change. w is its workflow as that was before.
// A plain thought or step costs nothing, unless it is imported, since then links to it may have arrived first.
func (tx *Tx) noteAppended(e *Entry, w Workflow) {
	if e.Kind != Erasure && (e.Imported || len(e.Links) > 0 || e.OwnRole() != "") {
		u := tx.unsettle()
		u.changed = append(u.changed, u.add(e))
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
	if !n.erased && !n.decision && (st.Role == Decision) != (n.stored.Role == Decision) {
		if err := tx.c.Exec("UPDATE entries SET decision = ? WHERE seq = ?", st.Role == Decision, n.seq); err != nil {
			return err
		}
	}
	switch {
	case !st.isZero():
		return tx.c.Exec(`INSERT INTO standing VALUES (?1,?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12) ON CONFLICT (seq) DO UPDATE
			SET (project, time, role, holds, replaces, superseded_by, replaced_in, reported_in, outcome, outcome_in, retracted_in)
			= (?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12)`,
			n.seq, n.project, listedAt, string(st.Role), string(st.Holds), st.Replaces, st.SupersededBy, st.ReplacedIn,
			st.ReportedIn, st.Outcome, st.OutcomeIn, st.RetractedIn)
	case !n.stored.isZero():
		return tx.c.Exec("DELETE FROM standing WHERE seq = ?", n.seq)
	}
	return nil
}

// affected returns the entries whose standing may have changed, in the order of the log, and works out their roles.
func (u *unsettled) affected() []*node {
	u.complete(u.changed...)
	found := map[*node]bool{}
	heirs := u.followLinks(found)
	inherit := map[*node]bool{}
	for ; len(heirs) > 0; heirs = heirs[1:] {
		if n := heirs[0]; !inherit[n] {
			inherit[n], found[n] = true, true
			heirs = append(heirs, u.successors(n)...)
			for _, holder := range u.linking(LinkSupersedes, n) { // their lists of what they replace have n
				found[holder], found[u.source(holder)] = true, true
			}
		}
	}
	bySeq := func(a, b *node) int { return cmp.Compare(a.seq, b.seq) }
	u.passOnRoles(slices.SortedFunc(maps.Keys(inherit), bySeq))
	return slices.SortedFunc(maps.Keys(found), bySeq)
}

// followLinks adds to found the changed entries and what they link to. It goes on from there only where links may have begun or ceased to count,
// so the newest of a long chain of replacements costs no more than the first. It returns the entries whose links it has followed.
func (u *unsettled) followLinks(found map[*node]bool) (followed []*node) {
	queue, seen := slices.Clone(u.changed), map[*node]bool{}
	var reach func(n *node)
	reach = func(n *node) {
		if found[n] {
			return
		}
		found[n] = true
		if u.wasEverRetracted(n) {
			queue = append(queue, n)
		}
		if n.isChoice || len(u.linking(LinkAbout, n)) > 0 {
			u.eachChoice(n.workflow, reach)
		}
	}
	for workflow := range u.workflows {
		u.eachChoice(workflow, reach)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] {
			continue
		}
		seen[n], followed = true, append(followed, n)
		reach(n)
		queue = append(append(queue, u.source(n)), u.additions(n)...)
		for _, target := range u.targets(n, LinkAbout) {
			reach(target)
		}
		old := u.targets(n, LinkSupersedes)
		if len(u.linking(LinkSupersedes, n)) > 0 { // n may have arrived after what replaces it, and so after its copies too
			old = append(old, n)
		}
		for _, target := range old {
			reach(target)
			for _, same := range u.copiesOf(target) {
				reach(same)
			}
		}
	}
	return followed
}

// eachChoice calls use with each choice of a workflow, unless it has done so before.
func (u *unsettled) eachChoice(workflow ID, use func(*node)) {
	if u.reached[workflow] {
		return
	}
	u.reached[workflow] = true
	for n := range u.roundsOf(workflow) {
		if n.isChoice {
			use(n)
		}
	}
}

// unsettleAll makes the next Settle work out every row. It starts from the entries that have a role or a link, from or to them.
func (tx *Tx) unsettleAll() error {
	seqs, err := conn.Collect(tx.c, conn.Value[int64], `SELECT seq FROM entries INDEXED BY decisions WHERE decision
		UNION SELECT seq FROM tags WHERE tag IN ('rule', 'finding', 'question')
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
