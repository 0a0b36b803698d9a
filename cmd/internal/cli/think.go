package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/thinklog/thinklog/cmd/internal/mcpserver"
	"github.com/thinklog/thinklog/engine"
)

func (a *app) thinkCommand() *cobra.Command {
	var t engine.Thought
	var session, about string
	var supersedes []string
	cmd := &cobra.Command{
		Use:   "think [TEXT]",
		Short: "Record a thought",
		Long:  "Record a thought, as the think tool does. Without TEXT, or with -, it is read from stdin.",
		Example: `  thinklog think 'Amounts are integer cents, because floats drift.'
  thinklog think --tag cache --file app/cache.py --supersedes 7 < decision.md
  thinklog think --about 7 --outcome failed 'Still times out: the pool was never the limit.'`,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			for _, value := range supersedes {
				if n, ok := thoughtNumber(value); ok {
					t.Supersedes = append(t.Supersedes, n)
				} else if isHandle(value) {
					t.SupersedesHandles = append(t.SupersedesHandles, value)
				} else {
					return fmt.Errorf("%w: --supersedes takes thought numbers, such as 7 or 7,9", errUsage)
				}
			}
			if isHandle(about) {
				t.AboutHandle = about
			} else if number, ok := thoughtNumber(about); ok {
				t.About = number
			} else if about != "" {
				return fmt.Errorf("%w: --about takes the number of one thought, such as 7", errUsage)
			}
			t.Text = strings.Join(args, " ")
			if len(args) == 0 || t.Text == "-" {
				if t.Text, err = a.readThought(); err != nil {
					return err
				}
			}
			c := caller()
			c.Session = session
			recorded, err := e.Think(ctx, c, t)
			if err != nil {
				return err
			}
			defer a.finish(ctx, e)
			if a.json {
				return printJSON(a.out, recorded)
			}
			_, err = fmt.Fprintln(a.out, recorded.Text())
			return err
		}),
	}
	a.addWriting(cmd)
	a.addJSON(cmd)
	cmd.Flags().StringVar(&session, "session", "", "the session's `name` (default: yours of the past 30 minutes, or a new one)")
	cmd.Flags().StringSliceVar(&t.Tags, "tag", nil, "a `tag` to filter by later; may be repeated")
	cmd.Flags().StringArrayVar(&t.Files, "file", nil, "the code that it is about: a `path`, path:LINE or path:FROM-TO; may be repeated")
	cmd.Flags().StringArrayVar(&t.Cues, "cue", nil, "a short `question` by which someone would look for it, in other words than its own; up to five")
	cmd.Flags().StringVar(&t.Expires, "expires", "", "the `time` when it ceases to stand: a date, a timestamp, or a length such as 30d")
	cmd.Flags().StringSliceVar(&supersedes, "supersedes", nil, "the `number` or @handle of a thought that this one replaces; may be repeated")
	cmd.Flags().StringVar(&about, "about", "", "the `number` or @handle of the thought that this one reports on or answers")
	cmd.Flags().StringVar(&t.Outcome, "outcome", "", "what came of that thought: "+strings.Join(engine.Outcomes(), ", "))
	return cmd
}

func isHandle(text string) bool { return strings.Contains(text, "@") }

// thoughtNumber reads 7 or #7.
func thoughtNumber(text string) (n int64, ok bool) {
	n, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 64)
	return n, err == nil && n > 0
}

func (a *app) readThought() (string, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(a.err, "Type the thought, then Ctrl-D.")
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, mcpserver.MaxMessage+1))
	if len(text) > mcpserver.MaxMessage {
		return "", fmt.Errorf("%w: stdin has over 4 MiB, and a thought may have up to 100,000 characters", errUsage)
	}
	return strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"), err
}
