package viewer

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine"
)

const (
	hitsPerPage   = 30
	excerptLength = 320
)

type searchPage struct {
	Query     string
	Decisions bool
	Form      form
	Results   []result
	More      bool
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
	for _, hit := range hits {
		list = append(list, result{hit, heading(&hit.Entry), asProse(hit.Excerpt(excerptLength))})
	}
	return list
}

func (v *viewer) search(r request) (page, error) {
	filter, err := r.filters().parse()
	if err != nil {
		return nil, err
	}
	decisions := r.param("decisions")
	p := searchPage{Query: r.param("q"), Decisions: decisions != "" && decisions != "0" && decisions != "false"}
	found, err := v.engine.Recall(r.Context(), r.caller, engine.Query{
		Text: p.Query, Limit: hitsPerPage, Scope: "all", Filter: filter, DecisionsOnly: p.Decisions,
	})
	if err != nil {
		return nil, err
	}
	p.Results = results(found.Hits)
	p.More, p.Missing, p.WordsOnly = found.More, int(found.Missing), found.WordsOnly
	p.Form, err = v.form(r)
	return p, err
}

var (
	headingLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^#{1,6} +(.*?):?[ \r]*\n`) })
	lineMarks   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^#{1,6} +`) })
)

// asProse lets an excerpt of Markdown read as one paragraph. An excerpt is cut at
// any point, and at every match, so it cannot be parsed; only the commonest marks go.
func asProse(excerpt []engine.Fragment) []engine.Fragment {
	marks := strings.NewReplacer("**", "", "`", "", "\n- ", " · ", "\n* ", " · ")
	for i, f := range excerpt {
		text := lineMarks().ReplaceAllString(headingLine().ReplaceAllString(f.Text, "$1: "), "")
		excerpt[i].Text = marks.Replace(strings.ReplaceAll(text, ": - ", ": "))
	}
	return excerpt
}
