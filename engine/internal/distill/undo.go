package distill

import (
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/problem"
	"github.com/thinklog/thinklog/store"
)

// Undone is what Undo has taken back.
type Undone struct {
	Began    time.Time // the run
	Thoughts []string  // a line each
	Notes    int
}

// linksPerEntry stays within what a sync takes.
const linksPerEntry = 500

// Undo retracts all that the user's last run added, in one transaction. Servers do not read its entries again, and a run by hand does.
func (d *Distiller) Undo(ctx context.Context) (u Undone, err error) {
	err = d.inTurn(ctx, func(*state) error {
		return d.Update(ctx, func(tx *store.Tx) error {
			run, added, err := tx.LastRun(d.User)
			if err != nil {
				return err
			}
			if run.Began.IsZero() {
				return problem.NotFound("there is no run of distill to undo")
			}
			u = Undone{Began: run.Began}
			if err := d.retract(tx, added, &u); err != nil {
				return err
			}
			return tx.MarkUndone(run)
		})
	})
	return u, err
}

// retract adds one link for the entries of each working copy, so that it moves along with them.
func (d *Distiller) retract(tx *store.Tx, added []int64, u *Undone) error {
	type place struct{ project, workingCopy store.ID }
	var places []place
	links := map[place][]store.Link{}
	for _, seq := range added {
		e, err := tx.Entry(seq)
		if err != nil {
			return err
		}
		at := place{project: e.Project}
		if at.workingCopy, err = tx.WorkingCopyOf(seq); err != nil {
			return err
		}
		if links[at] == nil {
			places = append(places, at)
		}
		links[at] = append(links[at], store.Link{Type: store.LinkAbout, Target: e.UID})
		if entry.Recallable(&e) {
			u.Thoughts = append(u.Thoughts, line(&e))
		} else if e.Kind == store.Linking {
			u.Notes++
		}
	}
	for _, at := range places {
		for some := range slices.Chunk(links[at], linksPerEntry) {
			e := d.ownEntry(store.Linking, at.project)
			e.WorkingCopy, e.Outcome, e.Links = at.workingCopy, store.Retracted, some
			if err := tx.Append(e); err != nil {
				return err
			}
			if err := tx.MarkDistilled(store.Run{Runner: d.User}, nil, []int64{e.Seq}); err != nil {
				return err
			}
		}
	}
	return nil
}
