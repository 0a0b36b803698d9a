package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/engine"
)

// distill measures the answers on the journals and the tasks, once a language model has distilled them.
func (b *bench) distill() error {
	if b.distiller == "" {
		fmt.Println("skipped: it needs -distiller")
		return nil
	}
	others, err := b.readBystanders()
	if err != nil {
		return err
	}
	// Half of the journals, since each call costs quota.
	j, err := eval.ReadJournals("journals/clinic", "journals/podcut", "more-journals")
	if err != nil {
		return err
	}
	labelled := len(j.Thoughts)
	j.Thoughts = append(j.Thoughts, others...)
	err = b.withServer(j.Thoughts, func(h driver.Home, s *driver.Stdio) error {
		fmt.Println("\nbefore:")
		if err := b.ask(j, s); err != nil {
			return err
		}
		fmt.Println("\nafter:")
		entries, err := b.distillProjects(h, labelled, j.Projects...)
		if err != nil {
			return err
		}
		report("current answers wrongly ended", "%s", j.WronglyEnded(eval.Ended(entries)))
		return b.ask(j, s)
	})
	if err != nil {
		return err
	}
	return b.distillTasks()
}

// distillProjects reports how much was sent for the projects, which have the journal's first n entries, or all for 0. It returns all entries.
func (b *bench) distillProjects(h driver.Home, n int, projects ...string) ([]eval.Entry, error) {
	before, err := eval.Entries(h)
	if err != nil {
		return nil, err
	}
	prompts := filepath.Join(h.Dir, "prompts")
	h.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "PROMPTS=" + prompts}
	for _, project := range projects {
		if _, err := h.Run("distill", "--yes", "--timeout", "1h", "--project", project, "--with", `tee -a "$PROMPTS" | (`+b.distiller+")"); err != nil {
			return nil, err
		}
	}
	all, err := os.ReadFile(prompts)
	if err != nil {
		return nil, err
	}
	own, sent := 0, 0
	for _, e := range before[:cmp.Or(n, len(before))] {
		own += utf8.RuneCountInString(e.Thought)
	}
	calls := strings.Split(string(all), engine.DistillMark)[1:]
	for _, prompt := range calls {
		_, records, _ := strings.Cut(prompt, "\n# ")
		sent += utf8.RuneCountInString(records)
	}
	report("characters sent, instructions aside", "%.2f times the journal's %d, in %d calls", float64(sent)/float64(own), own, len(calls))
	return eval.Entries(h)
}

func (b *bench) distillTasks() error {
	fmt.Println("\ntasks:")
	tasks, err := eval.ReadTasks(b.data)
	if err != nil {
		return err
	}
	h := b.newHome()
	if err := b.importConversations(h, tasksProject); err != nil {
		return err
	}
	entries, err := b.distillProjects(h, 0, tasksProject)
	if err != nil {
		return err
	}
	undecided, thoughts := map[string]bool{}, 0
	for _, e := range entries {
		if slices.ContainsFunc(tasks, func(t eval.Task) bool { return slices.Contains(t.Conversations, e.Session) }) {
			continue
		}
		if e.Kind == "turn" {
			undecided[e.Session] = true
		} else if e.Distilled {
			thoughts++
			b.miss(true, "drawn from a conversation that decides nothing", eval.Item{ID: e.Session}, e.Thought)
		}
	}
	report("thoughts from conversations that decide nothing", "%d from %d", thoughts, len(undecided))
	return b.askTasks(h)
}
