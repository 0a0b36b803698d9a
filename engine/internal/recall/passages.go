package recall

import (
	"math"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/lazy"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
)

// Passage is a sentence, or a line of code, from a turn or a commit.
type Passage struct {
	// Message numbers the messages of a conversation, and Label says whose it is or what it holds.
	Message int
	Label   string
	Text    string // with the white space that follows it
	// Worth says how likely it is to carry the decision. It is about 1 at most.
	Worth float64
}

// A passage's worth is a product of these and of how much it is on the matter. They were set by reading what the hook says in the benchmark.
const (
	// The user decides. The agent's answers are mostly proposals, but the last one on the matter sums up or says what was done.
	userWorth, proposalWorth, closingWorth = 1, 0.45, 0.95
	codeWorth                              = 0.5
	// firstWorth is that of the first turn. It rises to 1 for the last, since later words correct earlier ones.
	firstWorth = 0.7
	// A message leads with its point, so worth is halved after this many bytes of it.
	halvedAfter = 1500
	// A turn is at least this much on the matter, times as much as the one before. "Yes, the second one" matches no query.
	carriedOver = 0.75
	// A reply of up to this many bytes makes sense only with the end of what it replies to.
	shortReply = 80
	// A longer sentence is cut, so that it cannot take most of the room.
	longestPassage = 900
)

// message is one party's part of a turn.
type message struct {
	label, text string
	worth       float64
}

// passages divides the turns of a conversation, and says what each part is worth for a prompt.
func passages(turns []matchedTurn, prompt Prompt) (all []Passage) {
	messages := messagesOf(turns, prompt)
	var terms [][]string
	saidIn := map[string][]int{} // the messages that have each term
	for i, m := range messages {
		offset, inCode := 0, false
		for text := range sentences(m.text) {
			isFence := strings.HasPrefix(strings.TrimSpace(text), "```")
			worth := m.worth * halvedAfter / float64(halvedAfter+offset)
			if inCode || isFence {
				worth *= codeWorth
			}
			inCode, offset = inCode != isFence, offset+len(text)
			all, terms = append(all, Passage{i, m.label, text, worth}), append(terms, subjectTerms(text))
			for _, term := range terms[len(terms)-1] {
				saidIn[term] = append(saidIn[term], i)
			}
		}
	}
	for _, term := range search.Terms(prompt.text) {
		saidIn[term] = append(saidIn[term], -1)
	}
	for i := range slices.Backward(all) {
		p := &all[i]
		// What was settled is repeated by the other party, or later. An aside is said once.
		repeated := 0
		for _, term := range terms[i] {
			if slices.ContainsFunc(saidIn[term], func(m int) bool { return m != p.Message }) {
				repeated++
			}
		}
		p.Worth *= 0.4 + 0.6*float64(repeated+1)/float64(len(terms[i])+1)
		if i+1 < len(all) && all[i+1].Message != p.Message && all[i+1].Label == userLabel && len(messages[all[i+1].Message].text) <= shortReply {
			p.Worth = max(p.Worth, proposalWorth*all[i+1].Worth)
		}
	}
	return all
}

const userLabel = "User"

func messagesOf(turns []matchedTurn, prompt Prompt) (messages []message) {
	closing := 0 // the last turn with an answer that is still on the matter
	for i := range turns {
		if i > 0 {
			turns[i].match = max(turns[i].match, carriedOver*turns[i-1].match)
		}
		if turns[i].match >= math.Pow(carriedOver, turnsAfter/2) && entry.ReadTurn(turns[i].Thought).Answer != "" {
			closing = i
		}
	}
	for i, e := range turns {
		worth := math.Sqrt(max(e.match, 0.1)) * (firstWorth + (1-firstWorth)*float64(i+1)/float64(len(turns)))
		add := func(label, text string, share float64) {
			if text != "" {
				messages = append(messages, message{label, text, worth * share})
			}
		}
		if e.Kind == store.Commit {
			add("Message", e.Thought, userWorth)
			continue
		}
		t, answerWorth := entry.ReadTurn(e.Thought), proposalWorth
		if i == closing || prompt.errorTerms != nil { // what fixed an error is in the answer
			answerWorth = closingWorth
		}
		add(userLabel, t.Request, userWorth)
		for _, f := range t.Failures {
			if prompt.errorTerms != nil && containsAll(search.Terms(f.Why), prompt.errorTerms) {
				add("Failed", f.Command, userWorth)
			}
		}
		add("Agent", t.Answer, answerWorth)
		add("Changed", strings.Join(e.Files[:min(len(e.Files), 8)], ", "), answerWorth)
	}
	return messages
}

// sentenceEnd matches the end of a line, or of a sentence that another follows.
var sentenceEnd = lazy.Regexp(`\n+|(?:[^\s.]{2}|[)"'\x60])[.!?] +|[。！？]`)

// sentences yields the parts of a text, which together are all of it.
func sentences(text string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for text != "" {
			head, _ := plain.Split(text, longestPassage)
			end := sentenceEnd().FindStringIndex(head)
			if end != nil {
				head = head[:end[1]]
			}
			text = text[len(head):]
			if !yield(head) {
				return
			}
		}
	}
}
