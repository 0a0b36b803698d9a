package recall

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// giveWayToDistilled adds to the thoughts those that were drawn from the conversations which match, and drops the conversations that are summed up.
// One that matches on a matter of its own and gave no thought stays, since a model may have missed its point.
// For an error the conversations all stay, because what mended it is seldom a thought that lasts.
func (c *choice) giveWayToDistilled(thoughts []Reminder) (_ []Reminder, err error) {
	if c.prompt.failure != nil {
		return thoughts, nil
	}
	isSummedUp := map[int64]bool{}
	for _, conversation := range c.chosen {
		if conversation.Passages != nil {
			drawn, err := c.drawnFrom(conversation)
			if err != nil {
				return nil, err
			}
			if drawn == nil {
				continue
			}
			thoughts = append(thoughts, drawn...)
		}
		if isSummedUp[conversation.Best.Seq], err = c.isSummedUp(conversation); err != nil {
			return nil, err
		}
	}
	c.chosen = slices.DeleteFunc(c.chosen, func(conversation Conversation) bool {
		return isSummedUp[conversation.Best.Seq] && len(thoughts) > 0
	})
	return thoughts, nil
}

// isSummedUp reports whether a model has read all the turns that would be told of a conversation, and no change that it drew from them waits.
func (c *choice) isSummedUp(conversation Conversation) (bool, error) {
	isRead, err := c.Journal.IsDistilled(conversation.Best.Seq)
	said := conversation.Passages
	if isRead && said == nil {
		said, err = c.passagesAround(conversation.Best, nil)
	}
	if !isRead || err != nil {
		return false, err
	}
	for _, p := range slices.CompactFunc(slices.Clone(said), func(a, b Passage) bool { return a.Seq == b.Seq }) {
		if isRead, err := c.Journal.IsDistilled(p.Seq); !isRead || err != nil {
			return false, err
		}
		turn, err := c.Entry(p.Seq)
		if err != nil {
			return false, err
		}
		if drawn, err := c.DrawnFrom(turn); slices.ContainsFunc(drawn, waits) || err != nil {
			return false, err
		}
	}
	return true, nil
}

func waits(e *store.Entry) bool {
	return e.Standing.Stands() && e.Standing.Holds == "" && e.Linked(store.LinkWouldSupersede) != nil
}

// drawnFrom returns what now stands in the place of the thoughts that were drawn from the turns on a conversation's matter.
func (r *Reader) drawnFrom(c Conversation) (list []Reminder, err error) {
	seqs := []int64{c.Best.Seq}
	for _, p := range c.Passages {
		if p.Worth >= gistWorth && !slices.Contains(seqs, p.Seq) {
			seqs = append(seqs, p.Seq)
		}
	}
	for _, seq := range seqs {
		source, err := r.Entry(seq)
		if err != nil {
			return nil, err
		}
		drawn, err := r.DrawnFrom(source)
		if err != nil {
			return nil, err
		}
		for _, e := range drawn {
			now, err := r.inPlaceOf(e)
			if err != nil {
				return nil, err
			}
			list = append(list, now...)
		}
	}
	return list, nil
}
