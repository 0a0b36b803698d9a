package store

import (
	"time"

	"github.com/thinklog/thinklog/store/internal/conn"
)

// Workflow is where a workflow stands after its last accepted step.
type Workflow struct {
	Seq                       int64 // of the first of its entries that this journal got
	ID, Project               ID
	FirstSession, LastSession ID
	LastStep                  int64
	LastTime                  time.Time
	Steps                     int
	Number                    int // the last step's thought number
	Status, Due               string
	Finished                  string // see Progress

	lastOrder int64
}

// Progress returns what decides the workflow's next step.
func (w *Workflow) Progress() Progress { return Progress{w.Status, w.Due, w.Number, w.Finished} }

// WorkflowFilter selects workflows. Zero fields select all.
type WorkflowFilter struct {
	// Within applies as in a SessionFilter. A workflow must have been started or last continued in one of its Sessions.
	Within        Filter
	Author        *string // last continued by
	Open          bool
	Status        string
	InOrder       bool // of the log; otherwise the most recently active comes first
	Offset, Limit int
}

const selectWorkflows = `SELECT first_seq, id, project, first_session, last_session,
	last_step, last_time, steps, number, status, due, finished, last_order FROM workflows w`

func scanWorkflow(row conn.Row) (w Workflow, err error) {
	err = row.Scan(&w.Seq, &w.ID, &w.Project, &w.FirstSession, &w.LastSession,
		&w.LastStep, micros{&w.LastTime}, &w.Steps, &w.Number, &w.Status, &w.Due, &w.Finished, &w.lastOrder)
	return w, err
}

// Workflow returns the workflow with this id. Its Seq is 0 if there is none.
func (r *Reader) Workflow(id ID) (Workflow, error) {
	w, err := scanWorkflow(r.c.Row(selectWorkflows+" WHERE id = ?", id))
	return w, conn.Optional(err)
}

// Workflows returns the workflows that f selects.
func (r *Reader) Workflows(f WorkflowFilter) ([]Workflow, error) {
	order := "last_time DESC, first_seq DESC"
	if f.InOrder {
		order = "first_seq"
	}
	where, args := f.clause().finish(order, f.Limit)
	return conn.Collect(r.c, scanWorkflow, selectWorkflows+where+" OFFSET ? + 0", append(args, max(f.Offset, 0))...)
}

// CountWorkflows returns how many workflows f selects, whatever its Offset and Limit.
func (r *Reader) CountWorkflows(f WorkflowFilter) (int, error) {
	return r.count("workflows w", f.clause())
}

func (f *WorkflowFilter) clause() *clause {
	var c, first, last clause
	c.in("project", f.Within.Projects)
	if f.Within.Sessions != nil {
		first.in("first_session", f.Within.Sessions)
		last.in("last_session", f.Within.Sessions)
		c.add(true, "("+first.terms[0]+" OR "+last.terms[0]+")", append(first.args, last.args...)...)
	}
	c.add(f.Author != nil, "(SELECT author FROM sessions s WHERE s.id = last_session AND s.project = w.project) = ?", f.Author)
	c.add(f.Within.Tag != "", `EXISTS (SELECT 1 FROM entries e INDEXED BY entries_by_workflow CROSS JOIN tags t
		WHERE e.workflow = w.id AND t.tag = ? AND t.seq = e.seq)`, fold(f.Within.Tag))
	c.hasOneOf(f.Within.Seqs, "entries_by_workflow WHERE e.workflow = w.id")
	c.between("last_time", f.Within.Since, f.Within.Until)
	c.add(f.Open, "status NOT IN (?, ?)", Completed, Blocked)
	c.add(f.Status != "", "status = ?", f.Status)
	return &c
}

// OpenWorkflows counts the workflows that have no closing step.
func (r *Reader) OpenWorkflows() (int, error) { return r.CountWorkflows(WorkflowFilter{Open: true}) }
