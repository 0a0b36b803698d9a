package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) importCommand() *cobra.Command {
	var from string
	var dryRun, reasoning bool
	cmd := &cobra.Command{
		Use:   "import [PATH...]",
		Short: "Import JSONL, or past calls from a client's transcripts",
		Long: `Import an export of another journal, or lines such as {"thought": "..."} with optional project,
session, time and tags; - is stdin. Every line is checked before anything is written.

With --from, read a client's transcripts (its own folders, without PATH) and journal its past
think, sequentialthinking and occams_razor_thinking calls.

Running an import again adds nothing.`,
		Example: `  thinklog import journal.jsonl
  thinklog import --from claude-code --dry-run
  thinklog import --from codex --reasoning`,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, paths []string) error {
			switch {
			case from != "":
				return a.importTranscripts(ctx, e, from, paths, reasoning, dryRun)
			case reasoning:
				return fmt.Errorf("%w: --reasoning needs --from", errUsage)
			case len(paths) == 0:
				return fmt.Errorf("%w: name a JSONL file, or a client with --from", errUsage)
			}
			return a.importLines(ctx, e, paths, dryRun)
		}),
	}
	a.addNoRedact(cmd)
	a.addJSON(cmd)
	cmd.Flags().StringVar(&a.config.Project, "project", "", "the project's `name` or path, for entries that name none (default: this folder's)")
	cmd.Flags().StringVar(&from, "from", "", "read the transcripts of this `client`: claude-code or codex")
	cmd.Flags().BoolVar(&reasoning, "reasoning", false, "with --from, import readable thinking blocks too")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check and count, but write nothing")
	return cmd
}

func (a *app) importLines(ctx context.Context, e *engine.Engine, paths []string, dryRun bool) error {
	q := engine.Import{DryRun: dryRun}
	for _, name := range paths {
		path, temporary, err := rereadable(name)
		if temporary {
			defer os.Remove(path)
		}
		if err != nil {
			return err
		}
		q.Files = append(q.Files, engine.File{Name: name, Open: func() (io.ReadCloser, error) { return os.Open(path) }})
	}
	var bar *progressbar.ProgressBar
	q.Progress = func(done, total int) {
		if bar == nil {
			bar = a.err.progress(int64(total), "Importing", false)
		}
		_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
	}
	counts, err := e.Import(ctx, caller(), q)
	if err != nil {
		return err
	}
	if counts.Added > 0 && !dryRun {
		defer a.noteBacklog(ctx, e)
		a.finish(ctx, e)
	}
	return a.printImported(imported{Imported: counts}, dryRun)
}

// rereadable returns the path of a file with the content of name. A pipe is copied, because an import reads twice.
func rereadable(name string) (path string, temporary bool, err error) {
	source := os.Stdin
	if name != "-" {
		info, err := os.Stat(name)
		switch {
		case err != nil:
			return "", false, err
		case info.IsDir():
			return "", false, fmt.Errorf("%w: %s is a folder: name its files, or give --from if it holds transcripts", errUsage, name)
		case info.Mode().IsRegular():
			return name, false, nil
		}
		if source, err = os.Open(name); err != nil {
			return "", false, err
		}
		defer source.Close()
	}
	spool, err := os.CreateTemp("", "thinklog-import-")
	if err != nil {
		return "", false, err
	}
	_, err = io.Copy(spool, source)
	return spool.Name(), true, errors.Join(err, spool.Close())
}

// imported is what an import reports. The last three are for transcripts.
type imported struct {
	engine.Imported
	Files        int `json:"files,omitempty"`
	SkippedCalls int `json:"skipped_calls,omitempty"` // that had failed, or are not valid
	SkippedLines int `json:"skipped_lines,omitempty"`
}

func (a *app) printImported(n imported, dryRun bool) error {
	if n.Postdated > 0 {
		fmt.Fprintf(a.err, "Warning: %s dated in the future. Such a date is kept, but never makes an entry count as the later one. Check the file's times.\n",
			count(n.Postdated, "entry is", "entries are"))
	}
	if a.json {
		return printJSON(a.out, n)
	}
	text := "Imported "
	if dryRun {
		text = "Would import "
	}
	text += count(n.Added, "entry", "entries")
	if n.Files > 0 {
		text += " from " + count(n.Files, "transcript", "transcripts")
	}
	for _, part := range []struct {
		n         int
		one, many string
	}{
		{n.Known, "was in the journal already", "were in the journal already"},
		{n.Redacted, "credential redacted", "credentials redacted"},
		{n.SkippedCalls, "failed or invalid call skipped", "failed or invalid calls skipped"},
		{n.SkippedLines, "unreadable line skipped", "unreadable lines skipped"},
	} {
		if part.n > 0 {
			text += "; " + count(part.n, part.one, part.many)
		}
	}
	_, err := fmt.Fprintln(a.out, text+".")
	return err
}
