package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/thinklog/thinklog/engine"
)

// hookTime bounds a hook, which holds up the user's session.
const hookTime = 5 * time.Second

// hookEvent is what Claude Code sends a hook on stdin.
type hookEvent struct {
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Summary string `json:"compact_summary"`
}

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook EVENT",
		Short: "Answer a client's hook",
		Long: `Answer a hook that "thinklog setup claude-code --hooks" has installed. It always exits 0.

  session-start   print the project's brief
  post-compact    journal the summary of the compacted conversation`,
		Example:   "  thinklog hook session-start",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"session-start", "post-compact"},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			defer func() {
				if recover() != nil { // a panic exits 2, which would block the user's action
					err = errors.New("the hook failed")
				}
			}()
			ctx, cancel := context.WithTimeout(cmd.Context(), hookTime)
			defer cancel()
			return a.hook(ctx, args[0])
		},
	}
	cmd.Flags().StringVar(&a.config.Project, "project", "", "the project's `name` or path (default: that of the client's folder)")
	a.addNoRedact(cmd)
	return cmd
}

func (a *app) hook(ctx context.Context, name string) error {
	event, err := readEvent(ctx)
	if err != nil {
		return err
	}
	a.config.Project = cmp.Or(a.config.Project, os.Getenv("THINKLOG_PROJECT"), os.Getenv("CLAUDE_PROJECT_DIR"), event.Dir)
	e, err := a.open()
	if err != nil {
		return err
	}
	defer e.Close()
	c := engine.Caller{Author: caller().Author, Client: "claude-code", Session: event.Session}
	if name == "post-compact" {
		return e.Summarize(ctx, c, event.Summary)
	}
	brief, err := e.Brief(ctx, c)
	if brief != "" {
		fmt.Fprintln(a.out, brief)
	}
	return err
}

// readEvent returns the zero event when the hook is run by hand.
func readEvent(ctx context.Context) (hookEvent, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return hookEvent{}, nil
	}
	var event hookEvent
	read := make(chan error, 1)
	go func() { read <- json.NewDecoder(io.LimitReader(os.Stdin, 32<<20)).Decode(&event) }() // a read of stdin cannot be interrupted
	select {
	case err := <-read:
		if err != nil && !errors.Is(err, io.EOF) {
			return hookEvent{}, errors.New("the hook's input is not the JSON object that Claude Code sends")
		}
		return event, nil
	case <-ctx.Done():
		return hookEvent{}, errors.New("the hook got no input")
	}
}
