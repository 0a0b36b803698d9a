package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/thinklog/thinklog/engine/internal/distill"
	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/store"
)

// DistillMark starts every prompt for distilling. A client may save such a call as a conversation, which is known by this.
const DistillMark = distill.Mark

// What distilling works with.
type (
	// Distiller has a language model read what is pending, and records what lasts.
	Distiller = distill.Distiller
	// DistillSettings is what the user has agreed to.
	DistillSettings = distill.Settings
	// DistillPlan is the calls that would distil what is pending.
	DistillPlan = distill.Plan
	// DistillCall is one of those.
	DistillCall = distill.Call
	// Distilled is what came of one call.
	Distilled = distill.Result
)

// DefaultDistillSettings returns those of a new home.
func DefaultDistillSettings() DistillSettings { return distill.DefaultSettings() }

// DistillSettingsIn returns the settings of a home, or the defaults. It needs no journal.
func DistillSettingsIn(home string) (DistillSettings, error) { return distill.ReadSettings(home) }

var errErasing = errors.New("an erase was cut short: run it again first, so that nothing is drawn from what is to go")

// Distiller returns one for the person who runs this process. It must be out of use before Close.
func (e *Engine) Distiller(c Caller, models distill.Models) *Distiller {
	return &Distiller{
		Home: e.config.Home, User: c.Author, Models: models, Index: e.index,
		View: func() entry.View { return e.viewAs(c) }, Update: e.updateBesideErasures, Now: e.config.Now, Log: e.config.Log, OnCall: e.noteDistilled,
	}
}

// updateBesideErasures is update for what is drawn from other entries. An erasure has either chosen its entries afterwards, or ended before.
func (e *Engine) updateBesideErasures(ctx context.Context, do func(*store.Tx) error) error {
	err := e.journal.WithEraseLock(ctx, func() error {
		if erasing, err := erase.Pending(e.dir); erasing || err != nil {
			return cmp.Or(err, errErasing)
		}
		return e.update(ctx, do)
	})
	if err == nil && e.revised.Load() {
		e.completeIndex(ctx)
	}
	return err
}
