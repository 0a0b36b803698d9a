package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/engine/internal/usage"
	"github.com/thinklog/thinklog/store"
)

// Stats is what thinklog has done in a period.
type Stats = usage.Stats

// StatsDays is the length of the usual period.
const StatsDays = 30

// Stats returns those of f's project and period. Without a project it takes the caller's, or all if that is in none. It ignores the other filters.
func (e *Engine) Stats(ctx context.Context, c Caller, f Filter) (Stats, error) {
	f = Filter{Project: f.Project, Since: f.Since, Until: cmp.Or(f.Until, e.config.Now())}
	f.Since = cmp.Or(f.Since, f.Until.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-StatsDays))
	return read(ctx, e, c, func(s *entry.Snapshot) (Stats, error) {
		selected, err := s.Scope.SelectFrom(s.Journal, s.Scope.Own(), f)
		if err != nil {
			return Stats{}, err
		}
		var p store.Project
		if len(selected.Projects) == 1 {
			p, err = s.Journal.Project(selected.Projects[0])
		}
		st, statsErr := e.usage().Stats(s, selected)
		if st.Project = p.Name; p.Name == "" && s.Scope.Location.Name != project.Unfiled {
			st.Project = s.Scope.Location.Name
		}
		return st, cmp.Or(err, statsErr)
	})
}

func (e *Engine) usage() usage.Log { return usage.Log(filepath.Join(e.dir, "usage")) }

// noteTold notes what a hook has said, unless that was nothing.
func (e *Engine) noteTold(hook usage.Kind, text string, d recall.Delivery) {
	if text == "" {
		return
	}
	var of store.ID
	event := usage.Event{Time: e.config.Now(), Kind: hook, Sent: plain.Len(text), Thoughts: len(d.Thoughts), Conversations: len(d.Conversations)}
	for _, c := range d.Conversations {
		of = c.Best.Project
	}
	for _, m := range d.Thoughts {
		of, event.Used = m.Project, append(event.Used, usage.ThoughtOf(m.Seq, m.UID.String()))
	}
	e.usage().Add(of, event)
}

// noteRecalled notes the first few strong hits that are of the project of the best one.
func (e *Engine) noteRecalled(hits []Hit) {
	const counted = 3
	if len(hits) == 0 || hits[0].Weak {
		return
	}
	event := usage.Event{Time: e.config.Now(), Kind: usage.Recall}
	for _, h := range hits[:min(len(hits), counted)] {
		if !h.Weak && !h.Captured && h.SupersededBy == nil && h.ProjectID == hits[0].ProjectID {
			event.Used = append(event.Used, usage.ThoughtOf(h.ID, h.UID))
		}
	}
	e.usage().Add(store.IDOf(hits[0].ProjectID), event)
}

// noteDistilled notes what a call has cost.
func (e *Engine) noteDistilled(r Distilled) {
	event := usage.Event{Time: e.config.Now(), Kind: usage.Distill, Sent: r.Sent, Received: r.Received, Thoughts: len(r.Added)}
	if r.Err == nil && !r.Changed {
		event.Conversations = r.Turns + r.Commits + r.Thoughts
	}
	e.usage().Add(r.ProjectID, event)
}

// forgetErasedProjects deletes the notes and the surveys of the projects that the journal no longer has.
func (e *Engine) forgetErasedProjects(ctx context.Context) error {
	return e.journal.View(ctx, func(r *store.Reader) error {
		for _, dir := range []string{string(e.usage()), e.host().Surveys} {
			files, _ := os.ReadDir(dir) // there may be none
			for _, f := range files {
				p, err := r.Project(store.IDOf(f.Name()))
				if err == nil && p.ID.IsZero() {
					err = os.RemoveAll(filepath.Join(dir, f.Name()))
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}
