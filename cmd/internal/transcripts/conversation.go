package transcripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/agent"
	"github.com/thinklog/thinklog/engine"
)

// These bound what is held of one turn.
const (
	maxEdits, maxPath = 1000, 4096
	maxPending        = 64 // more calls than a model makes at once
	maxFailures       = 50
	maxAsides         = 8       // the last few hold the conclusion
	maxOutput         = 8 << 20 // of all the failures
)

// A conversation is what a format reports to, in any client's transcript. It queues the calls, and the Extras that are wanted.
type conversation struct {
	Extras
	queue *queue
	place Place
	// subagent says that an agent wrote the requests, so there are no turns.
	subagent         bool
	isDistilling     bool // it is thinklog's own call, of which nothing is yielded
	heardUser        bool // a message to the model has been understood
	depth            int  // of a subagent that is read for its parent
	editsOfSubagents func() []edit
	turn             turn
	// turnEnded says that a turn has just been queued, so no result is still to come.
	turnEnded bool
	// at is the record that is being decoded, and last is the one that began the turn.
	at, last Position
	// lastCall is the id of the last tool call. A fork repeats it, so it can name what has no id of its own.
	lastCall string
	history
}

// A turn is a user's request and what came of it. If the agent goes on after its answer, that is another, without a request.
type turn struct {
	id, callID   string // the client's own, and that of the Call
	began, ended Place
	request      []string
	answer       []message // what the model has said since it last used a tool
	// remark is what the model has said along with a call that is still to be read.
	remark string
	// asides are what it said before calls that only keep notes, since it last did any work. They start the answer.
	asides     []string
	edits      []edit
	delegated  []string // the transcripts of subagents
	isCommand  bool     // one that the client may carry out by itself, such as /model
	pending    []pendingCall
	failures   []engine.Failure
	outputSize int
}

type (
	message struct{ id, text string }
	edit    struct{ callID, file string }
	// A pendingCall runs a command or, without one, asks the user.
	pendingCall struct{ id, command string }
)

func (c *conversation) add(wanted bool, id, tool, text string) {
	if wanted && strings.TrimSpace(text) != "" {
		c.enqueue(c.place.call(id, tool, thoughtArguments(text)))
	}
}

func (c *conversation) reason(id, text string) { c.add(c.Reasoning, id, Reasoning, text) }

func (c *conversation) plan(id, text string) { c.add(c.Conclusions, id, Plan, strings.TrimSpace(text)) }

func (c *conversation) summary(id, text string) {
	c.add(c.Conclusions, id, Summary, strings.TrimSpace(text))
}

// ask is for a message in the user's name, which starts a turn. The id must be the same in every copy of the
// conversation. If the client has no such id, pass "".
func (c *conversation) ask(id, message string) {
	request := agent.Request(message)
	c.heardUser = true
	switch {
	case c.subagent:
	case c.startsDistilling(request):
		c.isDistilling = true
	case strings.HasPrefix(message, "[Request interrupted"), strings.HasPrefix(message, "<turn_aborted>"):
		// What the model had said is kept, since an earlier reading may have taken it for the answer.
	case request != "":
		c.begin(id, message)
		c.turn.request = []string{request}
		c.turn.isCommand = strings.Contains(message, "<command-name>")
	case message != "":
		c.prod(id)
	}
}

// maxWrapping is how many bytes a client or a user's command line may put before a prompt for distilling.
const maxWrapping = 1000

// startsDistilling reports whether request is a prompt for distilling, and comes before the model has said or done anything.
// The mark must start a line, so that a user who mentions it, or pastes such a prompt later on, loses no conversation.
func (c *conversation) startsDistilling(request string) bool {
	isFirst := !c.resumed && len(c.steps) <= 1 && c.turn.answer == nil && c.lastCall == ""
	start := request[:min(len(request), maxWrapping+len(engine.DistillMark))]
	return isFirst && strings.Contains("\n"+start, "\n"+engine.DistillMark)
}

// prod is for a message that the client or a hook wrote. After an answer, it makes the agent go on.
func (c *conversation) prod(id string) {
	c.heardUser = true
	resumesHere := c.resumed && c.steps == nil // so an earlier reading saw the answer
	if (c.turn.answer != nil || resumesHere) && !c.subagent {
		c.begin(id, "")
	}
}

// uniqueID is the length of a UUID without dashes. A shorter id may be that of another conversation too.
const uniqueID = 32

// begin starts a turn. Its Call's id has a check of the message, since a client's ids may repeat. The uid outlasts
// an erasure, so the check has only 16 bits. It is of the message as written, which no later release reads otherwise.
func (c *conversation) begin(id, message string) {
	c.turnEnded = c.endTurn() != nil
	c.last = c.at
	c.last.Place, c.last.Previous = c.place, c.turn.id
	sum := digestOf(message)
	check := fmt.Sprintf(":%x", sum[:2])
	if id != "" && len(id) < uniqueID { // a fork repeats the request's time and folder too
		check += fmt.Sprintf(":%d:%x", c.place.Time.UnixMilli(), digestOf(c.place.Dir))
	}
	id = cmp.Or(id, fmt.Sprintf("%x", digestOf(cmp.Or(c.turn.id, c.place.Session)+check)))
	c.turn = turn{id: id, callID: "turn:" + id + check, began: c.place, ended: c.place}
	s := step{id: id, callID: c.turn.callID, isRequest: message != ""}
	if len(c.steps) > 0 {
		s.parent = c.steps[len(c.steps)-1].id
	}
	c.steps = append(c.steps, s)
}

// changeFolder notes where the agent works, and reports whether that is the project's folder. The first turn fixes which that is.
func (c *conversation) changeFolder(dir string) bool {
	c.place.Cwd = cmp.Or(dir, c.place.Cwd)
	if c.place.Dir == "" || c.steps == nil && !c.resumed {
		c.place.Dir = cmp.Or(dir, c.place.Dir)
	}
	return dir != "" && dir == c.place.Dir
}

// current returns the turn that is under way. A transcript may start in the middle of one, or be rewound to there.
func (c *conversation) current() *turn {
	if c.turn.callID == "" {
		c.begin("", "")
	}
	c.turn.ended = c.place
	return &c.turn
}

// interject is for what the user says while the agent works.
func (c *conversation) interject(message string) {
	words := agent.Request(message)
	if words != "" {
		t := c.current()
		t.request = append(t.request, words)
	}
}

// say is for the model's words. A message with the id of the one before replaces that.
func (c *conversation) say(id, text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	t := c.current()
	t.answer = slices.DeleteFunc(t.answer, func(m message) bool { return m.id == id && strings.HasPrefix(text, m.text) })
	t.answer, t.remark = append(t.answer, message{id, text}), ""
}

// remark is for the model's words that come with a call.
func (c *conversation) remark(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		c.current().remark = text
	}
}

// said returns the paragraphs of the answer so far.
func (t *turn) said() []string {
	all := slices.Clone(t.asides)
	for _, m := range t.answer {
		if !slices.Contains(t.asides, m.text) { // Gemini CLI writes a message again as it grows
			all = append(all, m.text)
		}
	}
	return all
}

// call is for a call of any tool. The id must differ from those in all other conversations.
func (c *conversation) call(id, tool string, args json.RawMessage) {
	t := c.current()
	name, isThinking := thinkingTool(tool)
	var asides []string
	if isThinking || agent.KeepsTodos(tool) {
		c.say("", t.remark)
		asides = t.said()
	}
	c.use(id, agent.Files(tool, args))
	t.asides = asides[max(0, len(asides)-maxAsides):]
	if isThinking {
		c.enqueue(c.place.call(id, name, arguments(args)))
	}
	command := agent.Command(tool, args)
	if command != "" || agent.AsksUser(tool) {
		t.pending = append(t.pending[max(0, len(t.pending)-maxPending):], pendingCall{id, command})
	}
}

// use notes that the agent works, and the files that it changes.
func (c *conversation) use(callID string, files []string) {
	t := c.current()
	t.answer, t.asides, t.remark = nil, nil, ""
	t.isCommand, c.lastCall = false, callID
	dir := cmp.Or(c.place.Cwd, c.place.Dir)
	for _, file := range files {
		if !filepath.IsAbs(file) && filepath.IsAbs(dir) {
			file = filepath.Join(dir, file)
		}
		if len(t.edits) < maxEdits && len(file) <= maxPath && !agent.IsClientsOwn(file) {
			t.edits = append(t.edits, edit{callID, file})
		}
	}
}

// asSubagent is for what a subagent reports among its parent's records. One in the background may work on after the parent's answer.
func (c *conversation) asSubagent(report func()) {
	answer, asides := c.turn.answer, c.turn.asides
	report()
	c.turn.answer, c.turn.asides = answer, asides
}

// result notes what came of a call of any tool. output is JSON: a string, or a list of parts with text.
// A command has failed if its exit code is not 0. For a question, output is the user's answer.
func (c *conversation) result(callID string, output []byte, failed bool) {
	c.queue.answer(callID, output)
	t := &c.turn
	if failed {
		c.queue.fail(callID)
		t.edits = slices.DeleteFunc(t.edits, func(e edit) bool { return e.callID == callID })
	}
	i := slices.IndexFunc(t.pending, func(p pendingCall) bool { return p.id == callID })
	if i < 0 {
		return
	}
	command := t.pending[i].command
	t.pending = slices.Delete(t.pending, i, i+1)
	switch {
	case command != "" && failed:
		c.fail(command, textOf(output))
	case command == "" && !failed:
		c.interject(textOf(output))
	}
}

// isQuestion reports whether the call with this id has asked the user, and has no result yet.
func (c *conversation) isQuestion(callID string) bool {
	return slices.Contains(c.turn.pending, pendingCall{id: callID})
}

// refuse is for a call that the user or a hook did not allow, with what the user said to that.
func (c *conversation) refuse(callID, words string) {
	c.settle(callID)
	c.result(callID, nil, true)
	c.interject(words)
}

// settle keeps the result of a call out of the turn's text.
func (c *conversation) settle(callID string) {
	c.turn.pending = slices.DeleteFunc(c.turn.pending, func(p pendingCall) bool { return p.id == callID })
}

// fail notes a command that failed. Its output is kept whole, since a part of a credential may not be known as one.
func (c *conversation) fail(command, output string) {
	t := c.current()
	failure := engine.Failure{Command: command, Why: output}
	if t.outputSize+len(output) > maxOutput {
		failure.Why = ""
	}
	if len(t.failures) < maxFailures && !slices.Contains(t.failures, failure) {
		t.failures = append(t.failures, failure)
		t.outputSize += len(failure.Why)
	}
}

// endTurn queues the turn, unless nothing was said or done in it.
func (c *conversation) endTurn() *Call {
	t := &c.turn
	if t.delegated != nil {
		t.edits = append(t.edits, c.editsOfSubagents()...)
		t.delegated = nil
	}
	said := engine.PastTurn{Began: t.began.Time}
	said.Request, said.Failures = strings.Join(t.request, "\n\n"), t.failures
	said.Answer = strings.Join(t.said(), "\n\n")
	for _, m := range t.answer {
		said.Conclusion = m.id
	}
	for _, e := range t.edits {
		if !slices.Contains(said.Files, e.file) {
			said.Files = append(said.Files, e.file)
		}
	}
	if !c.Conclusions || c.subagent || said.Answer == "" && said.Failures == nil && (said.Request == "" || t.isCommand) {
		return nil
	}
	call := t.ended.call(t.callID, Turn, json.RawMessage(noArguments))
	call.Turn, call.Position = &said, c.last
	c.steps[len(c.steps)-1].conclusion = said.Conclusion
	t.request, t.answer, t.asides, t.failures = nil, nil, nil, nil
	return c.enqueue(call)
}
