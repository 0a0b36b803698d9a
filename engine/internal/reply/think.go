package reply

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

const (
	maxSections = 10
	relatedGist = 140
)

// Recorded is the answer to a Thought.
type Recorded struct {
	ID       int64    `json:"id"`
	UID      string   `json:"uid"`
	Project  string   `json:"project"`
	Session  string   `json:"session"`
	Sections []string `json:"sections,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Replaced []string `json:"replaced,omitempty"` // the number and first words of each superseded thought
	Related  []string `json:"related,omitempty"`
	About    string   `json:"about,omitempty"` // the number and first words of the thought that it is about
}

// NewRecorded describes a thought that was written.
func NewRecorded(w *write.Written, outline thought.Outline, project string, notes []string) Recorded {
	role := w.OwnRole()
	outline.IsStatement = w.About.Seq != 0 || role != "" && role != store.Decision
	r := Recorded{ID: w.Seq, UID: w.UID.String(), Project: project, Session: w.SessionName, Warnings: outline.Warnings(), Notes: notes}
	listed := map[string]bool{}
	for _, s := range outline.Sections {
		if name := plain.Line(s.Name, 40); !listed[name] {
			listed[name], r.Sections = true, append(r.Sections, name)
		}
	}
	if w.DuplicateOf != 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("duplicate of Thought #%d: act on it, or say what has changed.", w.DuplicateOf))
	}
	for i := range w.Replaced {
		r.Replaced = append(r.Replaced, Opening(&w.Replaced[i]))
	}
	if w.About.Seq != 0 {
		r.About = Opening(&w.About)
		if w.Outcome != "" {
			r.About += " [" + outcomeLabel(w.Outcome, w.Seq) + "]"
		}
	}
	if w.Expires.After(w.Appended) {
		r.Notes = append(r.Notes, "It stands until "+plain.Minute(w.Expires)+".")
	}
	r.Warnings = append(r.Warnings, expiryWarnings(w)...)
	if w.Resent {
		r.Warnings, r.Notes = nil, append(r.Notes, "This text was recorded already, so it was linked, and no second thought was made.")
	}
	if w.Inherited != "" {
		r.Notes = append(r.Notes, fmt.Sprintf("This is now the %s. To end one without a successor, send about=N with outcome=retracted.", w.Inherited))
	}
	if w.FirstDecision { // once a session is enough
		r.Notes = append(r.Notes, fmt.Sprintf("When you know how a decision turned out, say so in a thought with outcome=worked or failed, and about=%d for this one.", w.Seq))
	}
	return r
}

func expiryWarnings(w *write.Written) []string {
	if w.Expires.IsZero() || w.Expires.After(w.Appended) {
		return nil
	}
	return []string{"it has expired already, at " + plain.Minute(w.Expires) + ": if it should stand, send it again with a later time."}
}

// NewEdited is NewRecorded without the advice that is meant for a model.
func NewEdited(w *write.Written, project string, notes []string) Recorded {
	w.Inherited, w.FirstDecision = "", false
	r := NewRecorded(w, thought.Outline{}, project, notes)
	r.Warnings = expiryWarnings(w)
	return r
}

// Opening returns a thought's number and first words.
func Opening(e *store.Entry) string { return fmt.Sprintf("#%d %s", e.Seq, entry.Gist(e, 80)) }

// Relate adds what recall found for the thought.
func (r *Recorded) Relate(related []recall.Precedent, mayReplace *store.Entry) {
	r.Related = Related(related)
	if mayReplace == nil {
		return
	}
	name := fmt.Sprint("#", mayReplace.Seq)
	if mayReplace.IsDecision() {
		name = "Decision " + name
	}
	if !slices.ContainsFunc(related, func(p recall.Precedent) bool { return p.Seq == mayReplace.Seq }) {
		name += " (" + entry.Gist(mayReplace, 60) + ")"
	}
	r.Notes = append(r.Notes, fmt.Sprintf("%s seems to be on the same subject. If yours replaces it, send yours again with supersedes=[%d], which only adds the link.", name, mayReplace.Seq))
}

// Related returns a line for each precedent.
func Related(precedents []recall.Precedent) (lines []string) {
	for _, p := range precedents {
		line := fmt.Sprintf("#%d (%s, %s%s) %s", p.Seq, plain.Line(p.ProjectName, 40), p.Time().Format(time.DateOnly),
			credit(", ", p.Copied, p.Author), entry.Gist(p.Entry, relatedGist))
		line += standingLabels(p.Standing)
		if p.Why != nil {
			line += " " + entry.Summary(p.Why, relatedGist)
		} else if p.Status == workflow.Blocked && p.Standing.Stands() {
			line += " [blocked workflow " + record.Handle(p.WorkflowSeq) + "]"
		}
		lines = append(lines, line)
	}
	return lines
}

// Text returns the reply that a model reads. It never echoes the thought.
func (r Recorded) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Thought #%d recorded", r.ID)
	if len(r.Sections) > 0 {
		listed := strings.Join(r.Sections[:min(len(r.Sections), maxSections)], ", ")
		if more := len(r.Sections) - maxSections; more > 0 {
			listed += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(&b, " (sections: %s)", listed)
	}
	b.WriteString(".")
	writeLines(&b, "⚠ ", r.Warnings)
	b.WriteString("\nProject: " + plain.Line(r.Project, input.MaxName))
	writeLines(&b, "Supersedes: ", r.Replaced)
	if r.About != "" {
		b.WriteString("\nAbout: " + r.About)
	}
	writeLines(&b, "Related: ", r.Related)
	writeLines(&b, "Note: ", r.Notes)
	return b.String()
}
