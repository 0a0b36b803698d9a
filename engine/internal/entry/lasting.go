package entry

import (
	"cmp"
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Lasts reports whether later work must respect e: whether it is a decision, a rule, a finding, a question, or an attempt that failed.
// An erased one lasts only for the role that its replacement has from it.
func Lasts(e *store.Entry) bool {
	if e.Erased {
		return e.Standing.Role.Lasts() && Superseded(e)
	}
	return Recallable(e) && !TakenBack(e) && (e.Standing.Role.Lasts() || e.Standing.DeadEnd())
}

// TakenBack reports whether distilling added e, and that was undone or retracted. Nobody has ever said it, so it is neither found nor shared.
func TakenBack(e *store.Entry) bool { return e.Distilled && e.Standing.RetractedIn != 0 }

// Weighed reports whether a language model has read e beside the earlier thoughts. Its links then say what it ends, and nothing need be guessed.
func Weighed(e *store.Entry) bool { return e.Distilled || e.Standing.NotedIn != 0 }

// Part is some entries of a journal with all that they need to be understood: the workflows that have
// one of them, and whatever replaces, answers or gives an outcome to any of these.
type Part struct {
	// WithPinned adds the pinned thoughts to those that it starts from.
	WithPinned bool

	s         *Snapshot
	starts    func(*store.Entry) bool
	has       map[int64]bool
	workflows map[store.ID]bool
	expanded  map[store.ID]bool // the workflows whose steps Around has returned
}

// NewPart returns the part of s that starts from the entries which pass a test.
func NewPart(s *Snapshot, starts func(*store.Entry) bool) *Part {
	return &Part{s: s, starts: starts, has: map[int64]bool{}, workflows: map[store.ID]bool{}, expanded: map[store.ID]bool{}}
}

// Has reports whether the entry with this number belongs to it.
func (p *Part) Has(seq int64) (has bool, err error) {
	if has, known := p.has[seq]; known {
		return has, nil
	}
	p.has[seq] = false // links may form a circle
	defer func() { p.has[seq] = has }()
	e, err := p.s.Entry(seq)
	if err != nil {
		return false, err
	}
	if p.starts(e) {
		return true, nil
	}
	if pinned, err := p.s.IsPinned(e); pinned && p.WithPinned || err != nil {
		return true, err
	}
	if has, err := p.hasWorkflow(e.Workflow); has || err != nil {
		return has, err
	}
	followed, err := p.follows(e)
	for i := 0; i < len(followed) && !has && err == nil; i++ {
		has, err = p.Has(followed[i])
	}
	return has, err
}

// follows returns the entries that e must go along with: those that it replaces, answers or gives an outcome, pins, keeps, says were merged, or is a note on.
func (p *Part) follows(e *store.Entry) ([]int64, error) {
	pinned, pinnedErr := p.s.targets(e, store.LinkPins)
	kept, keptErr := p.s.targets(e, store.LinkKeeps)
	about, err := p.s.targets(e, store.LinkAbout)
	seqs, err := slices.Concat(e.Standing.Replaces, numbersOf(pinned), numbersOf(kept)), cmp.Or(err, pinnedErr, keptErr)
	for _, target := range about {
		if e.Outcome != "" || target.Standing.Role == store.Question {
			seqs = append(seqs, target.Seq)
		}
	}
	if err != nil || e.MainTime == 0 && !e.Distilled {
		return seqs, err
	}
	merged, err := p.s.targets(e, store.LinkFrom)
	return append(seqs, numbersOf(merged)...), err
}

func (p *Part) hasWorkflow(id store.ID) (bool, error) {
	if has, known := p.workflows[id]; known || id.IsZero() {
		return has, nil
	}
	steps, err := p.s.Steps(id)
	p.workflows[id] = slices.ContainsFunc(steps, func(e store.Entry) bool { return p.starts(&e) })
	return p.workflows[id], err
}

// Around returns the entries that may belong to it because the one with this number does.
func (p *Part) Around(seq int64) ([]int64, error) {
	e, err := p.s.Entry(seq)
	if err != nil {
		return nil, err
	}
	var steps []int64
	if !e.Workflow.IsZero() && !p.expanded[e.Workflow] {
		p.expanded[e.Workflow] = true
		steps, err = p.s.Journal.Seqs(store.Filter{Workflow: e.Workflow})
	}
	about, aboutErr := p.s.targets(e, store.LinkAbout) // the outcome that e gives may have made those dead ends
	linking, linkingErr := p.s.Journal.LinkedFrom(e)
	from, fromErr := p.s.Source(seq)
	pinned, pinnedErr := p.s.targets(e, store.LinkPins)
	return slices.Concat(numbersOf(about), numbersOf(pinned), steps, linking, e.Standing.SupersededBy, []int64{from}), cmp.Or(err, aboutErr, linkingErr, fromErr, pinnedErr)
}
