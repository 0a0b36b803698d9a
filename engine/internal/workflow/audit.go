package workflow

import (
	"fmt"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/record"
	"github.com/thinklog/thinklog/engine/internal/thought"
	"github.com/thinklog/thinklog/store"
)

// abandonedAfter is how long an open workflow may be idle.
const abandonedAfter = 24 * time.Hour

// Audit is what the entries of one workflow show of how it went.
type Audit struct {
	State     `json:"-"`
	Findings  []record.Finding `json:"findings"`
	Loopbacks int              `json:"loopbacks"`
	// Spent is, by stage, the time from each accepted step to the next, which belongs to the later one's stage.
	Spent map[string]time.Duration `json:"-"`
}

// stepInContext is an entry with what came before and after it.
type stepInContext struct {
	*record.Entry
	State      // before the entry
	transition store.Transition
	first      bool
	next       *record.Entry // the next accepted step
	now        time.Time
	own        map[int64]bool // the numbers of the workflow's entries
}

func (m *stepInContext) accepted() bool { return m.transition.Status != Error }

// checks has one row for each code. A check returns the finding's message, or "".
// One that reads text passes over erased entries.
var checks = []struct {
	code  string
	check func(*stepInContext) string
}{
	{"joined_midway", func(m *stepInContext) string {
		return when(m.first && m.Number != 1, "The record starts at step %d, %s; what came before is not in the journal.", m.Number, m.Stage)
	}},
	{"skipped_stage", func(m *stepInContext) string {
		return when(!m.accepted() && !m.Asks && m.State.Status != Completed && m.Skips(m.Stage),
			"Tried %s while %s was due, and was refused.", m.Stage, m.State.Due)
	}},
	{"unrequested_loopback", func(m *stepInContext) string {
		return when(m.WentBackUnasked(m.transition), "Went back to %s without asking, while %s was due.", m.Stage, m.State.Due)
	}},
	{"loopback_denied", func(m *stepInContext) string {
		return when(m.Override != "" && m.transition.Status != LoopbackAccepted, "Asked at %s to go to %s, which was not granted.", m.Stage, m.Override)
	}},
	{"unanswered_clarification", func(m *stepInContext) string {
		if m.transition.Status != ClarificationNeeded {
			return ""
		}
		if m.next == nil {
			return "Asked for clarification, and is still waiting."
		}
		return when(!m.next.Answers, "Asked for clarification, but #%d went on without an answer.", m.next.ID)
	}},
	{"single_option", func(m *stepInContext) string {
		explores := func(e *record.Entry) bool { return e != nil && e.Stage == SolutionExploration && e.Status == Continue }
		// Approaches may come one to a step.
		alone := m.Finished != SolutionExploration && !explores(m.next)
		return when(explores(m.Entry) && m.Finishes(m.transition) && alone && !m.Erased && thought.SingleOption(m.Thought),
			"Only one approach was explored.")
	}},
	{"blocked", func(m *stepInContext) string {
		if m.transition.Status == Blocked && m.next != nil {
			return fmt.Sprintf("Was blocked with %s due, and reopened at #%d.", m.Due, m.next.ID)
		}
		return when(m.transition.Status == Blocked, "Ended blocked, with %s due.", m.Due)
	}},
	{"abandoned", func(m *stepInContext) string {
		idle := m.accepted() && m.next == nil && m.now.Sub(m.Time) >= abandonedAfter
		return when(idle && m.Apply(m.transition).Open(), "Open with %s due, and idle since %s.", m.Due, plain.Minute(m.Time))
	}},
	{"superseded", func(m *stepInContext) string {
		// A loopback replaces the workflow's own choice. That is part of the process, and has its own findings.
		outside := slices.DeleteFunc(slices.Clone(m.SupersededBy), func(id int64) bool { return m.own[id] })
		return when(len(outside) > 0, "Superseded by %s.", plain.Numbers(outside))
	}},
}

// unverified is the one code that needs more than a step and its neighbours.
const unverified = "unverified"

// Codes returns the code of every kind of finding.
func Codes() (codes []string) {
	for _, c := range checks {
		codes = append(codes, c.code)
	}
	return append(codes, unverified)
}

func when(applies bool, format string, args ...any) string {
	if !applies {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Review audits the entries of one workflow, which are in order.
func Review(entries []record.Entry, now time.Time) Audit {
	a := Audit{Spent: map[string]time.Duration{}, Findings: []record.Finding{}}
	next := make([]*record.Entry, len(entries)+1) // the first accepted step from each index on
	own := map[int64]bool{}
	for i := len(entries) - 1; i >= 0; i-- {
		own[entries[i].ID] = true
		next[i] = &entries[i]
		if entries[i].Status == Error {
			next[i] = next[i+1]
		}
	}
	var last time.Time
	verified := false
	for i := range entries {
		e := &entries[i]
		if i == 0 {
			a.State, last = Start(e.Stage, e.Number), e.Time
		}
		transition := store.Transition{Stage: e.Stage, Number: e.Number, Answers: e.Answers, Status: e.Status, Due: e.Due}
		m := stepInContext{e, a.State, transition, i == 0, next[i+1], now, own}
		for _, c := range checks {
			if message := c.check(&m); message != "" {
				a.Findings = append(a.Findings, record.Finding{Code: c.code, ID: e.ID, Message: message})
			}
		}
		if !m.accepted() {
			continue
		}
		// Only what was said since the last other stage can be about the final change.
		verified = e.Stage == Implementation && (verified || e.Erased || thought.MentionsVerification(e.Thought))
		if e.Status == Completed && !verified {
			a.Findings = append(a.Findings, record.Finding{Code: unverified, ID: e.ID, Message: "Completed without saying how the result was verified."})
		}
		if e.Status == LoopbackAccepted {
			a.Loopbacks++
		}
		a.Spent[e.Stage] += max(e.Time.Sub(last), 0)
		a.State, last = a.Apply(m.transition), e.Time
	}
	return a
}
