package recall

import (
	"slices"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// readRelations reads the stored guesses about what came after some entries, as far as they are not read yet.
func (r *Reader) readRelations(seqs ...int64) error {
	var unread []int64
	for _, seq := range seqs {
		if _, known := r.relations[seq]; !known {
			unread, r.relations[seq] = append(unread, seq), nil
		}
	}
	if len(unread) == 0 {
		return nil
	}
	found, err := r.Journal.RelationsAfter(unread)
	for _, relation := range found {
		r.relations[relation.Earlier] = append(r.relations[relation.Earlier], relation)
	}
	return err
}

// mayFollow rules out a guess that the journal knows better: a model has weighed the later thought, or one of the two names the other.
func mayFollow(later, e *store.Entry) bool {
	return entry.Recallable(later) && !entry.TakenBack(later) && later.Project == e.Project && !later.Postdated() && !e.Postdated() &&
		!entry.Weighed(later) && !linked(later, e) && !linked(e, later)
}

// laterDecision returns the number of the latest standing decision that came after e and is on its subject, or 0.
func (r *Reader) laterDecision(e *store.Entry) (int64, error) {
	if !e.IsDecision() {
		return 0, nil
	}
	if err := r.readRelations(e.Seq); err != nil {
		return 0, err
	}
	var seqs []int64
	for _, relation := range r.relations[e.Seq] {
		if relation.SameSubject {
			seqs = append(seqs, relation.Later)
		}
	}
	later, err := r.Load(seqs)
	later = slices.DeleteFunc(later, func(d *store.Entry) bool { return !mayFollow(d, e) || !r.mayReplace(d, e) })
	if replacement := latestStanding(later, e); replacement != nil {
		return replacement.Seq, nil
	}
	return 0, err
}

// guessCorrections returns the later thoughts within f that are likely to correct a hit for a query, the likeliest first, among so many.
// It passes over one that says what it is about, and the steps of the hit's own workflow, whose conclusion the hit's header names.
func (r *Reader) guessCorrections(hit *Hit, f store.Filter, judged int) (seqs []int64, err error) {
	e, err := r.Entry(hit.ID)
	if err == nil {
		err = r.readRelations(e.Seq)
	}
	if err != nil || len(r.relations[e.Seq]) == 0 {
		return nil, err
	}
	relations := r.relations[e.Seq]
	relations = relations[:min(len(relations), judged)]
	for _, relation := range relations {
		seqs = append(seqs, relation.Later)
	}
	passing, err := r.Entries(scope.Among(f, slices.Sorted(slices.Values(seqs))))
	var corrections []search.Correction
	for _, relation := range relations {
		i := slices.IndexFunc(passing, func(later *store.Entry) bool { return later.Seq == relation.Later })
		if i >= 0 && mayFollow(passing[i], e) && passing[i].Linked(store.LinkAbout) == nil && (e.Workflow.IsZero() || passing[i].Workflow != e.Workflow) {
			corrections = append(corrections, search.Correction{Document: entry.Document(passing[i]), Matter: relation.Odds})
		}
	}
	r.index.Corrections(&hit.Hit, corrections)
	seqs = nil
	for _, c := range corrections {
		if c.Likely {
			seqs = append(seqs, c.Seq)
		}
	}
	return seqs, err
}
