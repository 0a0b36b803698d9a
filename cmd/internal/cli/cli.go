// Package cli is the thinklog command.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"os/user"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/arguments"
	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/cmd/internal/httpserver"
	"github.com/thinklog/thinklog/engine"
)

// app is one run of the command.
type app struct {
	out, err *screen
	config   engine.Config // flags write into it
	database *string       // the flag, or nil
	json     bool
	ran      bool // cobra accepted the command line
}

// errUsage marks an error in how the command was called.
var errUsage = errors.New("wrong usage")

// Run carries out the process's command line and returns its exit code:
// 0 for success, 1 for a failure or a failed check, 2 for wrong usage.
func Run(version string) int {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	a := &app{out: newScreen(os.Stdout), err: newScreen(os.Stderr)}
	a.config = engine.Config{Version: cmp.Or(version, "dev"), Log: slog.New(slog.NewTextHandler(a.err, nil)), Patience: 10 * time.Minute}
	root := a.root()
	root.SetArgs(listsAsText(os.Args[1:]))
	cmd, err := root.ExecuteC()
	if err = cmp.Or(err, a.out.flush()); err == nil {
		return 0
	}
	defer a.err.flush()
	fmt.Fprintf(a.err, "thinklog: %s\n", withoutPasswords(err.Error()))
	usage := slices.ContainsFunc([]error{errUsage, engine.ErrInvalid, clients.ErrUsage, httpserver.ErrConfig},
		func(target error) bool { return errors.Is(err, target) })
	switch {
	case cmd.Name() == "hook":
		return 0 // any other code would get in the way of the user's session
	case !a.ran:
		fmt.Fprintf(a.err, "Run `%s --help` for usage.\n", cmd.CommandPath())
		return 2
	case usage:
		return 2
	}
	return 1
}

// listsAsText keeps a thought that starts with a Markdown bullet from being taken for a flag.
func listsAsText(args []string) []string {
	i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "- ") })
	if i < 0 || slices.Contains(args, "--") {
		return args
	}
	return slices.Concat(args[:i], args[i+1:], []string{"--", args[i]})
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "thinklog",
		Short: "A persistent reasoning journal for coding agents",
		Long: "thinklog is an MCP server that gives a coding agent a scratchpad, a ranked memory and a staged\n" +
			"workflow, and keeps all of its reasoning in a journal that you can search, audit and export.",
		Example: `  thinklog setup                   # register with your editor
  thinklog recall invoice cache    # search what was decided
  thinklog ui                      # read the journal in a browser`,
		Version: a.config.Version, SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.ran = true
			return checkLimit(cmd)
		},
	}
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.SetVersionTemplate("thinklog {{.Version}}\n")
	root.PersistentFlags().StringVar(&a.config.Home, "home", "", "the `folder` of the journal (default $THINKLOG_HOME, else ~/.thinklog)")
	root.PersistentFlags().Func("database", "use the PostgreSQL journal at this `URL`, or none for the file in the home (default $THINKLOG_DATABASE, else what setup saved)", func(url string) error {
		a.database = &url
		return nil
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Start:", []*cobra.Command{a.setupCommand(), a.modelCommand(), a.serveCommand(), a.uiCommand(), a.doctorCommand()}},
		{"Write and read:", []*cobra.Command{a.thinkCommand(), a.recallCommand(), a.whyCommand(), a.briefCommand(), a.showCommand(), a.logCommand(), a.projectsCommand()}},
		{"Tend:", slices.Concat([]*cobra.Command{a.reviewCommand(), a.editCommand(), a.supersedeCommand(), a.retractCommand()}, a.pinCommands(), []*cobra.Command{a.statsCommand()})},
		{"Audit and share:", []*cobra.Command{a.syncCommand(), a.auditCommand(), a.exportCommand(), a.importCommand(), a.checkpointCommand(), a.verifyCommand()}},
		{"Look after:", []*cobra.Command{a.captureCommand(), a.distillCommand(), a.eraseCommand(), a.backupCommand(), a.restoreCommand(), a.reindexCommand(), a.tokenCommand(), a.hookCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Example: "  thinklog version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprintln(a.out, "thinklog", a.config.Version) },
	})
	root.AddCommand(a.surveyCommand())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example, completion.RunE = "  source <(thinklog completion bash)", needsSubcommand
	}
	return root
}

func needsSubcommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return fmt.Errorf("%w: %s needs one of: %s", errUsage, cmd.Name(), strings.Join(names, ", "))
}

// open returns the engine that the flags and the environment ask for.
func (a *app) open() (*engine.Engine, error) {
	var err error
	if a.config.Home, err = a.home(); err != nil {
		return nil, err
	}
	if a.config.Database, err = a.databaseOf(a.config.Home); err != nil {
		return nil, err
	}
	if !a.config.Remote {
		a.config.Dir, _ = os.Getwd() // without one, the project is unfiled
		a.config.Project = projectValue(cmp.Or(arguments.Given(a.config.Project), os.Getenv("THINKLOG_PROJECT"), os.Getenv("CLAUDE_PROJECT_DIR"), a.config.Dir))
	}
	if a.config.Database != "" {
		a.config.User = caller().Author
	}
	return engine.Open(a.config), nil
}

// projectValue makes a relative path absolute, since the engine would take it for a name.
func projectValue(value string) string {
	first, _, _ := strings.Cut(filepath.ToSlash(value), "/")
	if abs, err := filepath.Abs(value); err == nil && (first == "." || first == "..") {
		return abs
	}
	return value
}

// caller is the person at the keyboard.
func caller() engine.Caller {
	c := engine.Caller{Author: cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "local"), Client: "cli"}
	if u, err := user.Current(); err == nil && u.Username != "" {
		c.Author = u.Username // the same whichever variables a client passes on
	}
	return c
}

// interruptible returns a context that the first interrupt ends. A second one ends the process.
func interruptible() (context.Context, func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// withEngine makes a command out of a function that needs the journal.
func (a *app) withEngine(run func(ctx context.Context, e *engine.Engine, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		e, err := a.open()
		if err != nil {
			return err
		}
		defer e.Close()
		return run(cmd.Context(), e, args)
	}
}

// finish builds what it can of the index in a second. The command has succeeded, whatever comes of it.
func (a *app) finish(ctx context.Context, e *engine.Engine) {
	if err := e.Finish(ctx, time.Second); err != nil {
		fmt.Fprintf(a.err, "thinklog: the index is behind: %v\n", err)
	}
}
