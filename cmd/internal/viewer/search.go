package viewer

import (
	"cmp"
	"fmt"

	"github.com/thinklog/thinklog/engine"
)

const hitsPerPage = 30

type searchPage struct {
	form
	Query     string
	Decisions bool
	Results   []result // for a query
	Latest    []row    // without one
	Pager     pager
	More      bool // than the pages have
	Missing   int  // entries that the index has yet to take in
	WordsOnly bool // the installed model cannot be used
	// WithoutTurns says that no project was chosen, and turns and commits are searched only within one.
	WithoutTurns bool
}

type result struct {
	engine.Hit
	Heading string
	Passage []engine.Fragment
}

func results(hits []engine.Hit) (list []result) {
	for i := range hits {
		title, _ := engine.Headline(&hits[i].Entry)
		list = append(list, result{hits[i], cmp.Or(title, heading(&hits[i].Entry)), excerptOf(&hits[i])})
	}
	return list
}

func (v *viewer) search(r request) (_ page, err error) {
	decisions := r.param("decisions")
	p := searchPage{Query: r.param("q"), Decisions: decisions != "" && decisions != "0" && decisions != "false"}
	p.form, err = v.filtered(r, nil, func(f engine.Filter) (err error) {
		if p.Query == "" {
			p.Latest, p.Pager, err = v.latest(r, engine.EntryQuery{Filter: f, ReasoningOnly: true, DecisionsOnly: p.Decisions})
			return err
		}
		if f.Project == "" {
			if r.caller.Project, err = v.onlyProject(r); err != nil {
				return err
			}
			p.WithoutTurns = r.caller.Project == ""
		}
		// Every page is cut from the same ranking. A longer one need not start as a shorter one does.
		found, err := v.engine.Recall(r.Context(), r.caller, engine.Query{Text: p.Query, ForPaging: true, Scope: "all", Filter: f, DecisionsOnly: p.Decisions})
		if err != nil {
			return err
		}
		p.More, p.Missing, p.WordsOnly = found.More, int(found.Missing), found.WordsOnly
		found.Hits, p.Pager, err = paged(r, hitsPerPage, "result", partOf(found.Hits))
		p.Results, p.Pager.BackLabel, p.Pager.NextLabel = results(found.Hits), "Previous", "Next"
		return err
	})
	return p, err
}

// onlyProject returns the name of the one project that the caller sees, or "" if there are several.
func (v *viewer) onlyProject(r request) (string, error) {
	names, err := v.engine.ProjectNames(r.Context(), r.caller)
	if len(names) != 1 {
		return "", err
	}
	return names[0], err
}

// countedAhead is how far past the start of a page the latest thoughts are counted. It takes a few milliseconds.
const countedAhead = 10_000

// latest returns a page of the thoughts that q selects. Its cost does not grow with the journal.
func (v *viewer) latest(r request, q engine.EntryQuery) ([]row, pager, error) {
	p, err := r.pager(hitsPerPage)
	if err != nil {
		return nil, p, err
	}
	counted := p.offset + countedAhead
	q.CountUpTo = counted + 1
	rows, total, err := v.entryRows(r, q)(p.offset, hitsPerPage)
	p.number(r, total, "thought")
	if total > counted {
		p.Place = fmt.Sprintf("%s–%s of more than %s", number(p.offset+1), number(p.offset+len(rows)), count(counted, "thought"))
	}
	return rows, p, err
}
