package engine

import (
	"cmp"
	"context"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/ingest"
	"github.com/thinklog/thinklog/engine/internal/input"
	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/write"
	"github.com/thinklog/thinklog/store"
)

// CaptureOffIn returns the CaptureOff of a home. It needs no journal.
func CaptureOffIn(home string) CaptureOff { return project.OffIn(home) }

// SwitchCapture turns capture on or off for the caller's project, and returns that project's name.
// While it is off, ImportCalls passes over the project's calls. Those that were made in that time stay out for good.
func (e *Engine) SwitchCapture(ctx context.Context, c Caller, on bool) (name string, err error) {
	err = e.changeProjects(ctx, c, input.New(nil), func(w *write.Writer) error {
		if err := w.EnsureProject(); err != nil {
			return err
		}
		name = w.Scope.Here.Name
		return project.OffIn(e.config.Home).Switch(w.Tx, w.Scope.Here.ID, w.Scope.Location.Place, on, e.config.Now())
	})
	return name, err
}

// CaptureIsOff reports whether it is off for the caller's project.
func (e *Engine) CaptureIsOff(ctx context.Context, c Caller) (bool, error) {
	return read(ctx, e, c, func(s *entry.Snapshot) (bool, error) {
		now := e.config.Now()
		return project.OffIn(e.config.Home).Covers(s.Journal, s.Scope.Here.ID, s.Scope.Location.Place, now, now)
	})
}

// IsInProject reports whether a past call was made in the codebase that c works in. Neither need have entries yet.
func (e *Engine) IsInProject(ctx context.Context, c Caller, call PastCall) (bool, error) {
	there := ingest.LocationOf(e.host(), &call)
	return read(ctx, e, c, func(s *entry.Snapshot) (bool, error) {
		here := s.Scope.Location
		root := cmp.Or(here.Root, here.Around.Root)
		if root != "" && there.Root == root || here.Remote != "" && there.Remote == here.Remote {
			return true, nil
		}
		p, err := project.Find(s.Journal, there.Place)
		return there.Root != "" && !p.ID.IsZero() && p.ID == s.Scope.Here.ID, err
	})
}

// Mark is the uid of an entry. A journal that has been restored or replaced since that was its last entry does not have it in the same place.
type Mark struct {
	Seq int64
	UID string
}

// Mark returns that of the entry with this number or, for a negative one, of the last.
func (e *Engine) Mark(ctx context.Context, seq int64) (m Mark, err error) {
	err = e.journal.View(ctx, func(r *store.Reader) (err error) {
		if seq < 0 {
			seq, err = r.Size()
		}
		found, readErr := r.Entry(seq)
		m = Mark{found.Seq, found.UID.String()}
		return cmp.Or(err, readErr)
	})
	return m, err
}
