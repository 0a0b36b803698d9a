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
			for _, path := range erased.KeptCopies {
				if _, err := os.Lstat(path); err != nil {
					fmt.Fprintf(a.err, "Deleted %s, an earlier copy of the journal.\n", path)
				}
			}
			defer a.warnOfEntries(erased.Copies, "has the same text, and stays") // a second try could not tell any more
			if err != nil {
				return err
			}
			if erased.Entries == 0 {
				fmt.Fprintln(a.out, "That was erased already, and nothing of it is left in the home.")
			} else {
				fmt.Fprintf(a.out, "Erased %s.\n", count(erased.Entries, "entry", "entries"))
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
	planned, err := e.Erase(ctx, caller(), q)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.err, "This removes the text of %s for good:\n", count(planned.Entries, "entry", "entries"))
	for _, line := range planned.Preview {
		fmt.Fprintln(a.err, " ", line)
	}
	if more := planned.Entries - len(planned.Preview); more > 0 {
		fmt.Fprintf(a.err, "  and %d more\n", more)
	}
	for _, path := range planned.KeptCopies {
		fmt.Fprintf(a.err, "It also deletes %s, an earlier copy of the journal.\n", path)
	}
	return a.confirm("Erase?", "nothing was erased")
}

// maxWarned bounds the entries that get a line of their own.
const maxWarned = 20

// warnOfEntries names entries that have text which the user may want gone.
func (a *app) warnOfEntries(ids []int64, what string) {
	for _, id := range ids[:min(len(ids), maxWarned)] {
		fmt.Fprintf(a.err, "⚠ #%d %s: `thinklog erase %d` removes it.\n", id, what, id)
	}
	if len(ids) > maxWarned {
		fmt.Fprintf(a.err, "⚠ The same goes for %d more: %s.\n", len(ids)-maxWarned, ranges(ids[maxWarned:]))
	}
}

// ranges returns "3, 5-9" for numbers in order.
func ranges(ids []int64) string {
	var parts []string
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] == ids[n-1]+1 {
			n++
		}
		if parts = append(parts, fmt.Sprint(ids[0])); n > 1 {
			parts[len(parts)-1] += fmt.Sprint("-", ids[n-1])
		}
		ids = ids[n:]
	}
	return strings.Join(parts, ", ")
}

// confirm fails with the refusal unless the user answers yes.
func (a *app) confirm(question, refusal string) error {
	fmt.Fprint(a.err, question, " [y/N] ")
	if err := a.err.flush(); err != nil {
		return err
	}
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.err)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New(refusal + ": answer y, or give --yes")
	}
	return nil
}
