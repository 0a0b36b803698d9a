package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/headless"
	"github.com/thinklog/thinklog/engine"
)

// fewCalls is how many calls distill makes without asking.
const fewCalls = 10

type distillOptions struct {
	modelFlags
	engine.Filter
	dryRun, undo, yes bool
}

func (a *app) distillCommand() *cobra.Command {
	var o distillOptions
	cmd := &cobra.Command{
		Use:   "distill [off]",
		Short: "Have your language model say what lasts of the turns, commits and thoughts",
		Long: "Send what is pending to a language model, and record what later work must respect: new thoughts from turns and\n" +
			"commits, and cues, kinds and links for the thoughts that nobody linked. A conversation goes to the client in which it\n" +
			"took place, without tools or hooks, and uses your quota there. `thinklog setup --distill` lets running servers\n" +
			"do this within a daily budget, and `thinklog distill off` stops that.",
		Example: `  thinklog distill --dry-run
  thinklog distill --project billing-api --since 30d
  thinklog distill --with 'ollama run qwen3'
  thinklog distill --undo`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"off"},
	}
	addFilter(cmd, &o.Filter)
	o.add(cmd)
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "only print what would be sent")
	cmd.Flags().BoolVar(&o.undo, "undo", false, "take back all that your last run added")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask before a large backlog")
	cmd.RunE = a.withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
		ctx, stop := interruptible()
		defer stop()
		if len(args) > 0 && args[0] != "off" {
			return fmt.Errorf("%w: the only argument is `off`; `thinklog setup --distill` turns it on", errUsage)
		}
		others := o.dryRun || o.Filter != engine.Filter{} || o.modelFlags != modelFlags{}
		if (o.undo || len(args) > 0) && others || o.undo && len(args) > 0 {
			return fmt.Errorf("%w: `distill off` and `distill --undo` take no other flags", errUsage)
		}
		d := e.Distiller(caller(), models{})
		d.OnWait = func() { fmt.Fprintln(a.err, "Another process is distilling. Waiting for its call to end.") }
		switch {
		case len(args) > 0:
			return a.stopDistilling()
		case o.undo:
			return a.undoDistilling(ctx, e, d)
		}
		return a.distill(ctx, e, d, cmd, o)
	})
	return cmd
}

func (a *app) distill(ctx context.Context, e *engine.Engine, d *engine.Distiller, cmd *cobra.Command, o distillOptions) error {
	settings, err := engine.DistillSettingsIn(a.config.Home)
	if err != nil {
		return err
	}
	if err := o.apply(cmd, &settings); err != nil {
		return err
	}
	plan, err := d.Plan(ctx, o.Filter, settings.With)
	if err != nil {
		return err
	}
	stranded := strandedError(plan.Stranded)
	if len(plan.Calls) == 0 {
		if stranded == nil {
			fmt.Fprintln(a.out, "Nothing is pending.")
		}
		return stranded
	}
	a.describePlan(plan)
	if stranded != nil {
		defer fmt.Fprintf(a.err, "⚠ %v\n", stranded)
	}
	if o.dryRun {
		return a.printPrompts(ctx, d, plan)
	}
	if len(plan.Calls) > fewCalls && !o.yes {
		if err := a.confirm(fmt.Sprintf("Make %d calls?", len(plan.Calls)), "nothing was sent"); err != nil {
			return err
		}
	}
	progress := distillProgress{app: a, planned: len(plan.Calls)}
	err = d.Run(ctx, plan, settings, progress.report)
	progress.sumUp()
	if ctx.Err() != nil {
		return errors.New("interrupted: what was distilled is kept, and the rest is still pending")
	}
	a.embedWhatIsMissing(ctx, e)
	return cmp.Or(err, progress.failure)
}

// describePlan says which model gets how much of which project.
func (a *app) describePlan(plan engine.DistillPlan) {
	parts := map[string]engine.DistillPlan{}
	for _, c := range plan.Calls {
		key := c.Project + ", with " + modelName(c.With)
		parts[key] = engine.DistillPlan{Calls: append(parts[key].Calls, c)}
	}
	fmt.Fprintf(a.err, "Distilling what is pending takes %s:\n", count(len(plan.Calls), "call", "calls"))
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		fmt.Fprintf(a.err, "  %s: %s in %s\n", key, contents(parts[key].Total()), count(len(parts[key].Calls), "call", "calls"))
	}
}

func contents(c engine.DistillCall) string {
	parts := []string{count(c.Turns, "turn", "turns"), count(c.Commits, "commit", "commits"), count(c.Thoughts, "thought", "thoughts")}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, "0 ") }), ", ")
}

// strandedError says which entries go to no model by default, or is nil.
func strandedError(byClient map[string]int) error {
	var parts []string
	for _, client := range slices.Sorted(maps.Keys(byClient)) {
		where := fmt.Sprintf("from %q, which cannot be run without tools", shorten(client))
		if client == "" {
			where = "of projects that have had no conversation in a client that can be run"
		}
		parts = append(parts, count(byClient[client], "entry ", "entries ")+where)
	}
	if parts == nil {
		return nil
	}
	return fmt.Errorf("still pending: %s. To send them elsewhere, give --with a command or one of: %s", strings.Join(parts, "; "), strings.Join(headless.Clients(), ", "))
}

func (a *app) printPrompts(ctx context.Context, d *engine.Distiller, plan engine.DistillPlan) error {
	for _, c := range plan.Calls {
		prompt, err := d.Prompt(ctx, c)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(a.out, prompt); err != nil {
			return err
		}
	}
	fmt.Fprintln(a.err, "Nothing was sent. In a real run, a later call also shows thoughts that the earlier ones have added.")
	return nil
}

func (a *app) undoDistilling(ctx context.Context, e *engine.Engine, d *engine.Distiller) error {
	u, err := d.Undo(ctx)
	if err != nil {
		return err
	}
	defer a.embedWhatIsMissing(ctx, e)
	for _, line := range u.Thoughts {
		fmt.Fprintln(a.out, line)
	}
	_, err = fmt.Fprintf(a.out, "Took back the run of %s UTC: %s, and what it said of %s. Servers will not read its entries again, but `thinklog distill` may.\n",
		minute(u.Began), count(len(u.Thoughts), "new thought", "new thoughts"), count(u.Notes, "other", "others"))
	return err
}

// embedWhatIsMissing is for thoughts whose cues have changed. The command has succeeded, whatever comes of it.
func (a *app) embedWhatIsMissing(ctx context.Context, e *engine.Engine) {
	defer a.finish(ctx, e)
	if err := a.embedIfBehind(ctx, e); err != nil {
		fmt.Fprintf(a.err, "thinklog: some thoughts are found by their words only: %v\n", err)
	}
}

// distillProgress prints each call as it ends, and adds them up.
type distillProgress struct {
	*app
	planned, added, ended, succeeded int
	total                            engine.Distilled
	failure                          error
}

func (p *distillProgress) report(r engine.Distilled) {
	t := &p.total
	t.Calls, t.Sent, t.Received = t.Calls+1, t.Sent+r.Sent, t.Received+r.Received
	t.Described, t.Refused = t.Described+r.Described, t.Refused+r.Refused
	p.added, p.ended = p.added+len(r.Added), p.ended+len(r.Ended)
	fmt.Fprintf(p.err, "Call %d of %d: %s of %s\n", t.Calls, p.planned, contents(r.Call), r.Project)
	for _, line := range slices.Concat(r.Added, r.Ended) {
		fmt.Fprintln(p.out, line)
	}
	for _, c := range r.Waiting {
		fmt.Fprintf(p.out, "⚠ #%d would replace #%d, which still holds. To accept that: thinklog review --keep %[1]d\n", c.New, c.Old)
	}
	switch {
	case r.Changed:
		fmt.Fprintln(p.err, "⚠ Some of those were erased or changed meanwhile, so the answer was dropped. The others are still pending.")
	case r.Err != nil:
		fmt.Fprintf(p.err, "⚠ %s failed: %v\n", modelName(r.With), r.Err)
		if f, ok := errors.AsType[*headless.Failure](r.Err); ok && f.Output != "" {
			fmt.Fprintf(p.err, "  It said: %s\n", f.Output)
		}
		p.failure = errors.New("not everything was distilled: the rest is still pending, and the next run takes it")
	default:
		p.succeeded++
	}
}

func (p *distillProgress) sumUp() {
	t := p.total
	fmt.Fprintf(p.out, "Added %s, described %d, and ended %d. That took %s, with %d characters sent and %d received.\n",
		count(p.added, "thought", "thoughts"), t.Described, p.ended, count(t.Calls, "call", "calls"), t.Sent, t.Received)
	if t.Refused > 0 {
		fmt.Fprintf(p.out, "Left out %s of the answers that failed a check, such as a rule without the user's words or a link to what was not shown.\n", count(t.Refused, "part", "parts"))
	}
	if p.succeeded > 0 {
		fmt.Fprintln(p.out, "`thinklog distill --undo` takes this run back.")
	}
}
