package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) reindexCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "reindex",
		Short:   "Rebuild the search index",
		Long:    "Delete the index and build it anew from the journal. A missing or broken index is rebuilt without this.\nThe vectors of a model stay, unless they are damaged.",
		Example: "  thinklog reindex",
		Args:    cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			if err := e.Reindex(ctx); err != nil {
				return err
			}
			status, err := e.Status(ctx)
			if err == nil {
				_, err = fmt.Fprintf(a.out, "Rebuilt the index of %s.\n", count(status.Entries, "entry", "entries"))
			}
			return err
		}),
	}
}
