package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
)

// printPreview lists the first of some entries, and counts the rest.
func printPreview(out *screen, entries int, first []string) {
	for _, line := range first {
		fmt.Fprintln(out, " ", line)
	}
	more := entries - len(first)
	if more > 0 {
		fmt.Fprintf(out, "  and %d more\n", more)
	}
}

// maxWarned bounds the entries that get a line of their own.
const maxWarned = 20

// warnOfEntries names entries that have text which the user may want gone.
func (a *app) warnOfEntries(ids []int64, what string) {
	for _, id := range ids[:min(len(ids), maxWarned)] {
		fmt.Fprintf(a.err, "⚠ #%d %s: `thinklog erase %d` removes it.\n", id, what, id)
	}
	if len(ids) > maxWarned {
		fmt.Fprintf(a.err, "⚠ The same goes for %d more: %s.\n", len(ids)-maxWarned, ranges(ids[maxWarned:]))
	}
}

// ranges returns "3, 5-9" for numbers in order.
func ranges(ids []int64) string {
	var parts []string
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n] == ids[n-1]+1 {
			n++
		}
		parts = append(parts, fmt.Sprint(ids[0]))
		if n > 1 {
			parts[len(parts)-1] += fmt.Sprint("-", ids[n-1])
		}
		ids = ids[n:]
	}
	return strings.Join(parts, ", ")
}

// confirm fails with the refusal unless the user answers yes.
func (a *app) confirm(question, refusal string) error {
	fmt.Fprint(a.err, question, " [y/N] ")
	if err := a.err.flush(); err != nil {
		return err
	}
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.err)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errors.New(refusal + ": answer y, or give --yes")
	}
	return nil
}
