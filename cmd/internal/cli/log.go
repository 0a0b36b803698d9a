package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

const emptyJournal = "Nothing here yet. `thinklog setup` connects your editor, and `thinklog think TEXT` records a thought."

func (a *app) logCommand() *cobra.Command {
	var f engine.Filter
	var limit int
	var follow bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List recent sessions and workflows",
		Example: `  thinklog log
  thinklog log --project billing-api --since 7d
  thinklog log --follow`,
		Args: cobra.NoArgs,
	}
	addFilter(cmd, &f)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) (err error) {
		if follow && (cmd.Flags().Changed("until") || cmd.Flags().Changed("limit")) {
			return fmt.Errorf("%w: --follow has no end, so it takes neither --until nor --limit", errUsage)
		} else if follow {
			return a.follow(e, f)
		}
		var l recent
		if l.Sessions, _, err = e.ListSessions(ctx, caller(), f, 0, limit); err != nil {
			return err
		}
		if l.Workflows, _, err = e.ListWorkflows(ctx, caller(), engine.WorkflowQuery{Filter: f}, 0, limit); err != nil {
			return err
		}
		switch {
		case a.json:
			return printJSON(a.out, l)
		case len(l.Sessions)+len(l.Workflows) > 0:
			return a.printRecent(l)
		case f == engine.Filter{}:
			fmt.Fprintln(a.err, emptyJournal)
		default:
			fmt.Fprintln(a.err, "No session or workflow passes these filters.")
		}
		return nil
	})
	a.addJSON(cmd)
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "how many of each to show")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "print each entry as it is written, until interrupted")
	return cmd
}

func (a *app) follow(e *engine.Engine, f engine.Filter) error {
	ctx, stop := interruptible()
	defer stop()
	lines := json.NewEncoder(a.out)
	lines.SetEscapeHTML(false)
	return e.Follow(ctx, caller(), f, func(entry engine.Entry) error {
		if a.json {
			return lines.Encode(entry)
		}
		kind := entry.Kind
		if entry.Workflow != "" {
			kind = entry.Workflow + " " + entry.Stage + " → " + entry.Status
		} else if entry.Decision {
			kind = "decision"
		}
		title, gist := engine.Headline(&entry)
		if entry.Erased {
			gist = "(erased)"
		} else if title != "" {
			gist = strings.TrimSuffix(title+": "+gist, ": ")
		}
		header := fmt.Sprintf("#%d · %s · %s · %s · %s", entry.ID, minute(entry.Time), cmp.Or(entry.Project, "-"), cmp.Or(entry.Author, "-"), kind)
		_, err := fmt.Fprintln(a.out, strings.Join(strings.Fields(header), " ")+strings.TrimSuffix(": "+gist, ": "))
		return err
	})
}

type recent struct {
	Sessions  []engine.Session  `json:"sessions"`
	Workflows []engine.Workflow `json:"workflows"`
}

func (a *app) printRecent(l recent) error {
	rows := [][]string{{"SESSION", "PROJECT", "LAST (UTC)", "ENTRIES", "CLIENT", "STARTS WITH"}}
	for _, s := range l.Sessions {
		rows = append(rows, []string{"s:" + s.Name, s.Project, minute(s.Time), fmt.Sprint(s.Entries), cmp.Or(s.Client, "-"), shorten(s.Opening)})
	}
	if err := a.out.table(rows); err != nil || len(l.Workflows) == 0 {
		return err
	}
	fmt.Fprintln(a.out)
	rows = [][]string{{"WORKFLOW", "PROJECT", "LAST (UTC)", "STATUS", "DUE", "REQUEST"}}
	for _, w := range l.Workflows {
		rows = append(rows, []string{w.Handle, w.Project, minute(w.Time), w.Status, cmp.Or(w.Due, "-"), shorten(w.Request)})
	}
	return a.out.table(rows)
}
