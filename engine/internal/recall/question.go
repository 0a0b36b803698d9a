package recall

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/thinklog/thinklog/engine/internal/project"
	"github.com/thinklog/thinklog/engine/internal/timestamp"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// maxQuestion is the length, in bytes, from which a query is taken for pasted text. The dates and names in that are not the asker's.
const maxQuestion = 400

// question is what a query asks for, besides matches of its words.
type question struct {
	period  timestamp.Period // that it names
	project store.Project    // that it names
	// general says that it has no subject of its own, as in "what did we do last week" and "what is blocked".
	general bool
	topic   topic // of a general question
}

// aside returns the words that say where and when to look.
func (q question) aside() string { return q.project.Name + " " + q.period.Phrase }

// topic is a part of where a project stands, which can be asked for by name.
type topic int

const (
	anything topic = iota
	blockedWork
	openWork
	deadEnds
	rules
	decisions
	activity // what was done in a period
)

// topicWords has the words that ask for each topic. Those of anything may stand in every general question.
var topicWords = [...]string{
	anything: `still currently now right here far any anything all everything thing work try have
		list show tell summary recap project task item workflow end`,
	blockedWork: "blocked blocker stuck",
	openWork:    "open unfinished unresolved unanswered pending question",
	deadEnds:    "failed failure dead",
	rules:       "rule",
	decisions:   "decide decision",
	activity:    "done happen change go get make",
}

var topicOfTerm = sync.OnceValue(func() map[string]topic {
	topics := map[string]topic{}
	for t, words := range topicWords {
		for _, term := range search.Terms(words) {
			topics[term] = topic(t)
		}
	}
	return topics
})

func (r *Reader) readQuestion(text string) (q question, err error) {
	if len(text) > maxQuestion {
		return q, nil
	}
	q.period, _ = timestamp.FindPeriod(text, r.Scope.Now.Local())
	projects, err := r.Journal.AllProjects()
	for _, p := range projects {
		if len(p.Name) > len(q.project.Name) && p.Name != project.Unfiled && r.Scope.Sees(p.ID) && names(text, p.Name) {
			q.project = p
		}
	}
	aside, asksWhat := search.Terms(q.aside()), names(text, "what") || names(text, "which")
	for _, term := range search.Terms(text) {
		t, known := topicOfTerm()[term]
		switch {
		case slices.Contains(aside, term):
		case known && (t == anything || t == activity && asksWhat):
		case !known, q.topic != anything && q.topic != t: // "make failed" has a subject, and "what got retracted" has none
			q.topic = anything
			return q, err
		default:
			q.topic = t
		}
	}
	if q.topic == activity {
		q.topic = anything
	}
	q.general = q.topic != anything || q.period.Phrase != ""
	return q, err
}

// names reports whether text has a name on its own, and not as a part of a longer name or of a path.
func names(text, name string) bool {
	text, name = " "+strings.ToLower(text)+" ", strings.ToLower(name)
	joins := func(r rune) bool {
		return unicode.In(r, unicode.Latin, unicode.Digit) || strings.ContainsRune(`-_/\.@`, r)
	}
	for {
		before, after, found := strings.Cut(text, name)
		if !found {
			return false
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if before != "" && !joins(last) && (!joins(next) || strings.HasPrefix(after, ". ")) {
			return true
		}
		text = after
	}
}
