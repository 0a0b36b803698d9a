package viewer

import (
	"cmp"
	"html/template"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine"
)

const (
	entriesPerPage = 50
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
	Findings      []finding
	Exports       []download
	Pager         pager
}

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
		Trace: t, Heading: cmp.Or(clip(engine.TextLine(t.Request), titleLength), "Workflow "+t.ID), Took: span(t.End.Sub(t.Start)),
		Session: t.Entries[0].Session, Path: engine.StagePath(&t),
		Pager: pager{offset: max(indexOf(t.Entries, at), 0) / entriesPerPage * entriesPerPage, size: entriesPerPage, BackLabel: "Earlier steps", NextLabel: "Later steps"},
	}
	for i := range t.Entries {
		if t.Entries[i].Kind == "step" {
			p.Steps++
		}
		if t.Entries[i].Request == p.Heading {
			t.Entries[i].Request = "" // the heading has all of it
		}
	}
	p.Pager.finish(len(t.Entries), "entry", func(offset int) string { return stepURL(t.ID, t.Entries[offset].ID) })
	shown := t.Entries[p.Pager.offset:min(p.Pager.offset+entriesPerPage, len(t.Entries))]
	p.Path = template.HTML(pathLink().ReplaceAllStringFunc(string(p.Path), func(link string) string {
		id, _ := strconv.ParseInt(strings.TrimPrefix(link, "#entry-"), 10, 64)
		return stepLink(t.ID, id, shown)
	}))
	p.Cards, p.Findings = cards(shown, t.Project, p.Session), linkFindings(t.ID, t.Findings, shown)
	for i := range p.Cards {
		p.Cards[i].InWorkflow = true
	}
	p.Exports, err = v.downloads(r, "id", t.ID)
	return p, err
}

// pathLink matches the links in an engine.StagePath, which holds no stored text.
var pathLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#entry-\d+`) })

// stepLink leads to a step, within the page if that shows it.
func stepLink(handle string, id int64, shown []engine.Entry) string {
	if indexOf(shown, id) >= 0 {
		return anchor(id)
	}
	return stepURL(handle, id)
}

type sessionPage struct {
	engine.Trace
	Name    string
	Heading string // a conversation's first request, or else the name
	After   int64  // the entries up to this one are left out
	Cards   []card
	Exports []download
	Pager   pager
}

func (v *viewer) session(r request) (page, error) {
	after, err := r.entryNumber("after")
	if err != nil {
		return nil, err
	}
	t, err := v.engine.Trace(r.Context(), r.caller, "s:"+r.name(), 0, 1)
	if err != nil {
		return nil, err
	}
	p := sessionPage{Trace: t, Name: strings.TrimPrefix(t.ID, "s:"), After: after}
	entries, pager, err := paged(r, entriesPerPage, "entry", func(offset, limit int) ([]engine.Entry, int, error) {
		q := engine.EntryQuery{Filter: engine.Filter{Session: t.ID}, After: after, InOrder: true}
		return v.engine.ListEntries(r.Context(), r.caller, q, offset, limit)
	})
	if err != nil {
		return nil, err
	}
	if p.Heading, err = v.sessionHeading(r, t.ID); err != nil {
		return nil, err
	}
	pager.BackLabel, pager.NextLabel = "Earlier entries", "Later entries"
	p.Cards, p.Pager = cards(entries, t.Project, p.Name), pager
	p.Exports, err = v.downloads(r, "id", t.ID)
	return p, err
}

// sessionHeading returns the first request of a conversation, or else the session's name.
func (v *viewer) sessionHeading(r request, id string) (string, error) {
	found, _, err := v.engine.ListSessions(r.Context(), r.caller, engine.Filter{Session: id}, 0, 1)
	if len(found) == 0 || !found[0].Titled {
		return strings.TrimPrefix(id, "s:"), err
	}
	return clip(engine.TextLine(found[0].Opening), titleLength/2), err
}

type thoughtPage struct {
	tending
	Cues      []string
	Sources   []card
	Heading   string
	Card      card
	AsWritten []passage
	History   *history
	Exports   []download
}

// thought shows one entry whole, whatever its size.
func (v *viewer) thought(r request) (page, error) {
	t, err := v.trace(r, ofThought)
	if err != nil {
		return nil, err
	}
	e := &t.Entries[slices.IndexFunc(t.Entries, func(e engine.Entry) bool { return e.UID == t.UID })]
	p := thoughtPage{tending: r.tending(), Card: cardOf(e, true), AsWritten: passages(e, engine.TextAsWritten), Cues: slices.Concat(e.Cues, e.NotedCues)}
	sources, err := v.engine.Sources(r.Context(), r.caller, e)
	if err != nil {
		return nil, err
	}
	p.Sources = cards(sources, e.Project, e.Session)
	switch e.Kind {
	case "turn":
		p.Heading = "Turn #" + t.ID
	case "commit":
		subject, _ := engine.Headline(e)
		p.Heading = cmp.Or(subject, "Commit #"+t.ID)
	default:
		p.Heading = "Thought #" + t.ID
	}
	if len(t.Entries) > 1 && e.Kind != "link" {
		p.History = new(historyOf(t.Entries, e.ID))
	}
	p.Exports, err = v.downloads(r, "id", t.ID)
	return p, err
}
