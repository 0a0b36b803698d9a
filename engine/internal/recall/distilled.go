package recall

import (
	"slices"
)

// giveWayToDistilled adds to the thoughts those that were drawn from the conversations which match, and drops those conversations.
// A distilled conversation that gave no thought stays only if it matches and there is nothing else to tell, since a model may have missed its point.
// For an error the conversations all stay, because what mended it is seldom a thought that lasts.
func (c *choice) giveWayToDistilled(thoughts []Reminder) ([]Reminder, error) {
	if c.prompt.failure != nil {
		return thoughts, nil
	}
	isDistilled := map[int64]bool{}
	for _, conversation := range c.chosen {
		var err error
		if isDistilled[conversation.Best.Seq], err = c.Journal.IsDistilled(conversation.Best.Seq); err != nil {
			return nil, err
		}
		if !isDistilled[conversation.Best.Seq] || conversation.Passages == nil {
			continue
		}
		drawn, err := c.drawnFrom(conversation)
		if err != nil {
			return nil, err
		}
		thoughts = append(thoughts, drawn...)
	}
	c.chosen = slices.DeleteFunc(c.chosen, func(conversation Conversation) bool {
		return isDistilled[conversation.Best.Seq] && len(thoughts) > 0
	})
	return thoughts, nil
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
