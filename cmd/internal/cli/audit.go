package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/thinklog/thinklog/engine"
)

func (a *app) auditCommand() *cobra.Command {
	var f engine.Filter
	var strict, requireWorkflow bool
	var ignore []string
	cmd := &cobra.Command{
		Use:   "audit [ID]",
		Short: "Check whether workflows followed the process",
		Long: "List findings for one workflow (w12), a session's (s:NAME), or all that the filters admit.\n" +
			"An audit covers only the reasoning that the model stated.",
		Example: `  thinklog audit w12
  thinklog audit --project billing-api --since 7d --strict
  thinklog audit --commits main..HEAD --require-workflow --strict --ignore blocked`,
		Args: optionalID,
	}
	addFilter(cmd, &f)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		audits, err := e.Audit(ctx, caller(), engine.AuditQuery{ID: optional(args), Filter: f, Ignore: strings.Join(ignore, ",")})
		if err != nil {
			return err
		}
		findings := 0
		for _, audit := range audits {
			findings += len(audit.Findings)
		}
		if a.json {
			err = printJSON(a.out, audits)
		} else {
			err = a.printAudits(audits, findings)
		}
		if err == nil && requireWorkflow && !slices.ContainsFunc(audits, func(a engine.Audit) bool { return a.Status == "COMPLETED" }) {
			return errors.New("the selection has no completed workflow: finish one with occams_razor_thinking. If there is one, check that this journal has it, and under which project: `thinklog log` shows that, and --project chooses it")
		}
		if err == nil && strict && findings > 0 {
			return fmt.Errorf("the audit has %s", count(findings, "finding", "findings"))
		}
		return err
	})
	a.addJSON(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 if there is any finding")
	cmd.Flags().BoolVar(&requireWorkflow, "require-workflow", false, "exit 1 unless the selection has a completed workflow")
	cmd.Flags().StringSliceVar(&ignore, "ignore", nil, "leave out the findings with this `code`; may be repeated")
	return cmd
}

func (a *app) printAudits(audits []engine.Audit, findings int) error {
	if len(audits) == 0 {
		fmt.Fprintln(a.out, "No workflows to audit.")
		return nil
	}
	outcomes, loopbacks, spent := map[string]int{}, 0, map[string][]time.Duration{}
	for _, audit := range audits {
		fmt.Fprintf(a.out, "## %s · %s · %s · %s\n", audit.Handle, strings.Join(strings.Fields(audit.Project), " "), audit.Status, shorten(audit.Request))
		for _, f := range audit.Findings {
			fmt.Fprintf(a.out, "⚠ %s at #%d: %s\n", f.Code, f.ID, f.Message)
		}
		outcomes[audit.Status]++
		loopbacks += audit.Loopbacks
		for stage, d := range audit.Spent {
			spent[stage] = append(spent[stage], d)
		}
	}
	completed, blocked := outcomes["COMPLETED"], outcomes["BLOCKED"]
	fmt.Fprintf(a.out, "\n%s: %d completed, %d blocked, %d open. %s, %s.\n\n", count(len(audits), "workflow", "workflows"),
		completed, blocked, len(audits)-completed-blocked, count(loopbacks, "loopback", "loopbacks"), count(findings, "finding", "findings"))
	rows := [][]string{{"STAGE", "WORKFLOWS", "MEDIAN TIME", "LONGEST"}}
	for _, stage := range engine.Stages() {
		times := slices.Sorted(slices.Values(spent[stage]))
		if len(times) > 0 {
			rows = append(rows, []string{stage, fmt.Sprint(len(times)), times[len(times)/2].Round(time.Second).String(), slices.Max(times).Round(time.Second).String()})
		}
	}
	return a.out.table(rows)
}
