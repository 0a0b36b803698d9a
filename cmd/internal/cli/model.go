package cli

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/search"
)

const noModel = "none is installed, so recall goes by words only; `thinklog model install` adds recall by meaning"

func (a *app) modelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "model", Short: "Manage the model for recall by meaning", Args: cobra.NoArgs, RunE: needsSubcommand,
		Long: "With a model, recall also finds thoughts that say the same in other words.\nIt runs on this machine, and no text leaves it.",
		Example: `  thinklog model install
  thinklog model status
  thinklog model remove`,
	}
	cmd.AddCommand(a.modelInstallCommand(), a.modelStatusCommand(), &cobra.Command{
		Use: "remove", Short: "Delete the model and its vectors", Example: "  thinklog model remove", Args: cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			if err := e.Model().Remove(ctx); err != nil {
				return err
			}
			_, err := fmt.Fprintln(a.out, "No model is installed now. Recall goes by words.")
			return err
		}),
	})
	return cmd
}

func (a *app) modelInstallCommand() *cobra.Command {
	var noWait bool
	cmd := &cobra.Command{
		Use:   "install [NAME|FOLDER]",
		Short: "Install a model and embed the journal",
		Long: `Install a model in place of any other, and embed the journal. Without a name, that is the default model
for English (62 MB to download). multilingual (223 MB) also matches across languages. Any other BERT, RoBERTa
or XLM-RoBERTa sentence model works too, by its name on the Hugging Face hub or from a folder.

If it is cut short, run it again: it goes on where it stopped. HF_ENDPOINT, HF_TOKEN and HTTPS_PROXY are honoured.`,
		Example: `  thinklog model install
  thinklog model install multilingual --no-wait
  thinklog model install sentence-transformers/all-MiniLM-L6-v2
  thinklog model install ./my-model`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.installModel(ctx, e, optional(args), !noWait)
		}),
	}
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "leave the embedding to a running server")
	return cmd
}

func (a *app) installModel(ctx context.Context, e *engine.Engine, name string, wait bool) error {
	steps := steps{screen: a.err}
	defer steps.finish()
	err := e.InstallModel(ctx, name, search.Hub{
		Endpoint: os.Getenv("HF_ENDPOINT"), Token: os.Getenv("HF_TOKEN"),
		Progress: func(file string, done, total int64) {
			if max(done, total) > 1<<20 {
				steps.show("Downloading "+file, done, total, true)
			}
		},
		Waiting: func(why error, wait time.Duration) {
			steps.finish()
			fmt.Fprintf(a.err, "%v. The next attempt is in %v.\n", why, wait.Round(time.Second))
		},
	})
	steps.finish()
	if err != nil {
		return err
	}
	if wait {
		if err := a.embedJournal(ctx, e); err != nil {
			return fmt.Errorf("%w; the same command goes on from here", err)
		}
	}
	s, err := e.Model().Status(ctx)
	if err == nil {
		_, err = fmt.Fprintf(a.out, "Installed %s: %s.\n", s.Name, embedded(s))
	}
	return err
}

func (a *app) embedJournal(ctx context.Context, e *engine.Engine) error {
	steps := steps{screen: a.err}
	defer steps.finish()
	err := e.Embed(ctx, func(done, total int64) { steps.show("Embedding the journal", done, total, false) })
	if err != nil {
		return fmt.Errorf("the journal is not all embedded: %w", err)
	}
	return nil
}

// steps shows one step's progress at a time: as a bar on a terminal, and elsewhere as a line when the step starts.
type steps struct {
	screen *screen
	title  string
	bar    *progressbar.ProgressBar
}

func (s *steps) show(title string, done, total int64, inBytes bool) {
	if title != s.title {
		s.finish()
		s.title = title
		s.bar = s.screen.progress(total, title, inBytes)
		if !s.screen.terminal {
			fmt.Fprintln(s.screen, title+"…")
		}
	}
	_ = s.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
}

func (s *steps) finish() {
	if s.bar != nil {
		_ = s.bar.Finish()
	}
	s.title, s.bar = "", nil
}

func (a *app) modelStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", Short: "Say which model is installed and what is embedded", Example: "  thinklog model status", Args: cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			s, err := e.Model().Status(ctx)
			switch {
			case err != nil:
				return err
			case a.json:
				err = printJSON(a.out, s)
			case !s.Installed:
				fmt.Fprintf(a.out, "Model: %s.\n", noModel)
			case s.Problem == "":
				fmt.Fprintf(a.out, "Model: %s (%d MB)\n", s.Name, (s.Bytes+500_000)/1_000_000)
				if s.Revision != "" {
					fmt.Fprintln(a.out, "Revision:", s.Revision)
				}
				fmt.Fprintf(a.out, "Journal: %s.\n", embedded(s))
			}
			if s.Problem != "" {
				return fmt.Errorf("%s, so recall goes by words only: run `%s`", s.Problem, installCommand(s))
			}
			return err
		}),
	}
	a.addJSON(cmd)
	return cmd
}

// noteBacklog says so if a model is installed and has work left.
func (a *app) noteBacklog(ctx context.Context, e *engine.Engine) {
	if s, err := e.Model().Status(ctx); err == nil && s.Embedded < s.Entries {
		fmt.Fprintf(a.err, "So far %s.\n", embedded(s))
	}
}

// embedded says how far the journal is embedded, and how the rest will be.
func embedded(s search.ModelStatus) string {
	text := fmt.Sprintf("%d of %s embedded", s.Embedded, count(s.Entries, "entry is", "entries are"))
	if s.Embedded < s.Entries {
		text += fmt.Sprintf(". The others are found by their words until a running server, or `%s`, has embedded them", installCommand(s))
	}
	return text
}

// installCommand returns the command that installs the same model again.
func installCommand(s search.ModelStatus) string {
	if s.Name == "" {
		return "thinklog model install"
	}
	return "thinklog model install " + clients.QuoteShell(s.Name, runtime.GOOS)
}
