package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) briefCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "brief",
		Short:   "Say where a project stands",
		Long:    "Print a project's pinned thoughts, rules, standing decisions, open questions, open workflows and dead ends, in at most 2,000 characters.",
		Example: "  thinklog brief\n  thinklog brief --project billing-api",
		Args:    cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			read := e.Brief
			if all {
				read = e.WholeBrief
			}
			brief, err := read(ctx, caller())
			if err != nil {
				return err
			}
			if brief == "" {
				fmt.Fprintln(a.err, "This project has no rules, decisions, open work or dead ends yet. `thinklog projects` lists the projects, and --project chooses one.")
				return nil
			}
			_, err = fmt.Fprintln(a.out, brief)
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "leave nothing out, however long that gets")
	a.addOwnProject(cmd)
	return cmd
}
