package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// worstInput is a call that stays within the limits and is as hard as we know how to make it.
type worstInput struct {
	name, tool, text string
}

func worstInputs(l *load) []worstInput {
	fill := func(start, unit string) string {
		return start + strings.Repeat(unit, (100_000-len(start))/len([]rune(unit)))
	}
	var stairs, rare, typos, chinese, long strings.Builder
	for i := range 300 {
		stairs.WriteString(strings.Repeat(" ", 2*i) + "- x\n")
	}
	for i := range 5000 {
		fmt.Fprintf(&rare, "%c%c%c ", 'z'-i%20, 'a'+i/20%26, 'q'+i/520)
	}
	for i := range 1500 {
		fmt.Fprintf(&typos, "confgiurat%c%c ", 'a'+i%26, 'a'+i/26%26)
	}
	for i := range 20_000 {
		chinese.WriteRune(rune(0x4E00 + i*7%20_000))
	}
	for long.Len() < 95_000 {
		long.WriteString(l.thought())
	}
	return []worstInput{
		{"nested quotes", "think", fill("", ">")},
		{"nested lists", "think", fill("## Options\n", "- ")},
		{"indented lists", "think", fill(stairs.String(), "\n")},
		{"open brackets", "think", fill("", "[")},
		{"headings", "think", fill("", "# a\n")},
		{"options", "think", fill("## Decision\nx\n## Options\n", "- a\n")},
		{"one word", "think", fill("", "a")},
		{"one identifier", "think", fill("", "aB")},
		{"near-credentials", "think", fill("", "token=sk-eyJ://")},
		{"long prose", "think", "## Decision\n" + long.String()},
		{"5,000 rare words", "recall", rare.String()},
		{"1,500 typos", "recall", typos.String()},
		{"20,000 Chinese characters", "recall", chinese.String()},
		{"20,000 characters of prose", "recall", string([]rune(long.String())[:20_000])},
		{"stop words", "recall", "the of and to a in is that for it"},
	}
}

// timeWorstInputs reports the slowest answer.
func (b *bench) timeWorstInputs(h driver.Home, _ int) error {
	l, err := b.newLoad(6)
	if err != nil {
		return err
	}
	server, err := h.Serve("--project", "worst")
	if err != nil {
		return err
	}
	defer server.Close()
	inputs := worstInputs(l)
	slowest, name := time.Duration(0), ""
	for _, in := range inputs {
		start := time.Now()
		if _, err := server.Call(in.tool, driver.Args{map[string]string{"think": "thought", "recall": "query"}[in.tool]: in.text, "limit": 50}); err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
		if took := time.Since(start); took > slowest {
			slowest, name = took, in.name
		}
	}
	report(fmt.Sprintf("slowest of %d worst inputs", len(inputs)), "%d ms (%s)", slowest.Milliseconds(), name)
	return nil
}
