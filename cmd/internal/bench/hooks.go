package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// hook returns what a hook prints. A hook exits 0 whatever happens, so anything on stderr is an error.
func hook(h driver.Home, event driver.Args, args ...string) (string, error) {
	input, err := json.Marshal(event)
	if err != nil {
		return "", err
	}
	cmd, log := h.Command(append([]string{"hook"}, args...)...), new(driver.Log)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), log
	out, err := cmd.Output()
	if err == nil && log.String() != "" {
		err = fmt.Errorf("hook %s: %s", args[0], log)
	}
	return string(out), err
}

var reminded = regexp.MustCompile(`(?m)^- #\d+`)

// prompt gives the prompt hook each question, and ordinary requests in each project.
func (b *bench) prompt(j journals, h driver.Home) error {
	requests, err := readItems(ownData, "testdata/requests.jsonl")
	if err != nil {
		return err
	}
	asked, seen := j.questions, map[string]bool{}
	for _, q := range j.questions {
		if seen[q.Project] {
			continue
		}
		seen[q.Project] = true
		for _, request := range requests {
			request.Project = q.Project
			asked = append(asked, request)
		}
	}
	var answered, misled, unanswerable, ordinary share
	for i, q := range asked {
		out, err := hook(h, driver.Args{"prompt": q.Text}, "prompt", "--project", q.Project)
		if err != nil {
			return err
		}
		named := j.mentioned(strings.Join(reminded.FindAllString(out, -1), " "))
		right := anyIn(named, q.Answers)
		switch {
		case i >= len(j.questions):
			ordinary.add(out != "")
		case len(q.Answers) == 0:
			unanswerable.add(out != "")
		default:
			answered.add(right)
		}
		if len(q.Stale) > 0 {
			misled.add(!right && anyIn(named, q.Stale))
		}
		b.miss(!right && out != "", "the hook spoke in vain", q, out)
	}
	report("prompt hook names an answer", "%s", answered)
	report("prompt hook names only a stale thought", "%s", misled)
	report("prompt hook speaks on an unanswerable question", "%s", unanswerable)
	report("prompt hook speaks on an ordinary request", "%s", ordinary)
	return nil
}

// hooks times each hook from spawn to exit, where every thought is in the caller's project.
func (b *bench) hooks() error {
	h := b.newHomeWithGit()
	changes, err := b.makeRepository(h, b.sizes[0]/thoughtsPerCommit)
	if err == nil {
		err = b.importThoughtsFor(h, changes, false)
	}
	if err == nil {
		err = b.timeHooks(h, changes)
	}
	if err != nil || b.model == "" {
		return err
	}
	if err := b.fillVectors(h, b.sizes[0]); err != nil {
		return err
	}
	return b.timeHooks(h, changes)
}

func (b *bench) timeHooks(h driver.Home, changes []change) error {
	const runs = 100
	l, err := b.newLoad(8)
	if err != nil {
		return err
	}
	for _, kind := range []struct {
		name, hook string
		event      func() driver.Args
	}{
		{"session-start", "session-start", func() driver.Args { return driver.Args{} }},
		{"prompt, eight words", "prompt", func() driver.Args { return driver.Args{"prompt": l.query()} }},
		{"prompt, a pasted text of 4 KB", "prompt", func() driver.Args {
			return driver.Args{"prompt": l.thought() + l.thought() + l.thought() + l.thought() + l.thought()}
		}},
		{"pre-edit", "pre-edit", func() driver.Args {
			return driver.Args{"tool_name": "Edit", "tool_input": driver.Args{"file_path": changes[l.random.IntN(len(changes))].file}}
		}},
	} {
		var spoke share
		took, err := timeEach(runs, func() error {
			event := kind.event()
			event["session_id"], event["cwd"] = rand.Text(), h.Work
			out, err := hook(h, event, kind.hook, "--client", "codex")
			spoke.add(out != "")
			return err
		})
		if err != nil {
			return err
		}
		report("hook "+kind.name, "%s; spoke %s", took, spoke)
	}
	return nil
}
