package entry

import (
	"strings"

	"github.com/thinklog/thinklog/store/lazy"
)

// Turn is one request and how it ended. An entry of the kind turn holds its Text.
type Turn struct {
	Request  string // the user's own words
	Answer   string // the agent's closing words, or "" if it did not get that far
	Failures []Failure
}

// Failure is a command that failed, on one line, with the few lines of its output that say why.
type Failure struct{ Command, Why string }

// Each part of a turn's text is a paragraph that starts with one of these labels.
const (
	requestLabel = "Asked: "
	answerLabel  = "Answered: "
	failureLabel = "Failed: "
)

var partStart = lazy.Regexp(`\n{2,}(` + requestLabel + `|` + answerLabel + `|` + failureLabel + `)`)

// Text returns the parts that are not empty, each under its label. Where a part has such a label itself,
// it loses the blank line before that, so that no output or answer can pass for the user's words.
func (t Turn) Text() string {
	var parts []string
	add := func(label, text string) {
		text = strings.TrimSpace(text)
		if text != "" {
			parts = append(parts, label+partStart().ReplaceAllString(text, "\n$1"))
		}
	}
	add(requestLabel, t.Request)
	add(answerLabel, t.Answer)
	for _, f := range t.Failures {
		add(failureLabel, strings.Join(strings.Fields(f.Command), " ")+"\n"+f.Why)
	}
	return strings.Join(parts, "\n\n")
}

// ReadTurn is the reverse of Turn.Text. Text without a label counts as the answer.
func ReadTurn(text string) (t Turn) {
	for text != "" {
		part := text
		text = ""
		next := partStart().FindStringSubmatchIndex(part)
		if next != nil {
			part, text = part[:next[0]], part[next[2]:]
		}
		if request, ok := strings.CutPrefix(part, requestLabel); ok {
			t.Request = request
		} else if failure, ok := strings.CutPrefix(part, failureLabel); ok {
			command, why, _ := strings.Cut(failure, "\n")
			t.Failures = append(t.Failures, Failure{command, why})
		} else {
			t.Answer = strings.TrimPrefix(part, answerLabel)
		}
	}
	return t
}
