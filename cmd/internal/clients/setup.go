package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/store/lazy"
)

// ErrUsage is wrapped by the errors that come from a wrong command line.
var ErrUsage = errors.New("wrong usage")

// ErrNoClient is wrapped by the error for a machine that has none.
var ErrNoClient = errors.New("found no installed client")

// Options are the arguments of `thinklog setup`.
type Options struct {
	Env Env
	// Binary and Home are the absolute paths of thinklog and of its home folder.
	Binary, Home string
	// Clients holds values of Names. If it is empty, Setup offers the installed ones.
	Clients []string
	// Print shows the entries and writes nothing. Remove takes entries and hooks
	// out. Hooks adds the hooks. Yes answers Setup's question.
	Print, Remove, Hooks, Yes bool
	// NoCapture leaves out the hooks that record turns, and takes out those that are there.
	NoCapture bool
	// Agreed, if set, is called once the user has agreed, before the first file is written.
	Agreed func() error
	// In answers the question. Out receives results, and Err everything else.
	In       io.Reader
	Out, Err io.Writer
}

// captureNotice comes before the user is asked to agree.
const captureNotice = `The hooks capture your conversations. Of each turn, the journal stores your request, the
agent's closing answer, the names of the changed files, and each failed command with its error.
A conversation that you go on with is stored from its start. New commits are stored too.
Credentials are redacted. A turn is searched only in its own project, and is not synced unless you ask.
  thinklog capture off          stops this in one project
  thinklog setup --no-capture   stops it everywhere
  thinklog erase                deletes what was stored

`

// Setup registers thinklog with clients, or removes it from them. Each file is
// replaced atomically, after a backup, and only if it has to change. A client
// that fails is reported on Err with the text to paste; Setup goes on with the
// others and then returns an error.
func Setup(o Options) error {
	if !filepath.IsAbs(o.Env.UserHome) {
		return errors.New("cannot find the clients' settings without a home folder: set HOME (USERPROFILE on Windows)")
	}
	chosen, err := o.candidates()
	if err != nil {
		return err
	}
	if err := o.checkTarget(); err != nil {
		return err
	}
	if len(chosen) == 0 {
		missing := "a thinklog entry"
		if o.onlyStopsCapture() {
			missing = "thinklog's hooks, so no turns are recorded"
		}
		fmt.Fprintf(o.Err, "No client has %s. Nothing was changed.\n", missing)
		return nil
	}
	if o.Hooks && !o.NoCapture && !o.Remove {
		fmt.Fprint(o.Err, captureNotice)
	}
	if len(o.Clients) == 0 && !o.Yes && !o.Print && !o.onlyStopsCapture() {
		if agreed, err := o.confirm(chosen); !agreed {
			return err
		}
	}
	if o.Agreed != nil {
		if err := o.Agreed(); err != nil {
			return err
		}
	}

	var failed []string
	var changed bool
	for _, c := range chosen {
		for _, ch := range o.changes(c) {
			wrote, err := o.apply(ch)
			if err != nil {
				failed = append(failed, ch.label)
				o.reportFailure(ch, err)
			}
			changed = changed || wrote
			if err != nil && !o.Remove {
				break // hooks and permissions are for an entry that works
			}
		}
		o.warnIfDisabled(c)
		o.confirmNoCapture(c)
	}
	if changed {
		fmt.Fprintln(o.Err, "Restart the clients for this to take effect. `thinklog doctor` checks the result.")
	}
	if len(failed) > 0 {
		return fmt.Errorf("setup failed for %s: see the cause above", strings.Join(failed, ", "))
	}
	return nil
}

// temporaryBinary matches the go command's work folders and its build cache.
var temporaryBinary = lazy.Regexp(`/go-build\d+/|/go-build/[0-9a-f]{2}/|/[0-9a-f]{2}/[0-9a-f]{64}-d/`)

// checkTarget refuses paths that will not work when a client uses them later.
func (o Options) checkTarget() error {
	if o.Remove {
		return nil
	}
	slashed := func(path string) string { return strings.ReplaceAll(path, `\`, "/") }
	binary, cache := slashed(o.Binary), strings.TrimRight(slashed(o.Env.get("GOCACHE")), "/")
	if temporaryBinary().MatchString(binary) || cache != "" && strings.HasPrefix(binary, cache+"/") {
		return fmt.Errorf("%s is a temporary binary from `go run`, and Go will delete it: "+
			"install thinklog with `go install ./cmd/thinklog` or unpack a release, then run setup from that binary", o.Binary)
	}
	for _, path := range []string{o.Binary, o.Home} {
		if !utf8.ValidString(path) {
			return fmt.Errorf("%q is not valid UTF-8, so a settings file cannot hold it: use another folder", path)
		}
		if !filepath.IsAbs(path) && !strings.HasPrefix(slashed(path), "/") {
			return fmt.Errorf("%q is not an absolute path, and clients start servers in any folder: give the whole path", path)
		}
	}
	return nil
}

// changes lists the files to edit for c. Hooks that exist follow the entry even
// without --hooks, or they would be left with an old binary or another journal.
func (o Options) changes(c client) []change {
	t := target{o.Binary, o.Home}
	if o.onlyStopsCapture() && c.mentionsHooks(o.Env) {
		return []change{c.hooksChange(o.Env, t, wanted{noCapture: true})}
	}
	first := c.file(o.Env)
	changes := []change{entryChange(c, first, t)}
	for _, path := range c.files(o.Env) {
		if path != first && c.registeredIn(path) {
			changes = append(changes, entryChange(c, path, t))
		}
	}
	if c.hooksFile != nil && (o.Hooks || (o.Remove || !o.Print) && c.mentionsHooks(o.Env)) {
		ch := c.hooksChange(o.Env, t, wanted{add: o.Hooks || o.Remove, noCapture: o.NoCapture})
		if ch.path == first {
			changes[0] = changes[0].and(ch)
		} else {
			changes = append(changes, ch)
		}
	}
	if c.name == hooks.Gemini && (exists(o.Env.policyFile()) || !o.Remove && !hasPolicy(o.Env)) {
		changes = append(changes, policyChange(o.Env))
	}
	return changes
}

func (o Options) apply(ch change) (changed bool, err error) {
	if o.Print {
		return false, o.print(ch)
	}
	edit, done, same := ch.add, "registered in", "already up to date in"
	if o.Remove {
		edit, done, same = ch.undo, "removed from", "nothing to remove from"
	}
	changed, backup, err := rewrite(ch.path, edit)
	if changed && o.Remove && ch.ownFile {
		backup, err = deleteEmptied(ch, backup)
	}
	switch {
	case err != nil:
		return false, err
	case !changed:
		fmt.Fprintf(o.Out, "%s: %s %s\n", ch.label, same, ch.path)
	case backup == "":
		fmt.Fprintf(o.Out, "%s: %s %s\n", ch.label, done, ch.path)
	default:
		fmt.Fprintf(o.Out, "%s: %s %s (backup: %s)\n", ch.label, done, ch.path, filepath.Base(backup))
	}
	if changed && !o.Remove && ch.notice != "" {
		fmt.Fprintf(o.Err, "%s: %s\n", ch.label, ch.notice)
	}
	return changed, nil
}

// deleteEmptied deletes a file of our own that holds nothing now, and its backup unless that has edits of the user's.
func deleteEmptied(ch change, backup string) (keptBackup string, err error) {
	if data, err := os.ReadFile(ch.path); err != nil || len(bytes.Trim(data, "{}"+blanks)) > 0 {
		return backup, err
	}
	if data, err := os.ReadFile(backup); err == nil && bytes.Equal(data, ch.snippet) && os.Remove(backup) == nil {
		backup = ""
	}
	return backup, os.Remove(ch.path)
}

// print keeps the heading out of Out, so that one client's snippet can be piped.
func (o Options) print(ch change) error {
	if !o.Remove {
		fmt.Fprintf(o.Err, "%s: merge this into %s\n", ch.label, ch.path)
		out := o.Out
		if ch.aside {
			out = o.Err
		}
		_, err := out.Write(ch.snippet)
		return err
	}
	s, err := readSnapshot(ch.path)
	if err != nil {
		return err
	}
	removed, err := ch.remove(s.data)
	if err != nil {
		return err
	}
	verdict := "would be removed from"
	if bytes.Equal(removed, s.data) {
		verdict = "nothing to remove from"
	}
	fmt.Fprintf(o.Out, "%s: %s %s\n", ch.label, verdict, ch.path)
	return nil
}

func (o Options) reportFailure(ch change, err error) {
	fmt.Fprintf(o.Err, "%s: left %s untouched: %v\n", ch.label, ch.path, err)
	if o.Remove {
		fmt.Fprintf(o.Err, "Fix that and run setup again, or delete what names %s from it by hand.\n", serverName)
		return
	}
	fmt.Fprintf(o.Err, "Fix that and run setup again, or merge this into it by hand:\n%s", ch.snippet)
}

// confirmNoCapture goes by the settings as they now are, since a hook within a script of the user's stays.
func (o Options) confirmNoCapture(c client) {
	switch {
	case !o.NoCapture || o.Print || c.hooksFile == nil:
	case HasHook(o.Env, c.name, hooks.TurnEnd):
		fmt.Fprintf(o.Err, "%s: turns are still recorded: delete `hook turn-end` from %s by hand.\n", c.name, c.hooksFile(o.Env))
	default:
		fmt.Fprintf(o.Err, "%s: no turns are recorded.\n", c.name)
	}
}

func (o Options) warnIfDisabled(c client) {
	if o.Remove || o.Print {
		return
	}
	if d, err := readDocument(c.file(o.Env)); err == nil {
		e, _ := c.entry(d)
		if e.enable != "" {
			fmt.Fprintf(o.Err, "%s: the entry is still switched off; to use it, %s.\n", c.name, e.enable)
		}
	}
}
