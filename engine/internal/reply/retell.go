package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/recall"
	"github.com/thinklog/thinklog/store"
)

const (
	// leastWorth keeps a passage from being told only because there is room.
	leastWorth = 0.15
	// mostTried bounds the work. No more passages than this can fit.
	mostTried = 150
)

// retell returns the passages that are worth most, in their own order, in at most room characters, and the turns that it names or quotes.
func retell(conversations []recall.Conversation, room int) (text string, turns []int64) {
	var byWorth []*recall.Passage
	for _, c := range conversations {
		for i := range c.Passages {
			byWorth = append(byWorth, &c.Passages[i])
		}
	}
	slices.SortStableFunc(byWorth, func(a, b *recall.Passage) int { return cmp.Compare(b.Worth, a.Worth) })
	chosen := map[*recall.Passage]bool{}
	for _, p := range byWorth[:min(len(byWorth), mostTried)] {
		if p.Worth < leastWorth {
			break
		}
		chosen[p] = true
		longer, named := withPassages(conversations, chosen)
		if plain.Len(longer) > room {
			chosen[p] = false
		} else {
			text, turns = longer, named
		}
	}
	return text, turns
}

// withPassages quotes the chosen passages. Each message starts with its label, outside the quotation.
func withPassages(conversations []recall.Conversation, chosen map[*recall.Passage]bool) (text string, turns []int64) {
	for _, c := range conversations {
		var quoted string
		for rest := c.Passages; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Message == rest[0].Message {
				n++
			}
			message := quoteMessage(rest[:n], chosen)
			if message != "" {
				quoted, turns = quoted+message, append(turns, rest[0].Seq)
			}
			rest = rest[n:]
		}
		if quoted == "" {
			continue
		}
		label := "conversation"
		if c.Best.Kind == store.Commit {
			label = "commit"
		}
		if c.MayAmend != 0 {
			label = fmt.Sprintf("later %s, which may amend #%d", label, c.MayAmend)
		}
		text, turns = text+recordHeader(c.Best, withFit(label, c.Fit))+quoted, append(turns, c.Best.Seq)
	}
	return text, turns
}

// quoteMessage returns "" if none of a message is chosen. It puts "…" where something is left out.
func quoteMessage(message []recall.Passage, chosen map[*recall.Passage]bool) string {
	var b strings.Builder
	anyChosen := false
	for i := range message {
		switch {
		case chosen[&message[i]]:
			b.WriteString(message[i].Text)
			anyChosen = true
		case i == 0 || chosen[&message[i-1]]:
			b.WriteString("… ")
		}
	}
	if !anyChosen {
		return ""
	}
	return "\n" + message[0].Label + ":\n" + plain.Quote(strings.ReplaceAll(strings.TrimSpace(b.String()), "\n\n", "\n"))
}
