package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) syncCommand() *cobra.Command {
	var q engine.Sync
	var list, forget bool
	var tokenFile string
	cmd := &cobra.Command{
		Use:   "sync [TARGET]",
		Short: "Exchange entries with a folder or a server",
		Long: "Exchange entries, in both directions, with a folder that git, Syncthing or Dropbox carries, or with a thinklog server.\n" +
			"A folder within a project takes what lasts and the workflows, of that project and its current branch.\n" +
			"Any other target takes all projects. A target remembers the flags that chose what it takes.\n" +
			"A server's token is read from $THINKLOG_TOKEN or --token-file. Without TARGET, it syncs with the kept targets.",
		Example: `  thinklog sync ~/Dropbox/thinklog --keep
  thinklog sync .thinklog
  thinklog sync https://thinklog.example.com --project billing-api --token-file token.txt --keep
  thinklog sync --list`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.RunE = a.withEngine(func(_ context.Context, e *engine.Engine, args []string) (err error) {
		ctx, stop := interruptible()
		defer stop()
		selects := len(q.Projects)+len(q.Branches) > 0 || q.AllProjects || q.DecisionsOnly || q.Everything || q.Turns || q.Keep || tokenFile != ""
		q.Target, q.Warn = optional(args), a.warn
		switch {
		case list && (len(args) > 0 || forget), (list || forget) && (selects || q.DryRun || q.AcceptErasures):
			return fmt.Errorf("%w: --list takes no target, --forget takes one, and neither goes with other flags", errUsage)
		case list:
			return a.listTargets(ctx, e)
		case len(args) == 0 && (selects || forget):
			return fmt.Errorf("%w: name the target: a folder, or a server's URL", errUsage)
		case len(args) == 0:
			return a.syncKept(ctx, e, q)
		case slices.Contains([]string{"list", "status", "forget", "keep", "help", "push", "pull", "all"}, q.Target):
			return fmt.Errorf("%w: sync has no subcommands; for a folder of that name, write ./%s", errUsage, q.Target)
		case forget:
			if err = e.ForgetTarget(q.Target); err == nil {
				fmt.Fprintln(a.out, "That target is not kept, and has its default flags again. What was exchanged stays on both sides.")
			}
			return err
		case slices.ContainsFunc(q.Projects, func(value string) bool { return strings.TrimSpace(value) == "" }):
			return fmt.Errorf("%w: --project is empty: give it a value, or leave it out", errUsage)
		case slices.Contains(q.Branches, ""):
			return fmt.Errorf("%w: --branch is empty: give it a value, or leave it out", errUsage)
		}
		for i := range q.Projects {
			q.Projects[i] = projectValue(q.Projects[i])
		}
		if q.Token, err = readToken(tokenFile); err != nil {
			return err
		}
		synced, err := a.sync(ctx, e, q)
		if a.json && (err == nil || didSomething(synced)) {
			return cmp.Or(err, printJSON(a.out, synced))
		}
		return err
	})
	flags := cmd.Flags()
	flags.StringArrayVar(&q.Projects, "project", nil, "only this project, by `name` or path; may be repeated")
	flags.BoolVar(&q.AllProjects, "all-projects", false, "every project, even for a folder within a project")
	flags.BoolVar(&q.DecisionsOnly, "decisions-only", false, "send only decisions, with their workflows, replacements and outcomes")
	flags.BoolVar(&q.Everything, "everything", false, "send a folder within a project also the thoughts that do not last")
	flags.StringArrayVar(&q.Branches, "branch", nil, "this once, also send a folder within a project the entries of the branch of this `name`; may be repeated")
	flags.BoolVar(&q.Turns, "turns", false, "also send the turns and summaries of conversations")
	flags.BoolVar(&q.AcceptErasures, "accept-erasures", false, "also erase this journal's own entries that another journal has erased, without asking")
	flags.BoolVar(&q.DryRun, "dry-run", false, "count, but change nothing on either side")
	flags.StringVar(&tokenFile, "token-file", "", "read the server's token from this `file`, or - for stdin")
	flags.BoolVar(&q.Keep, "keep", false, "remember the target and its token, so that running servers repeat this sync")
	flags.BoolVar(&list, "list", false, "list the kept targets")
	flags.BoolVar(&forget, "forget", false, "stop keeping TARGET, and forget its flags")
	a.addNoRedact(cmd)
	a.addJSON(cmd)
	return cmd
}

// readToken never takes the token from the command line, which other users can see.
func readToken(file string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv("THINKLOG_TOKEN")), nil
	}
	source := os.Stdin
	if file != "-" {
		var err error
		if source, err = os.Open(file); err != nil { // the message leaves the name out, in case that is the token itself
			return "", fmt.Errorf("cannot read the file that --token-file names: %w", errors.Unwrap(err))
		}
		defer source.Close()
	}
	token, err := io.ReadAll(io.LimitReader(source, 4096))
	return strings.TrimSpace(strings.TrimPrefix(string(token), "\ufeff")), err
}

// sync prints what was done, unless the answer is to be JSON.
func (a *app) sync(ctx context.Context, e *engine.Engine, q engine.Sync) (engine.Synced, error) {
	synced, err := e.Sync(ctx, q)
	if err != nil && synced.Kept {
		err = fmt.Errorf("%w\nThe target is kept, and running servers will try again; --forget stops that", err)
	}
	if !a.json && (err == nil || didSomething(synced)) {
		a.printSynced(synced, q)
	}
	if synced.Received > 0 && !q.DryRun {
		a.noteBacklog(ctx, e)
	}
	return synced, err
}

func didSomething(s engine.Synced) bool { return s.Received+s.Sent+s.Erased > 0 }

func (a *app) printSynced(s engine.Synced, q engine.Sync) {
	received, sent, erased := "received", "sent", "erased"
	if q.DryRun {
		received, sent, erased = "would receive", "send", "erase"
	}
	line := fmt.Sprintf("%s: %s %s, %s %d", s.Target, received, count(s.Received, "entry", "entries"), sent, s.Sent)
	if len(s.Projects) > 0 {
		line += " (of " + oneLine(s.Projects) + ")"
	}
	if s.SentErased > 0 {
		line += fmt.Sprintf(", %d of them as erased", s.SentErased)
	}
	if s.Erased > 0 {
		line += fmt.Sprintf(", %s %d here", erased, s.Erased)
	}
	fmt.Fprintln(a.out, line+".")
	if s.LeftOut > 0 {
		fmt.Fprintf(a.err, "Left out %s of other projects; --project or --all-projects takes those.\n", count(s.LeftOut, "entry", "entries"))
	}
	if s.Takes != "everything" && s.Sent > s.SentErased {
		fmt.Fprintf(a.err, "This target takes %s.\n", s.Takes)
	}
	if s.OtherBranches > 0 {
		fmt.Fprintf(a.err, "Held back %s of other branches, or of files that this one does not have.\n", count(s.OtherBranches, "entry", "entries"))
	}
	if len(s.Branches) > 0 {
		fmt.Fprintf(a.err, "Not known to be merged: %s. --branch NAME sends a branch's entries all the same.\n", oneLine(s.Branches))
	}
	if s.Kept {
		fmt.Fprintln(a.err, "thinklog now repeats this sync while an editor or a server has it running. `thinklog doctor` shows how it goes.")
	}
	if s.Kept && q.AcceptErasures {
		fmt.Fprintln(a.err, "They do not accept erasures of what this journal wrote: doctor lists those for you.")
	}
	printWaiting(a.out, s.Waiting, s.WaitingPreview)
}

func printWaiting(out *screen, entries int, preview []string) {
	if entries > 0 {
		fmt.Fprintf(out, "⚠ Another journal, or this one before a restore, has erased %s that this one wrote. The text is no longer shared, and --accept-erasures removes it here too:\n",
			count(entries, "entry", "entries"))
		printPreview(out, entries, preview)
	}
}

// syncKept also deals with the erasures that came to a server, which has no target.
func (a *app) syncKept(ctx context.Context, e *engine.Engine, q engine.Sync) error {
	targets, err := e.SyncTargets(ctx)
	type result struct {
		engine.Synced
		Error string `json:"error,omitempty"`
	}
	all, out := []result{}, a.out
	for _, t := range targets {
		q.Target = t.Target
		synced, syncErr := a.sync(ctx, e, q)
		one := result{Synced: synced}
		if syncErr != nil {
			one.Target, one.Error = t.Target, syncErr.Error()
		}
		all, err = append(all, one), errors.Join(err, syncErr)
	}
	if a.json {
		out, err = a.err, errors.Join(err, printJSON(a.out, all))
	}
	if len(targets) > 0 && (!q.AcceptErasures || q.DryRun) {
		return err
	}
	waiting, acceptErr := e.AcceptErasures(ctx, !q.AcceptErasures || q.DryRun)
	err = errors.Join(err, acceptErr)
	switch {
	case err != nil || len(targets) > 0 && waiting.Entries == 0:
	case q.AcceptErasures && !q.DryRun:
		fmt.Fprintf(out, "Erased %s.\n", count(waiting.Entries, "entry", "entries"))
	case waiting.Entries > 0:
		printWaiting(out, waiting.Entries, waiting.Preview)
	default:
		return fmt.Errorf("%w: no target is kept: name a folder, or a server's URL", errUsage)
	}
	return err
}

func (a *app) listTargets(ctx context.Context, e *engine.Engine) error {
	targets, err := e.SyncTargets(ctx)
	switch {
	case a.json:
		return cmp.Or(err, printJSON(a.out, targets))
	case len(targets) == 0 && err == nil:
		fmt.Fprintln(a.err, "No target is kept. `thinklog sync TARGET --keep` keeps one.")
		return nil
	}
	rows := [][]string{{"TARGET", "PROJECTS", "SENDS", "LAST SUCCESS (UTC)", "ERROR"}}
	for _, t := range targets {
		rows = append(rows, []string{t.Target, cmp.Or(strings.Join(t.Projects, ", "), "(all)"), t.Sends, minute(t.LastSuccess), cmp.Or(t.Error, "-")})
	}
	return cmp.Or(err, a.out.table(rows))
}
