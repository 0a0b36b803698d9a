//go:build unix

package main_test

import (
	"os"
	"testing"

	"github.com/thinklog/thinklog/cmd/internal/eval"
)

func TestAnswerQualityByWordsOnceDistilled(t *testing.T) {
	t.Parallel()
	checkDistilledAnswers(t, "", counts{
		"answered first": 51, "right first": 51, "stale first": 0, "misled": 0, "needless pointer": 6, "false confidence": 1, "right but called weak": 6,
	})
}

func TestAnswerQualityWithTheDefaultModelOnceDistilled(t *testing.T) {
	t.Parallel()
	checkDistilledAnswers(t, defaultModel(t), counts{
		"answered first": 54, "right first": 54, "stale first": 0, "misled": 0, "needless pointer": 7, "false confidence": 1, "right but called weak": 4,
	})
}

// checkDistilledAnswers replays what a capable model answered for one journal, a line for each call.
func checkDistilledAnswers(t *testing.T, model string, recorded counts) {
	answers, err := os.ReadFile("../internal/eval/testdata/journals/clinic/distilled.jsonl")
	check(t, err)
	h, j := labelledJournals(t, "journals/clinic", model)
	h, d := newDistiller(h)
	h.file("answers", string(answers))
	d.does(`{ read -r answer; cat > "$HOME/rest"; } < "$HOME/answers"; cat "$HOME/rest" > "$HOME/answers"; printf %s "$answer"`)
	h.run("distill", "--with", d.command)
	entries, err := eval.Entries(h.Home)
	check(t, err)
	if ended := j.WronglyEnded(eval.Ended(entries)); ended.Yes > 0 {
		t.Errorf("current answers were ended: %s", ended)
	}
	h.wantScores(j, recorded)
}
