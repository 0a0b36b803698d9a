package reply

import (
	"fmt"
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

// Recorded is engine.Recorded, which describes the fields.
type Recorded struct {
	ID                                           int64
	UID, Project, Session                        string
	Sections, Warnings, Notes, Replaced, Related []string
}

// NewRecorded describes a thought that was written.
func NewRecorded(w *write.Written, outline thought.Outline, project string, notes []string) Recorded {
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
		r.Replaced = append(r.Replaced, fmt.Sprintf("#%d %s", w.Replaced[i].Seq, entry.Gist(&w.Replaced[i], 80)))
	}
	return r
}

// Relate adds what recall found for the thought.
func (r *Recorded) Relate(related []recall.Precedent, mayReplace *store.Entry) {
	if r.Related = Related(related); mayReplace != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("Decision #%d (%s) seems to be on the same subject. If yours replaces it, send yours again with supersedes=[%d].",
			mayReplace.Seq, entry.Gist(mayReplace, 60), mayReplace.Seq))
	}
}

// Related returns a line for each precedent.
func Related(precedents []recall.Precedent) (lines []string) {
	for _, p := range precedents {
		line := fmt.Sprintf("#%d (%s, %s) %s", p.Seq, plain.Line(p.ProjectName, 40), p.Time().Format(time.DateOnly), entry.Gist(p.Entry, relatedGist))
		if p.SupersededBy != 0 {
			line += fmt.Sprintf(" [superseded by #%d]", p.SupersededBy)
		} else if p.Status == workflow.Blocked {
			line += " [blocked workflow " + record.Handle(p.WorkflowSeq) + "]"
		}
		lines = append(lines, line)
	}
	return lines
}

// Text never echoes the thought.
func (r *Recorded) Text() string {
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
	writeLines(&b, "Related: ", r.Related)
	writeLines(&b, "Note: ", r.Notes)
	return b.String()
}
