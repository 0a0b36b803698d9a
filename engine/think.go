package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

// Thought is a piece of reasoning to record.
type Thought struct {
	Text       string
	Tags       []string
	Supersedes []int64 // the numbers of the thoughts of this project that it replaces
}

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
}

const maxListedSections = 10

// Text returns the reply that a model reads. It never echoes the thought.
func (r Recorded) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Thought #%d recorded", r.ID)
	if len(r.Sections) > 0 {
		listed := strings.Join(r.Sections[:min(len(r.Sections), maxListedSections)], ", ")
		if more := len(r.Sections) - maxListedSections; more > 0 {
			listed += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(&b, " (sections: %s)", listed)
	}
	b.WriteString(".")
	writeLines(&b, "⚠ ", r.Warnings)
	b.WriteString("\nProject: " + plain.Line(r.Project, maxName))
	writeLines(&b, "Supersedes: ", r.Replaced)
	writeLines(&b, "Related: ", r.Related)
	writeLines(&b, "Note: ", r.Notes)
	return b.String()
}

func writeLines(b *strings.Builder, prefix string, lines []string) {
	for _, line := range lines {
		b.WriteString("\n" + prefix + line)
	}
}

// Think records t and says what it lacks. A nil error means that it is on disk.
func (e *Engine) Think(ctx context.Context, c Caller, t Thought) (Recorded, error) {
	in := e.newInput()
	if t.check(in); in.err != nil {
		return Recorded{}, in.err
	}
	outline := thought.Parse(t.Text)
	r := Recorded{Warnings: outline.Warnings()}
	listed := map[string]bool{}
	for _, s := range outline.Sections {
		if name := plain.Line(s.Name, 40); !listed[name] {
			listed[name], r.Sections = true, append(r.Sections, name)
		}
	}
	entry := store.Entry{
		Envelope: store.Envelope{Kind: store.Thought},
		Body:     store.Body{Thought: t.Text, Tags: t.Tags, Decision: outline.IsDecision()},
	}
	w, err := e.write(ctx, c, in, func(w *writer) error { return w.think(&entry, t.Supersedes, &r) })
	if err != nil {
		return Recorded{}, err
	}
	r.ID, r.UID, r.Project, r.Session, r.Notes = entry.Seq, entry.UID.String(), w.here.Name, entry.SessionName, w.notes
	if !e.config.NoRelated {
		// The thought is on disk, so nothing from here on may fail the call.
		if err := w.relateThought(ctx, &entry, &r); err != nil && ctx.Err() == nil {
			e.config.Log.Warn("cannot look for related thoughts", "error", err)
		}
	}
	return r, nil
}

func (t *Thought) check(in *input) {
	in.thought(&t.Text)
	in.list("tags", &t.Tags, maxName)
	if len(t.Supersedes) > maxItems {
		in.fail("supersedes has %d items and the limit is %d: send fewer", len(t.Supersedes), maxItems)
	}
}

func (w *writer) think(entry *store.Entry, supersedes []int64, r *Recorded) error {
	if err := w.settle(); err != nil {
		return err
	}
	entry.Project = w.here.ID
	for _, seq := range slices.Compact(slices.Sorted(slices.Values(supersedes))) {
		old, err := w.entry(seq)
		if err != nil {
			return err
		}
		if old.Project != w.here.ID || old.Kind == store.Refusal || old.Kind == store.Erasure {
			fix := "find its number with recall"
			if old.Seq != 0 && old.Project != w.here.ID {
				fix = "to replace it where it is, set project to " + plain.Line(old.ProjectName, maxName)
			}
			return refuse(ErrNotFound, "supersedes: project %s has no thought #%d, so nothing was recorded: %s", plain.Line(w.here.Name, maxName), seq, fix)
		}
		entry.Targets = append(entry.Targets, old.UID)
		r.Replaced = append(r.Replaced, fmt.Sprintf("#%d %s", seq, gist(&old, 80)))
	}
	retried, err := w.earlier()
	if err != nil {
		return err
	}
	if retried.Kind == store.Thought && retried.Project == entry.Project && retried.Thought == entry.Thought &&
		slices.Equal(retried.Tags, entry.Tags) && slices.Equal(retried.Targets, entry.Targets) {
		*entry = retried
		return nil
	}
	copies, err := w.r.Entries(store.Filter{Digest: store.Digest(entry.Thought), Projects: []store.ID{entry.Project}, Recallable: true, Limit: 1})
	if err != nil {
		return err
	}
	if len(copies) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("duplicate of Thought #%d: act on it, or say what has changed.", copies[0].Seq))
	}
	return w.append(entry)
}

// Summarize records what a client kept of a conversation when it compacted it.
// A summary that is too long for one entry takes several.
func (e *Engine) Summarize(ctx context.Context, c Caller, summary string) error {
	in := e.newInput()
	if in.text("the summary", &summary, 100*maxThought); summary == "" {
		return in.err
	}
	_, err := e.write(ctx, c, in, func(w *writer) error {
		err := w.settle()
		for summary != "" && err == nil {
			entry := store.Entry{Envelope: store.Envelope{Kind: store.Summary, Project: w.here.ID}}
			if entry.Thought, summary = plain.Split(summary, maxThought); strings.TrimSpace(entry.Thought) != "" {
				err = w.append(&entry)
			}
		}
		return err
	})
	return err
}
