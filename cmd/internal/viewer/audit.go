package viewer

import (
	"slices"

	"github.com/thinklog/thinklog/engine"
)

// auditedWorkflows bounds the audit page, which reads every entry of each.
const auditedWorkflows = 40

// codes are the kinds of finding, in the order of the page's filter.
func codes() []code {
	return []code{
		{Name: "skipped_stage", Meaning: "A stage was tried before its turn."},
		{Name: "joined_midway", Meaning: "The first steps are not in the journal."},
		{Name: "unrequested_loopback", Meaning: "An earlier stage was repeated without a reason given."},
		{Name: "loopback_denied", Meaning: "A request to go back was not granted."},
		{Name: "unanswered_clarification", Meaning: "A question to the user got no answer."},
		{Name: "single_option", Meaning: "No alternative was considered."},
		{Name: "unverified", Meaning: "The work ended with no word on how it was checked."},
		{Name: "abandoned", Meaning: "The workflow is open and has been idle for a day or more."},
		{Name: "blocked", Meaning: "The agent said that it could not go on."},
		{Name: "superseded", Meaning: "A later thought replaced one of the steps."},
	}
}

type code struct {
	Name, Meaning string
	Found         int
	URL           string
}

// findings are those of one workflow, each with a link to its entry.
type findings struct {
	List    []finding
	Omitted int
}

type finding struct {
	engine.Finding
	URL string
}

// linkFindings links within the page for the entries that it shows.
func linkFindings(handle string, all []engine.Finding, shown []engine.Entry) findings {
	linked := findings{Omitted: max(len(all)-maxFindings, 0)}
	for _, f := range all[:len(all)-linked.Omitted] {
		url := stepURL(handle, f.ID)
		if indexOf(shown, f.ID) >= 0 {
			url = anchor(f.ID)
		}
		linked.List = append(linked.List, finding{f, url})
	}
	return linked
}

type auditPage struct {
	Form            form
	Codes           []code
	Chosen          code // zero for all
	AllURL          string
	Reviewed, Found int
	Cut             bool // older workflows may have been left out
	Rows            []auditRow
}

type auditRow struct {
	engine.Workflow
	Audit findings
}

func (auditPage) Title() string { return "Audit" }

func (v *viewer) audit(r request) (page, error) {
	p := auditPage{Codes: codes(), AllURL: r.with("code", "")}
	chosen := r.param("code")
	if chosen != "" && !slices.ContainsFunc(p.Codes, func(c code) bool { return c.Name == chosen }) {
		return nil, mistake("code must be one of those that the audit page lists, such as skipped_stage")
	}
	filter, err := r.filters().parse()
	if err != nil {
		return nil, err
	}
	audits, err := v.engine.Audit(r.Context(), r.caller, engine.AuditQuery{Filter: filter, Latest: auditedWorkflows})
	if err != nil {
		return nil, err
	}
	found := map[string]int{}
	for _, a := range audits {
		for _, f := range a.Findings {
			found[f.Code]++
			p.Found++
		}
		if kept := slices.DeleteFunc(a.Findings, func(f engine.Finding) bool { return chosen != "" && f.Code != chosen }); len(kept) > 0 {
			p.Rows = append(p.Rows, auditRow{a.Workflow, linkFindings(a.Handle, kept, nil)})
		}
	}
	for i := range p.Codes {
		c := &p.Codes[i]
		if c.Found, c.URL = found[c.Name], r.with("code", c.Name); c.Name == chosen {
			p.Chosen = *c
		}
	}
	p.Reviewed, p.Cut = len(audits), len(audits) == auditedWorkflows
	p.Form, err = v.form(r)
	return p, err
}
