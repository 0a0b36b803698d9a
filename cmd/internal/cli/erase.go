package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) eraseCommand() *cobra.Command {
	var q engine.EraseQuery
	var yes bool
	cmd := &cobra.Command{
		Use:   "erase [ID...]",
		Short: "Remove the text of thoughts, traces or a project for good",
		Long: "Remove text from the journal and its index, while servers keep running. Name what is to go by ids or by filters;\n" +
			"--project alone also removes the project's name. The log still shows that there were entries, and stays\n" +
			"verifiable. The next sync passes on the erasure of what you wrote here. What came from others goes on this\n" +
			"machine only, and does not come back. An earlier copy of the journal in the home loses the same entries and\n" +
			"thoughts, unless it is damaged, but filters do not search it. Exports and backups are out of reach.",
		Example: `  thinklog erase 12 14
  thinklog erase w12 --yes
  thinklog erase --project old-client --yes
  thinklog erase --until 180d --keep-decisions --dry-run`,
	}
	addFilter(cmd, &q.Filter)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		q.IDs = args
		if q.DryRun {
			_, err := previewErasure(ctx, a.out, e, q)
			return err
		}
		a.catchUp(ctx, e, time.Now().Add(captureTime), abandoned) // so that the selection has those turns too
		if !yes {
			if err := a.confirmErasure(ctx, e, q); err != nil {
				return err
			}
		}
		return a.erase(ctx, e, q, !yes)
	})
	cmd.Flags().BoolVar(&q.KeepDecisions, "keep-decisions", false, "spare all that lasts: decisions, rules, findings, dead ends and questions, with their workflows and outcomes, even if they were distilled from a turn that goes")
	cmd.Flags().BoolVar(&q.Everywhere, "everywhere", false, "have the next sync also erase what came from others, for everyone")
	cmd.Flags().BoolVar(&q.DryRun, "dry-run", false, "only show what would go")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// confirmErasure fails unless the user agrees, and q then still selects what they were shown.
func (a *app) confirmErasure(ctx context.Context, e *engine.Engine, q engine.EraseQuery) error {
	shown, err := previewErasure(ctx, a.err, e, q)
	if err != nil {
		return err
	}
	if err := a.confirm("Erase?", "nothing was erased"); err != nil {
		return err
	}
	q.DryRun = true
	now, err := e.EraseSelected(ctx, caller(), q)
	if err == nil && (now.Entries != shown.Entries || !slices.Equal(now.Preview, shown.Preview)) {
		return errors.New("the selection changed while you were asked, so nothing was erased: run erase again")
	}
	return err
}

func (a *app) erase(ctx context.Context, e *engine.Engine, q engine.EraseQuery, previewed bool) error {
	erased, err := e.EraseSelected(ctx, caller(), q)
	if erased.Entries > 0 {
		a.bookmarks().forget()
	}
	for _, path := range erased.KeptCopies {
		_, statErr := os.Lstat(path)
		switch {
		case slices.Contains(erased.DamagedCopies, path):
			fmt.Fprintf(a.err, "⚠ %s could not be searched: that earlier copy of the journal is damaged, or of a newer release. "+
				"Erased text may be left in it, so delete it once you no longer need it.\n", path)
		case statErr != nil:
			fmt.Fprintf(a.err, "Deleted %s, an earlier copy that had nothing which the journal lacks.\n", path)
		case err == nil:
			fmt.Fprintf(a.err, "What is erased here is erased in %s too, with any thought of the same text that only it has. "+
				"The rest of that earlier copy of the journal stays until you delete it, even if it quotes the text or fits your filters.\n", path)
		}
	}
	defer a.warnOfEntries(erased.Restating, "was distilled from the same conversation or as a replacement, so it may repeat some of that text, and stays")
	defer a.warnOfEntries(erased.Copies, "has the same text, and stays") // even after an error: once the text is gone, a second run cannot find its copies
	switch {
	case err != nil:
		return err
	case erased.Entries > 0:
		fmt.Fprintf(a.out, "Erased %s.\n", count(erased.Entries, "entry", "entries"))
		if a.config.Database != "" {
			fmt.Fprintln(a.out, "⚠ No host shows the text any more. But PostgreSQL keeps it in dead rows until VACUUM FULL, and in its write-ahead log and backups\n"+
				"until those expire. A host that is not running keeps words of it in its index until it next runs.")
			file := filepath.Join(a.config.Home, journalFile)
			if _, err := os.Lstat(file); err == nil {
				fmt.Fprintf(a.out, "⚠ %s is another journal, and was left as it is. If the database was filled from it, delete journal.db* and index/ in that folder.\n", file)
			}
		}
		if !previewed {
			noteReach(a.err, erased, q)
		}
	case erased.Widened > 0:
		noteReach(a.out, erased, q)
	case q.KeepDecisions || q.Filter != engine.Filter{Project: q.Project}:
		fmt.Fprintln(a.out, "No entry that has text is selected, so nothing was erased.")
	case len(erased.DamagedCopies) > 0:
		fmt.Fprintln(a.out, "That was erased already.")
	default:
		fmt.Fprintln(a.out, "That was erased already, and nothing of it is left in the home.")
	}
	return nil
}

func previewErasure(ctx context.Context, out *screen, e *engine.Engine, q engine.EraseQuery) (engine.Erased, error) {
	q.DryRun = true
	planned, err := e.EraseSelected(ctx, caller(), q)
	if err != nil {
		return planned, err
	}
	fmt.Fprintf(out, "This removes the text of %s for good:\n", count(planned.Entries, "entry", "entries"))
	printPreview(out, planned.Entries, planned.Preview)
	noteReach(out, planned, q)
	for _, path := range planned.KeptCopies {
		fmt.Fprintf(out, "It also goes from %s, an earlier copy of the journal, unless that is damaged. If only a migration kept it, it may be deleted.\n", path)
	}
	return planned, nil
}

// noteReach says how far the erasure of what came from others goes.
func noteReach(out *screen, erased engine.Erased, q engine.EraseQuery) {
	switch {
	case len(erased.Received) > 0 && q.Everywhere:
		fmt.Fprintf(out, "⚠ %d of them came from other journals, other authors or imported documents. The next sync erases those for everyone who shares its target.\n", len(erased.Received))
	case len(erased.Received) > 0:
		fmt.Fprintf(out, "%d of them came from other journals, other authors or imported documents, and go on this machine only. "+
			"To have the next sync erase those for everyone, now or later, give --everywhere and their numbers: %s.\n", len(erased.Received), ranges(erased.Received))
	}
	if erased.Widened > 0 {
		fmt.Fprintf(out, "⚠ The next sync passes on the erasure of %s that had gone on this machine only.\n", count(erased.Widened, "entry", "entries"))
	}
}
