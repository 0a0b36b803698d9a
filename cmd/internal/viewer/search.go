package viewer

import (
	"cmp"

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
}

func (p searchPage) Title() string { return cmp.Or(clip(p.Query, 60), "Latest thoughts") }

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
			p.Latest, p.Pager, err = paged(r, hitsPerPage, "thought", v.entryRows(r, engine.EntryQuery{Filter: f, ReasoningOnly: true, DecisionsOnly: p.Decisions}))
			return err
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
