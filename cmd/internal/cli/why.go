package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) whyCommand() *cobra.Command {
	var f engine.Filter
	var limit int
	cmd := &cobra.Command{
		Use:   "why PATH[:LINE]",
		Short: "Show the reasoning behind a file or a line",
		Long: "Show the thoughts behind a file, a line or some lines, the standing ones first. Each says how it is linked:\n" +
			"by the commit that wrote the code, by naming it, or only by being near in time.",
		Example: `  thinklog why app/db.py:12
  thinklog why app/db.py:10-40
  thinklog why -- -odd-name.txt`,
		Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			f.File, f.Project = args[0], projectValue(f.Project)
			found, err := e.Why(ctx, caller(), f, limit)
			if err != nil {
				return err
			}
			if a.json && found.HistoryNote != "" {
				fmt.Fprintln(a.err, found.HistoryNote)
			}
			return a.printRecalled(found, false)
		}),
	}
	a.addJSON(cmd)
	cmd.Flags().StringVar(&f.Project, "project", "", "the project's `name` or path (default: that of the file)")
	cmd.Flags().IntVarP(&limit, "limit", "n", 10, "how many thoughts to show, up to 50")
	return cmd
}
