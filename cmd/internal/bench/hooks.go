package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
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
func (b *bench) prompt(j eval.Journals, h driver.Home) error {
	requests, err := eval.Requests()
	if err != nil {
		return err
	}
	asked := j.Questions
	for _, project := range j.Projects {
		for _, request := range requests {
			request.Project = project
			asked = append(asked, request)
		}
	}
	var answered, misled, unanswerable, ordinary eval.Share
	for i, q := range asked {
		out, err := hook(h, driver.Args{"prompt": q.Text}, "prompt", "--project", q.Project)
		if err != nil {
			return err
		}
		named := j.Mentioned(strings.Join(reminded.FindAllString(out, -1), " "))
		right := eval.AnyIn(named, q.Answers)
		switch {
		case i >= len(j.Questions):
			ordinary.Add(out != "")
		case len(q.Answers) == 0:
			unanswerable.Add(out != "")
		default:
			answered.Add(right)
		}
		if len(q.Stale) > 0 {
			misled.Add(!right && eval.AnyIn(named, q.Stale))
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
		var spoke eval.Share
		took, err := timeEach(runs, func() error {
			event := kind.event()
			event["session_id"], event["cwd"] = rand.Text(), h.Work
			out, err := hook(h, event, kind.hook, "--client", "codex")
			spoke.Add(out != "")
			return err
		})
		if err != nil {
			return err
		}
		report("hook "+kind.name, "%s; spoke %s", took, spoke)
	}
	if help, _ := h.Run("hook", "--help"); !strings.Contains(help, "turn-end") { // an earlier release is measured
		return nil
	}
	return b.timeTurnEnd(h, l)
}
