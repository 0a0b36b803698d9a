package transcripts

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/thinklog/thinklog/engine"
)

// A history has what a rewind can take back. It holds no text.
type history struct {
	steps []step
	// left has the steps that were taken back, by id.
	left map[string]step
	// resumed says that the reading began after the start, and needsStart that a rewind has reached back further.
	resumed, needsStart bool
	// fits says that the record at which it began is still the same, and cuts that the client rewinds by deleting records.
	fits, cuts bool
}

// A step is a turn that has begun, with the calls that were queued during it.
type step struct {
	id, callID string
	parent     string // the id of the step before
	changes    int    // as in engine.Withdrawn
	conclusion string // as in engine.PastTurn
	isRequest  bool
	calls      []*Call
}

// enqueue queues a call as part of the current turn. It returns nil for one that was queued before.
func (c *conversation) enqueue(call Call) *Call {
	call.Turns = c.turnsOf(&call)
	queued := c.queue.add(call)
	if queued != nil && len(c.steps) > 0 {
		last := &c.steps[len(c.steps)-1]
		last.calls = append(last.calls, queued)
	}
	return queued
}

// maxSummarized is more turns than fit in a model's context.
const maxSummarized = 1000

// turnsOf returns what a call that is made now has as its Turns.
func (c *conversation) turnsOf(call *Call) []string {
	switch {
	case c.subagent || len(c.steps) == 0:
		return []string{SessionID(call.Session)}
	case call.Tool == Summary:
		return c.turnIDs(max(0, len(c.steps)-maxSummarized))
	}
	return c.turnIDs(len(c.steps) - 1)
}

// SessionID is what stands for a turn in the Turns of a call that belongs to none, such as a subagent's.
func SessionID(session string) string { return "session:" + session }

func (c *conversation) turnIDs(from int) (ids []string) {
	for _, s := range c.steps[from:] {
		ids = append(ids, s.callID)
	}
	return ids
}

// noteKept queues the turns that the transcript still has.
func (c *conversation) noteKept() {
	if c.Conclusions && !c.subagent && len(c.steps) > 0 {
		call := c.place.call("kept", Withdrawal, json.RawMessage(noArguments))
		call.Kept = &engine.Kept{Turns: c.turnIDs(0), Cuts: c.cuts, FromStart: !c.resumed}
		c.queue.add(call)
	}
}

// withdraw is for a rewind to before the message that was given to ask with this id.
func (c *conversation) withdraw(id string) {
	c.withdrawFrom(slices.IndexFunc(c.steps, func(s step) bool { return s.id == id }))
}

// withdrawLast is for a rewind by n of the user's requests.
func (c *conversation) withdrawLast(n int) {
	i := len(c.steps)
	for n > 0 && i > 0 {
		i--
		if c.steps[i].isRequest {
			n--
		}
	}
	c.needsStart = c.needsStart || c.resumed && n > 0
	c.withdrawFrom(i)
}

// withdrawFrom queues a withdrawal of all that was queued from step i on. An i of -1 is a step that was not read.
func (c *conversation) withdrawFrom(i int) {
	c.needsStart = c.needsStart || c.resumed && i < 0
	if i < 0 || i >= len(c.steps) || c.needsStart {
		return
	}
	c.endTurn()
	for _, s := range c.steps[i:] {
		c.left[s.id] = c.change(s)
	}
	c.steps = c.steps[:i]
	c.turn = turn{id: c.turn.id}
}

// returnTo is for a conversation that goes on from a step which was taken back. That stands again, and so do those that led to it.
func (c *conversation) returnTo(id string) {
	s, wasLeft := c.left[id]
	if !wasLeft {
		return
	}
	delete(c.left, id)
	c.endTurn()
	c.turn = turn{id: c.turn.id}
	c.returnTo(s.parent)
	c.steps = append(c.steps, c.change(s))
}

// change queues that a step's calls are taken back or, if they were, that they stand again.
func (c *conversation) change(s step) step {
	s.changes++
	for _, made := range s.calls {
		call := c.place.call(fmt.Sprint("withdrawn:", made.ID, ":", s.changes), Withdrawal, json.RawMessage(noArguments))
		call.Withdrawn = &engine.Withdrawn{CallID: made.ID, Turn: s.callID, Conclusion: s.conclusion, Changes: s.changes, Number: made.Number, Time: made.Time}
		c.queue.add(call)
	}
	return s
}
