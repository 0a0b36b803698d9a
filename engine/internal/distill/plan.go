// Package distill has a language model read turns, commits and thoughts, and records what it says will last.
//
// plan.go divides what is pending into calls, prompt.go writes a call's prompt, and answer.go reads what comes back.
// That is untrusted: apply.go checks each part of it, and writes the rest in one transaction.
package distill

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/thinklog/thinklog/engine/internal/entry"
	"github.com/thinklog/thinklog/engine/internal/plain"
	"github.com/thinklog/thinklog/engine/internal/scope"
	"github.com/thinklog/thinklog/store"
)

// A call has whole conversations, up to these amounts. Many plans charge by the call, and a model that is given much more misses things.
const (
	callCharacters = 24_000
	callThoughts   = 40 // each of them gets an item in the answer
)

// pause divides a session into stretches, so that one which goes on for weeks is read in step with the others.
const pause = 6 * time.Hour

// Call is the pending entries that a model reads at once. All are of one project, and are either turns, commits or thoughts.
type Call struct {
	Project string
	With    string // a client or a command
	// Turns, Commits and Thoughts count the entries.
	Turns, Commits, Thoughts int

	seqs        []int64
	uids        []store.ID
	characters  int
	first, last time.Time
}

func (c *Call) add(more Call) {
	if c.seqs == nil {
		c.Project, c.With, c.first = more.Project, more.With, more.first
	}
	c.seqs, c.characters = append(c.seqs, more.seqs...), c.characters+more.characters
	c.uids = append(c.uids, more.uids...)
	c.Turns, c.Commits, c.Thoughts = c.Turns+more.Turns, c.Commits+more.Commits, c.Thoughts+more.Thoughts
	if more.last.After(c.last) {
		c.last = more.last
	}
}

func (c *Call) hasRoomFor(more Call) bool {
	return c.characters+more.characters <= callCharacters && c.Thoughts+more.Thoughts <= callThoughts
}

// Plan is the calls that would distil what is pending, the oldest entries first.
type Plan struct {
	Calls []Call
	// Stranded counts the entries that no model may be given by default. The key is their client, or "" if they come from no conversation.
	Stranded map[string]int

	due time.Time // when the first of the conversations that are still under way will be idle, or zero
}

// Total returns all the calls as one, for its counts.
func (p Plan) Total() (total Call) {
	for _, c := range p.Calls {
		total.add(c)
	}
	return total
}

// pending is an entry that waits, as a call that has nothing else.
type pending struct {
	Call
	project, session store.ID
	kind             store.Kind // Turn, Commit or Thought
}

// isPending reports whether an entry that no run has read is one to distil.
func (d *Distiller) isPending(s *entry.Snapshot, e *store.Entry) (bool, error) {
	switch {
	case e.Distilled || e.IsOthers(d.User):
		return false, nil
	case entry.KindOf(e.Kind).Captured:
		return mayShow(s, e)
	}
	isThought := e.Kind == store.Thought && e.Document() == "" || e.Kind == store.Step && e.Decision
	return isThought && e.Links == nil && entry.Recallable(e) && e.Standing.Stands(), nil
}

// wasSaid reports whether a turn or a commit still stands, and is not the note of a rewind.
func wasSaid(e *store.Entry) bool {
	return entry.Recallable(e) && e.Standing.Stands() && e.Outcome == ""
}

// mayShow reports whether a model may read a turn or a commit. Once a thought that was drawn from any version of it has been erased,
// it may not, since it would bring that back.
func mayShow(s *entry.Snapshot, e *store.Entry) (bool, error) {
	if !wasSaid(e) {
		return false, nil
	}
	for versions, i := []int64{e.Seq}, 0; i < len(versions); i++ {
		version, err := s.Entry(versions[i])
		if err != nil {
			return false, err
		}
		if erased, err := s.Journal.HasErasedThought(version); erased || err != nil {
			return false, err
		}
		isListed := func(seq int64) bool { return slices.Contains(versions, seq) }
		versions = append(versions, slices.DeleteFunc(slices.Clone(version.Standing.Replaces), isListed)...)
	}
	return true, nil
}

// Plan looks for what is pending within f. with is the model for all of it, or "" for each conversation's own client.
// It reads every entry that no run has read.
func (d *Distiller) Plan(ctx context.Context, f scope.Filter, with string) (Plan, error) {
	return d.plan(ctx, f, with, false)
}

// plan leaves out, for a server, what was undone, the conversations that are not idle yet, and the projects that are not its own.
func (d *Distiller) plan(ctx context.Context, f scope.Filter, with string, forServer bool) (Plan, error) {
	p, view := Plan{Stranded: map[string]int{}}, d.View()
	var selected store.Filter
	err := view(ctx, func(s *entry.Snapshot) (err error) {
		selected, err = s.Select(f)
		if forServer && d.OnlyHere && with == "" {
			selected.Projects = []store.ID{s.Scope.Here.ID}
		}
		return err
	})
	selected = entry.OnlyRecallable(selected)
	selected.Undistilled, selected.OrUndone, selected.Limit = true, !forServer, entry.PageSize
	var all []pending
	usual := map[store.ID]string{}
	for more := true; more && err == nil; {
		err = view(ctx, func(s *entry.Snapshot) error {
			page, err := s.Journal.Entries(selected)
			more = len(page) == entry.PageSize
			for i := 0; i < len(page) && err == nil; i++ {
				e := &page[i]
				selected.After = e.Seq
				var isPending bool
				if isPending, err = d.isPending(s, e); !isPending {
					continue
				}
				one := newPending(e)
				one.With = with
				if with == "" {
					one.With, err = d.defaultModel(s, e, usual)
				}
				if one.With == "" {
					p.Stranded[conversationClient(e)]++
				} else {
					all = append(all, one)
				}
			}
			return err
		})
	}
	if forServer {
		all, p.due = onlyIdle(all, d.Now())
	}
	p.Calls = pack(all)
	return p, err
}

func newPending(e *store.Entry) pending {
	at := slices.MinFunc([]time.Time{e.Time(), e.Appended}, time.Time.Compare) // an entry may be dated in the future
	p := pending{Call{Project: e.ProjectName, seqs: []int64{e.Seq}, uids: []store.ID{e.UID}, characters: plain.Len(e.Thought), first: at, last: at}, e.Project, e.Session, e.Kind}
	switch e.Kind {
	case store.Turn:
		p.Turns = 1
	case store.Commit:
		p.Commits, p.session = 1, e.UID
	default:
		p.Thoughts, p.kind = 1, store.Thought
	}
	return p
}

// conversationClient returns the client in which e was said, or "" if it comes from git, the command line or a file.
func conversationClient(e *store.Entry) string {
	if e.Kind == store.Commit || e.Client == "cli" {
		return ""
	}
	return e.Client
}

// defaultModel returns the client whose provider has seen e, or "" if that cannot be run. What comes from no conversation goes to
// the latest such client of its project, whose hooks and tools can read it anyway. usual remembers those.
func (d *Distiller) defaultModel(s *entry.Snapshot, e *store.Entry, usual map[store.ID]string) (string, error) {
	client := conversationClient(e)
	if client != "" {
		return d.Models.Of(client), nil
	}
	with, known := usual[e.Project]
	if known {
		return with, nil
	}
	sessions, err := s.Journal.Sessions(store.SessionFilter{Within: store.Filter{Projects: []store.ID{e.Project}}, Author: &d.User, Limit: entry.PageSize})
	for _, session := range sessions {
		with = cmp.Or(with, d.Models.Of(session.Client))
	}
	usual[e.Project] = with
	return with, err
}

// idle is how long a conversation must have rested before a server takes it, so that its decision is whole.
const idle = 15 * time.Minute

// onlyIdle leaves out the conversations that are still under way, and returns when the first of those will be idle.
func onlyIdle(all []pending, now time.Time) (rested []pending, due time.Time) {
	busy := map[store.ID]bool{}
	for _, p := range all {
		at := p.last.Add(idle)
		if at.After(now) {
			busy[p.session] = true
			if due.IsZero() || at.Before(due) {
				due = at
			}
		}
	}
	return slices.DeleteFunc(all, func(p pending) bool { return busy[p.session] }), due
}

// pack puts the entries of each conversation together, and as many conversations in a call as fit.
// Turns, commits and thoughts each get calls of their own. So a note, which names no source, can repeat no turn.
func pack(all []pending) (calls []Call) {
	type group struct {
		project store.ID
		with    string
		kind    store.Kind
	}
	type conversation struct {
		group
		session store.ID
	}
	type stretch struct {
		group
		Call
	}
	slices.SortStableFunc(all, func(a, b pending) int { return a.first.Compare(b.first) })
	var stretches []*stretch
	latest := map[conversation]*stretch{}
	for _, p := range all {
		key := conversation{group{p.project, p.With, p.kind}, p.session}
		s := latest[key]
		if s == nil || !s.hasRoomFor(p.Call) || p.first.Sub(s.last) > pause {
			s = &stretch{group: key.group}
			latest[key], stretches = s, append(stretches, s)
		}
		s.add(p.Call)
	}
	open := map[group]int{}
	for _, s := range stretches {
		i, isOpen := open[s.group]
		if !isOpen || !calls[i].hasRoomFor(s.Call) {
			i, calls = len(calls), append(calls, Call{})
			open[s.group] = i
		}
		calls[i].add(s.Call)
	}
	return calls
}
