package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/thinklog/thinklog/cmd/internal/clients"
	"github.com/thinklog/thinklog/cmd/internal/headless"
	"github.com/thinklog/thinklog/cmd/internal/hooks"
	"github.com/thinklog/thinklog/engine"
)

const (
	// hookTime bounds a hook, which holds up the user's session.
	hookTime = 5 * time.Second
	// remindTime bounds the hooks that run with every prompt, edit and command.
	remindTime = 2 * time.Second
)

func (a *app) hookCommand() *cobra.Command {
	var client string
	cmd := &cobra.Command{
		Use:   "hook EVENT",
		Short: "Answer a client's hook",
		Long: `Answer a hook that "thinklog setup --hooks" has installed. It reads the client's JSON on stdin, and always exits 0.

  session-start    print the project's brief
  subagent-start   print the brief for a subagent
  prompt           print the records that bear on the user's request
  pre-edit         print the records about the file that is being changed
  tool-failed      print what is known about the error of a command that failed
  turn-end         record the conversation's new turns, and print nothing
  post-compact     record the summary of the compacted conversation`,
		Example: `  thinklog hook session-start
  echo '{"prompt": "cache the invoice totals"}' | thinklog hook prompt --client codex`,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{hooks.SessionStart, hooks.SubagentStart, hooks.Prompt, hooks.PreEdit, hooks.ToolFailed, hooks.TurnEnd, hooks.PostCompact},
		RunE: func(cmd *cobra.Command, args []string) error {
			if client != "" && !slices.Contains(hooks.Clients(), client) {
				return fmt.Errorf("%w: --client must be one of %s", errUsage, strings.Join(hooks.Clients(), ", "))
			}
			if os.Getenv(headless.Variable) != "" { // a call for distilling is not the user's conversation
				return within(cmd.Context(), remindTime, discardInput)
			}
			a.config.Fleeting = true
			limit := hookTime
			if args[0] == hooks.Prompt || args[0] == hooks.PreEdit || args[0] == hooks.ToolFailed {
				limit = remindTime
			}
			return within(cmd.Context(), limit, func(ctx context.Context) error { return a.hook(ctx, args[0], client) })
		},
	}
	cmd.Flags().StringVar(&client, "client", "", "answer in the format of this `client`: "+strings.Join(hooks.Clients(), ", ")+" (default: plain text)")
	cmd.Flags().StringVar(&a.config.Project, "project", "", "the project's `name` or path (default: that of the client's folder)")
	a.addNoRedact(cmd)
	return cmd
}

// discardInput reads a hook's event, since a client may report a hook that closes its input early.
func discardInput(context.Context) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	return nil
}

// within returns by the limit even if run is in something that cannot be interrupted, such as a read of stdin.
// The process ends right after. It turns a panic into an error, because a panic exits 2, which would block the user's action.
func within(ctx context.Context, limit time.Duration, run func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			cause := recover()
			if cause != nil { // the value may hold journal text, but its type and the stack do not
				done <- fmt.Errorf("the hook crashed with a %T:\n%s", cause, debug.Stack())
			}
		}()
		done <- run(ctx)
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the hook gave up after %v: it got no input, or the journal is busy or out of reach", limit)
	}
}

func (a *app) hook(ctx context.Context, name, client string) (err error) {
	var event hooks.Event
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		if event, err = hooks.Read(os.Stdin); err != nil {
			return err
		}
	}
	// Cursor and Copilot also run the hooks in Claude Code's settings, of which the first release's two name no client.
	// The hook stays silent if they would ignore its answer or have their own. Otherwise it answers in their format.
	inClaudesSettings := client == hooks.ClaudeCode || client == "" && (name == hooks.SessionStart || name == hooks.PostCompact)
	if event.Sender != "" && inClaudesSettings {
		if !hooks.UsesClaudesHook(event.Sender, name) || hasOwnHook(event.Sender, name) {
			return nil
		}
		if client != "" {
			client = event.Sender
		}
		event.Transcript = "" // the user agreed to capture in Claude Code, and not in this client
	}
	if !event.Concerns(name) {
		return nil
	}
	var claudeDir string
	if client == "" || client == hooks.ClaudeCode { // another client may have been started from one of its shells
		claudeDir = os.Getenv("CLAUDE_PROJECT_DIR")
	}
	namesProject := a.config.Project != "" || os.Getenv("THINKLOG_PROJECT") != ""
	a.config.Project = cmp.Or(a.config.Project, os.Getenv("THINKLOG_PROJECT"), claudeDir, event.Dir)
	e, err := a.open()
	if err != nil {
		return err
	}
	defer a.surveyLater(e) // last of all, so that it takes no time from this process
	defer e.Close()
	if err := a.markOff(ctx, name, client, event); err != nil && name == hooks.TurnEnd {
		return err
	}
	c := engine.Caller{Author: caller().Author, Client: cmp.Or(client, hooks.ClaudeCode), Session: event.Session}
	to := listener(c, client, event)
	state := hooks.StateIn(a.config.Home)
	isNew := func(id int64) bool { return state.MarkTold(event, id) }
	wasTold := func(id int64) bool { return state.WasTold(event, id) }
	if name != hooks.TurnEnd {
		a.captureMissed(ctx, e, client, event, namesProject)
	}
	var text string
	switch name {
	case hooks.TurnEnd:
		err = a.captureTurns(ctx, e, client, event, namesProject)
	case hooks.PostCompact:
		if !a.mayCapture(ctx, e) || a.wasOff(event.Session) {
			return nil
		}
		return e.Summarize(ctx, c, event.Summary)
	case hooks.SessionStart:
		state.Start(event)
		if c.Client == hooks.ClaudeCode && event.Session != "" {
			state.Announce(event.Session)
		}
		text, err = hookBrief(ctx, e, to, name, state, event)
	case hooks.SubagentStart:
		text, err = hookBrief(ctx, e, to, name, state, event)
	case hooks.ToolFailed:
		text, err = e.Remind(ctx, to, engine.Cue{Error: event.Output, IsNew: isNew, WasTold: wasTold})
	case hooks.Prompt:
		text, err = e.Remind(ctx, to, engine.Cue{Prompt: event.Prompt, IsNew: isNew, WasTold: wasTold})
	case hooks.PreEdit:
		text, err = e.Remind(ctx, to, engine.Cue{Files: event.Files, IsNew: isNew})
	}
	return cmp.Or(err, hooks.Answer(a.out, client, name, event, text))
}

func hasOwnHook(client, subcommand string) bool {
	env, err := clientEnv()
	return err == nil && clients.HasHook(env, client, subcommand)
}
