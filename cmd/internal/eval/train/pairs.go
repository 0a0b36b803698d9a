package main

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/search"
)

// The bars for two thoughts are set by these shares.
const (
	remembered = 0.96 // of the corrections that are among the candidates are plausible
	warned     = 0.5  // of the thoughts have a strong likeness to one of another session
	related    = 0.2  // of them have a sure one, and so get a Related line
	noticed    = 0.8  // of the remembered corrections are likely without a query
	// Of the first hits that are right, these have a likely correction that is no answer. Words alone miss more, so they may err more.
	needlessByWords, needlessByMeaning = 0.37, 0.3
)

// realCount is how often a pair of real thoughts counts.
const realCount = 5

// pair is a thought, and an earlier one that may be on its matter.
type pair struct {
	*project
	later int64
	search.Alike
	corrects bool
}

// corrects reports whether a question has the entry later as an answer, and the entry earlier as stale.
func (j *journal) corrects(p *project, earlier, later int64) bool {
	return slices.ContainsFunc(p.questions, func(q question) bool {
		return len(q.Stale) > 0 && eval.AnyIn(j.ids[earlier-1], q.Stale) && eval.AnyIn(j.ids[later-1], q.Answers)
	})
}

// compareAll compares each thought with the others of its project, if that passes a test. It also notes which pairs the journal would store.
func (r *run) compareAll(pass func(*project) bool) error {
	r.pairs, r.stored = nil, map[int64][]search.Correction{}
	for n := range r.projects {
		p := &r.projects[n]
		for i := 0; i < len(p.docs) && !p.captured && pass(p); i++ {
			d := p.entries[i]
			found, err := r.Alike(search.Comparison{Document: d})
			if err != nil {
				return err
			}
			for _, a := range found {
				if !a.Later {
					r.pairs = append(r.pairs, pair{p, d.Seq, a, r.corrects(p, a.Seq, d.Seq)})
				}
			}
			for _, a := range search.MayBeCorrected(found) {
				r.stored[a.Seq] = append(r.stored[a.Seq], search.Correction{Document: d, Matter: a.Odds})
			}
		}
	}
	for _, later := range r.stored {
		slices.SortStableFunc(later, func(a, b search.Correction) int { return cmp.Compare(b.Matter, a.Matter) })
	}
	return nil
}

func fitMatter(runs []*run) search.Model[search.PairFeatures] {
	var samples []sample[search.PairFeatures]
	for _, r := range runs {
		for _, p := range r.pairs {
			switch {
			case p.set == realSet && !p.SameSession:
				samples = append(samples, sample[search.PairFeatures]{p.Features, false, realCount})
			case p.set != realSet && p.isFitted() && p.shape != long: // joining thoughts makes any two likelier to hold a correction
				samples = append(samples, sample[search.PairFeatures]{p.Features, p.corrects, 1})
			}
		}
	}
	m := fit(samples)
	var corrections, best []float64
	for _, r := range runs {
		bestOf := map[int64]float64{}
		for _, p := range r.pairs {
			if !p.isFitted() || p.shape != asWritten {
				continue
			}
			odds := m.Odds(&p.Features)
			if p.corrects {
				corrections = append(corrections, odds)
			}
			if !p.SameSession {
				bestOf[p.later] = max(cmp.Or(bestOf[p.later], math.Inf(-1)), odds)
			}
		}
		best = slices.AppendSeq(best, maps.Values(bestOf))
	}
	m.Plausible, m.Strong, m.Sure = barFor(remembered, corrections), barFor(warned, best), barFor(related, best)
	return m
}

// correctionsOf judges the stored corrections of a hit, with the wording that was fitted without its journal.
func (r *run) correctionsOf(p *project, hit *search.Hit, w wordings) []search.Correction {
	later := slices.Clone(r.stored[hit.Seq])
	r.Corrections(hit, later[:min(len(later), search.MaxCorrections)])
	for i := range later {
		if apart, isFitted := w[p]; isFitted {
			later[i].Features.Doubt, later[i].Features.Correcting = apart.Doubt.Of(search.Words(hit.Text)), apart.Correcting.Of(search.Words(later[i].Text))
		}
	}
	return later[:min(len(later), search.MaxCorrections)]
}

func fitReversal(runs []*run, w wordings) search.Model[search.CorrectionFeatures] {
	var samples []sample[search.CorrectionFeatures]
	for _, r := range runs {
		for n := range r.projects {
			p := &r.projects[n]
			for i := 0; i < len(p.docs) && w[p] != nil; i++ {
				earlier := p.entries[i]
				for _, c := range r.correctionsOf(p, &search.Hit{Document: earlier}, w) {
					c.Features.Place = 0 // a new thought does not know what else will follow
					samples = append(samples, sample[search.CorrectionFeatures]{c.Features, r.corrects(p, earlier.Seq, c.Seq), 1})
				}
			}
		}
	}
	m := fit(samples)
	var odds []float64
	for _, s := range samples {
		if s.holds {
			odds = append(odds, m.Odds(&s.features))
		}
	}
	m.Strong = barFor(noticed, odds)
	return m
}

func fitFollower(runs []*run, w wordings, needless float64) search.Model[search.CorrectionFeatures] {
	var samples []sample[search.CorrectionFeatures]
	var besideRight [][]search.CorrectionFeatures // for each first hit that is right, the corrections that are no answer
	for _, r := range runs {
		for _, a := range r.answers {
			if w[a.project] == nil || len(a.Answers) == 0 || len(a.hits) == 0 {
				continue
			}
			var wrong []search.CorrectionFeatures
			for _, c := range r.correctionsOf(a.project, &a.hits[0], w) {
				isAnswer := eval.AnyIn(r.ids[c.Seq-1], a.Answers)
				samples = append(samples, sample[search.CorrectionFeatures]{c.Features, isAnswer, 1})
				if !isAnswer {
					wrong = append(wrong, c.Features)
				}
			}
			if eval.AnyIn(r.ids[a.hits[0].Seq-1], a.Answers) {
				besideRight = append(besideRight, wrong)
			}
		}
	}
	m := fit(samples)
	odds := slices.Repeat([]float64{math.Inf(-1)}, len(besideRight))
	for i, wrong := range besideRight {
		for _, features := range wrong {
			odds[i] = max(odds[i], m.Odds(&features))
		}
	}
	m.Strong = barFor(needless, odds)
	return m
}
