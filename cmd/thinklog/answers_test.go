package main_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thinklog/thinklog/cmd/internal/eval"
)

// counts is how many questions each figure holds for, by the figure's name.
type counts map[string]int

// leeway is by how many questions a figure may be worse than its recorded count.
// A change that improves the answers records its own counts here, which -v prints.
const leeway = 2

func TestAnswerQualityByWords(t *testing.T) {
	t.Parallel()
	checkAnswers(t, "", map[string]counts{
		"journals": {
			"answered first": 224, "right first": 155, "stale first": 78, "misled": 17,
			"needless pointer": 67, "false confidence": 5, "right but called weak": 26,
		},
		eval.Unseen: {
			"answered first": 119, "right first": 77, "stale first": 46, "misled": 6,
			"needless pointer": 33, "false confidence": 1, "right but called weak": 8,
		},
	})
}

func defaultModel(t *testing.T) string {
	models := os.Getenv("THINKLOG_TEST_MODELS")
	if models == "" {
		t.Skip("set THINKLOG_TEST_MODELS to the folder of the real models, as .ci/encoder does")
	}
	return filepath.Join(models, "granite-embedding-30m-english")
}

func TestAnswerQualityWithTheDefaultModel(t *testing.T) {
	t.Parallel()
	checkAnswers(t, defaultModel(t), map[string]counts{
		"journals": {
			"answered first": 282, "right first": 205, "stale first": 80, "misled": 12,
			"needless pointer": 70, "false confidence": 4, "right but called weak": 38,
		},
		eval.Unseen: {
			"answered first": 147, "right first": 102, "stale first": 47, "misled": 3,
			"needless pointer": 34, "false confidence": 3, "right but called weak": 18,
		},
	})
}

// checkAnswers scores each set of labelled journals, with the model in a folder if that is not "".
func checkAnswers(t *testing.T, model string, recorded map[string]counts) {
	for _, set := range slices.Sorted(maps.Keys(recorded)) {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			h, j := labelledJournals(t, set, model)
			h.wantScores(j, recorded[set])
		})
	}
}

func labelledJournals(t *testing.T, name, model string) (home, eval.Journals) {
	j, err := eval.ReadJournals(name)
	check(t, err)
	endYesterday(t, j.Thoughts)
	var lines strings.Builder
	check(t, eval.WriteLines(&lines, slices.Values(j.Thoughts)))
	h := newHome(t)
	h.run("import", h.file("thoughts.jsonl", lines.String()))
	if model != "" {
		h.run("model", "install", model)
	}
	return h, j
}

func (h home) wantScores(j eval.Journals, recorded counts) {
	scores, err := j.Ask(h.serve().Stdio)
	check(h.t, err)
	for _, f := range scores.Figures {
		want, ok := recorded[f.Name]
		if !ok {
			h.t.Errorf("no count is recorded for %s", f.Name)
		}
		h.t.Logf("%s: %s", f.Name, f.Share)
		if f.Good && f.Yes < want-leeway || !f.Good && f.Yes > want+leeway {
			h.t.Errorf("%s has got worse: it was %d. The benchmark's -misses shows the questions", f.Name, want)
		}
	}
}

// endYesterday moves all thoughts in time, so that the last is a day old. Recall favours what is recent, and the scores must not depend on today's date.
func endYesterday(t *testing.T, thoughts []eval.Item) {
	var times []time.Time
	for _, thought := range thoughts {
		at, err := time.Parse(time.RFC3339, thought.Time)
		check(t, err)
		times = append(times, at)
	}
	shift := time.Since(slices.MaxFunc(times, time.Time.Compare)) - 24*time.Hour
	for i, at := range times {
		thoughts[i].Time = at.Add(shift).Format(time.RFC3339)
	}
}
