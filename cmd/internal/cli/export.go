package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/disk"
)

func (a *app) exportCommand() *cobra.Command {
	var q engine.Export
	var path, checkpoint string
	cmd := &cobra.Command{
		Use:   "export [ID]",
		Short: "Export a trace, or all that the filters admit",
		Long: `Export a thought (12), a workflow (w12), a session (s:NAME), or a filtered set.
A file within a project's folder takes only that project. Elsewhere, the first four formats take the project
that you are in, if there is one, and the others take all.

  summary     under a page for a pull request: request, decisions, what was rejected, verification
  markdown    every entry, with a diagram of the path through the stages
  madr        decision records; -o names a folder, unless it ends in .md
  html        one self-contained page
  jsonl       lossless, for thinklog import
  otlp        OpenTelemetry spans as JSON; otlp-proto is the same as protobuf
  bundle      one trace with its proof, for thinklog verify`,
		Example: `  thinklog export w12 > reasoning.md
  thinklog export --commits main..HEAD --format summary
  thinklog export --format madr -o docs/decisions
  thinklog export --format jsonl -o ~/journal.jsonl
  thinklog export w12 --format bundle --checkpoint checkpoint.txt -o w12.bundle`,
		Args: optionalID,
	}
	addFilter(cmd, &q.Filter)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
		if q.Checkpoint, err = readOptional(checkpoint); err != nil {
			return err
		}
		named := strings.TrimPrefix(filepath.Ext(path), ".")
		if !cmd.Flags().Changed("format") && slices.Contains(engine.Formats(), named) {
			q.Format = named
		}
		q.ID = optional(args)
		return a.export(ctx, e, q, path)
	})
	cmd.Flags().StringVarP(&q.Format, "format", "f", "markdown", strings.Join(engine.Formats(), ", "))
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to this `path`, not to stdout; an ending such as .html sets the format")
	cmd.Flags().BoolVar(&q.AllProjects, "all-projects", false, "every project, even in a document or within a project's folder")
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "prove a bundle to the checkpoint in this `file`")
	return cmd
}

func (a *app) export(ctx context.Context, e *engine.Engine, q engine.Export, path string) (err error) {
	var done engine.Exported
	toStdout := path == "" || path == "-"
	q.Warn, q.Path = a.warn, stdoutPath()
	if !toStdout {
		q.Path, err = filepath.Abs(path)
	}
	if err != nil {
		return err
	}
	write := func(w io.Writer) (err error) {
		done, err = e.Export(ctx, caller(), q, w)
		if err == nil && done.Count == 0 && q.Format == "madr" && q.ID != "" {
			return fmt.Errorf("%s holds no decision, so it has no decision record", q.ID)
		}
		return err
	}
	switch {
	case toStdout && !a.out.terminal:
		err = write(os.Stdout)
	case toStdout && q.Format == "otlp-proto":
		return fmt.Errorf("%w: otlp-proto is binary: give -o, or redirect stdout", errUsage)
	case toStdout:
		err = write(a.out)
	case q.Format == "madr" && filepath.Ext(path) != ".md":
		q.Folder = path
		err = write(io.Discard)
	default:
		err = a.writeFile(path, write)
	}
	if err != nil {
		return err
	}
	what := count(done.Count, "entry", "entries")
	if q.Format == "madr" {
		what = count(done.Count, "decision record", "decision records")
	}
	if toStdout {
		fmt.Fprintf(a.err, "Exported %s.\n", what)
	} else {
		fmt.Fprintf(a.err, "Wrote %s to %s.\n", what, path)
	}
	if len(done.Projects) > 0 {
		fmt.Fprintf(a.err, "Projects: %s\n", oneLine(done.Projects))
	}
	if done.Private > 0 {
		fmt.Fprintf(a.err, "Left out: %s. An export has one only if --project names it.\n", count(done.Private, "private project", "private projects"))
	}
	if done.EmptyProject != "" {
		fmt.Fprintf(a.err, "This export takes the project %s, which has no entries; --project or --all-projects takes others.\n", done.EmptyProject)
	}
	return nil
}

// oneLine lists names, which may have line breaks.
func oneLine(names []string) string {
	return strings.Join(strings.Fields(strings.Join(names, ", ")), " ")
}

// writeFile leaves what is at path alone unless write succeeds.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err == nil {
		if journal, err := os.Stat(filepath.Join(a.config.Home, journalFile)); err == nil && os.SameFile(info, journal) {
			return fmt.Errorf("%w: %s is the journal itself", errUsage, path)
		}
		if !info.Mode().IsRegular() { // a pipe or a device cannot be replaced
			f, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(write(f), f.Close())
		}
	}
	return disk.Replace(path, func(draft *os.File) error { return write(draft) })
}
