package viewer

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

// maxChoices bounds the menu of projects. The others can be reached from their own pages.
const maxChoices = 200

// form is the filters of a list. Every list has the same ones, so that no address can apply a filter that its page does not show.
type form struct {
	Fields  []field
	Choices []string // of projects, without the chosen one
	Kept    []field  // other parameters, which stay when the filters change
	Clear   string   // the address without the filters
	Mistake string   // one that is in none of the fields
	// Failure is the HTTP status if the request has a mistake, and otherwise 0. The page then has no list.
	Failure int
}

// field is a filter as it was typed, with what is wrong with it.
type field struct {
	Name, Example  string
	Value, Mistake string
	apply          func(f *engine.Filter, value string) error
}

func fields() []field {
	return []field{
		{Name: "project", apply: func(f *engine.Filter, value string) error { f.Project = value; return nil }},
		{Name: "since", Example: "7d, or a date", apply: func(f *engine.Filter, value string) error { return f.SetPeriod(value, "") }},
		{Name: "until", Example: "YYYY-MM-DD", apply: func(f *engine.Filter, value string) error { return f.SetPeriod("", value) }},
		{Name: "tag", apply: func(f *engine.Filter, value string) error { f.Tag = value; return nil }},
		{Name: "session", apply: func(f *engine.Filter, value string) error { f.Session = value; return nil }},
		{Name: "file", Example: "app/db.py", apply: func(f *engine.Filter, value string) error { f.File = value; return nil }},
		{Name: "branch", apply: func(f *engine.Filter, value string) error { f.Branch = value; return nil }},
	}
}

// filter returns what the request's filters select, or the first mistake in them.
func (r request) filter() (filter engine.Filter, err error) {
	for _, f := range fields() {
		err = cmp.Or(err, f.apply(&filter, r.param(f.Name)))
		if len(r.query[f.Name]) > 1 {
			err = cmp.Or(err, engine.Invalid(f.Name+" is given more than once: give one value"))
		}
	}
	return filter, err
}

// Set reports whether any filter is in use.
func (f form) Set() bool {
	return slices.ContainsFunc(f.Fields, func(one field) bool { return one.Value != "" })
}

func (f form) status() int { return cmp.Or(f.Failure, http.StatusOK) }

// filtered calls load with the request's filters. A mistake in the request is not an error: the form says what it is.
// kept names the page's own parameters.
func (v *viewer) filtered(r request, kept []string, load func(engine.Filter) error) (form, error) {
	f, cleared := form{Fields: fields()}, []string{"page", ""}
	for i := range f.Fields {
		f.Fields[i].Value = r.param(f.Fields[i].Name)
		cleared = append(cleared, f.Fields[i].Name, "")
	}
	f.Clear = r.with(cleared...)
	for _, name := range kept {
		if value := r.param(name); value != "" {
			f.Kept = append(f.Kept, field{Name: name, Value: value})
		}
	}
	filter, err := r.filter()
	if err == nil {
		err = load(filter)
	}
	if errors.Is(err, engine.ErrInvalid) || errors.Is(err, engine.ErrNotFound) {
		f.Failure = problemOf(err).Status
		if !v.markMistakes(r, f.Fields) {
			f.Mistake = problemOf(err).Advice
		}
	} else if err != nil {
		return f, err
	}
	names, err := v.engine.ProjectNames(r.Context(), r.caller)
	for _, name := range names[:min(len(names), maxChoices)] {
		if !strings.EqualFold(name, r.param("project")) {
			f.Choices = append(f.Choices, name)
		}
	}
	return f, err
}

// markMistakes tries each field by itself, within the project if that exists, and reports whether any is wrong.
func (v *viewer) markMistakes(r request, fields []field) (found bool) {
	var project string
	for i := range fields {
		f, alone := &fields[i], engine.Filter{Project: project}
		err := f.apply(&alone, f.Value)
		if err == nil && f.Value != "" {
			_, _, err = v.engine.ListSessions(r.Context(), r.caller, alone, 0, 1)
		}
		switch {
		case err == nil:
			project = alone.Project
		case errors.Is(err, engine.ErrNotFound) && project != "":
			f.Mistake, found = "This project has no such "+f.Name+".", true
		case errors.Is(err, engine.ErrNotFound):
			f.Mistake, found = "There is no such "+f.Name+" among those that you can see.", true
		case errors.Is(err, engine.ErrInvalid):
			f.Mistake, found = sentence(strings.TrimPrefix(err.Error(), f.Name+": ")), true
		}
	}
	return found
}
