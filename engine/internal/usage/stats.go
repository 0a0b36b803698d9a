package usage

import (
	"math"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/store"
)

// Stats is what thinklog has done in a period. Sizes are in characters.
type Stats struct {
	Project   string    `json:"project,omitempty"` // "" for all
	Since     time.Time `json:"since"`
	Until     time.Time `json:"until"`
	Captured  Captured  `json:"captured"`
	Distilled Distilled `json:"distilled"`
	Hooks     []Hook    `json:"hooks"`
	Recalls   int       `json:"recalls"` // that found something
	MostUsed  []Used    `json:"most_used"`
	// Days has the UTC days on which a hook spoke, in order.
	Days []Day `json:"days"`
}

// Captured counts what was recorded without anyone's asking.
type Captured struct {
	Conversations int `json:"conversations"`
	Turns         int `json:"turns"`
	Commits       int `json:"commits"`
}

// Distilled is what distilling has done, and what it cost.
type Distilled struct {
	Calls    int `json:"calls"`
	Read     int `json:"entries_read"`
	Thoughts int `json:"thoughts"`
	Sent     int `json:"characters_sent"`
	Received int `json:"characters_received"`
}

// Hook is what one hook has said.
type Hook struct {
	Name          Kind `json:"hook"`
	Spoke         int  `json:"spoke"`
	Thoughts      int  `json:"thoughts"`
	Conversations int  `json:"conversations"` // with commits
	Characters    int  `json:"characters"`
}

// Used is a thought that recall or a hook has given.
type Used struct {
	ID   int64  `json:"id"`
	Uses int    `json:"uses"`
	Gist string `json:"gist"`
}

// Day says how often the hooks spoke on one.
type Day struct {
	Date  string `json:"date"`
	Spoke int    `json:"spoke"`
}

const mostUsedShown, gistLength = 5, 100

// Stats returns those of the projects and the period that f selects.
func (l Log) Stats(s *entry.Snapshot, f store.Filter) (st Stats, err error) {
	st = Stats{Since: f.Since, Until: f.Until, MostUsed: []Used{}, Days: []Day{}}
	c := &st.Captured
	if c.Conversations, c.Turns, c.Commits, err = s.Journal.CountCaptured(f); err != nil {
		return st, err
	}
	var events []Event
	for _, id := range l.Projects() {
		p, err := s.Journal.Project(id) // which follows a merge
		if err != nil {
			return st, err
		}
		if !p.ID.IsZero() && (f.Projects == nil || slices.Contains(f.Projects, p.ID)) {
			events = append(events, l.Events(id, math.MaxInt64)...)
		}
	}
	events = slices.DeleteFunc(events, func(e Event) bool { return e.Time.Before(f.Since.Truncate(time.Second)) || !e.Time.Before(f.Until) })
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	st.count(events)
	for _, used := range MostUsed(events) {
		if len(st.MostUsed) == mostUsedShown {
			break
		}
		e, err := s.Entry(used.Seq)
		if err != nil {
			return st, err
		}
		if entry.Recallable(e) && ThoughtOf(e.Seq, e.UID.String()) == used.Thought {
			st.MostUsed = append(st.MostUsed, Used{e.Seq, used.Uses, entry.Gist(e, gistLength)})
		}
	}
	return st, nil
}

// count adds up events, which are in order.
func (st *Stats) count(events []Event) {
	st.Hooks = []Hook{{Name: SessionStart}, {Name: SubagentStart}, {Name: Prompt}, {Name: PreEdit}, {Name: ToolFailed}}
	for _, e := range events {
		i := slices.IndexFunc(st.Hooks, func(h Hook) bool { return h.Name == e.Kind })
		switch {
		case e.Kind == Recall:
			st.Recalls++
		case e.Kind == Distill:
			d := st.Distilled
			st.Distilled = Distilled{d.Calls + 1, d.Read + e.Conversations, d.Thoughts + e.Thoughts, d.Sent + e.Sent, d.Received + e.Received}
		case i >= 0:
			h := st.Hooks[i]
			st.Hooks[i] = Hook{h.Name, h.Spoke + 1, h.Thoughts + e.Thoughts, h.Conversations + e.Conversations, h.Characters + e.Sent}
			if date := e.Time.UTC().Format(time.DateOnly); len(st.Days) == 0 || st.Days[len(st.Days)-1].Date != date {
				st.Days = append(st.Days, Day{Date: date})
			}
			st.Days[len(st.Days)-1].Spoke++
		}
	}
}
