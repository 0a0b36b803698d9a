package main

import (
	"cmp"
	"errors"
	"iter"
	"regexp"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
	"github.com/thinklog/thinklog/engine"
)

// growth times small jobs within something large, whose cost should follow the job.
func (b *bench) growth() error {
	l, err := b.newLoad(8)
	if err != nil {
		return err
	}
	for _, step := range []func(*load) error{b.timeLongWorkflow, b.timeLongSession, b.timeLongDecisions} {
		if err := step(l); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeLongWorkflow(l *load) error {
	server, err := b.newHome().Serve("--project", "long")
	if err != nil {
		return err
	}
	defer server.Close()
	n := 0
	steps, err := timeEach(2000, func() error {
		n++
		_, err := server.Call("occams_razor_thinking", driver.Args{
			"thought": l.paragraph(), "thought_number": n, "thinking_stage": engine.Stages()[min(n, 5)-1], "next_thought_needed": true, "user_request": "Refine",
		})
		return err
	})
	if err == nil {
		report("steps 1 to 100 of a workflow; 1,901 to 2,000", "p50 %.1f ms; %.1f ms", steps[:100].at(50), steps[1900:].at(50))
	}
	return err
}

// sameSession yields n thoughts of one project and session.
func sameSession(n int, text func() string) iter.Seq[eval.Item] {
	return func(yield func(eval.Item) bool) {
		for range n {
			if !yield(eval.Item{Text: text(), Project: "long", Session: "long"}) {
				return
			}
		}
	}
}

var nextOffset = regexp.MustCompile(`offset=(\d+)\.$`)

func (b *bench) timeLongSession(l *load) error {
	h, _, err := b.journalOf(sameSession(25_000, l.thought))
	if err != nil {
		return err
	}
	server, err := h.Serve("--project", "long")
	if err != nil {
		return err
	}
	defer server.Close()
	offset := "20000000"
	pages, err := timeEach(11, func() error {
		page, err := server.Call("trace", driver.Args{"id": "s:long", "offset": offset})
		if m := nextOffset.FindStringSubmatch(page); m != nil {
			offset = m[1]
			return nil
		}
		return cmp.Or(err, errors.New("the session has too few pages"))
	})
	if err != nil {
		return err
	}
	report("a late page of 25,000 entries: jumping; reading on", "%.0f ms; p50 %.0f ms", pages[:1].at(50), pages[1:].at(50))
	recalls, err := timeEach(11, func() error {
		_, err := server.Call("recall", driver.Args{"scope": "session", "session": "long"})
		return err
	})
	if err == nil {
		report("recall without a query in that session", "p50 %.0f ms", recalls.at(50))
	}
	return err
}

func (b *bench) timeLongDecisions(l *load) error {
	h, _, err := b.journalOf(sameSession(250, func() string {
		text := "## Decision\n"
		for len(text) < 96_000 {
			text += l.thought() + "\n\n"
		}
		return text
	}))
	if err != nil {
		return err
	}
	recalls, err := timeEach(3, func() error {
		_, err := h.Run("recall", "--", l.query())
		return err
	})
	if err == nil {
		report("the recall command over 250 decisions of 97 kB", "p50 %.0f ms", recalls.at(50))
	}
	return err
}
