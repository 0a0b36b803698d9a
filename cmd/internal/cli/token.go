package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Manage access to the HTTP server", Args: cobra.NoArgs, RunE: needsSubcommand,
		Example: `  thinklog token add ci --project billing-api --read-only
  thinklog token list
  thinklog token revoke ci`,
	}
	cmd.AddCommand(a.tokenAddCommand(), a.tokenListCommand(), &cobra.Command{
		Use: "revoke NAME", Short: "End a token's access at once", Example: "  thinklog token revoke ci", Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := e.RevokeToken(ctx, args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.out, "Revoked the token %s.\n", args[0])
			return err
		}),
	})
	return cmd
}

func (a *app) tokenAddCommand() *cobra.Command {
	var t engine.Token
	cmd := &cobra.Command{
		Use:   "add NAME",
		Short: "Make a token and print it",
		Long:  "Make a token and print it, this once. NAME is recorded as the author of what it writes.",
		Example: `  thinklog token add laptop
  thinklog token add ci --project billing-api --project web --read-only`,
		Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			t.Name = args[0]
			for i := range t.Projects {
				t.Projects[i] = projectValue(t.Projects[i])
			}
			secret, err := e.AddToken(ctx, t)
			if err == nil {
				_, err = fmt.Fprintln(a.out, secret)
			}
			return err
		}),
	}
	cmd.Flags().StringArrayVar(&t.Projects, "project", nil, "limit the token to the project of this `name`; may be repeated")
	cmd.Flags().BoolVar(&t.ReadOnly, "read-only", false, "let the token read but not write")
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the tokens", Example: "  thinklog token list", Args: cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			tokens, err := e.Tokens(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a.out, tokens)
			case len(tokens) == 0:
				fmt.Fprintln(a.err, "There are no tokens. `thinklog token add NAME` makes one.")
				return nil
			}
			rows := [][]string{{"NAME", "ACCESS", "MADE (UTC)", "PROJECTS"}}
			for _, t := range tokens {
				access := "read-write"
				if t.ReadOnly {
					access = "read-only"
				}
				rows = append(rows, []string{t.Name, access, minute(t.Created), cmp.Or(strings.Join(t.Projects, ", "), "(all)")})
			}
			return a.out.table(rows)
		}),
	}
	a.addJSON(cmd)
	return cmd
}
