package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) retractCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:     "retract ID...",
		Short:   "Take a thought back",
		Long:    "Take thoughts back, as if they had never been said. What one had replaced stands again. Each stays readable; `thinklog erase` removes text.",
		Example: "  thinklog retract 7 12\n  thinklog retract --undo 7",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, ids []string) error {
			if undo {
				return a.tend(ctx, e, engine.Restore, ids)
			}
			return a.tend(ctx, e, engine.Retract, ids)
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "bring them back")
	a.addJSON(cmd)
	return cmd
}

func (a *app) pinCommands() []*cobra.Command {
	commands := []*cobra.Command{
		{Use: "pin ID...", Short: "Put a thought first in every brief", Long: "Put thoughts first in every brief of their project. What replaces one is pinned too.", Example: "  thinklog pin 7"},
		{Use: "unpin ID...", Short: "Take a thought's pin away", Example: "  thinklog unpin 7"},
	}
	for _, cmd := range commands {
		cmd.Args = cobra.MinimumNArgs(1)
		cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, ids []string) error {
			return a.tend(ctx, e, engine.Action(cmd.Name()), ids)
		})
		a.addJSON(cmd)
	}
	return commands
}

// tendWords has what is said of a thought after each action: if that changed it, and if not.
var tendWords = map[engine.Action][2]string{
	engine.Keep:    {"Kept", ""},
	engine.Unkeep:  {"No longer kept", "Not kept"},
	engine.Pin:     {"Pinned", "Already pinned"},
	engine.Unpin:   {"Unpinned", "Not pinned"},
	engine.Retract: {"Retracted", "Already retracted"},
	engine.Restore: {"No longer retracted", "Not retracted"},
}

func (a *app) tend(ctx context.Context, e *engine.Engine, action engine.Action, ids []string) error {
	done, err := e.Tend(ctx, caller(), action, ids...)
	if err != nil {
		return err
	}
	defer a.finish(ctx, e)
	if a.json {
		return printList(a.out, done)
	}
	for _, t := range done {
		words := tendWords[action][1]
		if t.Changed {
			words = tendWords[action][0]
		}
		fmt.Fprintf(a.out, "%s: #%d %s\n", words, t.ID, t.Gist)
		if t.Replaced != nil {
			fmt.Fprintf(a.out, "It now replaces %s.\n", numbers(t.Replaced))
		}
		if t.StandAgain != nil {
			fmt.Fprintf(a.out, "What it had replaced stands again: %s.\n", numbers(t.StandAgain))
		}
	}
	return nil
}

func numbers(ids []int64) string {
	var names []string
	for _, id := range ids {
		names = append(names, fmt.Sprint("#", id))
	}
	return strings.Join(names, ", ")
}
