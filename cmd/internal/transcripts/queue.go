package transcripts

import (
	"context"
	"crypto/sha256"
	"strconv"

	"github.com/thinklog/thinklog/store/lazy"
)

// A result follows its call closely, so these bounds are generous. A call that
// is pushed out before its result comes counts as not failed.
const (
	maxHeldCalls = 512
	maxHeldBytes = 2 << 20
	// maxReleased is how many ids, at least, are remembered after their call
	// was yielded.
	maxReleased = 100_000
)

// A digest stands for an id, whose length is not ours to choose.
type digest [16]byte

func digestOf(id string) digest {
	sum := sha256.Sum256([]byte(id))
	return digest(sum[:16])
}

// A queue holds the latest calls back, in order, so that their results and
// their repetitions can still be merged into them.
type queue struct {
	yield func(Call) error
	order []*Call
	held  map[string]*Call
	size  int
	// When released is full it replaces older, which bounds both.
	released, older map[digest]bool
}

func newQueue(yield func(Call) error) *queue {
	return &queue{yield: yield, held: map[string]*Call{}, released: map[digest]bool{}}
}

// add queues c and returns its place in the queue, or nil if it is another form of a call that was added before.
func (q *queue) add(c Call) *Call {
	first := q.held[c.ID]
	if first != nil {
		first.Failed = first.Failed || c.Failed
		if string(first.Arguments) == noArguments {
			q.size += len(c.Arguments) - len(first.Arguments)
			first.Arguments = c.Arguments
		}
		return nil
	}
	d := digestOf(c.ID)
	if q.released[d] || q.older[d] {
		return nil
	}
	q.order = append(q.order, &c)
	q.held[c.ID] = &c
	q.size += c.Size()
	return &c
}

// fail marks the call with this id as failed, if it is held.
func (q *queue) fail(id string) {
	c := q.held[id]
	if c != nil {
		c.Failed = true
	}
}

// recorded matches the number in a reply, or in its structured form, which some clients keep instead.
var recorded = lazy.Regexp(`(?:Thought #|thought_id\\*": ?)(\d{1,15})`)

// answer notes the number that a result, in any form, gives the call with this id.
func (q *queue) answer(id string, result []byte) {
	c := q.held[id]
	if c != nil && c.Number == 0 {
		m := recorded().FindSubmatch(result)
		if m != nil {
			c.Number, _ = strconv.ParseInt(string(m[1]), 10, 64) // the pattern admits only numbers
		}
	}
}

// mentioned reports whether the quoted key occurs in line with the id of a held
// call as its value. It spares decoding the results of all other tools, which
// are most of a transcript.
func (q *queue) mentioned(line []byte, key string) bool {
	if len(q.held) == 0 {
		return false
	}
	for id := range valuesOf(line, key) {
		if q.held[id] != nil {
			return true
		}
	}
	return false
}

// release yields the oldest calls, until at most so many are left and those are within maxHeldBytes.
func (q *queue) release(ctx context.Context, most int) error {
	for len(q.order) > most || q.size > maxHeldBytes {
		if err := ctx.Err(); err != nil {
			return err
		}
		c := q.order[0]
		q.order[0], q.order = nil, q.order[1:]
		delete(q.held, c.ID)
		q.size -= c.Size()
		if len(q.released) == maxReleased {
			q.older, q.released = q.released, map[digest]bool{}
		}
		q.released[digestOf(c.ID)] = true
		if err := q.yield(*c); err != nil {
			return err
		}
		*c = Call{ID: c.ID, Number: c.Number, Time: c.Time} // all that the history needs
	}
	return nil
}

// Size returns about how many bytes c holds.
func (c *Call) Size() int {
	size := len(c.ID) + len(c.Arguments) + len(c.Session) + len(c.Dir) + len(c.Branch) + len(c.Commit)
	if c.Turn != nil {
		size += len(c.Turn.Request) + len(c.Turn.Answer)
		for _, f := range c.Turn.Failures {
			size += len(f.Command) + len(f.Why)
		}
	}
	return size
}
