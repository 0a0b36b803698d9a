package entry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Gist returns the main point of an entry, on one line of at most limit characters.
func Gist(e *store.Entry, limit int) string {
	switch {
	case e.Erased:
		return "(erased)"
	case e.Status == workflow.Blocked:
		return plain.Line(cmp.Or(e.Issue, thought.Gist(e.Thought)), limit)
	}
	return plain.Line(thought.Gist(e.Thought), limit)
}

// Summary is like Gist, but puts a decision after the start of its Problem section, which says what was found.
func Summary(e *store.Entry, limit int) string {
	outline := thought.Parse(e.Thought)
	problem, _ := outline.Body(thought.Problem)
	if decision, _ := outline.Body(thought.Decision); problem == "" || decision == "" {
		return Gist(e, limit)
	}
	decision := Gist(e, limit)
	problem = plain.Line(problem, max(limit/2, limit-plain.Len(decision)-1))
	return plain.Clip(problem+" "+decision, limit)
}

// Title returns what a workflow or session is for, given its first entry, on one line of at most limit characters.
func Title(first *store.Entry, limit int) string {
	if first.Request != "" {
		return plain.Line(first.Request, limit)
	}
	return Gist(first, limit)
}

// Cues returns the thought's own, and those of its note.
func Cues(e *store.Entry) []string { return slices.Concat(e.Cues, e.Note.Cues) }

// Document returns what the index holds of an entry. A change here needs a new index format in package search.
func Document(e *store.Entry) search.Document {
	text := e.Thought
	add := func(label, value string) {
		if value != "" {
			text += "\n\n" + label + ": " + value
		}
	}
	if e.UID == e.Workflow { // callers may repeat the request in every step
		add("Request", e.Request)
	}
	add("Questions", strings.Join(e.Questions, " "))
	add("Answer", e.Answer)
	add("Issue", e.Issue)
	isDecision := e.Decision || e.Note.As == store.Decision // the index does not know standing
	d := search.Document{
		Seq: e.Seq, Text: text, Tags: e.Tags, Cues: Cues(e), Time: e.Time(),
		Project: e.Project, Session: e.Session, Decision: isDecision, Captured: KindOf(e.Kind).Captured,
	}
	if e.Kind == store.Commit { // it is no part of a conversation with the commits around it
		d.Session = e.UID
	}
	return d
}
