package transcripts

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/agent"
)

const (
	// maxEdits bounds the edits of a turn that are remembered, and maxFiles is as many as a thought may name.
	maxEdits, maxFiles = 1000, 32
	maxPath            = 4096
	// A request of at most this many bytes, such as "yes, do that", makes sense only after the one before.
	shortRequest = 24
)

// A conversation is what a format reports to, in any client's transcript. It queues the Extras that are wanted.
type conversation struct {
	Extras
	queue *queue
	place place
	turn  turn
	// lastCall is the id of the last tool call. A fork repeats it, so it can name what has no id of its own.
	lastCall string
}

// A turn is a user's request and what came of it.
type turn struct {
	request string
	subject string // the last request that was not short, until a turn concludes it
	edits   []edit
	// answer is the last thing that the model said, unless it has used a tool since.
	answer, answerID string
	answeredAt       place
}

type edit struct{ callID, file string }

func (c *conversation) add(wanted bool, id, tool, text string) {
	if wanted && strings.TrimSpace(text) != "" {
		c.queue.add(c.place.call(id, tool, thoughtArguments(text)))
	}
}

func (c *conversation) reason(id, text string) { c.add(c.Reasoning, id, Reasoning, text) }

func (c *conversation) plan(id, text string) { c.add(c.Conclusions, id, Plan, strings.TrimSpace(text)) }

func (c *conversation) summary(id, text string) {
	c.add(c.Conclusions, id, Summary, strings.TrimSpace(text))
}

// ask is for a message in the user's name. It starts a turn, unless the client wrote all of it.
func (c *conversation) ask(message string) {
	if strings.HasPrefix(message, "[Request interrupted") || strings.HasPrefix(message, "<turn_aborted>") {
		c.turn.answer = "" // the model had not finished
		return
	}
	request := agent.Request(message)
	if request == "" {
		if message != "" {
			c.endTurn()
		}
		return
	}
	c.endTurn()
	t := &c.turn
	if len(request) <= shortRequest && t.subject != "" {
		t.request = request + " (after: " + t.subject + ")" // and the edits of a turn that was interrupted stay
		return
	}
	*t = turn{request: request}
	if len(request) > shortRequest {
		t.subject = request
	}
}

func (c *conversation) say(id, text string) {
	t := &c.turn
	if strings.TrimSpace(text) != "" {
		t.answer, t.answerID, t.answeredAt = strings.TrimSpace(text), id, c.place
	}
}

// use notes a call of any tool, with the files that it changes.
func (c *conversation) use(callID string, files []string) {
	c.turn.answer, c.lastCall = "", callID
	for _, file := range files {
		if !filepath.IsAbs(file) && filepath.IsAbs(c.place.dir) {
			file = filepath.Join(c.place.dir, file)
		}
		if len(c.turn.edits) < maxEdits && len(file) <= maxPath && !strings.Contains(filepath.ToSlash(file), "/.claude/plans/") {
			c.turn.edits = append(c.turn.edits, edit{callID, file})
		}
	}
}

// result notes what came of a call of any tool.
func (c *conversation) result(callID string, output []byte, failed bool) {
	c.queue.answer(callID, output)
	if failed {
		c.queue.fail(callID)
		c.turn.edits = slices.DeleteFunc(c.turn.edits, func(e edit) bool { return e.callID == callID })
	}
}

// endTurn queues the turn's closing answer, if the turn changed files. What the model says later without a new edit is not one.
func (c *conversation) endTurn() {
	t := &c.turn
	var files []string
	for _, e := range t.edits {
		if len(files) < maxFiles && !slices.Contains(files, e.file) {
			files = append(files, e.file)
		}
	}
	if !c.Conclusions || t.answer == "" || files == nil {
		return
	}
	call := t.answeredAt.call(t.answerID, Answer, thoughtArguments(t.answer, files...))
	call.Request = t.request
	c.queue.add(call)
	*t = turn{request: t.request}
}
