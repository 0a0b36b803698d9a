package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/engine"
)

type check = clients.Check

func failed(name, detail, fix string) check { return check{Name: name, Detail: detail, Fix: fix} }

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation",
		Long: "Check the home, the journal, the index, the model, kept syncs, distilling, this folder's project, and each client's entry,\n" +
			"with a real handshake with the program that it names. Each problem comes with its fix.",
		Example: "  thinklog doctor",
		Args:    cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			journal := a.checkJournal(ctx, e) // first, because it creates the files of a new home
			return a.report(slices.Concat([]check{checkHome(a.config.Home), checkPermissions(a.config.Home)}, journal, a.checkCapture(ctx, e), a.checkDistilling(e), a.checkClients(ctx)))
		}),
	}
	a.addJSON(cmd)
	return cmd
}

func (a *app) report(checks []check) error {
	problems := 0
	for _, c := range checks {
		mark := "ok  "
		if !c.OK {
			mark, problems = "FAIL", problems+1
		}
		if !a.json {
			fmt.Fprintf(a.out, "%s  %s: %s\n", mark, c.Name, c.Detail)
		}
		if !a.json && c.Fix != "" {
			fmt.Fprintf(a.out, "      fix: %s\n", c.Fix)
		}
	}
	if a.json {
		if err := printJSON(a.out, checks); err != nil {
			return err
		}
	}
	if problems > 0 {
		return fmt.Errorf("found %s", count(problems, "problem", "problems"))
	}
	return nil
}

func checkHome(home string) check {
	_ = os.MkdirAll(home, 0o700) // if it fails, so does the probe
	probe, err := os.CreateTemp(home, "doctor-")
	if err == nil {
		_, err = probe.WriteString("probe")
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		return failed("home", fmt.Sprintf("cannot write in %s: %v", home, err), "make it a writable folder with free space, or choose another with --home")
	}
	return check{Name: "home", OK: true, Detail: home}
}

func checkPermissions(home string) check {
	if runtime.GOOS == "windows" {
		return check{Name: "permissions", OK: true, Detail: "not checked on Windows"}
	}
	for _, path := range []string{home, filepath.Join(home, journalFile), filepath.Join(home, journalFile+"-wal"), filepath.Join(home, "index"), filepath.Join(home, databaseFile)} {
		info, err := os.Stat(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return failed("permissions", err.Error(), "make "+home+" a folder of your own")
		}
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			return failed("permissions", fmt.Sprintf("%s is open to other users (mode %o)", path, info.Mode().Perm()), fmt.Sprintf("chmod -R go-rwx %q", home))
		}
	}
	return check{Name: "permissions", OK: true, Detail: "only you can read the journal"}
}

func (a *app) checkJournal(ctx context.Context, e *engine.Engine) []check {
	if err := e.Ready(ctx); err != nil {
		problem, fix, _ := strings.Cut(err.Error(), "; ") // the engine's errors end with what to do
		return []check{failed("journal", problem, cmp.Or(fix, "choose another folder with --home"))}
	}
	status, err := e.Status(ctx)
	checks := []check{
		{Name: "journal", OK: true, Detail: count(status.Entries, "entry", "entries") + " in " + e.Location() + ", in a format that this release knows"},
		{Name: "index", OK: true, Detail: "every entry can be found"},
	}
	if err == nil {
		err = e.Finish(ctx, time.Second)
	}
	if err != nil {
		checks[1] = failed("index", err.Error(), "thinklog reindex")
	} else if status.Unsearchable > 0 {
		checks[1] = failed("index", fmt.Sprintf("%d entries were not indexed", status.Unsearchable), "thinklog reindex, or leave a server running")
	}
	checks = append(append(checks, checkModel(ctx, e)), checkSyncs(ctx, e)...)
	if status.ErasePending {
		checks = append(checks, failed("erasure", "an erase was cut short, and its text may still be on disk", "run the same thinklog erase again"))
	}
	project, err := e.CurrentProject(ctx, caller())
	switch {
	case err != nil:
		return append(checks, failed("project", err.Error(), "thinklog verify"))
	case project == "unfiled":
		project += " (this folder is no project; run from a codebase, or set THINKLOG_PROJECT)"
	}
	return append(checks, checkProjects(ctx, e, project)...)
}

// checkProjects reports on the current project, and on any that seems to hold two codebases.
func checkProjects(ctx context.Context, e *engine.Engine, current string) []check {
	doubts, err := e.ProjectDoubts(ctx, caller())
	if err != nil {
		return []check{failed("project", err.Error(), "thinklog verify")}
	}
	if doubts.Left != "" {
		current += fmt.Sprintf(" (it was a part of %q until it got another remote; if they are one codebase, `thinklog projects merge` joins them)", doubts.Left)
	}
	checks := []check{{Name: "project", OK: true, Detail: current}}
	if folder, _ := e.UnsyncedFolder(ctx, caller()); folder != "" { // the check above has read the journal
		checks = append(checks, check{Name: "sync", OK: true, Detail: "this repository has a team's journal, which is not taken in yet; `thinklog " + takeIn(folder) + "` does that, and shares your own decisions there"})
	}
	for _, mix := range doubts.Mixes {
		checks = append(checks, failed("project", fmt.Sprintf("%q seems to hold two codebases: %s", mix.Project, mix.Reason),
			"run thinklog projects detach in "+mix.Folder+", and if they are one after all, then thinklog projects merge"))
	}
	return checks
}

func checkModel(ctx context.Context, e *engine.Engine) check {
	s, err := e.Model().Status(ctx)
	switch {
	case err != nil:
		return failed("model", err.Error(), "thinklog reindex")
	case !s.Installed:
		return check{Name: "model", OK: true, Detail: noModel}
	case s.Problem != "":
		return failed("model", s.Problem+"; recall goes by words only", installCommand(s)+", or thinklog model remove")
	case s.Damaged:
		return failed("model", "some vectors are damaged or out of date; "+embedded(s), installCommand(s))
	}
	return check{Name: "model", OK: true, Detail: s.Name + "; " + embedded(s)}
}

func (a *app) checkClients(ctx context.Context) []check {
	env, err := clientEnv()
	if err != nil {
		return []check{failed("clients", err.Error(), "set HOME")}
	}
	checks := clients.Diagnose(ctx, env, a.config.Home)
	saved, _ := rememberedDatabase(a.config.Home) // if it cannot be read, the variable is all that works
	if a.database == nil && cmp.Or(saved, noDatabase) != cmp.Or(a.config.Database, noDatabase) && clients.AnyGoesByTheHome(env) {
		checks = append(checks, failed("clients", "THINKLOG_DATABASE names another journal than the home does, and clients go by the home",
			"unset the variable, or run thinklog setup, which saves its value in the home for every client"))
	}
	if checks == nil {
		return []check{{Name: "clients", OK: true, Detail: "none was found; `thinklog setup CLIENT` registers with one"}}
	}
	return checks
}

// checkSyncs is doctor's report on the kept targets, and on erasures that wait.
func checkSyncs(ctx context.Context, e *engine.Engine) (checks []check) {
	targets, err := e.SyncTargets(ctx)
	if err != nil {
		checks = append(checks, failed("sync", err.Error(), "thinklog sync TARGET --keep"))
	}
	for _, t := range targets {
		c := check{Name: "sync", OK: t.Error == "", Detail: t.Target + " has never succeeded"}
		if !t.LastSuccess.IsZero() {
			c.Detail = t.Target + ", last success " + minute(t.LastSuccess) + " UTC"
		}
		if !c.OK {
			c.Detail += "; at " + minute(t.LastAttempt) + " UTC: " + t.Error
			c.Fix = "mend that and run thinklog sync, or stop it with thinklog sync TARGET --forget"
		}
		checks = append(checks, c)
	}
	waiting, _ := e.AcceptErasures(ctx, true) // the check of the journal reports a failure
	if waiting.Entries > 0 {
		checks = append(checks, failed("sync", "another journal has erased "+count(waiting.Entries, "entry", "entries")+" that this one still has",
			"thinklog sync lists them, and thinklog sync --accept-erasures erases them"))
	}
	return checks
}
