package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) projectsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "projects", Short: "List, rename, merge and detach projects, or make one private", Args: cobra.NoArgs,
		Example: `  thinklog projects
  thinklog projects rename api billing-api
  thinklog projects merge billing-api-2 billing-api`,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			projects, err := e.Projects(ctx, caller())
			switch {
			case err != nil:
				return err
			case a.json:
				return printList(a.out, projects)
			case len(projects) == 0:
				fmt.Fprintln(a.err, emptyJournal)
				return nil
			}
			rows := [][]string{{"PROJECT", "ENTRIES", "DECISIONS", "SESSIONS", "WORKFLOWS", "TURNS", "COMMITS", "LAST (UTC)"}}
			for _, p := range projects {
				row := []string{p.Name}
				if p.Private {
					row[0] += " (private)"
				}
				for _, n := range []int{p.Entries, p.Decisions, p.Sessions, p.Workflows, p.Turns, p.Commits} {
					row = append(row, fmt.Sprint(n))
				}
				rows = append(rows, append(row, minute(p.Time)))
			}
			return a.out.table(rows)
		}),
	}
	a.addJSON(cmd)
	cmd.AddCommand(a.renameCommand(), a.mergeCommand(), a.detachCommand(), a.privateCommand())
	return cmd
}

// noneEmpty keeps a variable that is not set in a script from naming the project "unfiled".
func noneEmpty(_ *cobra.Command, args []string) error {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }) {
		return errors.New("an argument is empty: give a project's name or path")
	}
	return nil
}

func (a *app) renameCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rename OLD NEW",
		Short:   "Give a project another name",
		Long:    "Give a project another name. Clients that still send the old one reach the same project.",
		Example: "  thinklog projects rename api billing-api",
		Args:    cobra.MatchAll(cobra.ExactArgs(2), noneEmpty),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := e.RenameProject(ctx, caller(), projectValue(args[0]), args[1]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.out, "The project is now called %s.\n", args[1])
			return err
		}),
	}
}

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge FROM INTO",
		Short: "Make two projects one",
		Long: "Give the project INTO all entries, folders and remotes of FROM. Each is a name or a path. This cannot be undone,\n" +
			"and a token or a kept sync that is limited to either one then covers both. A sync does not pass it on:\n" +
			"run it in each journal that has the two.",
		Example: "  thinklog projects merge billing-api-2 billing-api\n  thinklog projects merge . billing-api",
		Args:    cobra.MatchAll(cobra.ExactArgs(2), noneEmpty),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			merged, err := e.MergeProjects(ctx, caller(), projectValue(args[0]), projectValue(args[1]))
			if err != nil {
				return err
			}
			if len(merged.Tokens) > 0 {
				fmt.Fprintf(a.err, "⚠ These tokens were limited to one of the two, and now reach both: %s.\n", strings.Join(merged.Tokens, ", "))
			}
			_, err = fmt.Fprintf(a.out, "Merged %s into %s.\n", merged.From, merged.Into)
			return err
		}),
	}
}

func (a *app) detachCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "detach",
		Short:   "Make this folder a project of its own",
		Long:    "Make the current repository or folder a new project. What was written in it goes along.",
		Example: "  thinklog projects detach",
		Args:    cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			c := caller()
			c.Project = a.config.Dir
			was, now, err := e.DetachProject(ctx, c)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.out, "This working copy, with its subfolders and worktrees, is now the project %s.\nWhat was written elsewhere stays in %s; `thinklog projects merge` joins the two again.\n", now, was)
			return err
		}),
	}
}

func (a *app) privateCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:   "private NAME",
		Short: "Keep a project to itself",
		Long: "Keep a project out of other projects' answers, and out of every sync and export that does not name it with --project.\n" +
			"NAME is a name or a path. It holds in this journal only, and calls back nothing that was shared before.",
		Example: "  thinklog projects private .\n  thinklog projects private diary --undo",
		Args:    cobra.MatchAll(cobra.ExactArgs(1), noneEmpty),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			name, err := e.SetPrivate(ctx, caller(), projectValue(args[0]), !undo)
			switch {
			case err != nil:
				return err
			case undo:
				_, err = fmt.Fprintf(a.out, "The project %s is no longer private.\n", name)
			default:
				_, err = fmt.Fprintf(a.out, "The project %s is private: other projects' answers leave it out, and so does every sync and export that does not name it.\n", name)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "make it an ordinary project again")
	return cmd
}
