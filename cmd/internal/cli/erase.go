package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) eraseCommand() *cobra.Command {
	var q engine.Erasure
	var yes bool
	cmd := &cobra.Command{
		Use:   "erase [ID]",
		Short: "Remove the text of a thought, a trace or a project for good",
		Long: "Remove text from every file in the home, while servers keep running. The log still shows that\n" +
			"there were entries, and stays verifiable. Exports and backups are out of its reach.",
		Example: `  thinklog erase 12
  thinklog erase w12 --yes
  thinklog erase --project old-client --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			q.ID, q.Project = optional(args), projectValue(q.Project)
			if !yes {
				if err := a.confirmErasure(ctx, e, q); err != nil {
					return err
				}
			}
			erased, err := e.Erase(ctx, caller(), q)
			if err != nil {
				return err
			}
			if erased.Entries == 0 {
				fmt.Fprintln(a.out, "That was erased already, and nothing of it is left in the home.")
			} else {
				fmt.Fprintf(a.out, "Erased %s.\n", count(erased.Entries, "entry", "entries"))
			}
			for _, id := range erased.Copies {
				fmt.Fprintf(a.err, "⚠ #%d has the same text, and stays: `thinklog erase %d` removes it.\n", id, id)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&q.Project, "project", "", "erase this whole project, by `name` or path")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) confirmErasure(ctx context.Context, e *engine.Engine, q engine.Erasure) error {
	q.DryRun = true
	doomed, err := e.Erase(ctx, caller(), q)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.err, "This removes the text of %s for good:\n", count(doomed.Entries, "entry", "entries"))
	for _, line := range doomed.Preview {
		fmt.Fprintln(a.err, " ", line)
	}
	if more := doomed.Entries - len(doomed.Preview); more > 0 {
		fmt.Fprintf(a.err, "  and %d more\n", more)
	}
	fmt.Fprint(a.err, "Erase? [y/N] ")
	if err := a.err.flush(); err != nil {
		return err
	}
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.err)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was erased: answer y, or give --yes")
	}
	return nil
}
