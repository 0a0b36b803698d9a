package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) showCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "show ID",
		Aliases: []string{"trace"}, // the tool's name
		Short:   "Print a thought, a workflow or a session in full",
		Long: "Print a thought (12) with what replaces it or reports on it, a workflow (w12) with its\n" +
			"transitions and audit findings, or a session (s:NAME).",
		Example: `  thinklog show 12
  thinklog show w12 --format madr
  thinklog show s:fix-cache --json`,
		Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if !a.json {
				return e.Show(ctx, caller(), args[0], format, a.out)
			}
			trace, err := e.Trace(ctx, caller(), args[0], 0, 0)
			if err != nil {
				return err
			}
			return printJSON(a.out, trace)
		}),
	}
	a.addJSON(cmd)
	cmd.Flags().StringVar(&format, "format", "markdown", "markdown, or madr for a decision record")
	return cmd
}
