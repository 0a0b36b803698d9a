package viewer

import (
	"math"
	"slices"

	"github.com/thinklog/thinklog/engine"
)

// findingsPerRow is how many findings of one workflow the audit page lists. The workflow's own page has all.
const findingsPerRow = 10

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

type code struct{ Name, Meaning string }

// finding has a link to its entry.
type finding struct {
	engine.Finding
	URL string
}

// linkFindings links within the page for the entries that it shows.
func linkFindings(handle string, all []engine.Finding, shown []engine.Entry) (linked []finding) {
	for _, f := range all {
		linked = append(linked, finding{f, stepLink(handle, f.ID, shown)})
	}
	return linked
}

type auditPage struct {
	form
	Codes           []chip
	Meaning         string // of the chosen code
	Reviewed, Found int
	Rows            []auditRow
	Pager           pager
}

type auditRow struct {
	engine.Workflow
	Findings []finding
	Omitted  int
}

func (v *viewer) audit(r request) (_ page, err error) {
	var p auditPage
	p.form, err = v.filtered(r, []string{"code"}, func(f engine.Filter) error {
		chosen := r.param("code")
		if chosen != "" && !slices.ContainsFunc(codes(), func(c code) bool { return c.Name == chosen }) {
			return engine.Invalid("code must be one of those that the audit page lists, such as skipped_stage")
		}
		audits, err := v.engine.Audit(r.Context(), r.caller, engine.AuditQuery{Filter: f, Latest: math.MaxInt32})
		if err != nil {
			return err
		}
		p.count(r, audits)
		for i := range audits {
			audits[i].Findings = slices.DeleteFunc(audits[i].Findings, func(f engine.Finding) bool { return chosen != "" && f.Code != chosen })
		}
		audits = slices.DeleteFunc(audits, func(a engine.Audit) bool { return len(a.Findings) == 0 })
		audits, p.Pager, err = paged(r, rowsPerPage, "workflow", partOf(audits))
		for _, a := range audits {
			listed := a.Findings[:min(len(a.Findings), findingsPerRow)]
			p.Rows = append(p.Rows, auditRow{a.Workflow, linkFindings(a.Handle, listed, nil), len(a.Findings) - len(listed)})
		}
		return err
	})
	return p, err
}

// count sums up all the findings, and offers each kind that there is.
func (p *auditPage) count(r request, audits []engine.Audit) {
	found := map[string]int{}
	for _, a := range audits {
		for _, f := range a.Findings {
			found[f.Code]++
			p.Found++
		}
	}
	p.Reviewed, p.Codes = len(audits), []chip{r.chip("code", "", "All", p.Found)}
	for _, c := range codes() {
		choice := r.chip("code", c.Name, words(c.Name), found[c.Name])
		choice.Meaning = c.Meaning
		if choice.Chosen {
			p.Meaning = c.Meaning
		}
		if choice.Chosen || choice.Count > 0 {
			p.Codes = append(p.Codes, choice)
		}
	}
}
