// Package subject tells whether two decisions are about the same thing.
//
// Shared words are not enough. "Cache invoices in Redis" shares as many with "Cache
// sessions in Redis" as with "Cache invoices in process", but only the second can
// replace it. So a decision's words are divided into its topic (cache invoices), its
// means (Redis), what it drops and its reasons, and topics are compared. The division knows English only;
// in other languages every word counts as topic.
package subject

import (
	"slices"
	"strings"
	"sync"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store/lazy"
)

// Subject is what a decision is about.
type Subject struct {
	// Text holds the words to look for other decisions by.
	Text string

	topic, means, dropped []string // of the decision's first sentence
	choice                string   // that sentence, without its reasons
	moves                 bool     // that sentence puts something somewhere
	title, problem        []string
	all                   []string // of the decision and the problem
}

// maxStatement bounds how much of a section is read. A decision says what it is about at its start.
const maxStatement = 400

type role int

const (
	topic role = iota
	means
	dropped
	reason
)

// cues gives the role of the words that follow each of these.
var cues = func() map[string]role {
	roles := map[string]role{}
	for r, words := range [...]string{
		topic:   "for and",
		means:   "use using adopt choose chose pick prefer in into as with to via through on by at behind",
		dropped: "drop replace abandon from over instead than not",
		reason:  "because since so but although which given then",
	} {
		for word := range strings.FieldsSeq(words) {
			roles[word] = role(r)
		}
	}
	return roles
}()

// filler is the terms that decisions on any subject hold.
var filler = sync.OnceValue(func() []string {
	return search.Terms(`use store keep set make move switch change put add adopt choose pick go take stay stop drop remove replace
		revert back raise lower increase reduce decide decision option approach need must want now not no longer dont never always
		all every each any only also just new one instead rather again after before more less get have run let way simplest simple
		minimal fix helper function extract times once twice two three four five ten`)
})

var (
	sentenceEnd = lazy.Regexp(`[.!?]\s|[。！？]|\n\s*\n`)
	word        = lazy.Regexp(`[,;:，；：]|[^\s,;:，；：]+`)
)

// Of reads the subject of a decision.
func Of(text string) Subject {
	outline := thought.Parse(text)
	problem, _ := outline.Body(thought.Problem)
	decision, _ := plain.Split(thought.Gist(text), maxStatement)
	problem, _ = plain.Split(problem, maxStatement)
	s := Subject{Text: decision + "\n" + problem, title: terms(outline.Title()), problem: terms(problem)}
	s.all = terms(s.Text)
	// A first sentence such as "Option B." has no topic; the next one may.
	for _, sentence := range sentenceEnd().Split(decision, 3) {
		s.divide(sentence)
		if len(s.topic) > 1 || len(s.topic) == 1 && len(s.means) > 0 {
			break
		}
	}
	return s
}

func (s *Subject) divide(sentence string) {
	var words [reason + 1]strings.Builder
	current, previous, adds := topic, "", false
	for _, w := range word().FindAllString(sentence, -1) {
		lower := strings.ToLower(w)
		r, isCue := cues[lower]
		adds = adds || lower == "add"
		switch {
		case current == reason:
		case isCue && lower == "and" && current != topic:
		case isCue && adds && slices.Contains(places, lower):
			current = topic // "add a timeout to X" is about X
		case isCue:
			current = r
		case lower == "the" && slices.Contains(places, previous) && !s.moves, strings.ContainsAny(w, ",;:，；："):
			current = topic // and so is "validate input in the X"
		default:
			s.moves = s.moves || slices.Contains(moving, lower)
			words[current].WriteString(w + " ")
		}
		previous = lower
	}
	s.choice += words[topic].String() + "|" + words[means].String() + "|" + words[dropped].String()
	s.topic = append(s.topic, terms(words[topic].String())...)
	s.means = append(s.means, terms(words[means].String())...)
	s.dropped = append(s.dropped, terms(words[dropped].String())...)
}

var (
	places = []string{"to", "in", "on", "into", "at"}
	// After these verbs a place is where something is put, and so the means.
	moving = strings.Fields("move store keep cache run put switch compute save")
)

func terms(text string) []string {
	return slices.DeleteFunc(search.Terms(text), func(term string) bool {
		return len(term) < 2 || strings.Trim(term, "0123456789") == "" || slices.Contains(filler(), term)
	})
}

// share returns how many of some are among others, and what part of some that is.
func share(some, others []string) (int, float64) {
	n := 0
	for _, term := range some {
		if slices.Contains(others, term) {
			n++
		}
	}
	return n, float64(n) / float64(max(len(some), 1))
}

// Same reports whether one of the decisions could replace the other.
func Same(a, b Subject) bool {
	if len(a.topic) > 1 && a.choice == b.choice { // the second only confirms the first
		return false
	}
	// A record with a title opens its decision with any detail, so the title has the last word.
	if (len(a.title) > 1 || len(b.title) > 1) && !names(a, b) && !names(b, a) {
		return false
	}
	if len(a.problem) > 0 && len(b.problem) > 0 {
		n, ab := share(a.problem, b.problem)
		_, ba := share(b.problem, a.problem)
		// Problems are often stated in a set form, so the decisions must not be plainly about different things.
		_, at := share(a.topic, b.all)
		_, bt := share(b.topic, a.all)
		if n > 1 && min(ab, ba) > 0.7 && (len(a.topic) < 2 || len(b.topic) < 2 || max(at, bt) >= 0.5) {
			return true
		}
		// Similar decisions are on different subjects if their problems have nothing in common.
		if !overlap(a.problem, b.all) && !overlap(b.problem, a.all) {
			return false
		}
	}
	return covers(a, b) || covers(b, a) || reverses(a, b) || reverses(b, a)
}

// names reports whether b has nearly all the words of a's title.
func names(a, b Subject) bool {
	_, found := share(a.title, slices.Concat(b.title, b.all))
	return found > 0.75
}

func overlap(a, b []string) bool {
	n, _ := share(a, b)
	return n > 0
}

// reverses reports whether a gives up what b chose, and not for some other purpose.
func reverses(a, b Subject) bool {
	_, related := share(a.topic, b.all)
	return overlap(a.dropped, b.means) && (len(a.topic) == 0 || related > 0.5)
}

// covers reports whether b has nearly all the words of a's topic, and is mostly about those.
func covers(a, b Subject) bool {
	n, forward := share(a.topic, slices.Concat(b.topic, b.means, b.problem))
	_, backward := share(b.topic, a.all)
	switch {
	case forward <= 0.75:
		return false
	case n == 1: // one word is a subject only if both are about little else, as in "Set retries to 5"
		return overlap(a.topic, b.topic) && (len(b.topic) == 1 || len(b.topic) == 2 && len(a.means) > 0 && len(b.means) > 0)
	case len(a.means)+len(b.means) == 0 || overlap(a.means, b.all): // the roles are not known, or b speaks of a's choice
		return backward >= 0.4 || len(b.topic) == 0
	}
	return backward > 0.7 || len(b.topic) == 0
}
