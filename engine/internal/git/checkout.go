package git

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"
)

// UnknownBranch stands for a branch that only git could have named. It is what the file HEAD says in a repository
// that keeps its references in tables, and no real branch can have this name.
const UnknownBranch = ".invalid"

// Dir is the git folder of one working copy. Its methods read only settings and references, for which git runs no other program.
// They name the folder to git, so git never takes a repository further up for it, and also answers for one that another user owns.
type Dir string

// patience is how long a thought may wait for git, which normally answers in milliseconds.
const patience = 3 * time.Second

func (d Dir) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := command(ctx, string(d), append([]string{"--git-dir=" + string(d)}, args...))
	cmd.WaitDelay = patience // git may be a script, whose children would keep its output open
	out, err := cmd.Output()
	return string(out), err
}

// lookUp runs a command that prints one line, or exits with 1 if there is nothing to print.
func (d Dir) lookUp(args ...string) (string, error) {
	out, err := d.run(args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSuffix(out, "\n"), err
}

// Branch returns the branch that is checked out, or "" for a detached HEAD.
func (d Dir) Branch() (string, error) {
	ref, err := d.lookUp("symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Commit returns the hash of the commit that is checked out, or "" before the first commit.
func (d Dir) Commit() (string, error) { return d.lookUp("rev-parse", "--quiet", "--verify", "HEAD") }

// Setting is one value in git's configuration.
type Setting struct {
	Key, Value string
	File       string // the file that it is in
	Own        bool   // it belongs to the repository or the worktree, and not to the user or the system
}

// Settings returns what git's configuration files hold for this working copy, in the order in which git reads it.
// It leaves out settings from the environment, which would make the answer depend on who asks.
func (d Dir) Settings() (settings []Setting, err error) {
	out, err := d.run("config", "--list", "--null", "--show-scope", "--show-origin")
	isRepository := false
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		scope := fields[0]
		file, isFile := strings.CutPrefix(fields[1], "file:")
		key, value, _ := strings.Cut(fields[2], "\n")
		if isFile && scope != "command" {
			settings = append(settings, Setting{Key: key, Value: value, File: file, Own: scope == "local" || scope == "worktree"})
		}
		isRepository = isRepository || scope == "local"
	}
	if !isRepository { // git then lists the user's settings, and reports no error
		return nil, cmp.Or(err, errors.New("git does not take this folder for a repository"))
	}
	return settings, err
}
