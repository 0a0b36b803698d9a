package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) supersedeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "supersede OLD NEW",
		Short:   "Record that one thought replaces another",
		Long:    "Record that thought NEW replaces thought OLD. Both must be in one project, and both stay readable.",
		Example: "  thinklog supersede 7 12\n  thinklog supersede @1a2b3c4d 12",
		Args:    cobra.ExactArgs(2),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			linked, err := e.Supersede(ctx, caller(), args[0], args[1])
			if err != nil {
				return err
			}
			defer a.finish(ctx, e)
			_, err = fmt.Fprintf(a.out, "%s\nSupersedes: %s\n", linked.New, linked.Old)
			return err
		}),
	}
}
