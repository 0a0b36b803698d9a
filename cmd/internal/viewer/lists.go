package viewer

import (
	"context"

	"github.com/thinklog/thinklog/engine"
)

// Reading a page costs as much as reading all before it, so a list has a last page. Filters reach older rows.
const (
	rowsPerPage = 40
	listPages   = 15
)

// listPage is a page of sessions or of workflows.
type listPage[T any] struct {
	title string
	Form  form
	Rows  []T
	Pager pager
	Cut   bool // older rows exist, and no page has them
}

func (p listPage[T]) Title() string { return p.title }

func (v *viewer) sessions(r request) (page, error) {
	return list(v, r, "Sessions", v.engine.Sessions)
}

func (v *viewer) workflows(r request) (page, error) {
	return list(v, r, "Workflows", v.engine.Workflows)
}

func list[T any](v *viewer, r request, title string, latest func(context.Context, engine.Caller, engine.Filter, int) ([]T, error)) (page, error) {
	n, err := r.pageNumber(listPages)
	if err != nil {
		return nil, err
	}
	filter, err := r.filters().parse()
	if err != nil {
		return nil, err
	}
	rows, err := latest(r.Context(), r.caller, filter, n*rowsPerPage+1)
	if err != nil {
		return nil, err
	}
	rows, more := pageOf(rows, n, rowsPerPage)
	form, err := v.form(r)
	return listPage[T]{title, form, rows, numberedPager(r, n, more && n < listPages), more && n == listPages}, err
}
