package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
	"github.com/thinklog/thinklog/cmd/internal/eval"
)

//go:embed reworded.tsv
var reworded string

const relatedProbes = 400

// related measures the Related lines of think: how often they are noise, and how often they find a decision again.
func (b *bench) related() error {
	past, probes, err := eval.ReadRealThoughts(b.data)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 0))
	for _, items := range [][]eval.Item{past, probes} {
		random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
	for _, size := range []int{0, 200, len(past)} {
		if err := b.relatedAmong(past[:min(size, len(past))], probes[:min(relatedProbes, len(probes))]); err != nil {
			return err
		}
	}
	return nil
}

func asDecision(field string) string {
	if !strings.HasPrefix(field, "#") {
		return "## Decision\n" + field
	}
	return strings.ReplaceAll(field, `\n`, "\n")
}

func (b *bench) relatedAmong(past, probes []eval.Item) error {
	var decisions []eval.Item
	var again []string
	for line := range strings.Lines(reworded) {
		if first, second, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			decisions, again = append(decisions, eval.Item{Text: asDecision(first)}), append(again, asDecision(second))
		}
	}
	h, _, err := b.journalOf(slices.Values(append(decisions, past...)))
	if err != nil {
		return err
	}
	if _, err := b.installModel(h); err != nil {
		return err
	}
	server, err := h.Serve() // one session, so that the probes cannot draw each other
	if err != nil {
		return err
	}
	defer server.Close()
	found, wrong, noisy := 0, 0, 0
	for i, text := range again {
		reply, err := server.Call("think", driver.Args{"thought": text})
		if err != nil {
			return err
		}
		right := strings.Count(reply, fmt.Sprintf("\nRelated: #%d ", i+1))
		found, wrong = found+right, wrong+strings.Count(reply, "\nRelated: ")-right
	}
	for _, probe := range probes {
		reply, err := server.Call("think", driver.Args{"thought": probe.Thought()})
		if err != nil {
			return err
		}
		if strings.Contains(reply, "\nRelated: ") {
			noisy++
		}
	}
	report(fmt.Sprintf("journal of %d thoughts", len(decisions)+len(past)),
		"%.1f%% of %d thoughts on other tasks draw a line; %d of %d reworded decisions draw theirs, with %d other lines",
		100*float64(noisy)/float64(len(probes)), len(probes), found, len(again), wrong)
	return nil
}
