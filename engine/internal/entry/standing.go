package entry

import (
	"github.com/thinklog/thinklog/engine/internal/workflow"
	"github.com/thinklog/thinklog/store"
)

// text is what identical thoughts in one project share.
type text struct {
	project store.ID
	digest  int64
}

// SupersededBy returns the numbers of the entries that replace e, oldest first. An entry stands if there are none.
// This is the one rule of standing, for every reader. The first of these that applies decides:
//
//  1. Entries of its project have a supersedes link to it.
//  2. It is a workflow's choice, and the workflow then went back.
//  3. A later entry with other text supersedes a copy of it, since identical thoughts count as one.
func (s *Snapshot) SupersededBy(e *store.Entry) ([]int64, error) {
	own := text{e.Project, store.Digest(e.Thought)}
	ofAnyCopy, err := s.supersedingText(own)
	if err != nil {
		return nil, err
	}
	var newer []int64
	if len(ofAnyCopy) > 0 || e.Thought == "" { // for most entries, that was the only query
		linked, err := s.Journal.LinksTo(e, store.Supersedes)
		for i := range linked {
			newer = append(newer, linked[i].Seq)
			s.Remember(&linked[i])
		}
		if len(newer) > 0 || err != nil {
			return newer, err
		}
	}
	if seq, err := s.laterChoice(e); seq != 0 || err != nil {
		return []int64{seq}, err
	}
	for _, seq := range ofAnyCopy {
		if seq <= e.Seq {
			continue
		}
		other, err := s.Entry(seq)
		if err != nil {
			return nil, err
		}
		if store.Digest(other.Thought) != own.digest {
			newer = append(newer, seq)
		}
	}
	return newer, nil
}

// Standing returns those of the entries that still stand.
func (s *Snapshot) Standing(entries []*store.Entry) (standing []*store.Entry, err error) {
	for _, e := range entries {
		newer, err := s.SupersededBy(e)
		if err != nil {
			return nil, err
		}
		if len(newer) == 0 {
			standing = append(standing, e)
		}
	}
	return standing, nil
}

func (s *Snapshot) supersedingText(t text) (seqs []int64, err error) {
	seqs, known := s.textLinks[t]
	if !known {
		if seqs, err = s.Journal.LinksToText(t.project, t.digest, store.Supersedes); err == nil {
			s.textLinks[t] = seqs
		}
	}
	return seqs, err
}

// laterChoice returns the step that replaced e, if e is a choice that its workflow went back on. Otherwise it returns 0.
func (s *Snapshot) laterChoice(e *store.Entry) (int64, error) {
	if !workflow.IsChoice(e) {
		return 0, nil
	}
	if s.choices[e.Workflow] == nil {
		steps, err := s.Steps(e.Workflow)
		if err != nil {
			return 0, err
		}
		s.choices[e.Workflow] = workflow.ReplacedChoices(steps)
	}
	return s.choices[e.Workflow][e.Seq], nil
}

// Conclusion returns, for a step, the entry that says what came of its workflow: what
// blocked it, or else its last decision, unless it went back on that.
// Otherwise, and for any other entry, it returns e.
func (s *Snapshot) Conclusion(e *store.Entry) (*store.Entry, error) {
	if e.Workflow.IsZero() {
		return e, nil
	}
	w, err := s.Journal.Workflow(e.Workflow)
	if err != nil {
		return e, err
	}
	found, err := s.Journal.Entries(OnlyRecallable(store.Filter{Workflow: e.Workflow, Decisions: w.Status != workflow.Blocked, Newest: true, Limit: 1}))
	if len(found) == 0 {
		return e, err
	}
	if wentBack, err := s.laterChoice(&found[0]); wentBack != 0 || err != nil {
		return e, err
	}
	return &found[0], nil
}
