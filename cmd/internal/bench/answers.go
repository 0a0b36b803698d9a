package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
)

// bystanders is how many documents of the set thoughts stand in another project, beside the journals.
const bystanders = 1500

func (b *bench) readBystanders() (others []eval.Item, err error) {
	all, err := b.readItems("thoughts", "corpus.jsonl")
	for i, n := 0, min(bystanders, len(all)); i < n; i++ {
		d := all[i*len(all)/n]
		d.Project = "elsewhere"
		others = append(others, d)
	}
	return others, err
}

// miss prints a question that went wrong, if -misses asks for that.
func (b *bench) miss(happened bool, fault string, q eval.Item, reply string) {
	if happened && b.misses {
		fmt.Printf("\n--- %s: %s (%s) %q; answers %v, stale %v\n%s\n", fault, q.ID, q.Kind, q.Text, q.Answers, q.Stale, reply)
	}
}

// answers measures whether recall leads with the current answer, and whether think notices a reversal.
func (b *bench) answers() error {
	others, err := b.readBystanders()
	if err != nil {
		return err
	}
	for _, set := range eval.Sets() {
		fmt.Printf("\n%s:\n", set)
		j, err := eval.ReadJournals(set)
		if err != nil {
			return err
		}
		j.Thoughts = slices.Concat(others, j.Thoughts)
		ask := func(h driver.Home, s *driver.Stdio) error { return errors.Join(b.ask(j, s), b.prompt(j, h)) }
		if err := b.withServer(j.Thoughts, ask); err != nil {
			return err
		}
		fmt.Printf("\n%s, with the tasks' conversations in each project:\n", set)
		err = b.withServer(j.Thoughts, func(h driver.Home, s *driver.Stdio) error {
			if err := b.importConversations(h, j.Projects...); err != nil {
				return err
			}
			return ask(h, s)
		})
		if err != nil {
			return err
		}
		reverse := func(_ driver.Home, s *driver.Stdio) error { return b.reverse(j, len(others), s) }
		if err := b.withServer(others, reverse); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) ask(j eval.Journals, server *driver.Stdio) error {
	scores, err := j.Ask(server)
	if err != nil {
		return err
	}
	for _, m := range scores.Misses {
		b.miss(true, "wrong by "+m.Figure+", with "+m.First+" first", m.Question, m.Opening())
	}
	for _, f := range scores.Figures {
		report(f.Name, "%s", f.Share)
	}
	report("mean characters a reply", "%d", scores.MeanCharacters)
	return nil
}

// reverse writes the thoughts through think, in order. It leaves out the first ones, which the journal has stored already.
func (b *bench) reverse(j eval.Journals, stored int, server *driver.Stdio) error {
	var speaks, noticed eval.Share
	replies, named := map[string]string{}, map[string][]string{}
	for _, d := range j.Thoughts[stored:] {
		reply, err := server.Call("think", driver.Args{"thought": d.Thought(), "project": d.Project, "session": d.Session})
		if err != nil {
			return err
		}
		_, rest, _ := strings.Cut(reply, "\n")
		replies[d.ID], named[d.ID] = reply, j.Mentioned(rest)
		speaks.Add(len(named[d.ID]) > 0)
	}
	for _, q := range j.Questions {
		if q.Kind == "reversed" {
			found := slices.ContainsFunc(q.Answers, func(id string) bool { return eval.AnyIn(named[id], q.Stale) })
			noticed.Add(found)
			b.miss(!found, "reversal not noticed", q, replies[q.Answers[0]])
		}
	}
	report("reversal noticed", "%s", noticed)
	report("think speaks", "%s", speaks)
	return nil
}
