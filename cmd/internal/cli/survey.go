package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
	"github.com/thinklog/thinklog/store/disk"
)

// surveyTime ends a survey that nobody waits for, should git hang.
const surveyTime = 10 * time.Minute

// surveyCommand is what surveyLater runs. It is not for people, since their commands make a survey when they need one.
func (a *app) surveyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "survey", Hidden: true, Args: cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			if !disk.Exists(a.config.Home) { // it was deleted meanwhile, and must not come back
				return nil
			}
			return within(ctx, surveyTime, func(ctx context.Context) error { return e.Survey(ctx, caller()) })
		}),
	}
	a.addOwnProject(cmd)
	return cmd
}

// surveyLater starts a process that outlives this hook, if the hook's answer had to do without a survey of the working copy.
// If that fails, the next hook tries again.
func (a *app) surveyLater(e *engine.Engine) {
	if !e.SurveyIsDue() {
		return
	}
	self, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command(self, "survey", "--home="+a.config.Home, "--project="+a.config.Project)
	cmd.Env = append(os.Environ(), "THINKLOG_DATABASE="+cmp.Or(a.config.Database, noDatabase))
	if cmd.Start() == nil {
		_ = cmd.Process.Release() // it is not waited for either way
	}
}
