package transcripts

import (
	"encoding/json"
	"slices"

	"github.com/thinklog/thinklog/engine"
)

// A history has what a rewind can take back. It holds no text.
type history struct {
	steps []step
	// resumed says that the reading began after the start, and needsStart that a rewind has reached back further.
	resumed, needsStart bool
}

// A step is a turn that has begun, with the calls that were queued during it.
type step struct {
	id        string
	isRequest bool
	calls     []*Call
}

// enqueue queues a call as part of the current turn. It returns nil for one that was queued before.
func (c *conversation) enqueue(call Call) *Call {
	queued := c.queue.add(call)
	if queued != nil && len(c.steps) > 0 {
		last := &c.steps[len(c.steps)-1]
		last.calls = append(last.calls, queued)
	}
	return queued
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
		for _, made := range s.calls {
			call := c.place.call("withdrawn:"+made.ID, Withdrawal, json.RawMessage(noArguments))
			call.Withdrawn = &engine.Withdrawn{CallID: made.ID, Number: made.Number, Time: made.Time}
			c.queue.add(call)
		}
	}
	c.steps = c.steps[:i]
	c.turn = turn{id: c.turn.id}
}
