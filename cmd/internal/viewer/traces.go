package viewer

import (
	"cmp"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine"
)

const (
	entriesPerPage = 50
	maxFindings    = 30 // listed for one workflow
	titleLength    = 160
)

// The kinds of engine.Trace.
const (
	ofWorkflow = "workflow"
	ofSession  = "session"
	ofThought  = "thought"
)

// trace reads the trace that the path names. It must be of this kind, so that each has one address.
func (v *viewer) trace(r request, kind string) (engine.Trace, error) {
	t, err := v.engine.Trace(r.Context(), r.caller, r.PathValue("id"), 0, 1)
	if err == nil && t.Kind != kind {
		err = engine.ErrNotFound
	}
	return t, err
}

func indexOf(entries []engine.Entry, id int64) int {
	return slices.IndexFunc(entries, func(e engine.Entry) bool { return e.ID == id })
}

type workflowPage struct {
	engine.Trace
	Heading, Took string
	Session       string // that it started in
	Steps         int
	Path          template.HTML
	Cards         []card
	Audit         findings
	Exports       []download
	Pager         pager
}

func (p workflowPage) Title() string { return p.ID + " " + p.Heading }

// workflow shows the page of a workflow that holds the entry at, or else the first.
func (v *viewer) workflow(r request) (page, error) {
	at, err := r.entryNumber("at")
	if err != nil {
		return nil, err
	}
	t, err := v.trace(r, ofWorkflow)
	if err != nil {
		return nil, err
	}
	p := workflowPage{
		Trace: t, Heading: cmp.Or(clip(t.Request, titleLength), "Workflow "+t.ID), Took: span(t.End.Sub(t.Start)),
		Session: t.Entries[0].Session, Exports: traceDownloads(&t, r.caller), Pager: pager{BackLabel: "Earlier steps", NextLabel: "Later steps"},
	}
	for i := range t.Entries {
		if t.Entries[i].Kind == "step" {
			p.Steps++
		}
		if t.Entries[i].Request == p.Heading {
			t.Entries[i].Request = "" // the heading has all of it
		}
	}
	from := max(indexOf(t.Entries, at), 0) / entriesPerPage * entriesPerPage
	to := min(from+entriesPerPage, len(t.Entries))
	if from > 0 {
		p.Pager.Back = stepURL(t.ID, t.Entries[from-entriesPerPage].ID)
	}
	if to < len(t.Entries) {
		p.Pager.Next = stepURL(t.ID, t.Entries[to].ID)
	}
	t.Entries = t.Entries[from:to]
	p.Path, p.Cards, p.Audit = engine.StagePath(&t), cards(t.Entries, t.Project, p.Session), linkFindings(t.ID, t.Findings, t.Entries)
	for i := range p.Cards {
		p.Cards[i].InWorkflow = true
	}
	return p, nil
}

type sessionPage struct {
	engine.Trace
	Name    string
	Cards   []card
	Exports []download
	Pager   pager
}

func (p sessionPage) Title() string { return "Session " + p.Name }

func (v *viewer) session(r request) (page, error) {
	after, err := r.entryNumber("after")
	if err != nil {
		return nil, err
	}
	t, err := v.engine.Trace(r.Context(), r.caller, "s:"+r.name(), after, entriesPerPage+1)
	if err != nil {
		return nil, err
	}
	p := sessionPage{
		Trace: t, Name: strings.TrimPrefix(t.ID, "s:"), Exports: traceDownloads(&t, r.caller),
		Pager: pager{BackLabel: "Start of the session", NextLabel: "Later entries"},
	}
	entries, more := pageOf(t.Entries, 1, entriesPerPage)
	if after > 0 {
		p.Pager.Back = r.with("after", "")
	}
	if more {
		p.Pager.Next = r.with("after", strconv.FormatInt(entries[len(entries)-1].ID, 10))
	}
	p.Cards = cards(entries, t.Project, p.Name)
	return p, nil
}

type thoughtPage struct {
	Card    card
	History []card // the nearest of those that it replaced or was replaced by, and itself
	Omitted int    // from History
	Exports []download
}

func (p thoughtPage) Title() string { return "Thought #" + strconv.FormatInt(p.Card.ID, 10) }

// thought shows one entry whole, whatever its size.
func (v *viewer) thought(r request) (page, error) {
	t, err := v.trace(r, ofThought)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(t.Entries, func(e engine.Entry) bool { return e.UID == t.UID })
	p := thoughtPage{Card: cardOf(&t.Entries[at], true), Exports: traceDownloads(&t, r.caller)}
	if len(t.Entries) > 1 {
		near := t.Entries[max(at-entriesPerPage/2, 0):min(at+entriesPerPage/2, len(t.Entries))]
		p.History, p.Omitted = cards(near, t.Project, p.Card.Session), len(t.Entries)-len(near)
	}
	return p, nil
}
