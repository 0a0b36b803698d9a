package recall

import (
	"iter"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/search"
	"github.com/thinklog/thinklog/store"
	"github.com/thinklog/thinklog/store/lazy"
)

// Passage is a sentence, or a block of code, from a turn or a commit.
type Passage struct {
	// Message numbers the messages of a conversation, and Label says whose it is or what it holds.
	Message int
	Seq     int64 // of its turn or commit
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
	// A turn is wholly on the matter if it has this share of its words from the turns that were. A summing-up has few of the request's.
	sharedOnMatter = 0.6
	// One that goes on from the turn before is at least this much on it, times as much as that. "Yes, the second one" shares no words.
	carriedOver = 0.7
	// A turn is on the matter from the first of these, and is passed over below the second.
	onMatter, leastMatch = 0.6, 0.2
	// An agent's sentence with fewer words of substance than this, such as "Understood.", says little.
	leastWords, fillerWorth = 3, 0.25
	// A reply of up to this many bytes makes sense only with the question that it replies to.
	shortReply = 80
	// A longer sentence is cut, so that it cannot take most of the room.
	longestPassage = 900
)

// message is one party's part of a turn.
type message struct {
	seq         int64
	label, text string
	worth       float64
}

// passages divides the turns of a conversation, and says what each part is worth for a prompt.
func passages(turns []matchedTurn, prompt Prompt) (all []Passage) {
	messages := messagesOf(turns, prompt)
	var terms [][]string
	saidIn := map[string][]int{} // the messages that have each term
	for i, m := range messages {
		offset := 0
		for text := range sentences(m.text) {
			worth, words := m.worth*halvedAfter/float64(halvedAfter+offset), search.SubjectTerms(text)
			if strings.HasPrefix(text, fence) {
				worth *= codeWorth
			}
			if m.label == agentLabel && len(words) < leastWords && text != m.text {
				worth *= fillerWorth
			}
			offset += len(text)
			all, terms = append(all, Passage{i, m.seq, m.label, text, worth}), append(terms, words)
			for _, term := range words {
				saidIn[term] = append(saidIn[term], i)
			}
		}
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
		isAnswered := i+1 < len(all) && all[i+1].Label == userLabel && len(messages[all[i+1].Message].text) <= shortReply
		if isAnswered && p.Label == agentLabel && strings.ContainsAny(p.Text, questionMarks) {
			p.Worth = max(p.Worth, proposalWorth*all[i+1].Worth)
		}
	}
	return all
}

const questionMarks = "?？"

const userLabel, agentLabel = "User", "Agent"

// followMatter raises the match of the turns that go on with the matter in other words than the query's. It returns the last of those that has an answer.
func followMatter(turns []matchedTurn) (closing int) {
	words := map[string]bool{} // of the best turn, and of those on the matter so far
	learn := func(terms []string) {
		for _, term := range terms {
			words[term] = true
		}
	}
	termsOf := make([][]string, len(turns))
	for i, t := range turns {
		termsOf[i] = search.SubjectTerms(spoken(t.Entry))
		if t.match == 1 {
			learn(termsOf[i])
		}
	}
	for i := range turns {
		t, terms, shared := &turns[i], termsOf[i], 0.0
		for _, term := range terms {
			if words[term] {
				shared++
			}
		}
		t.match = max(t.match, min(shared/float64(len(terms)+1)/sharedOnMatter, 1))
		if i > 0 && (shared > 0 || repliesTo(t.Entry, turns[i-1].Entry)) {
			t.match = max(t.match, carriedOver*turns[i-1].match)
		}
		if t.match < onMatter {
			continue
		}
		learn(terms)
		if entry.ReadTurn(t.Thought).Answer != "" {
			closing = i
		}
	}
	return closing
}

// repliesTo reports whether a turn goes on from the one before: that asked a question, or the user begins by agreeing or objecting.
func repliesTo(e, before *store.Entry) bool {
	return strings.ContainsAny(entry.ReadTurn(before.Thought).Answer, questionMarks) || replyWords().MatchString(entry.ReadTurn(e.Thought).Request)
}

var replyWords = lazy.Regexp(`(?i)^\W*(?:yes|no|not|nope|right|exactly|almost|actually|but|wait|hold on|don.t|never|scrap|undo|revert|that)\b`)

func messagesOf(turns []matchedTurn, prompt Prompt) (messages []message) {
	closing := followMatter(turns)
	for i, e := range turns {
		if e.match < leastMatch {
			continue
		}
		worth := e.match * (firstWorth + (1-firstWorth)*float64(i+1)/float64(len(turns)))
		add := func(label, text string, share float64) {
			if text != "" {
				messages = append(messages, message{e.Seq, label, text, worth * share})
			}
		}
		if e.Kind == store.Commit {
			add("Message", e.Thought, userWorth)
			continue
		}
		t, answerWorth := entry.ReadTurn(e.Thought), proposalWorth
		if i == closing || prompt.failure != nil { // what fixed an error is in the answer
			answerWorth = closingWorth
		}
		add(userLabel, t.Request, userWorth)
		for _, f := range t.Failures {
			if prompt.failure != nil && prompt.failure.is(f) {
				add("Failed", f.Command+": "+strings.ReplaceAll(entry.ErrorLines(f.Why), "\n", " "), userWorth)
			}
		}
		add(agentLabel, t.Answer, answerWorth)
		add("Changed", strings.Join(e.Files[:min(len(e.Files), 8)], ", "), answerWorth)
	}
	return messages
}

const fence = "```"

// passageEnd matches a block of code at the start of a text, or else the end of a line or of a sentence.
var passageEnd = lazy.Regexp(`^` + fence + `(?s:.*?)(?:\n` + fence + `\s*|$)|\n+|(?:[^\s.]{2}|[)"'\x60])[.!?] +|[。！？]`)

// sentences yields the parts of a text, which together are all of it.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			head, _ := plain.Split(text, longestPassage)
			end := passageEnd().FindStringIndex(head)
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
