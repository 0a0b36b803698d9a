package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// A shape is a way to make projects of the labelled data. The journals are all of one size and their thoughts of
// one length, so the other shapes teach what size and length do.
type shape int

const (
	asWritten shape = iota
	small           // a few thoughts, or a few conversations
	large           // all journals as one
	long            // several thoughts as one
)

const smallThoughts, smallConversations, longThoughts = 10, 4, 4

// project is some documents, and what is asked of them.
type project struct {
	id       store.ID
	entries  []search.Document // docs, as the index has them
	shape    shape
	set      string // of eval, or tasksSet or realSet
	captured bool
	docs     []document
	// A question's Answers and Stale may name thoughts that the project lacks. For a task, they name conversations.
	questions []question
}

const tasksSet, realSet = "tasks", "thoughts"

func (p *project) isFitted() bool { return p.set != eval.Unseen && p.set != eval.German }

type document struct {
	eval.Item
	ids []string // of the thoughts that it is made of, or of its conversation
}

type question = eval.Item

// These are the kinds of question that nothing answers: a request that fits any project, and one that is on this project.
const ordinary, unanswerable = "ordinary", "unanswerable"

// joined makes a document of each n thoughts.
func joined(thoughts []eval.Item, n int) (docs []document) {
	for some := range slices.Chunk(thoughts, n) {
		d := document{Item: some[0], ids: []string{some[0].ID}}
		for _, next := range some[1:] {
			d.Text, d.ids = d.Text+"\n\n"+next.Text, append(d.ids, next.ID)
		}
		docs = append(docs, d)
	}
	return docs
}

// part returns a project with some of p's documents. It gets the questions that those answer, and each nth of the others.
func (p project) part(docs []document, nth, from int) project {
	all := p.questions
	p.shape, p.docs, p.questions = small, docs, nil
	for i, q := range all {
		if i%nth == from%nth || slices.ContainsFunc(docs, func(d document) bool { return eval.AnyIn(d.ids, q.Answers) }) {
			p.questions = append(p.questions, q)
		}
	}
	return p
}

func journalProjects(requests []question) (projects []project, err error) {
	all := project{shape: large, questions: requests}
	for _, set := range append(eval.Sets(), eval.German) {
		whole, err := eval.ReadJournals(set)
		for _, name := range whole.Projects {
			j, err := eval.ReadJournals(set + "/" + name)
			if err != nil {
				return nil, err
			}
			p := project{set: set, docs: joined(j.Thoughts, 1), questions: append(slices.Clone(j.Questions), requests...)}
			projects = append(projects, p)
			if !p.isFitted() {
				continue
			}
			all.docs, all.questions = append(all.docs, p.docs...), append(slices.Clone(j.Questions), all.questions...)
			asTurns, asLong := p, p
			asTurns.captured, asLong.shape, asLong.docs = true, long, joined(j.Thoughts, longThoughts)
			projects = append(projects, asTurns, asLong)
			for i, docs := range slices.Collect(slices.Chunk(p.docs, smallThoughts)) {
				projects = append(projects, p.part(docs, 10, i), asTurns.part(docs, 10, i))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return append(projects, all), nil
}

// turnsOf returns a conversation much as capture stores it.
func turnsOf(c eval.Conversation) (turns []document) {
	request := ""
	for i, m := range c.Messages {
		if m.Role == "user" {
			request = "Asked: " + m.Text
			at := c.Time.Add(time.Duration(i) * time.Minute).Format(time.RFC3339)
			turns = append(turns, document{eval.Item{Session: c.ID, Time: at, Text: request}, []string{c.ID}})
		} else if len(turns) > 0 {
			turns[len(turns)-1].Text = request + "\n\nAnswered: " + strings.TrimSpace(m.Text)
		}
	}
	return turns
}

func taskProjects(data string, requests []question) ([]project, error) {
	conversations, conversationsErr := eval.ReadConversations(data)
	tasks, tasksErr := eval.ReadTasks(data)
	later, err := eval.LaterTasks()
	if err = cmp.Or(conversationsErr, tasksErr, err); err != nil {
		return nil, fmt.Errorf("read the tasks: %w", err)
	}
	all := project{set: tasksSet, captured: true, questions: slices.Clone(requests)}
	for _, t := range slices.Concat(tasks, later) {
		all.questions = append(all.questions, question{ID: t.ID, Text: t.Text, Answers: t.Conversations})
	}
	var projects []project
	for i, some := range slices.Collect(slices.Chunk(conversations, smallConversations)) {
		var turns []document
		for _, c := range some {
			turns = append(turns, turnsOf(c)...)
		}
		all.docs, projects = append(all.docs, turns...), append(projects, all.part(turns, 20, i))
	}
	for i := range folds {
		projects = append(projects, all.without(i))
	}
	return append(projects, all), nil
}

// folds is how many projects share out the tasks whose conversations are left out.
const folds = 4

// without returns p without the conversations of one fold of its tasks, and asks those tasks of it.
func (p project) without(fold int) project {
	var gone []string
	var asked []question
	for _, q := range p.questions {
		if len(q.Answers) > 0 && int(crc32.ChecksumIEEE([]byte(q.Answers[0]))%folds) == fold {
			gone, asked = append(gone, q.Answers...), append(asked, question{ID: q.ID, Text: q.Text, Kind: unanswerable})
		}
	}
	p.docs = slices.DeleteFunc(slices.Clone(p.docs), func(d document) bool { return eval.AnyIn(d.ids, gone) })
	p.questions = asked
	return p
}

// realProject has real agents' reasoning and real designs, which are alike by habit far more than the journals' thoughts are.
// Two from different sessions count as being on different matters. It leaves out the half that the benchmark asks with.
func realProject(data string) (project, error) {
	const each = 4
	p := project{set: realSet, shape: large}
	past, _, err := eval.ReadRealThoughts(data)
	for i := 0; i < len(past); i += each {
		d := past[i]
		d.Text, d.Time = d.Thought(), time.Unix(int64(i), 0).UTC().Format(time.RFC3339)
		p.docs = append(p.docs, document{Item: d})
	}
	return p, err
}
