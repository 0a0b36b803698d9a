package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// model is the rules of standing as docs/words.md gives them, worked out from nothing for each question. It shares no code with the journal's.
type model struct {
	entries  []Entry
	erasedAs map[int64]Role // the role that each erased entry had then
}

func (m model) where(keep func(e *Entry) bool) (found []*Entry) {
	for i := range m.entries {
		if keep(&m.entries[i]) {
			found = append(found, &m.entries[i])
		}
	}
	slices.SortFunc(found, ByTime)
	return found
}

// String lists the entries, for a failure's message.
func (m model) String() (text string) {
	for _, e := range m.entries {
		text += fmt.Sprintf("#%d %.4s of %.4s at %s: %s %s %s %q %v %v %s", e.Seq, e.UID, e.Project, e.Time().Format("2006 15:04:05"),
			e.Kind, e.Stage, e.Status, e.Thought, e.Files, e.Tags, e.Outcome)
		for _, link := range e.Links {
			text += fmt.Sprintf(" %s:%.4s", link.Type, link.Target)
		}
		text += "\n"
	}
	return text
}

func points(from *Entry, t LinkType, to *Entry) bool {
	return from != to && from.Project == to.Project && slices.Contains(from.Links, Link{t, to.UID})
}

func (m model) source(holder *Entry) *Entry {
	return append(m.where(func(e *Entry) bool { return points(holder, LinkFrom, e) }), holder)[0]
}

// round returns the steps that count as one choice with e, those that carried it out, and the step that replaced it.
// The workflows of this test go back only by a loopback, and number their steps in order.
func (m model) round(e *Entry) (choices, carriedOut []*Entry, replacedBy *Entry) {
	if !e.Decision || e.Stage != SimplicityEvaluation {
		return []*Entry{e}, nil, nil
	}
	steps := m.where(func(step *Entry) bool { return step.Workflow == e.Workflow })
	loopbacksBefore := func(step *Entry) int {
		return len(slices.DeleteFunc(slices.Clone(steps), func(s *Entry) bool { return s.Status != LoopbackAccepted || s.Number >= step.Number }))
	}
	for _, step := range steps {
		isChoice, same := step.Decision && step.Stage == SimplicityEvaluation, loopbacksBefore(step) == loopbacksBefore(e)
		switch {
		case same && isChoice:
			choices = append(choices, step)
		case same && step.Stage == Implementation && choices != nil:
			carriedOut = append(carriedOut, step)
		case isChoice && step.Number > e.Number:
			return choices, carriedOut, step
		}
		if same && step.Status == LoopbackAccepted {
			replacedBy = step
		}
	}
	return choices, carriedOut, replacedBy
}

func (m model) reports(e *Entry) []*Entry {
	choices, carriedOut, _ := m.round(e)
	return m.where(func(report *Entry) bool {
		return report != e && slices.ContainsFunc(slices.Concat(choices, carriedOut), func(step *Entry) bool { return points(report, LinkAbout, step) })
	})
}

// retraction returns nil for an entry that is not retracted. asking is the entries whose answers wait for this one.
func (m model) retraction(e *Entry, asking ...*Entry) (by *Entry, circle bool) {
	reports := m.reports(e)
	all := reports
	if source := m.latestSource(e); source != nil {
		all = slices.Concat(reports, m.reports(source))
	}
	if !slices.ContainsFunc(all, func(r *Entry) bool { return r.Outcome == Retracted }) {
		return nil, false
	}
	if slices.Contains(asking, e) {
		return nil, true
	}
	for _, report := range slices.Backward(reports) {
		if report.Outcome == "" || report.Outcome == Failed {
			continue
		}
		undone, circle := m.retraction(report, append(asking, e)...)
		if circle || undone == nil && report.Outcome == Worked {
			return nil, circle
		}
		if undone == nil {
			return report, false
		}
	}
	if source := m.latestSource(e); source != nil {
		return m.retraction(source, append(asking, e)...)
	}
	return nil, false
}

func (m model) latestSource(e *Entry) *Entry {
	sources := e.Linked(LinkSource)
	return append(m.where(func(s *Entry) bool {
		return s.Kind == Turn && points(e, LinkSource, s) && s.UID == sources[len(sources)-1]
	}), nil)[0]
}

// note returns an empty entry if e has none.
func (m model) note(e *Entry) *Entry {
	notes := m.where(func(note *Entry) bool {
		return note.Kind == Linking && note.Distilled && points(note, LinkFrom, e) && !m.retracted(note) && !e.Erased && (e.Kind == Thought || e.Kind == Step)
	})
	return append([]*Entry{{}}, notes...)[len(notes)]
}

func (m model) retracted(e *Entry) bool {
	by, _ := m.retraction(e)
	return by != nil
}

// replacers returns the thoughts that say they supersede e, retracted or not.
func (m model) replacers(e *Entry) (newer []*Entry) {
	for _, holder := range m.where(func(holder *Entry) bool { return points(holder, LinkSupersedes, e) }) {
		if source := m.source(holder); source == holder || !m.retracted(holder) {
			newer = append(newer, source)
		}
	}
	return newer
}

// unretracted puts what replaces them in the place of the retracted ones, and leaves out e.
func (m model) unretracted(e *Entry, newer []*Entry, path ...*Entry) (found []*Entry) {
	for _, n := range newer {
		switch {
		case n == e || slices.Contains(path, n):
		case m.retracted(n) && n.Document() == "":
			found = append(found, m.unretracted(e, m.replacers(n), append(path, n)...)...)
		default:
			found = append(found, n)
		}
	}
	return found
}

func (m model) supersededBy(e *Entry) []*Entry {
	choices, _, replacedBy := m.round(e)
	var direct []*Entry
	for _, choice := range choices {
		direct = append(direct, m.replacers(choice)...)
	}
	if found := m.unretracted(e, direct); found != nil {
		return found
	}
	if replacedBy != nil {
		return []*Entry{replacedBy}
	}
	same := func(other *Entry) bool {
		return e.Thought != "" && other.Thought == e.Thought && slices.Equal(other.Files, e.Files) && other.OwnRole() == e.OwnRole()
	}
	onCopies := m.where(func(holder *Entry) bool {
		twins := m.where(func(other *Entry) bool {
			return points(holder, LinkSupersedes, other) && other.Project == e.Project && same(other)
		})
		return twins != nil && (m.source(holder) == holder || !m.retracted(holder))
	})
	for _, holder := range slices.Backward(onCopies) {
		newer := m.source(holder)
		if found := m.unretracted(e, []*Entry{newer}); found != nil && !same(newer) && ByTime(newer, e) > 0 {
			return found
		}
	}
	return nil
}

func (m model) replaces(e *Entry) []*Entry {
	return m.where(func(old *Entry) bool {
		return old != e && (points(e, LinkSupersedes, old) || slices.Contains(m.replacers(old), e))
	})
}

// roles returns the own roles of e and of all that it replaces, directly or not.
func (m model) roles(e *Entry, path ...*Entry) (roles []Role) {
	switch {
	case e.Kind == Linking || e.Kind == Turn || slices.Contains(path, e):
		return nil
	case e.Erased && m.erasedAs[e.Seq] == Question:
		return []Role{Question}
	case e.Erased:
		roles = []Role{m.erasedAs[e.Seq]}
	case slices.Contains(e.Tags, "Question"):
		return []Role{Question}
	case slices.Contains(e.Tags, "rule"):
		roles = []Role{Rule}
	case e.Decision:
		roles = []Role{Decision}
	case slices.Contains(e.Tags, "finding"):
		roles = []Role{Finding}
	case m.note(e).As != "":
		roles = []Role{m.note(e).As}
	}
	for _, old := range m.replaces(e) {
		for _, role := range m.roles(old, append(path, e)...) {
			if e.Document() == "" && role != Scratch && role != DeadEnd && (role != Question || strings.HasSuffix(e.Thought, "?")) {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

func (m model) standing(e *Entry) (st Standing) {
	numbers := func(entries []*Entry) (seqs Numbers) {
		for _, other := range entries {
			seqs = append(seqs, other.Seq)
		}
		return seqs
	}
	for _, role := range []Role{Scratch, DeadEnd, Question, Finding, Decision, Rule} {
		if slices.Contains(m.roles(e), role) {
			st.Role = role
		}
	}
	st.Replaces = slices.Sorted(slices.Values(numbers(m.replaces(e))))
	st.SupersededBy = slices.Compact(slices.Sorted(slices.Values(numbers(m.supersededBy(e)))))
	st.NotedIn = m.note(e).Seq
	var counting []*Entry
	for _, holder := range m.reports(e) {
		report := m.source(holder)
		if report == e || report != holder && m.retracted(holder) {
			continue
		}
		st.ReportedIn = append(st.ReportedIn, report.Seq)
		if m.retracted(report) {
			continue
		}
		counting = append(counting, report)
		if holder.Outcome != "" {
			st.Outcome, st.OutcomeIn = holder.Outcome, report.Seq
		}
	}
	inForce := m.where(func(rule *Entry) bool {
		return points(e, LinkWouldSupersede, rule) && !m.retracted(rule) && m.supersededBy(rule) == nil
	})
	failed := st.Outcome == Failed && st.Role != Rule
	if by, _ := m.retraction(e); by != nil {
		st.RetractedIn = by.Seq
	}
	if st.RetractedIn != 0 && !failed {
		st.Outcome, st.OutcomeIn = Retracted, st.RetractedIn
	}
	switch {
	case e.Erased, e.Kind == Linking, e.Kind == Turn:
	case failed:
		st.Holds = DeadEnd
	case st.Role == Scratch, inForce != nil:
	case st.SupersededBy == nil && st.RetractedIn == 0 && (st.Role != Question || len(counting) == 0):
		st.Holds = st.Role
	}
	return st
}

// tangle returns entries that link to each other at random, circles included, in two projects and in any order.
func tangle(random *rand.Rand, projects [2]ID) []*Entry {
	entries := make([]*Entry, 6+random.IntN(14))
	for i := range entries {
		entries[i] = &Entry{Envelope: Envelope{UID: NewID()}}
	}
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	workflow, steps := NewID(), random.IntN(2)*random.IntN(7)
	for i, e := range entries {
		link := func(t LinkType) {
			among := i + 1
			if oneIn(8) {
				among = len(entries)
			}
			if l := (Link{t, entries[random.IntN(among)].UID}); !slices.Contains(e.Links, l) {
				e.Links = append(e.Links, l)
			}
		}
		e.Kind, e.Project, e.Session, e.Appended = Thought, projects[random.IntN(8)/7], session, moment.Add(time.Hour)
		e.Imported, e.Copied, e.Claimed = true, true, moment.Add(time.Duration(i)*time.Second)
		e.Thought, e.Files = pick("same", "same", "same", " same", fmt.Sprint(i), fmt.Sprint(i, "?")), strings.Fields(pick("", "", "a.go"))
		switch {
		case i < steps:
			e.Kind, e.Project, e.Workflow = Step, projects[0], workflow
			e.Transition = []Transition{
				{Stage: SimplicityEvaluation, Status: Continue}, {Stage: Implementation, Status: Continue}, {Stage: Implementation, Status: LoopbackAccepted},
			}[random.IntN(3)]
			e.Number, e.Decision = i+1, e.Stage == SimplicityEvaluation
		case oneIn(7):
			e.Kind, e.Thought = Linking, ""
			link(LinkFrom)
			link(LinkSupersedes)
		case oneIn(6):
			e.Kind, e.Thought, e.Distilled, e.As = Linking, "", true, Role(pick("", "scratch", "dead_end", "finding", "decision"))
			link(LinkFrom)
			if oneIn(2) {
				link(LinkAbout)
				e.Outcome = Failed
			}
		case oneIn(5):
			e.Kind, e.Thought = Turn, fmt.Sprint("turn ", i)
		default:
			for oneIn(4) {
				link(LinkSource)
			}
			if oneIn(6) {
				link(LinkWouldSupersede)
			}
			e.Tags, e.Decision = strings.Fields(pick("", "", "", "", "rule", "finding", "Question")), oneIn(4)
			for oneIn(3) {
				link(LinkSupersedes)
			}
			if oneIn(2) {
				link(LinkAbout)
				e.Outcome = pick("", Worked, Failed, Retracted, Retracted)
			}
			if oneIn(4) {
				e.SessionName = "a.go" // with that as its file, it is a document
			}
			if oneIn(10) {
				e.Claimed = moment.AddDate(1, 0, i)
			}
		}
	}
	random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return entries
}

func TestStandingFollowsTheRulesInAnyOrder(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	var j *Journal
	for seed := range uint64(seeds) {
		if seed%25 == 0 {
			j = newPlace(t)()
		}
		random, projects := rand.New(rand.NewPCG(seed, 0)), [2]ID{NewID(), NewID()}
		appended, m := []int64{}, model{erasedAs: map[int64]Role{}}
		for entries := tangle(random, projects); len(entries) > 0; {
			check(t, j.Update(t.Context(), func(tx *Tx) error {
				for range min(1+random.IntN(6), len(entries)) {
					check(t, tx.Append(entries[0]))
					appended, entries = append(appended, entries[0].Seq), entries[1:]
					switch random.IntN(25) {
					case 0, 1:
						var err error
						m.entries, err = tx.Entries(Filter{Seqs: appended})
						check(t, err)
						e := &m.entries[random.IntN(len(appended))]
						m.erasedAs[e.Seq] = m.standing(e).Role
						check(t, tx.Erase([]int64{e.Seq}, false, "", moment))
					case 2:
						check(t, tx.MergeProject(projects[1], projects[0]))
					}
				}
				return nil
			}))
			check(t, j.View(t.Context(), func(r *Reader) (err error) {
				m.entries, err = r.Entries(Filter{Seqs: appended})
				return err
			}))
			for i, e := range m.entries {
				want := m.standing(&m.entries[i])
				if diff := cmp.Diff(want, e.Standing, cmpopts.IgnoreFields(Standing{}, "ReplacedIn")); diff != "" {
					t.Fatalf("seed %d, entry %d: the model (-) and the journal (+) differ:\n%s\n%v", seed, e.Seq, diff, m)
				}
				seen["holds "+string(want.Holds)], seen["outcome "+want.Outcome] = true, true
			}
		}
		if seed%25 == 24 {
			check(t, verify(t, j))
		}
	}
	if len(seen) != 10 {
		t.Errorf("the entries did not reach every role and outcome: %v", seen)
	}
}

// seeds is enough to meet every rule several times.
const seeds = 300

func TestVerifyChecksStanding(t *testing.T) {
	t.Parallel()
	for _, change := range []string{
		"DELETE FROM standing WHERE seq = 2", "UPDATE standing SET holds = 'rule' WHERE seq = 8", "UPDATE standing SET time = 1 WHERE seq = 4",
		"UPDATE standing SET superseded_by = NULL WHERE seq = 4", "UPDATE standing SET seq = 1 WHERE seq = 2", "UPDATE standing SET role = 'rule'",
		"INSERT INTO standing SELECT 99, project, time, role, holds, replaces, superseded_by, 0, reported_in, outcome, 0, 0, 0 FROM standing WHERE seq = 2",
	} {
		j := sample(t)
		check(t, j.Update(t.Context(), func(tx *Tx) error { return tx.c.Exec(change) }))
		if err := verify(t, j); err == nil || !strings.Contains(err.Error(), "the table standing") {
			t.Errorf("after %s, got %v", change, err)
		}
	}
}
