package exchange

import (
	"context"
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/erase"
	"github.com/thinklog/thinklog/store"
)

// requestForNoted returns a request to erase the entries that were erased elsewhere and that pass the test.
// more is the entries that a dry run would have recorded as such.
func requestForNoted(more []int64, passes func(*store.Envelope) bool) erase.Request {
	return erase.Request{Everywhere: true, Choose: func(s *entry.Snapshot) (seqs []int64, err error) {
		all, err := s.Journal.AwaitingErasure()
		if err == nil && len(more) > 0 {
			var others []store.Envelope
			others, err = s.Journal.Envelopes(store.Filter{Seqs: more})
			all = append(all, others...)
		}
		for e := range slices.Values(all) {
			if passes(&e) {
				seqs = append(seqs, e.Seq)
			}
		}
		return seqs, err
	}}
}

func isCopy(e *store.Envelope) bool { return e.Copied }

// carryOut erases what q selects, and finishes an erasure that was cut short. It returns how many entries q selected.
// With always, it runs even if there are none, so that the kept copies of the journal lose what that has lost.
func (s *Syncer) carryOut(ctx context.Context, q erase.Request, always bool) (int, error) {
	var seqs []int64
	err := s.Importer.View(ctx, func(j *store.Reader) (err error) {
		seqs, err = q.Choose(entry.Whole(j))
		return err
	})
	if err != nil {
		return 0, err
	}
	pending, err := erase.Pending(s.Dir)
	hasWork := len(seqs) > 0 || pending || always && s.HasKeptCopies()
	if err != nil || !hasWork {
		return 0, err
	}
	erased, err := s.Erase(ctx, q)
	for _, path := range erased.DamagedCopies {
		s.Log.Warn("this earlier copy of the journal is damaged, so erased text may be left in it; delete it once you no longer need it", "file", path)
	}
	return erased.Entries, err
}

// applyErasures erases this journal's copies of what was erased elsewhere. Anyone who can write to
// a target can forge an erasure, so what has no other source than this journal goes only if the request says so.
func (r *run) applyErasures(ctx context.Context) (err error) {
	goes := func(e *store.Envelope) bool {
		return e.Copied || r.Request.AcceptErasures && r.admission.Admits(e.Project)
	}
	q := requestForNoted(r.erasing, goes)
	q.DryRun = r.DryRun
	if r.result.Erased, err = r.carryOut(ctx, q, r.gotBlanks); err != nil || r.repeated {
		return err
	}
	q = requestForNoted(r.erasing, func(e *store.Envelope) bool { return !goes(e) && r.admission.Admits(e.Project) })
	q.DryRun = true
	waiting, err := r.Erase(ctx, q)
	r.result.Waiting, r.result.WaitingPreview = waiting.Entries, waiting.Preview
	return err
}

// AcceptErasures erases all that was erased elsewhere, or only says what that is.
func (s *Syncer) AcceptErasures(ctx context.Context, dryRun bool) (erase.Result, error) {
	q := requestForNoted(nil, func(*store.Envelope) bool { return true })
	q.DryRun = true
	waiting, err := s.Erase(ctx, q)
	q.DryRun = false
	if err == nil && !dryRun {
		_, err = s.carryOut(ctx, q, false)
	}
	return waiting, err
}
