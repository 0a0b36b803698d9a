package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) captureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capture on|off",
		Short: "Stop or resume recording this project's conversations",
		Long: `Stop or resume recording the current project's conversations, by hooks and by imports of transcripts.
What is said while capture is off is never recorded. THINKLOG_CAPTURE=off turns it off for one process.`,
		Example:   "  thinklog capture off\n  thinklog capture on",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"on", "off"},
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			on := args[0] == "on"
			still := abandoned
			if on {
				still = 0
			}
			a.catchUp(ctx, e, time.Now().Add(time.Minute), still) // what was said until now falls under the old setting
			if on && !a.mayCapture(ctx, e) {
				_ = e.CaptureCommits(ctx, caller(), true) // if this fails, their times still keep the commits out
			}
			name, err := e.SwitchCapture(ctx, caller(), on)
			if err != nil {
				return err
			}
			text := "Capture is off for %s. Turns that were recorded stay until you erase them.\n"
			if on {
				text = "Capture is on for %s, in the clients that `thinklog setup --hooks` has set up.\n"
			}
			_, err = fmt.Fprintf(a.out, text, name)
			return err
		}),
	}
	cmd.Flags().StringVar(&a.config.Project, "project", "", "the project's `name` or path (default: the current one)")
	return cmd
}
