package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/engine"
)

// setupOptions are the flags of setup.
type setupOptions struct {
	clients.Options
	modelFlags
	model, distill                      bool
	dailyCalls                          int
	distilling                          engine.DistillSettings // as those flags give them
	namesModel, namesHome, namesDistill bool                   // the flag was given
	mayAsk                              bool
}

func (a *app) setupCommand() *cobra.Command {
	var o setupOptions
	cmd := &cobra.Command{
		Use:   "setup [CLIENT...]",
		Short: "Register thinklog with your editors and agents",
		Long: "Add thinklog to the settings of these clients, or of those that are installed:\n  " + strings.Join(clients.Names(), ", ") +
			"\nEverything else in a file stays as it is, and a backup is left beside it. For Gemini CLI, setup also allows\n" +
			"thinklog's tools to run without asking. With --database or $THINKLOG_DATABASE, the URL is saved in the home, and every later command uses it.\n\n" +
			"--hooks also installs capture, which stores each turn's request, answer, changed files and failed commands.\n" +
			"On a terminal it then offers to import this project's conversations and commits, to download the model, and to distil.",
		Example: `  thinklog setup --hooks
  thinklog setup claude-code --hooks --no-capture
  thinklog setup --yes --model
  thinklog setup --distill --daily-calls 10
  thinklog setup cursor --print
  thinklog setup vscode --remove`,
		ValidArgs: clients.Names(),
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			if o.model && (o.Print || o.Remove) {
				return fmt.Errorf("%w: --model cannot go with --print or --remove; `thinklog model remove` deletes a model", errUsage)
			}
			if o.NoCapture && o.Remove {
				return fmt.Errorf("%w: give --no-capture to take out only capture, or --remove to take out everything", errUsage)
			}
			if o.Env, err = clientEnv(); err != nil {
				return err
			}
			if o.Home, err = a.home(); err != nil {
				return err
			}
			if o.distilling, err = distillSettings(cmd, o); err != nil {
				return err
			}
			if o.Binary, err = ownPath(); err != nil {
				return fmt.Errorf("find this program's path: %w", err)
			}
			if !o.Remove {
				o.Agreed = func() error { return a.setUpDatabase(cmd.Context(), o.Print) }
			}
			o.Clients, o.In, o.Out, o.Err = names, os.Stdin, a.out, os.Stderr // a question has no newline to flush it
			err = clients.Setup(o.Options)
			if errors.Is(err, clients.ErrNoClient) && o.distill && !o.Hooks { // such as the host of a team's server
				err = o.Agreed()
			}
			if err != nil {
				return err
			}
			if o.distill {
				if err := a.startDistilling(o.Home, o.distilling); err != nil {
					return err
				}
			}
			if !o.Print && !o.Remove && (o.Hooks || !o.NoCapture) {
				o.namesModel, o.namesHome = cmd.Flags().Changed("model"), cmd.Flags().Changed("home")
				o.namesDistill = cmd.Flags().Changed("distill")
				o.mayAsk = !o.Yes && a.err.terminal && term.IsTerminal(int(os.Stdin.Fd()))
				a.offerMemory(cmd.Context(), o)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&o.Print, "print", false, "print what to add, and write nothing")
	cmd.Flags().BoolVar(&o.Remove, "remove", false, "take thinklog out again")
	cmd.Flags().BoolVar(&o.Hooks, "hooks", false, "also add the hooks that record each conversation's turns and tell it what was decided")
	cmd.Flags().BoolVar(&o.NoCapture, "no-capture", false, "leave out the hook that records turns, or take it out")
	cmd.Flags().BoolVar(&o.model, "model", false, "also download the model for recall by meaning, unless one is installed")
	cmd.Flags().BoolVar(&o.distill, "distill", false, "also let running servers have your language model note what lasts, which uses your quota")
	cmd.Flags().IntVar(&o.dailyCalls, "daily-calls", engine.DefaultDistillSettings().DailyCalls, "the budget for that: the most `calls` on one day")
	o.add(cmd)
	cmd.Flags().BoolVarP(&o.Yes, "yes", "y", false, "set up every installed client without asking; import and download nothing")
	return cmd
}

// setUpDatabase has the home remember the database that was named, if any, once it works. The clients' settings name only the home.
func (a *app) setUpDatabase(ctx context.Context, onlyPrint bool) error {
	if named, err := a.namedDatabase(); named == "" {
		return err
	}
	e, err := a.open()
	if err != nil {
		return err
	}
	defer e.Close()
	path := filepath.Join(a.config.Home, databaseFile)
	if onlyPrint {
		fmt.Fprintf(a.err, "These settings name only the home. Its file %s says which database to use; setup without --print writes that.\n", path)
		return nil
	}
	if err := e.Ready(ctx); err != nil {
		return err
	}
	if err := rememberDatabase(a.config.Home, a.config.Database); err != nil {
		return fmt.Errorf("remember the database: %w", err)
	}
	if a.config.Database == "" {
		fmt.Fprintf(a.err, "This home now uses its own journal, in %s.\n", e.Location())
	} else {
		fmt.Fprintf(a.err, "This home now uses %s. The URL is in %s, which only you can read. To undo this, delete that file.\n", e.Location(), path)
	}
	return nil
}

func clientEnv() (clients.Env, error) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return clients.Env{}, fmt.Errorf("find the clients' settings: %w", err)
	}
	return clients.Env{UserHome: userHome, GOOS: runtime.GOOS, Getenv: os.Getenv}, nil
}

// ownPath prefers the path that the program was called by: a package manager's link outlives an upgrade, and its target does not.
func ownPath() (string, error) {
	target, err := os.Executable()
	if err != nil {
		return "", err
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil {
		a, errA := os.Stat(called)
		b, errB := os.Stat(target)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return filepath.Abs(called)
		}
	}
	return target, nil
}
