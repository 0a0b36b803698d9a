package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/thinklog/thinklog/engine"
)

// addFilter adds the flags of every command that reads a set of entries, and has them fill f before the command runs.
func addFilter(cmd *cobra.Command, f *engine.Filter) {
	var since, until string
	cmd.Flags().StringVar(&f.Project, "project", "", "only this project, by `name` or path")
	cmd.Flags().StringVar(&f.Session, "session", "", "only the session of this `name`")
	cmd.Flags().StringVar(&f.Tag, "tag", "", "only what has this `tag`")
	cmd.Flags().StringVar(&since, "since", "", "only from this `time` on: a date, a timestamp, an age such as 7d, or a phrase such as yesterday")
	cmd.Flags().StringVar(&until, "until", "", "only up to this `time`")
	cmd.Flags().StringVar(&f.File, "file", "", "only what names this `path`, a file or a folder of the current project")
	cmd.Flags().StringVar(&f.Branch, "branch", "", "only what the current project wrote on the branch of this `name`")
	cmd.Flags().StringVar(&f.Commits, "commits", "", "only what belongs to a `range` of the current project's commits, such as main..HEAD, or to one commit")
	names := []string{"project", "session", "tag", "since", "until", "file", "branch", "commits"}
	for _, name := range names { // only the last would count, which must not decide what is erased or exported
		flag := cmd.Flag(name)
		flag.Value = givenOnce{flag.Value, flag}
	}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range names { // a variable that is not set in a script must not widen a command to the whole journal
			flag := cmd.Flag(name)
			if flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
				return fmt.Errorf("%w: --%s is empty: give it a value, or leave it out", errUsage, name)
			}
		}
		f.Project = projectValue(f.Project)
		return f.SetPeriod(since, until)
	}
}

type givenOnce struct {
	pflag.Value
	flag *pflag.Flag
}

func (g givenOnce) Set(value string) error {
	if g.flag.Changed {
		return errors.New("give it once, and run the command once for each value")
	}
	return g.Value.Set(value)
}

func (a *app) addJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

func (a *app) addNoRedact(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.config.NoRedact, "no-redact", false, "store credentials as they are")
}

// addOwnProject adds the flag that says which project the caller is in.
func (a *app) addOwnProject(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.config.Project, "project", "", "the project's `name` or path (default $THINKLOG_PROJECT, $CLAUDE_PROJECT_DIR, or this folder)")
}

// addWriting adds the flags of commands that record thoughts.
func (a *app) addWriting(cmd *cobra.Command) {
	a.addOwnProject(cmd)
	cmd.Flags().BoolVar(&a.config.NoRelated, "no-related", false, "do not look for related past thoughts")
	a.addNoRedact(cmd)
}

// checkLimit refuses a --limit that the engine would read as none given.
func checkLimit(cmd *cobra.Command) error {
	if limit, err := cmd.Flags().GetInt("limit"); err == nil && limit < 1 && cmd.Flags().Changed("limit") {
		return fmt.Errorf("%w: --limit must be 1 or more", errUsage)
	}
	return nil
}

// optional returns the only argument, or "".
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// optionalID is cobra.MaximumNArgs(1), and also refuses an empty id, which would otherwise mean everything.
func optionalID(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && strings.TrimSpace(args[0]) == "" {
		return errors.New("the id is empty: give one, or leave it out")
	}
	return cobra.MaximumNArgs(1)(cmd, args)
}
