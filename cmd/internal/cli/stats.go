package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) statsCommand() *cobra.Command {
	var named, since, until string
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Say what thinklog has done for you",
		Long: "Say what was captured and distilled in a period, what the hooks said, what both cost in characters, and which thoughts were used most.\n" +
			"It counts what was done with this home, and stores no prompt for it.",
		Example: "  thinklog stats\n  thinklog stats --since 7d --project billing-api",
		Args:    cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			f := engine.Filter{Project: projectValue(named)}
			if err := f.SetPeriod(since, until); err != nil {
				return err
			}
			stats, err := e.Stats(ctx, caller(), f)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a.out, stats)
			}
			return a.printStats(stats)
		}),
	}
	cmd.Flags().StringVar(&named, "project", "", "the project's `name` or path (default: this folder's, or all outside one)")
	cmd.Flags().StringVar(&since, "since", "", fmt.Sprintf("from this `time` on: a date, a timestamp, an age such as 7d, or a phrase such as yesterday (default: the last %d days)", engine.StatsDays))
	cmd.Flags().StringVar(&until, "until", "", "up to this `time`")
	a.addJSON(cmd)
	return cmd
}

func (a *app) printStats(s engine.Stats) error {
	c, d := s.Captured, s.Distilled
	fmt.Fprintf(a.out, "## %s, from %s to %s\n", cmp.Or(oneLine([]string{s.Project}), "All projects"), s.Since.UTC().Format(time.DateOnly), s.Until.Add(-time.Microsecond).UTC().Format(time.DateOnly))
	fmt.Fprintf(a.out, "Captured: %s with %s, and %s.\n", count(c.Conversations, "conversation", "conversations"), count(c.Turns, "turn", "turns"), count(c.Commits, "commit", "commits"))
	fmt.Fprintf(a.out, "Distilled: %s from %s, in %s that sent %d characters and received %d.\n",
		count(d.Thoughts, "thought", "thoughts"), count(d.Read, "entry", "entries"), count(d.Calls, "call", "calls"), d.Sent, d.Received)
	fmt.Fprintf(a.out, "Recall found something %s.\n\n", count(s.Recalls, "time", "times"))
	rows := [][]string{{"HOOK", "SPOKE", "THOUGHTS", "CONVERSATIONS", "CHARACTERS"}}
	for _, h := range s.Hooks {
		rows = append(rows, []string{string(h.Name), fmt.Sprint(h.Spoke), fmt.Sprint(h.Thoughts), fmt.Sprint(h.Conversations), fmt.Sprint(h.Characters)})
	}
	if err := a.out.table(rows); err != nil || len(s.MostUsed) == 0 {
		return err
	}
	fmt.Fprintln(a.out)
	rows = [][]string{{"USES", "THOUGHT"}}
	for _, used := range s.MostUsed {
		rows = append(rows, []string{fmt.Sprint(used.Uses), fmt.Sprint("#", used.ID, " ", used.Gist)})
	}
	return a.out.table(rows)
}
