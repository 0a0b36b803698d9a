package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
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

// checkCapture reports on the last turn end of each client, and says so if capture is off here.
func (a *app) checkCapture(ctx context.Context, e *engine.Engine) (checks []check) {
	if offByVariable() {
		checks = append(checks, check{Name: "capture", OK: true, Detail: "off, because THINKLOG_CAPTURE says so"})
	} else if !a.mayCapture(ctx, e) {
		checks = append(checks, check{Name: "capture", OK: true, Detail: "off for this project; `thinklog capture on` resumes it"})
	}
	all := a.bookmarks().recent()
	slices.SortFunc(all, func(a, b bookmark) int { return b.Ended.Compare(a.Ended) })
	for i, b := range all {
		hasLater := slices.ContainsFunc(all[:i], func(later bookmark) bool { return later.Source == b.Source })
		if hasLater || b.Ended.IsZero() || b.Installed && !hasOwnHook(string(b.Source), hooks.TurnEnd) {
			continue
		}
		when := minute(b.Ended) + " UTC"
		c := check{Name: "capture", OK: true, Detail: fmt.Sprintf("%s: a turn last ended at %s", b.Source, when)}
		if b.Problem != "" {
			c = failed("capture", fmt.Sprintf("%s: the turn that ended at %s was not recorded: %s", b.Source, when, b.Problem),
				fmt.Sprintf("mend that, or upgrade thinklog; the next turn catches up, and so does thinklog import --from %s --conclusions %q", b.Source, b.File.Path))
		}
		checks = append(checks, c)
	}
	return checks
}
