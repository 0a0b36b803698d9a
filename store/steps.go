package store

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// A workflow's entries count in an order that every journal agrees on, whichever way they reached it.
// An entry's place is its time, or just after the last entry that its writer had, if the writer's clock was behind that.

// orderAfter returns the place of a workflow's entry. last is the greatest place among those that the journal had before it.
func orderAfter(e *Entry, last int64) int64 {
	if e.Order == 0 && e.Imported && e.Erased && e.Claimed.IsZero() { // format 1 had its time only in the body, which is gone
		return last + 1
	}
	return cmp.Or(e.Order, max(e.Time().UnixMicro(), last+1))
}

// setOrder gives a new entry its Order, and returns its workflow.
func (tx *Tx) setOrder(e *Entry) (w Workflow, err error) {
	if !e.Workflow.IsZero() {
		w, err = tx.Workflow(e.Workflow)
	}
	switch {
	case e.Order != 0, e.Kind == Erasure: // the caller gave an order, or the entry needs none
	case !e.Workflow.IsZero() && (!e.Copied || e.Claimed.IsZero()):
		// A step that is new to every journal goes after those that this one has. Its order is stored unless its own time gives the same.
		if order := orderAfter(e, w.lastOrder); e.Imported || order != e.Appended.UnixMicro() {
			e.Order = order
		}
	case e.Imported && (!e.Workflow.IsZero() || len(e.Links) > 0):
		// A copied step, or an imported entry with links, goes at the time that it claims. That is stored here too, because erasing removes it from the body.
		e.Order = max(e.Time().UnixMicro(), 1)
	case !e.Imported && e.Outcome != "":
		err = tx.orderReport(e)
	}
	return w, err
}

// step is a workflow's entry with its place.
type step struct {
	Entry
	order int64
}

func (r *Reader) steps(workflow ID, withText bool) (steps []step, err error) {
	var last int64
	err = r.eachEntry(Filter{Workflow: workflow}, func(e *Entry) {
		if !withText {
			e.Body = Body{Claimed: e.Claimed}
		}
		steps = append(steps, step{*e, orderAfter(e, last)})
		last = max(last, steps[len(steps)-1].order)
	})
	slices.SortFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.Number, b.Number), bytes.Compare(a.UID[:], b.UID[:]))
	})
	return steps, err
}

// Steps returns a workflow's entries in the order in which they count, which is the same in every journal that has them.
func (r *Reader) Steps(workflow ID) ([]Entry, error) {
	steps, err := r.steps(workflow, true)
	entries := make([]Entry, len(steps))
	for i := range steps {
		entries[i] = steps[i].Entry
	}
	return entries, err
}

// FirstStep returns the entry that started w. If a sync has not brought that yet, it returns the first of w's entries that this journal got.
func (r *Reader) FirstStep(w Workflow) (Entry, error) {
	e, err := r.Entry(w.Seq)
	if err != nil || e.UID == w.ID {
		return e, err
	}
	seq, err := r.Seq(w.ID)
	if err != nil {
		return e, err
	}
	if first, err := r.Entry(seq); err != nil || first.Workflow == w.ID {
		return first, err
	}
	return e, nil
}

// extendWorkflow accounts for a new entry of w. One that belongs before others costs a replay, once in a transaction.
func (tx *Tx) extendWorkflow(w Workflow, e *Entry) error {
	if e.Workflow.IsZero() {
		return nil
	}
	order := orderAfter(e, w.lastOrder)
	if order <= w.lastOrder {
		tx.replayLater(e.Workflow)
	}
	w.add(e, order)
	e.WorkflowSeq = w.Seq
	return tx.saveWorkflow(w)
}

func (tx *Tx) replayLater(workflow ID) { tx.unsettle().workflows[workflow] = true }

func (tx *Tx) saveWorkflow(w Workflow) error {
	return tx.c.Exec(`INSERT INTO workflows VALUES (?1,?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12,?13) ON CONFLICT (id) DO UPDATE
		SET (project, first_session, last_session, last_step, last_time, steps, number, status, due, finished, last_order) = (?3,?4,?5,?6,?7,?8,?9,?10,?11,?12,?13)`,
		w.Seq, w.ID, w.Project, w.FirstSession, w.LastSession, w.LastStep, w.LastTime.UnixMicro(), w.Steps, w.Number, w.Status, w.Due, w.Finished, w.lastOrder)
}

// add accounts for the workflow's next entry.
func (w *Workflow) add(e *Entry, order int64) {
	at := e.Time().Truncate(time.Microsecond)
	if w.Seq == 0 {
		*w = Workflow{Seq: e.Seq, ID: e.Workflow, Project: e.Project, FirstSession: e.Session, LastTime: at, Due: e.Due}
	}
	w.Seq, w.lastOrder = min(w.Seq, e.Seq), max(w.lastOrder, order)
	if before := w.Progress(); e.Kind == Step && before.accepts(e.Transition) {
		w.LastSession, w.LastStep, w.LastTime = e.Session, e.Seq, at
		w.Steps++
		after := before.After(e.Transition)
		w.Status, w.Due, w.Number, w.Finished = after.Status, after.Due, after.Number, after.Finished
	}
}

// replayWorkflow works a workflow out from its entries.
func (r *Reader) replayWorkflow(id ID) (w Workflow, err error) {
	steps, err := r.steps(id, false)
	for i := range steps {
		w.add(&steps[i].Entry, steps[i].order)
	}
	return w, err
}
