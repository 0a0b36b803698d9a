package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/cmd/internal/headless"
	"github.com/thinklog/thinklog/cmd/internal/transcripts"
	"github.com/thinklog/thinklog/engine"
)

// models runs the user's clients and commands for distilling.
type models struct{}

func (models) Of(client string) string {
	for _, name := range headless.Clients() {
		if client == name || client == transcripts.Source(name).Client() {
			return name
		}
	}
	return ""
}

func (models) Ask(ctx context.Context, with, prompt string) (string, error) {
	return headless.Ask(ctx, with, prompt)
}

// modelName does not show a command, which may hold a key.
func modelName(with string) string {
	if slices.Contains(headless.Clients(), with) {
		return with
	}
	return "your command"
}

// ownClient is the value of --with that stands for the default.
const ownClient = "own"

// modelFlags are those that distill and setup share.
type modelFlags struct {
	with    string
	timeout time.Duration
}

func (f *modelFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.with, "with", "", "distil with this `command`, which reads a prompt on stdin, or with one of: "+
		strings.Join(headless.Clients(), ", ")+", or "+ownClient+" for each conversation's own (default: what setup saved, else "+ownClient+")")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "how long one call for distilling may take (default 5m)")
}

// apply puts the flags that were given in s.
func (f *modelFlags) apply(cmd *cobra.Command, s *engine.DistillSettings) error {
	if cmd.Flags().Changed("timeout") {
		if f.timeout <= 0 {
			return fmt.Errorf("%w: --timeout must be a time such as 90s or 10m", errUsage)
		}
		s.TimeoutSeconds = f.timeout.Seconds()
	}
	if !cmd.Flags().Changed("with") {
		return nil
	}
	s.With = strings.TrimSpace(f.with)
	if s.With == "" { // a variable that is not set in a script must not send the journal elsewhere
		return fmt.Errorf("%w: --with is empty: give it a command, or leave it out", errUsage)
	}
	switch s.With {
	case ownClient:
		s.With = ""
	case "claude": // as a command, it would run with all its tools
		s.With = "claude-code"
	}
	if strings.HasPrefix(filepath.ToSlash(s.With), "./") || strings.HasPrefix(filepath.ToSlash(s.With), "../") { // it will run in another folder
		dir, err := os.Getwd()
		s.With = clients.QuoteShell(dir, runtime.GOOS) + string(filepath.Separator) + s.With
		return err
	}
	return nil
}

// distillSettings returns what `setup --distill` is to save. A flag changes only its own setting.
func distillSettings(cmd *cobra.Command, o setupOptions) (engine.DistillSettings, error) {
	s, err := engine.DistillSettingsIn(o.Home)
	if err != nil && o.distill {
		return s, err
	}
	s.On = true
	if cmd.Flags().Changed("daily-calls") {
		s.DailyCalls = o.dailyCalls
	}
	for _, name := range []string{"with", "timeout", "daily-calls"} {
		if cmd.Flags().Changed(name) && !o.distill {
			return s, fmt.Errorf("%w: --%s needs --distill", errUsage, name)
		}
	}
	if o.distill && (o.Print || o.Remove) {
		return s, fmt.Errorf("%w: --distill cannot go with --print or --remove; `thinklog distill off` stops it", errUsage)
	}
	if s.DailyCalls < 1 {
		return s, fmt.Errorf("%w: --daily-calls must be 1 or more; `thinklog distill off` stops distilling", errUsage)
	}
	return s, o.apply(cmd, &s)
}

// distillOffers offers to let servers distil, unless they do.
func (a *app) distillOffers(o setupOptions) []offer {
	now, _ := engine.DistillSettingsIn(o.Home) // doctor reports those that cannot be read
	if now.On || now.With != "" || !o.Hooks || o.NoCapture || o.namesDistill {
		return nil
	}
	return []offer{{
		question: fmt.Sprintf("Have each conversation's own client read it again afterwards, and note what lasts? That uses your quota, for at most %d calls a day.", now.DailyCalls),
		take:     func(context.Context, *engine.Engine) error { return a.startDistilling(o.Home, o.distilling) },
		later:    []advice{{"decisions and rules, drawn by your own model", "setup --distill"}},
	}}
}

func (a *app) startDistilling(home string, s engine.DistillSettings) error {
	if err := s.Save(home); err != nil {
		return fmt.Errorf("save the settings for distilling: %w", err)
	}
	fmt.Fprintf(a.err, "Distilling is on: running servers send each idle conversation, and the commits and thoughts, %s.\n"+
		"The daily budget is %s, which --daily-calls changes. `thinklog doctor` shows what was spent, and `thinklog distill off` stops it.\n",
		destination(s), count(s.DailyCalls, "call", "calls"))
	return nil
}

func destination(s engine.DistillSettings) string {
	if s.With == "" {
		return "to the client that was used"
	}
	return "to " + modelName(s.With)
}

func (a *app) stopDistilling() error {
	s, _ := engine.DistillSettingsIn(a.config.Home) // those that cannot be read are replaced
	s.On = false
	if err := s.Save(a.config.Home); err != nil {
		return fmt.Errorf("save the settings for distilling: %w", err)
	}
	_, err := fmt.Fprintln(a.out, "Servers no longer distil. What was distilled stays, and `thinklog distill` still works by hand.")
	return err
}

// checkDistilling is doctor's report on the budget, and on the models that servers are waiting for.
func (a *app) checkDistilling(e *engine.Engine) []check {
	s, err := engine.DistillSettingsIn(a.config.Home)
	if err != nil {
		problem, fix, _ := strings.Cut(err.Error(), "; ")
		return []check{failed("distill", problem, fix)}
	}
	if !s.On {
		return []check{{Name: "distill", OK: true, Detail: "off; `thinklog setup --distill` lets your own model note what lasts"}}
	}
	d := e.Distiller(caller(), models{})
	today, used := d.SpentToday(), headless.Clients()
	if s.With != "" {
		used = []string{s.With}
	}
	checks := []check{{Name: "distill", OK: true, Detail: fmt.Sprintf("on, %s; today %d of %s, with %d characters sent and %d received",
		destination(s), today.Calls, count(s.DailyCalls, "call", "calls"), today.Sent, today.Received)}}
	for _, with := range used {
		if setback, hasFailed := d.Setback(with); hasFailed {
			checks = append(checks, failed("distill", fmt.Sprintf("%s failed: %s", modelName(with), setback.Problem),
				"servers try again from "+minute(setback.Retry)+" UTC; thinklog distill does at once, and shows what was printed"))
		}
	}
	return checks
}
