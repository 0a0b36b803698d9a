package eval

import (
	"slices"
	"strings"

	"github.com/thinklog/thinklog/cmd/internal/driver"
)

// WronglyEnded returns the share of the current answers that no longer stand, given the numbers of the entries that do not.
func (j Journals) WronglyEnded(ended []int) (s Share) {
	for i, thought := range j.Thoughts {
		if slices.ContainsFunc(j.Questions, func(q Item) bool { return slices.Contains(q.Answers, thought.ID) }) {
			s.Add(slices.Contains(ended, i+1))
		}
	}
	return s
}

// Entry is what is read of a line that `thinklog export --format jsonl` writes.
type Entry struct {
	ID                          int
	UID, Kind, Session, Outcome string
	Thought                     string
	Supersedes, About           []string
	Distilled                   bool
}

// Ended returns the numbers of the entries that another supersedes or reports as failed.
func Ended(entries []Entry) (ended []int) {
	uids := map[string]bool{}
	for _, e := range entries {
		for _, uid := range e.Supersedes {
			uids[uid] = true
		}
		for _, uid := range e.About {
			uids[uid] = uids[uid] || e.Outcome == "failed"
		}
	}
	for _, e := range entries {
		if uids[e.UID] {
			ended = append(ended, e.ID)
		}
	}
	return ended
}

// Entries returns all that a journal has.
func Entries(h driver.Home) ([]Entry, error) {
	out, err := h.Run("export", "--format", "jsonl")
	if err != nil {
		return nil, err
	}
	return decodeLines[Entry](strings.NewReader(out))
}
