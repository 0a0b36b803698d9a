package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/thinklog/thinklog/engine"
)

// fromGit is the value of --from that names a branch's commits.
const fromGit = "git"

// importCommits imports the commits of the working copy that paths names or, without paths, of the current one.
func (a *app) importCommits(ctx context.Context, e *engine.Engine, o importOptions, paths []string) (err error) {
	q := engine.Commits{Dir: a.config.Dir, DryRun: o.dryRun, Progress: a.progressOf("Reading commits")}
	if len(paths) > 1 {
		return fmt.Errorf("%w: --from git reads one working copy at a time", errUsage)
	}
	if len(paths) == 1 {
		if _, err := os.Stat(paths[0]); err != nil {
			return fmt.Errorf("%w: name the folder of a working copy", err)
		}
		if q.Dir, err = filepath.Abs(paths[0]); err != nil {
			return err
		}
	}
	c := caller()
	if o.namesProject {
		c.Project = a.config.Project
	}
	counts, err := e.ImportCommits(ctx, c, q)
	if err != nil {
		return err
	}
	if counts.Added+counts.Known+counts.LeftOut == 0 {
		fmt.Fprintln(a.err, "No commit of this branch has a body below its subject.")
	}
	if counts.LeftOut > 0 {
		fmt.Fprintln(a.err, "A commit is left out if its message was erased: in this project, or with a whole project that had it too.")
	}
	return a.finishImport(ctx, e, counts, o.dryRun)
}
