package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) reviewCommand() *cobra.Command {
	var keep []string
	var named string
	var limit int
	var undo bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List the thoughts that need a person",
		Long: "List changes that wait, thoughts whose code has changed or whose branch is gone, decisions that may contradict each other,\n" +
			"and what was newly distilled. Keep, edit or retract each, here or in `thinklog ui`.",
		Example: "  thinklog review\n  thinklog review --keep 7",
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			switch {
			case keep != nil && undo:
				return a.tend(ctx, e, engine.Unkeep, append(keep, args...))
			case keep != nil:
				return a.tend(ctx, e, engine.Keep, append(keep, args...))
			case len(args) > 0 || undo:
				return fmt.Errorf("%w: to accept a thought, give --keep ID", errUsage)
			}
			page, err := e.Review(ctx, caller(), projectValue(named), 0, limit)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a.out, page)
			}
			a.printReview(page)
			return nil
		}),
	}
	cmd.Flags().StringSliceVar(&keep, "keep", nil, "accept the thought with this `id`: it is still true, here and now; may be repeated")
	cmd.Flags().BoolVar(&undo, "undo", false, "with --keep: take that back")
	cmd.Flags().StringVar(&named, "project", "", "the project's `name` or path (default: this folder's)")
	cmd.Flags().IntVar(&limit, "limit", 20, "the most `thoughts` to list")
	a.addJSON(cmd)
	return cmd
}

func (a *app) printReview(page engine.Review) {
	if page.Note != "" {
		a.warn(page.Note)
	}
	project := oneLine([]string{page.Project})
	if page.Total == 0 {
		fmt.Fprintf(a.out, "Nothing in %s needs a review.\n", project)
		return
	}
	fmt.Fprintf(a.out, "## %s to review in %s\n", count(page.Total, "thought", "thoughts"), project)
	for _, item := range page.Items {
		fmt.Fprintf(a.out, "\n#%d (%s) %s\n", item.ID, minute(item.Time), item.Gist)
		for _, reason := range item.Reasons {
			line := reason.Text
			if reason.Other != nil {
				_, gist := engine.Headline(reason.Other)
				line += ": " + gist
			}
			fmt.Fprintf(a.out, "  - %s\n", line)
		}
		if item.SourceIDs != nil {
			fmt.Fprintf(a.out, "  - drawn from %s\n", numbers(item.SourceIDs))
		}
	}
	if more := page.Total - len(page.Items); more > 0 {
		fmt.Fprintf(a.out, "\nAnd %d more, which --limit lists.\n", more)
	}
	fmt.Fprintln(a.out, "\nFor each, run `thinklog review --keep ID`, `thinklog edit ID` or `thinklog retract ID`. `thinklog show ID` prints it whole.")
}
