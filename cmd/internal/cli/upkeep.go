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
		Long: "Write a consistent copy of the journal to a new file, or under a dated name into a folder.\n" +
			"To restore: stop every server, move journal.db and any journal.db-wal and journal.db-shm\n" +
			"out of the home, and copy the backup there as journal.db.",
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

func (a *app) reindexCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "reindex",
		Short:   "Rebuild the search index",
		Long:    "Delete the index and build it anew from the journal. A missing or broken index is rebuilt without this.",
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
