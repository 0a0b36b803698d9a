package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/clients"
)

func (a *app) setupCommand() *cobra.Command {
	var o clients.Options
	cmd := &cobra.Command{
		Use:   "setup [CLIENT...]",
		Short: "Register thinklog with your editors and agents",
		Long: "Add thinklog to the settings of these clients, or of those that are installed:\n  " + strings.Join(clients.Names(), ", ") +
			"\nEverything else in a file stays as it is, and a backup is left beside it.",
		Example: `  thinklog setup
  thinklog setup claude-code --hooks
  thinklog setup cursor --print
  thinklog setup vscode --remove`,
		ValidArgs: clients.Names(),
		RunE: func(_ *cobra.Command, names []string) (err error) {
			if o.Env, err = clientEnv(); err != nil {
				return err
			}
			if o.Home, err = a.home(); err != nil {
				return err
			}
			if o.Binary, err = ownPath(); err != nil {
				return fmt.Errorf("find this program's path: %w", err)
			}
			o.Clients, o.In, o.Out, o.Err = names, os.Stdin, a.out, os.Stderr // a question has no newline to flush it
			return clients.Setup(o)
		},
	}
	cmd.Flags().BoolVar(&o.Print, "print", false, "print what to add, and write nothing")
	cmd.Flags().BoolVar(&o.Remove, "remove", false, "take thinklog out again")
	cmd.Flags().BoolVar(&o.Hooks, "hooks", false, "for claude-code, also add the hooks that brief each new session")
	cmd.Flags().BoolVarP(&o.Yes, "yes", "y", false, "set up every installed client without asking")
	return cmd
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
