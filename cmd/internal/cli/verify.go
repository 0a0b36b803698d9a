package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) checkpointCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the log's origin, size and root hash",
		Long: "Print three lines that commit to the whole history. Keep them where whoever can write\n" +
			"the journal cannot, and verify --checkpoint can later prove that this history is unchanged.",
		Example: "  thinklog checkpoint > checkpoint.txt",
		Args:    cobra.NoArgs,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			text, err := e.Checkpoint(ctx)
			if err != nil {
				return err
			}
			lines := strings.Fields(text)
			if a.json {
				return printJSON(a.out, struct {
					Origin string      `json:"origin"`
					Size   json.Number `json:"size"`
					Root   string      `json:"root"`
				}{lines[0], json.Number(lines[1]), lines[2]})
			}
			_, err = fmt.Fprint(a.out, text)
			return err
		}),
	}
	a.addJSON(cmd)
	return cmd
}

func (a *app) verifyCommand() *cobra.Command {
	var checkpointFile string
	cmd := &cobra.Command{
		Use:   "verify [BUNDLE]",
		Short: "Check that the journal, or a bundle, is intact",
		Long: "Check every entry, link and hash of the journal, or a bundle without any journal. Alone, this\n" +
			"catches accidents and naive edits. Only a checkpoint kept elsewhere catches a rewrite or a cut tail.",
		Example: `  thinklog verify
  thinklog verify --checkpoint checkpoint.txt
  thinklog verify w12.bundle --checkpoint checkpoint.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			checkpoint, err := readOptional(checkpointFile)
			if err != nil {
				return err
			}
			bundle, err := readOptional(optional(args))
			if err != nil {
				return err
			}
			var v engine.Verified
			if bundle != nil {
				v, err = engine.VerifyBundle(bundle, checkpoint)
			} else {
				v, err = e.Verify(ctx, checkpoint)
			}
			if err != nil {
				return fmt.Errorf("verification failed: %w", err)
			}
			return a.printVerified(v)
		}),
	}
	a.addJSON(cmd)
	cmd.Flags().StringVar(&checkpointFile, "checkpoint", "", "also check against the checkpoint in this `file`")
	return cmd
}

// readOptional returns nil only if there is no path.
func readOptional(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	return append([]byte{}, data...), err
}

func (a *app) printVerified(v engine.Verified) error {
	if a.json {
		return printJSON(a.out, v)
	}
	entries := count(v.Entries, "entry", "entries")
	if v.Trace != "" {
		fmt.Fprintf(a.out, "ok  the bundle of %s is intact: %s, proven in the log\n    %s\n",
			strings.Join(strings.Fields(v.Trace), " "), entries, strings.Join(strings.Fields(v.Checkpoint), " "))
	} else {
		fmt.Fprintf(a.out, "ok  the journal is intact: %s verified\n", entries)
	}
	switch {
	case v.Entries == 0:
		fmt.Fprintln(a.out, "It is empty. If you expected entries, check that --home and --database name the right journal.")
	case !v.Anchored:
		fmt.Fprintln(a.out, "Without --checkpoint, this cannot rule out that the log was rewritten or its end cut off.")
	case v.Trace != "":
		fmt.Fprintln(a.out, "That is the checkpoint you gave.")
	default:
		fmt.Fprintln(a.out, "It extends the checkpoint: the history up to there is unchanged.")
	}
	switch {
	case strings.HasPrefix(v.Trace, "s:"):
		fmt.Fprintln(a.out, "A session's bundle has no workflow steps: each workflow has its own. Nothing closes a session, so it may be incomplete: later entries could have been left out.")
	case v.Trace != "" && !v.Closed:
		fmt.Fprintln(a.out, "The trace has no step that closes it for good, so it may be incomplete: later entries could have been left out.")
	case v.Unclosed > 0:
		fmt.Fprintf(a.out, "%s no closing step, and may be incomplete.\n", count(v.Unclosed, "workflow has", "workflows have"))
	}
	return nil
}
