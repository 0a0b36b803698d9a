package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup PATH",
		Short: "Copy the journal while it is in use",
		Long:  "Write a consistent copy of the journal to a new file, or under a dated name into a folder.\n`thinklog restore` puts it back.",
		Example: `  thinklog backup journal-copy.db
  thinklog backup /mnt/backups/`,
		Args: cobra.ExactArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			path := args[0]
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, time.Now().UTC().Format("journal-20060102-150405.db"))
			}
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists, and a backup replaces nothing: choose another name, or name a folder", path)
			}
			if err := e.Backup(ctx, path); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.out, "Backed up the journal to %s.\n", path)
			return err
		}),
	}
}

func (a *app) restoreCommand() *cobra.Command {
	var yes, withErased bool
	cmd := &cobra.Command{
		Use:   "restore BACKUP",
		Short: "Put a backup in place of the journal",
		Long: "Verify a backup and make the journal what it holds, even if the journal is damaged. Servers can keep running.\n" +
			"What was erased or revoked since stays so. The journal that it replaces is kept in the home.",
		Example: "  thinklog restore /mnt/backups/journal-20260325-020000.db --yes",
		Args:    cobra.ExactArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if _, err := os.Stat(args[0]); err == nil && !yes {
				fmt.Fprintf(a.err, "This replaces the journal in %s with %s.\n", e.Location(), args[0])
				if err := a.confirm("Restore?", "nothing was restored"); err != nil {
					return err
				}
			}
			restored, err := e.Restore(ctx, args[0], withErased)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Restored %s into %s.\n", count(restored.Entries, "entry", "entries"), e.Location())
			if restored.KeptCopy != "" {
				fmt.Fprintf(a.out, "The journal that it replaced is kept as %s.\n", restored.KeptCopy)
			}
			a.noteCarriedOver(restored, withErased)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&withErased, "with-erased", false, "also bring back the text that was erased after the backup")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// noteCarriedOver says what became of the erasures and revocations since the backup.
func (a *app) noteCarriedOver(restored engine.Restored, withErased bool) {
	erased := count(restored.Erased, "entry", "entries")
	switch {
	case restored.Erased > 0 && withErased:
		fmt.Fprintf(a.err, "⚠ The text of %s was erased after the backup, and is back.\n", erased)
	case restored.Erased > 0:
		fmt.Fprintf(a.err, "The text of %s was erased after the backup, and stays so. --with-erased brings it back.\n", erased)
	}
	for _, name := range restored.Revoked {
		fmt.Fprintf(a.err, "The token %q was revoked, or only one of the two journals had it, so it does not work.\n", name)
	}
	for _, name := range restored.Tokens {
		fmt.Fprintf(a.err, "⚠ The token %q came with the backup, and works. If it was revoked since, revoke it again.\n", name)
	}
	if restored.Unchecked {
		fmt.Fprintln(a.err, "⚠ The journal that was replaced is too damaged to tell all that was erased after the backup. Erase that again.")
	}
}
