package viewer

import "github.com/thinklog/thinklog/engine"

const rowsPerPage = 40

type sessionsPage struct {
	form
	Rows  []engine.Session
	Pager pager
}

func (v *viewer) sessions(r request) (_ page, err error) {
	var p sessionsPage
	p.form, err = v.filtered(r, nil, func(f engine.Filter) (err error) {
		p.Rows, p.Pager, err = paged(r, rowsPerPage, "session", func(offset, limit int) ([]engine.Session, int, error) {
			return v.engine.ListSessions(r.Context(), r.caller, f, offset, limit)
		})
		return err
	})
	return p, err
}

// chip is one of the choices that narrow a list, with how many rows it would leave.
type chip struct {
	Label, Meaning string
	URL            string
	Count          int
	Chosen         bool
}

func (r request) chip(key, value, label string, count int) chip {
	return chip{Label: label, URL: r.with(key, value, "page", ""), Count: count, Chosen: r.param(key) == value}
}

type workflowsPage struct {
	form
	Statuses []chip
	Rows     []engine.Workflow
	Pager    pager
}

func (v *viewer) workflows(r request) (_ page, err error) {
	var p workflowsPage
	p.form, err = v.filtered(r, []string{"status"}, func(f engine.Filter) (err error) {
		for _, status := range [][2]string{{"", "All"}, {"open", "Open"}, {"waiting", "Waiting for an answer"}, {"blocked", "Blocked"}, {"completed", "Completed"}} {
			_, total, err := v.engine.ListWorkflows(r.Context(), r.caller, engine.WorkflowQuery{Filter: f, Status: status[0]}, 0, 1)
			if err != nil {
				return err
			}
			p.Statuses = append(p.Statuses, r.chip("status", status[0], status[1], total))
		}
		p.Rows, p.Pager, err = paged(r, rowsPerPage, "workflow", func(offset, limit int) ([]engine.Workflow, int, error) {
			return v.engine.ListWorkflows(r.Context(), r.caller, engine.WorkflowQuery{Filter: f, Status: r.param("status")}, offset, limit)
		})
		return err
	})
	return p, err
}

// row is an entry in a list: a title, if it has one, and its main point.
type row struct {
	engine.Hit
	Title, Gist string
}

func rowOf(hit engine.Hit) row {
	title, gist := engine.Headline(&hit.Entry)
	switch {
	case hit.Erased:
		gist = "(erased)"
	case title == "" && gist == "":
		gist = heading(&hit.Entry)
	}
	return row{hit, title, gist}
}

// entryRows is a list for paged, of the entries that q selects.
func (v *viewer) entryRows(r request, q engine.EntryQuery) func(offset, limit int) ([]row, int, error) {
	return func(offset, limit int) (rows []row, total int, err error) {
		entries, total, err := v.engine.ListEntries(r.Context(), r.caller, q, offset, limit)
		for _, e := range entries {
			rows = append(rows, rowOf(engine.Hit{Entry: e}))
		}
		return rows, total, err
	}
}
