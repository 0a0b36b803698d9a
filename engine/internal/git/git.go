// Package git asks the user's git about a repository's settings and history. It only reads, and keeps git
// from reaching the network and from running any program that the repository's settings name.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/problem"
)

// Repository is a working copy. It is safe for concurrent use.
type Repository struct {
	ctx      context.Context // ends every command
	top      string
	branch   string   // that is checked out
	settings []string // arguments that come before every command
	shallow  []string // the commits at which a shallow clone's history is cut

	// User is who commits here. Its fields may be "".
	User Person
}

// Person is a commit's author or committer.
type Person struct{ Name, Email string }

// Is reports whether two people have the same name or the same address.
func (p Person) Is(other Person) bool {
	return p.Name != "" && p.Name == other.Name || p.Email != "" && strings.EqualFold(p.Email, other.Email)
}

// fixedSettings overrule those of the user's that would run a program, change what git prints, or make it fail.
var fixedSettings = []string{
	"-c", "core.fsmonitor=",
	"-c", "core.quotePath=true",
	"-c", "i18n.logOutputEncoding=UTF-8",
	"-c", "color.diff=never",
	"-c", "log.showSignature=false",
	"-c", "log.date=default",
	"-c", "diff.orderFile=" + os.DevNull,
}

// Open reads the settings of the working copy at top. gitDir is the folder that all its worktrees share, and branch is checked out.
func Open(ctx context.Context, top, gitDir, branch string) (*Repository, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, problem.NotFound("git was not found: install it, or add it to PATH")
	}
	r := &Repository{ctx: ctx, top: top, branch: branch, settings: slices.Clone(fixedSettings)}
	shallow, _ := os.ReadFile(filepath.Join(gitDir, "shallow")) // most clones have none
	r.shallow = strings.Fields(string(shallow))
	settings, err := r.run("", "config", "-z", "--list")
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		switch {
		case key == "user.name":
			r.User.Name = value
		case key == "user.email":
			r.User.Email = value
		case !strings.HasPrefix(key, "filter."):
		case strings.Contains(key, "="):
			return nil, problem.Denied("git's setting %s cannot be turned off, so git was not run: rename that filter", plain.Line(key, 80))
		default: // blame would pass the file through its filter
			r.settings = append(r.settings, "-c", key+"=")
		}
	}
	return r, err
}

// IsCut reports whether a shallow clone lacks a commit's parents. Such a commit seems to have written every line.
func (r *Repository) IsCut(hash string) bool { return slices.Contains(r.shallow, hash) }

// IsShallow reports whether any history is missing.
func (r *Repository) IsShallow() bool { return len(r.shallow) > 0 }

// overriding are the variables that would point git at another repository, as they do within its hooks, or change what a path means.
var overriding = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_SHALLOW_FILE GIT_GRAFT_FILE GIT_DIFF_OPTS
	GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_CONFIG`)

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	return command(ctx, r.top, slices.Concat(r.settings, args))
}

func command(ctx context.Context, dir string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = dir, new(bytes.Buffer)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(overriding, name)
	})
	// A partial clone would fetch what it lacks.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_FLUSH=0", "LC_ALL=C")
	return cmd
}

func (r *Repository) run(stdin string, args ...string) (string, error) {
	cmd := r.command(r.ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	return string(out), explain(cmd, args[0], err)
}

// explain gives git's own reason for a failure.
func explain(cmd *exec.Cmd, name string, err error) error {
	if err == nil {
		return nil
	}
	reason := cmd.Stderr.(*bytes.Buffer).String()
	if strings.Contains(reason, "promisor") {
		return errors.New("this partial clone lacks old versions of the file, and thinklog fetches nothing: run `git blame` on it once")
	}
	_, fatal, found := strings.Cut(reason, "fatal: ")
	if found {
		reason = fatal
	}
	return errors.New("git " + name + " failed: " + plain.Line(cmp.Or(reason, err.Error()), 300))
}

// literal returns the pathspecs that mean just these paths.
func literal(paths []string) (specs []string) {
	for _, path := range paths {
		specs = append(specs, ":(literal)"+path)
	}
	return specs
}
