package formats

import (
	"strconv"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/workflow"
)

// titleLimit is how many characters of a request or a problem make a title.
const titleLimit = 90

const (
	erasedNote  = "The text of this entry was erased."
	leftOutNote = " (not in this export)"
)

// field is a label of ours and a stored value, which each format still has to escape.
type field struct{ label, value string }

// given drops the fields that have no value.
func given(fields ...field) []field {
	kept := fields[:0]
	for _, f := range fields {
		if strings.TrimSpace(f.value) != "" {
			kept = append(kept, f)
		}
	}
	return kept
}

func number(id int64) string { return strconv.FormatInt(id, 10) }

func traceTitle(t *record.Trace) string {
	switch {
	case t.Kind == record.OfSession:
		return "Session " + strings.TrimPrefix(t.ID, "s:")
	case t.Kind == record.OfThought:
		return "Thought " + t.ID
	case strings.TrimSpace(t.Request) == "":
		return "Workflow " + t.ID
	}
	return "Workflow " + t.ID + ": " + plain.Line(t.Request, titleLimit)
}

func traceFacts(t *record.Trace) []field {
	facts := given(field{"Project", t.Project}, field{"Status", statusInWords(t)})
	if !t.Start.IsZero() {
		facts = append(facts, field{"Started", plain.Minute(t.Start)})
	}
	if t.End.After(t.Start) {
		facts = append(facts, field{"Last entry", plain.Minute(t.End)})
	}
	return facts
}

// statusInWords describes a workflow's status. For any other trace it returns "".
func statusInWords(t *record.Trace) string {
	switch {
	case t.Kind != record.OfWorkflow:
		return ""
	case t.Status == workflow.Completed:
		return "completed"
	case t.Status == workflow.Blocked:
		return "blocked"
	case t.Status == workflow.ClarificationNeeded:
		return "waiting for clarification"
	case t.Due == "":
		return "open"
	}
	return "open, " + stageOf(t.Due).inSentence() + " is due"
}

// entryTitle holds no stored text.
func entryTitle(e *record.Entry) string {
	switch {
	case e.Kind == kindRefusal:
		return "Refused: " + stageOf(e.Stage).inSentence()
	case e.Kind == kindStep:
		return stageOf(e.Stage).String()
	case e.Decision:
		return "Decision"
	case entry.Withdrawn(e):
		return "Withdrawn turn"
	}
	return entry.KindOf(e.Kind).Title
}

// entryFacts leaves out what the heading of the trace already says.
func entryFacts(t *record.Trace, e *record.Entry) []field {
	var project, session, handle, distilled, expires string
	if e.Project != t.Project {
		project = e.Project
	}
	if t.Kind != record.OfSession && (t.Kind != record.OfWorkflow || e.ID == t.Entries[0].ID || e.Session != t.Entries[0].Session) {
		session = e.Session
	}
	if t.Kind != record.OfWorkflow {
		handle = e.Workflow
	}
	commit, _ := plain.Split(e.Commit, 12)
	if e.Distilled {
		distilled = "by a language model"
	}
	if !e.Expires.IsZero() {
		expires = plain.Minute(e.Expires)
	}
	return given(
		field{"by", e.Author}, field{"via", e.Client}, field{"distilled", distilled}, field{"project", project}, field{"session", session},
		field{"workflow", handle}, field{"branch", e.Branch}, field{"commit", commit}, field{"tags", strings.Join(e.Tags, ", ")},
		field{"files", strings.Join(e.Files, ", ")}, field{"was", e.Ending}, field{"holds until", expires},
	)
}

// passages returns the longer texts of an entry in reading order. The thought has no label.
func passages(t *record.Trace, e *record.Entry) []field {
	var request string
	if e.Request != t.Request {
		request = e.Request
	}
	all := []field{{"Request", request}, {"The user answered", e.Answer}}
	for _, part := range entry.WhoSaid(e) {
		all = append(all, field{part.Label, part.Text})
	}
	return given(append(all, field{"Issue", e.Issue}, field{"Why it was refused", e.Reason})...)
}

// relation is one direction of a type of link.
type relation struct {
	label string
	ids   []int64
}

func relations(e *record.Entry) (list []relation) {
	if e.FromID != 0 {
		list = append(list, relation{"From", []int64{e.FromID}})
	}
	if len(e.Replaces) > 0 {
		list = append(list, relation{"Supersedes", e.Replaces})
	}
	if len(e.SupersededBy) > 0 {
		list = append(list, relation{"Superseded by", e.SupersededBy})
	}
	if e.LatestOutcome != "" {
		list = append(list, relation{"Reported as " + e.LatestOutcome + " in", []int64{e.LatestOutcomeIn}})
	}
	if len(e.PinIDs) > 0 {
		list = append(list, relation{"Pins", e.PinIDs})
	}
	if len(e.KeepIDs) > 0 {
		list = append(list, relation{"Keeps", e.KeepIDs})
	}
	if len(e.AboutIDs) > 0 && e.Outcome != "" {
		list = append(list, relation{"Reports the outcome " + e.Outcome + " for", e.AboutIDs})
	} else if len(e.AboutIDs) > 0 {
		list = append(list, relation{"About", e.AboutIDs})
	}
	return list
}

// entryNames returns "entry 3" or "entries 3, 7" for e or the entries that it is linked with, as Markdown. GitHub would
// take "#3" for one of its own issues. Numbers are local, so each has its handle too, set as code so that it calls nobody.
func entryNames(e *record.Entry, ids ...int64) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		uid := e.UIDs[id]
		if id == e.ID {
			uid = e.UID
		}
		names[i] = number(id)
		if uid != "" {
			names[i] += " `" + record.Short(uid) + "`"
		}
	}
	if len(ids) == 1 {
		return "entry " + names[0]
	}
	return "entries " + strings.Join(names, ", ")
}
