package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/search"
)

func (a *app) recallCommand() *cobra.Command {
	var q engine.Query
	var explain bool
	cmd := &cobra.Command{
		Use:   "recall [QUERY]",
		Short: "Search past reasoning",
		Long: "Search all sessions and projects, this project first. Any text is a valid query.\n" +
			"It is matched by its words, and also by its meaning after `thinklog model install`.\n" +
			"Without a query, show this project's brief and latest thoughts.",
		Example: `  thinklog recall why are amounts in cents
  thinklog recall --project billing-api --decisions-only --since 30d cache
  thinklog recall --explain max_retries`,
	}
	addFilter(cmd, &q.Filter)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		q.Text = strings.Join(args, " ")
		recalled, err := e.Recall(ctx, caller(), q)
		if err != nil {
			return err
		}
		defer a.finish(ctx, e)
		return a.printRecalled(recalled, explain)
	})
	a.addJSON(cmd)
	cmd.Flags().IntVarP(&q.Limit, "limit", "n", 0, "how many thoughts to show, up to 50 (default: up to 10, with few that are weak or from other projects)")
	cmd.Flags().StringVar(&q.Scope, "scope", "", "all, or project or session for only the current one")
	cmd.Flags().BoolVar(&q.DecisionsOnly, "decisions-only", false, "only decisions")
	cmd.Flags().BoolVar(&explain, "explain", false, "show why each hit scored as it did")
	return cmd
}

func (a *app) printRecalled(r engine.Recalled, explain bool) error {
	if a.json {
		for i := range r.Hits {
			if !explain {
				r.Hits[i].Score = search.Score{}
			}
		}
		if r.Missing > 0 {
			fmt.Fprintf(a.err, "The index is still catching up: %d entries were not searched.\n", r.Missing)
		}
		return printList(a.out, r.Hits)
	}
	fmt.Fprintln(a.out, r.Text())
	if !explain || len(r.Hits) == 0 {
		return nil
	}
	fmt.Fprintln(a.out, "\n## Scores: (words + proximity + spelling + context + meaning) × favour")
	rows := [][]string{{"THOUGHT", "SCORE", "WORDS", "PROXIMITY", "SPELLING", "CONTEXT", "MEANING", "FAVOUR", "MATCHED"}}
	for _, h := range r.Hits {
		row := []string{fmt.Sprint("#", h.ID), "-", "-", "-", "-", "-", "-", "-", "nothing: it is listed, or replaces a match"}
		s := h.Score
		if s.Total > 0 {
			for i, part := range []float64{s.Total, s.Words, s.Proximity, s.Spelling, s.Context, s.Meaning, s.Favour} {
				row[1+i] = fmt.Sprintf("%.2f", part)
			}
			row[8] = cmp.Or(strings.Join(s.Matched, ", "), "no word: it is close in meaning")
		}
		rows = append(rows, row)
	}
	return a.out.table(rows)
}
