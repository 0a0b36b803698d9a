package clients

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/thinklog/thinklog/cmd/internal/hooks"
)

// candidates returns the clients that were named, or else the ones found.
// The list can be empty only for --remove and --no-capture.
func (o Options) candidates() ([]client, error) {
	all := allClients()
	var chosen []client
	for _, name := range o.Clients {
		named := func(c client) bool { return strings.EqualFold(c.name, name) }
		i := slices.IndexFunc(all, named)
		if i < 0 {
			return nil, fmt.Errorf("%w: unknown client %q: choose from %s", ErrUsage, name, strings.Join(Names(), ", "))
		}
		if !slices.ContainsFunc(chosen, named) {
			chosen = append(chosen, all[i])
		}
	}
	if len(o.Clients) == 0 {
		for _, c := range all {
			if c.installed(o.Env) && (!o.Remove || c.mayBeRegistered(o.Env)) && (!o.onlyStopsCapture() || c.mentionsHooks(o.Env)) {
				chosen = append(chosen, c)
			}
		}
		if o.Remove || o.onlyStopsCapture() {
			return chosen, nil
		}
	}
	if o.Hooks && len(chosen) > 0 && !slices.ContainsFunc(chosen, func(c client) bool { return c.hooksFile != nil }) {
		return nil, fmt.Errorf("%w: only %s have hooks: name one, as in `thinklog setup %s --hooks`", ErrUsage, strings.Join(hooks.Clients(), ", "), claudeCode)
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%w: name one, as in `thinklog setup %s`; the choices are %s",
			ErrNoClient, claudeCode, strings.Join(Names(), ", "))
	}
	return chosen, nil
}

// onlyStopsCapture reports whether setup is to take capture out, and to add nothing.
func (o Options) onlyStopsCapture() bool { return o.NoCapture && !o.Hooks && !o.Remove }

// mayBeRegistered includes a broken file that mentions us, so that a removal
// reports it instead of passing over it.
func (c client) mayBeRegistered(env Env) bool {
	path := c.file(env)
	if c.registeredIn(path) || c.mentionsHooks(env) || c.name == hooks.Gemini && exists(env.policyFile()) {
		return true
	}
	s, err := readSnapshot(path)
	if err != nil {
		return true
	}
	_, err = parseDocument(path, s.data)
	return err != nil && bytes.Contains(s.data, []byte(serverName))
}

// confirm lists the files that would change and asks once for all of them.
func (o Options) confirm(found []client) (bool, error) {
	fmt.Fprintln(o.Err, "Found these clients:")
	table := tabwriter.NewWriter(o.Err, 0, 0, 2, ' ', 0)
	for _, c := range found {
		for _, ch := range o.changes(c) {
			fmt.Fprintf(table, "  %s\t%s\n", ch.label, ch.path)
		}
	}
	if err := table.Flush(); err != nil {
		return false, err
	}
	question := "Register thinklog with them?"
	if o.Remove {
		question = "Remove thinklog from them?"
	}
	answers := bufio.NewScanner(o.In)
	for {
		fmt.Fprintf(o.Err, "%s [y/N] ", question)
		if o.In == nil || !answers.Scan() {
			fmt.Fprintln(o.Err)
			return false, errors.New("got no answer, so nothing was changed: name the clients, as in `thinklog setup " +
				found[0].name + "`, or pass --yes")
		}
		switch strings.ToLower(strings.TrimSpace(answers.Text())) {
		case "y", "yes":
			return true, nil
		case "", "n", "no":
			fmt.Fprintln(o.Err, "Nothing was changed. To pick some of them, name them after `thinklog setup`.")
			return false, nil
		}
	}
}
