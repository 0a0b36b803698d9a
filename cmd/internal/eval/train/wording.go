package main

import (
	"maps"
	"slices"

	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/search"
)

const (
	// leastJournals is how many journals must use a word, so that no project's own subject gets a weight.
	leastJournals = 6
	sparsity      = 3
)

// wordings has, for each journal that is fitted on, the Doubt and Correcting that were fitted on the others.
// With its own, the next regression would trust them more than they deserve.
type wordings map[*project]*search.Weights

// fitWordings sets those two in w.
func fitWordings(projects []project, w *search.Weights) wordings {
	var journals []*project
	for i := range projects {
		if p := &projects[i]; p.isFitted() && p.shape == asWritten && !p.captured {
			journals = append(journals, p)
		}
	}
	fitBoth := func(w *search.Weights, journals []*project) {
		w.Doubt = fitWording(journals, func(q question) []string { return q.Stale })
		w.Correcting = fitWording(journals, func(q question) []string { return q.Answers })
	}
	fitBoth(w, journals)
	apart := wordings{}
	for i, p := range journals {
		apart[p] = new(search.Weights)
		fitBoth(apart[p], slices.Concat(journals[:i], journals[i+1:]))
	}
	return apart
}

// fitWording returns the words that tell some thoughts from the rest: those that which picks from the questions with stale thoughts.
func fitWording(journals []*project, which func(question) []string) map[string]float64 {
	usedIn := map[string]int{}
	for _, p := range journals {
		used := map[string]bool{}
		for _, d := range p.docs {
			for _, word := range search.Words(d.Text) {
				used[word] = true
			}
		}
		for word := range used {
			usedIn[word]++
		}
	}
	words := slices.DeleteFunc(slices.Sorted(maps.Keys(usedIn)), func(word string) bool { return usedIn[word] < leastJournals })
	var rows []row
	for _, p := range journals {
		for _, d := range p.docs {
			r := newRow(slices.ContainsFunc(p.questions, func(q question) bool { return len(q.Stale) > 0 && eval.AnyIn(d.ids, which(q)) }), 1)
			for _, word := range slices.Compact(slices.Sorted(slices.Values(search.Words(d.Text)))) {
				if i, found := slices.BinarySearch(words, word); found {
					r.add(i+1, 1)
				}
			}
			rows = append(rows, r)
		}
	}
	wording := map[string]float64{}
	for i, weight := range regress(rows, len(words)+1, sparsity)[1:] {
		if rounded(weight) != 0 {
			wording[words[i]] = rounded(weight)
		}
	}
	return wording
}
