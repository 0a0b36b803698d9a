package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) editCommand() *cobra.Command {
	var expires string
	cmd := &cobra.Command{
		Use:   "edit ID [TEXT]",
		Short: "Replace a thought",
		Long: "Record a thought that replaces another, and has its kind, tags, files and pin. Without TEXT, it opens the old text in $VISUAL or $EDITOR.\n" +
			"With -, it reads stdin. The old thought stays readable, and retracting the new one brings it back.",
		Example: "  thinklog edit 7\n  thinklog edit 7 'Invoices are kept for ten years.'\n  thinklog edit 7 --expires never",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			id, text, draft := args[0], strings.Join(args[1:], " "), ""
			switch {
			case text == "-":
				text, err = a.readThought()
			case len(args) == 1 && expires == "":
				text, draft, err = a.editText(ctx, e, id)
			}
			var recorded engine.Recorded
			if err == nil {
				recorded, err = e.Edit(ctx, caller(), id, text, expires)
			}
			unchanged := errors.Is(err, engine.ErrUnchanged)
			if err != nil && !unchanged && draft != "" && strings.TrimSpace(text) != "" {
				return fmt.Errorf("%w\nYour text is in %s", err, draft)
			}
			_ = os.Remove(draft) // there may be none
			switch {
			case unchanged:
				fmt.Fprintln(a.err, "Nothing was changed.")
				return nil
			case err != nil:
				return err
			}
			defer a.finish(ctx, e)
			if a.json {
				return printJSON(a.out, recorded)
			}
			_, err = fmt.Fprintf(a.out, "%s\nTo undo this: thinklog retract %d\n", recorded.Text(), recorded.ID)
			return err
		}),
	}
	cmd.Flags().StringVar(&expires, "expires", "", "the `time` when it ceases to stand: a date, a timestamp, a length such as 30d, or never")
	a.addNoRedact(cmd)
	a.addJSON(cmd)
	return cmd
}

// editText has the user edit a thought's text, in a file that only they can read. The caller removes that.
func (a *app) editText(ctx context.Context, e *engine.Engine, id string) (text, draft string, err error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" {
		return "", "", fmt.Errorf("%w: no editor is set: set EDITOR, or give the new text after the id", errUsage)
	}
	old, err := e.ToEdit(ctx, caller(), id)
	if err != nil {
		return "", "", err
	}
	f, err := os.CreateTemp("", "thinklog-*.md")
	if err != nil {
		return "", "", err
	}
	_, err = f.WriteString(old.Text + "\n")
	if err = errors.Join(err, f.Close()); err != nil {
		return "", f.Name(), err
	}
	cmd := exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", f.Name()) // as git runs it, so that it may have arguments
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", slices.Concat([]string{"/c"}, strings.Fields(editor), []string{f.Name()})...)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", f.Name(), fmt.Errorf("the editor failed, so nothing was recorded: %w", err)
	}
	saved, err := os.ReadFile(f.Name())
	return engine.TextOfFile(saved), f.Name(), err
}
