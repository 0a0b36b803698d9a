package main

import (
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// The bars for hits are set so that this share of the cases which have no answer reach them.
const (
	falseConfidence = 0.1  // of the questions that a journal does not answer, for a strong hit
	needlessHook    = 0.02 // of the ordinary requests, for a sure one
	withoutCause    = 0.03 // of the tasks whose conversations are left out, for a sure turn
)

// judgedHits is how many of a query's hits are learnt from.
const judgedHits = 5

// taskCount is how often a hit for a task counts. There are few, and they are the only real conversations.
const taskCount = 5

// answer is what a search gave for a question.
type answer struct {
	*project
	question
	hits    []search.Hit
	matters []bool // whether each is on the question's matter
}

// askAll asks every question of the projects that pass a test, as recall or the prompt hook would.
func (r *run) askAll(pass func(*project) bool) error {
	r.answers = nil
	for n := range r.projects {
		for _, q := range r.projects[n].questions {
			if pass(&r.projects[n]) {
				r.answers = append(r.answers, answer{project: &r.projects[n], question: q})
			}
		}
	}
	slices.SortStableFunc(r.answers, func(a, b answer) int { return strings.Compare(a.Text, b.Text) }) // so that each is encoded once
	for i := range r.answers {
		a := &r.answers[i]
		query := search.Query{Text: a.Text, Filter: store.Filter{Projects: []store.ID{a.id}}, Captured: a.captured, Limit: judgedHits}
		if a.captured || a.Kind == ordinary {
			query.Aside, query.ModelText = search.ChoreWords, a.Text[:min(len(a.Text), search.RequestStart)]
		}
		if a.Kind == ordinary && len(search.SubjectTerms(a.Text)) == 0 { // the hook makes no search for it
			continue
		}
		found, err := r.Search(r.load, query)
		if err != nil {
			return err
		}
		a.hits = found.Hits
		for _, hit := range a.hits {
			a.matters = append(a.matters, eval.AnyIn(r.ids[hit.Seq-1], slices.Concat(a.Answers, a.Stale)))
		}
	}
	return nil
}

func (j *journal) load(seqs []int64) (docs []search.Document, _ error) {
	for _, seq := range seqs {
		docs = append(docs, j.docs[seq-1])
	}
	return docs, nil
}

// answersThat returns those of some runs that pass a test.
func answersThat(runs []*run, pass func(*answer) bool) (answers []answer) {
	for _, r := range runs {
		for _, a := range r.answers {
			if pass(&a) {
				answers = append(answers, a)
			}
		}
	}
	return answers
}

// bestOdds returns the highest that a hit has in each answer.
func bestOdds(m *search.Model[search.HitFeatures], answers []answer) (odds []float64) {
	for _, a := range answers {
		best := math.Inf(-1)
		for _, hit := range a.hits {
			best = max(best, m.Odds(&hit.Features))
		}
		odds = append(odds, best)
	}
	return odds
}

func fitHits(runs []*run, captured bool) search.Model[search.HitFeatures] {
	isFitted := func(a *answer) bool { return a.isFitted() && a.captured == captured }
	var samples []sample[search.HitFeatures]
	for _, a := range answersThat(runs, isFitted) {
		count := 1.0
		if a.set == tasksSet {
			count = taskCount
		}
		for i, hit := range a.hits {
			samples = append(samples, sample[search.HitFeatures]{hit.Features, a.matters[i], count})
		}
	}
	m := fit(samples)
	bar := func(share float64, pass func(*answer) bool) float64 {
		return barFor(share, bestOdds(&m, answersThat(runs, func(a *answer) bool { return isFitted(a) && a.shape == asWritten && pass(a) })))
	}
	m.Strong = bar(falseConfidence, func(a *answer) bool { return a.Kind == unanswerable && a.set != tasksSet })
	m.Sure = max(m.Strong, bar(needlessHook, func(a *answer) bool { return a.Kind == ordinary }))
	if captured { // a turn must not bury thoughts, so it is strong only if it is sure
		m.Sure = max(m.Sure, bar(withoutCause, func(a *answer) bool { return a.Kind == unanswerable && a.set == tasksSet }))
		m.Strong = m.Sure
	}
	return m
}
