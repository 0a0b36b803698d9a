package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

// importOptions are the flags of import.
type importOptions struct {
	transcripts.Extras
	from                 string
	dryRun, namesProject bool
	allHere              bool // the transcripts are all of the current project
}

func (a *app) importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import [PATH...]",
		Short: "Import JSONL, past conversations, commits, decision records or notes",
		Long: `Import an export of another journal, or lines such as {"thought": "..."} with optional project,
session, time and tags; - is stdin. Every line is checked before anything is written.

With --from, read something else. Without PATH, it is looked for in its usual places.

  a client   its past think, sequentialthinking and occams_razor_thinking calls
  git        the current branch's commits that have a body, with their files
  adr        decision records, with their dates, status and supersession
  markdown   AGENTS.md, CLAUDE.md and notes, by section

Running an import again adds only what is new or edited.`,
		Example: `  thinklog import journal.jsonl
  thinklog import --from claude-code --conclusions --dry-run
  thinklog import --from git
  thinklog import --from adr docs/decisions
  thinklog import --from markdown AGENTS.md notes/`,
		PreRun: func(*cobra.Command, []string) {
			o.namesProject = a.config.Project != "" || os.Getenv("THINKLOG_PROJECT") != ""
		},
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, paths []string) error {
			switch {
			case slices.Contains(transcripts.Sources(), transcripts.Source(o.from)):
				return a.importTranscripts(ctx, e, o, paths)
			case o.from != "" && o.from != fromRecords && o.from != fromMarkdown && o.from != fromGit:
				return fmt.Errorf("%w: --from must be %s", errUsage, importSources)
			case o.Extras != transcripts.Extras{}:
				return fmt.Errorf("%w: --reasoning and --conclusions need --from with a client", errUsage)
			case o.from == fromGit:
				return a.importCommits(ctx, e, o, paths)
			case o.from != "":
				return a.importDocuments(ctx, e, o, paths)
			case len(paths) == 0:
				return fmt.Errorf("%w: name a JSONL file, or a source with --from", errUsage)
			}
			return a.importLines(ctx, e, paths, o.dryRun)
		}),
	}
	a.addNoRedact(cmd)
	a.addJSON(cmd)
	cmd.Flags().StringVar(&a.config.Project, "project", "", "the project's `name` or path: for all documents and commits, and for other entries that name none")
	cmd.Flags().StringVar(&o.from, "from", "", "read this `source`: "+importSources)
	cmd.Flags().BoolVar(&o.Conclusions, "conclusions", false, "also import a client's plans, summaries, and turns")
	cmd.Flags().BoolVar(&o.Reasoning, "reasoning", false, "also import a client's readable thinking blocks")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "check and count, but write nothing")
	return cmd
}

const importSources = "claude-code, codex, copilot, cursor, gemini, opencode, vscode, git, adr or markdown"

func (a *app) warn(text string) { fmt.Fprintf(a.err, "Warning: %s.\n", text) }

func (a *app) importLines(ctx context.Context, e *engine.Engine, paths []string, dryRun bool) error {
	q := engine.Import{DryRun: dryRun, Warn: a.warn, Progress: a.progressOf("Importing")}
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
	counts, err := e.Import(ctx, caller(), q)
	if err != nil {
		return err
	}
	return a.finishImport(ctx, e, counts, dryRun)
}

// progressOf returns a function that draws a bar, once it is told the total.
func (a *app) progressOf(title string) func(done, total int) {
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil {
			bar = a.err.progress(int64(total), title, false)
		}
		_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
	}
}

func (a *app) finishImport(ctx context.Context, e *engine.Engine, counts engine.Imported, dryRun bool) error {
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

// imported is what an import reports. The fields after Imported are set only for transcripts.
type imported struct {
	engine.Imported
	Files        int `json:"files,omitempty"`
	SkippedCalls int `json:"skipped_calls,omitempty"` // that had failed, or are not valid
	SkippedLines int `json:"skipped_lines,omitempty"`
	// NotUnderstood counts the transcripts in which no request was found.
	NotUnderstood int `json:"not_understood,omitempty"`
	// Others has, if nothing was found, how much each flag that was not given would find.
	Others map[string]int `json:"-"`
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
		{n.LeftOut, "was left out", "were left out"},
		{n.Withheld, "was left out because of `capture off`", "were left out because of `capture off`"},
		{n.Redacted, "credential redacted", "credentials redacted"},
		{n.SkippedCalls, "failed or invalid call skipped", "failed or invalid calls skipped"},
		{n.SkippedLines, "unreadable line skipped", "unreadable lines skipped"},
	} {
		if part.n > 0 {
			text += "; " + count(part.n, part.one, part.many)
		}
	}
	text += "."
	if n.Files > 0 && n.NotUnderstood == n.Files {
		text += "\nNo request was understood in these transcripts. Check that --from names their client; if it does, their format may have changed, so upgrade thinklog."
	} else if n.Others != nil {
		text += "\nThese transcripts hold no call of a thinking tool that succeeded."
	}
	if found, ok := n.Others["--conclusions"]; ok {
		text += fmt.Sprintf("\n--conclusions would find %d: plans, compaction summaries, and turns.", found)
	}
	if found, ok := n.Others["--reasoning"]; ok {
		text += fmt.Sprintf("\n--reasoning would find %d: thinking blocks, which clients often leave empty.", found)
	}
	_, err := fmt.Fprintln(a.out, text)
	return err
}
