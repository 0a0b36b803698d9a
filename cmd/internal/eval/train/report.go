package main

import (
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/search"
)

// report prints how the answers of a run do on some sets of journals.
func (r *run) report(title string, sets ...string) {
	var results []eval.Result
	for _, a := range r.answers {
		if a.shape != asWritten || a.captured || a.Kind == ordinary || !slices.Contains(sets, a.set) {
			continue
		}
		result := eval.Result{Question: a.question, Confident: search.CountStrong(a.hits) > 0}
		if len(a.hits) > 0 {
			result.First, result.Weak = r.ids[a.hits[0].Seq-1][0], a.hits[0].Weak
			for _, c := range r.correctionsOf(a.project, &a.hits[0], nil) {
				if c.Likely {
					result.Names = append(result.Names, r.ids[c.Seq-1]...)
				}
			}
		}
		results = append(results, result)
	}
	fmt.Printf("\n%s, %s:\n", r.name, title)
	for _, f := range eval.Score(results).Figures {
		fmt.Printf("  %-24s %s\n", f.Name, f.Share)
	}
}
